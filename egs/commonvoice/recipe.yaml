# Common Voice (CC0), any release. --corpus names its folder, or that of one language.
importer: commonvoice
traits: [gender, age, language]   # with one language, take accent in its place
age_groups: commonvoice
commonvoice:
  languages: []                   # such as [en, de]; by default all in the folder
  clips_per_speaker: 10           # a few people recorded most of a release
  min_speakers: 10                # of a language or accent, for it to be a class
systems: [voice_kernel, encoder_kernel, stacked, ensemble_searched]   # downloads whisper-base
system:
  voice_kernel: {balance: 0.5}    # two speakers in three are in their twenties or thirties
  encoder_kernel: {balance: 0.5}
  antwi_joint_cnn: {targets: [gender, language, accent]}
