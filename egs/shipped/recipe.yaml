# The model that comes with voxage. --corpus names a folder that holds speechocean762 and commonvoice.
importer: shipped
systems: [student]
candidates: [student]
folds: 2
ubm: {gaussians: 64}
ivector: {dim: 200}
card: |
  ## Data and licences

  - speechocean762 (CC BY 4.0), by Junbo Zhang, Zhiwen Zhang, Yongqing Wang, Zhiyong Yan, Qiong Song,
    Yukai Huang, Ke Li, Daniel Povey and Yujun Wang: its 125 training speakers, half of them children.
  - A sample of Common Voice 6.1 (CC0), by Mozilla and its contributors: adults in their twenties or
    older, who gave their own gender and decade of age, with up to four clips per language.
  - The network starts from the first layers of OpenAI's whisper-tiny (Apache 2.0 on its model card), and
    also learns from an ensemble that uses whisper-base.

  The test speakers are speechocean762's own, and the adults of twelve Common Voice languages that were
  kept out of training: ab, cnh, dv, et, fy-NL, ia, kab, mn, pl, ru, ta and vot.

  ## Limits

  - All its children are Mandarin speakers who read English into mobile phones. It has not been tested on
    any other children, and it has heard nobody under 6 or aged 16 to 18.
  - Before puberty it tells girls from boys poorly. It knows two genders, as the corpora label them.
  - Adults' ages are rough. Common Voice gives decades, and an answer inside the decade counts as no error.
  - It takes a recording for one speaker, and does not tell speech from song or from a synthetic voice.
  - Do not use it to decide anything about a person, such as access to a service.
