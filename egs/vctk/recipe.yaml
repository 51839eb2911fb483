# The CSTR VCTK corpus, 0.80 or 0.92. --corpus holds speaker-info.txt and the audio.
layout:
  speakers: "*speaker-info.txt"
  pattern: ["{speaker}_*_mic1.flac", "{speaker}_*.wav"]   # one microphone of the two
  columns: {accent: ACCENTS}
age_groups: [18to21, 22to24, 25plus]
