# Generated voices, to see every stage run without a download.
importer: synthetic
synthetic: true
split: {test: 0.16, dev: 0.16}
