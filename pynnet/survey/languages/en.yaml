# The survey's texts. $name stands for a value. To change some or to add a language, see docs/survey.md.
name: English
translation: ""
title: Listening test
trial: This is a trial. Its answers are not counted as results.
languages: Language
introduction: >-
  You will hear $count short recordings, each of a different speaker, and guess the speaker's gender and age.
  At the end you will see how you did, beside a computer model. It takes a few minutes.
privacy: >-
  Taking part is voluntary, and you may stop at any time. Your answers, the details below and the time
  at which you began are kept for research. Your name and network address are not stored. Cookies only keep
  your place, your language and your invitation.
voices: Some of the voices may be children's. Please do not record, save or share them.
contact: ""
about_you: About you
your_gender: Your gender
your_f: Female
your_m: Male
your_other: Other, or prefer not to say
your_age: Your age
tongue: Your mother tongue
tongue_other: Another language
other_tongue: If another, which?
children: How many children do you have?
children_ages: If you have children, their ages
consent: I have read the above and agree to take part.
start: Start
clip: Recording $number of $count
listen: Listen as often as you like.
gender: The speaker is
f: Female
m: Male
age: The speaker's age in years, from $low to $high
next: Save and go on
last: Save and see how I did
wrong: Please check the marked fields.
wrong_field: This is missing, or not possible.
thanks: Thank you
you: You
model: The model
truth: Really
genders_right: Genders right
out_of: $right of $count
age_error: Mean error in years
decimal_mark: "."
each_clip: Your answers
recording: Recording
leave: Let another person take the test on this device
not_invited: This test is by invitation. Please open the link that you were sent.
stale: That page was out of date, or this browser blocks cookies. Nothing was saved from it.
trouble: That could not be done just now, and nothing was saved. Please try again.
full: This test has all the listeners that it can take.
back: Back to the test
