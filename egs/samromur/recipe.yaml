# Samrómur (CC BY 4.0), of adults or children. --corpus holds the audio and metadata.tsv.
layout:
  columns: {set: null}   # some speakers are in two of its own sets, so they are drawn anew
  recordings: "*metadata.tsv"
age_groups: [0to8, 9to12, 13to17, 18to29, 30to49, 50plus]
