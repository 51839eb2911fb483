# VoxCeleb 1 or 2, which have no ages. --corpus holds the audio and vox1_meta.csv or vox2_meta.csv.
layout:
  speakers: "vox?_meta*.csv"
  pattern: "{speaker}/{video}/*.*"
  values: {set: {dev: train}}       # its dev is what one trains on
traits: [gender]
systems: [ivector_dnn_gender, voice_kernel, stacked]
