# Samrómur (CC BY 4.0), of adults or children. --corpus holds the audio and metadata.tsv.
# Its column status is not used, since some speakers are in two of those sets.
layout:
  recordings: "*metadata.tsv"
age_groups: [0to8, 9to12, 13to17, 18to29, 30to49, 50plus]
