# The Speech Accent Archive. --corpus holds speakers_all.csv and the folder recordings.
layout:
  recordings: "*speakers_all.csv"
  only: {file_missing: false}
  unless: {native_language: synthesized}   # four voices that are no people
  values: {gender: {famale: f}}
age_groups: [0to17, 18to29, 30to49, 50plus]
