# CREMA-D. --corpus holds VideoDemographics.csv and AudioWAV.
layout:
  speakers: "*VideoDemographics.csv"
  pattern: "{speaker}_{sentence}_{emotion}_{level}.wav"
age_groups: [18to29, 30to49, 50plus]
