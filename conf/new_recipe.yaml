# Remove the # before a setting to use it. Usual names and spellings need none, and stage 0 says
# which one settles what is in doubt. This folder's `run.sh --stop-stage 0` shows what was understood.

# A folder with recordings and their tables, a table, or Kaldi data directories.
corpus: null

# Tables (CSV, TSV or xlsx), if the folder has several. Names start at the corpus's folder.
# layout.recordings: visits.csv             # a row per recording
# layout.speakers: children.xlsx            # a row per speaker
# layout.recordings_sheet: Visits
# layout.speakers_sheet: Children

# Columns from the names of files and folders. Keep the quotes.
# layout.pattern: "{speaker}-{gender}-{age}-*.wav"

# Columns with unusual names: path, speaker, any trait, born, recorded, start, end, channel, tier,
# textgrid, utt, set. null uses no column.
# layout.columns.speaker: Kind
# layout.columns.age: Alter

# layout.values.gender: {0: m, 1: f}        # what codes stand for
# layout.values.age: {999: unknown}
# layout.only: {consent: yes}               # the rows to keep
# layout.unless: {task: singing}            # and to leave out
# layout.ages: years.months                 # or years, or months
# layout.dates: dmy                         # or mdy, or ymd
# layout.recorded: 2024-05                  # with dates of birth, if all were recorded then

# For recordings that hold other voices too.
# channel: 1                                # or 2, ..., mix, loudest
# layout.tier: CHI                          # of the Praat TextGrid beside each recording
# layout.tier_text: child                   # only its intervals with this text

# traits: [gender, age, dialect]            # by default gender and age
# age_groups: [0to8, 9to12, 13to17, 18plus]
# split_by: [family, school]                # what must not cross sets, besides the speaker
# split: {test: 0.2, dev: 0.2}
# leave_out: [s017, s020-take2]             # speakers or utterances
# folds: 5                                  # steadier choices on few speakers
# report.by: [school]                       # further breakdowns of the scores

# systems: modern                           # the most accurate; downloads encoders
# features.xvector: xvector.scp             # a stream of your own, for any system's inputs
# device: cpu                               # or cuda; by default this machine's GPU, if it has room
