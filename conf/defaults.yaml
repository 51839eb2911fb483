# Every setting, with its default. A recipe's recipe.yaml overrides these, and --set KEY=VALUE
# overrides both: --set ubm.gaussians=512

importer: null            # the script in local/ that reads the corpus; kaldi_dirs or table, by its looks
download_url: null        # where the importer fetches the corpus when there is no --corpus
commonvoice: null         # that importer's settings; see egs/commonvoice/recipe.yaml
layout: null              # how to read tables and file names; see conf/new_recipe.yaml
channel: null             # 1, 2, ..., mix or loudest, for recordings whose channels differ
leave_out: null           # speakers or utterances, by their ids
features: null            # streams of your own, as features.xvector=xvector.scp
synthetic: false          # true marks scores and models as saying nothing about people
traits: [gender, age]     # the columns, or spk2NAME or utt2NAME tables, to learn
age_groups: [0to8, 9to12, 13to17, 18plus]   # or a preset of conf/age_groups.yaml
max_unreadable: 0.05      # the share of a set's recordings that may be unreadable

split:                    # for sets that the corpus does not bring itself
  test: 0.2               # share of all speakers
  dev: 0.2                # share of the speakers outside test
  seed: 0
split_by: null            # columns whose speakers stay in one set; by default any child and family

frontend:
  preset: null            # a file in conf/frontends/, by default thesis; its keys can be set here

ubm:
  gaussians: null         # by default a power of two that fits the corpus, up to 2048
  covariance: diag        # or full
  kaldi_file: null        # a final.dubm or final.ubm to use instead of training one

ivector:
  dim: null               # by default 600, or fewer on a small corpus
  passes: 5
  kaldi_file: null        # a final.ie to use instead of training one

encoder:                  # for the stream encoder, if a system reads it
  model: openai/whisper-base   # any Whisper or wav2vec2-family model, by its name or folder
  depth: 6                # its first layers; the rest are never run

systems: [baseline, ivector_dnn_gender, ivector_dnn_age, voice_kernel, stacked]
candidates: null          # the systems that best may take a trait from; by default all
system: {}                # changes to systems' files: system.ivector_dnn_age.training.epochs=10

folds: 0                  # N scores dev by cross-validation over the train and dev speakers
seeds: 1                  # N trains each network N times, to show the spread over seeds

report:
  by: []                  # further columns or tables to break the scores down by

card: null                # for the model's card: its data, their licences and its limits

device: auto              # or cpu, cuda, cuda:N; auto takes this machine's GPU if it has room
seed: 0
