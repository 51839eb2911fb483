# TIMIT (LDC93S1). --corpus names the folder that holds TRAIN, TEST and DOC.
layout:
  speakers: "*SPKRINFO.TXT"
  pattern: "DR?/?{speaker}/*.WAV"   # a folder's name starts with F or M
  columns: {speaker: ID, set: Use, dialect: DR}
  dates: mdy
age_groups: [18to29, 30to49, 50plus]
