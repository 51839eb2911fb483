# Model-translated from en.yaml, and not checked by a speaker of Estonian.
name: Eesti
translation: Eestikeelse teksti on tõlkinud keelemudel.
title: Kuulamiskatse
trial: See on proovikatse. Selle vastuseid tulemustena ei arvestata.
languages: Keel
introduction: >-
  Kuulete $count lühikest salvestist, igaüks eri kõnelejalt, ja pakute kõneleja soo ja vanuse.
  Lõpus näete oma tulemust kõrvuti arvutimudeli omaga. Selleks kulub mõni minut.
privacy: >-
  Osalemine on vabatahtlik ja võite igal ajal pooleli jätta. Teie vastused, allolevad andmed ja alustamise aeg
  säilitatakse teadustöö jaoks. Teie nime ega võrguaadressi ei salvestata. Küpsised hoiavad ainult
  teie järge, keelt ja kutset.
voices: Osa hääli võib kuuluda lastele. Palun ärge neid salvestage ega jagage.
contact: ""
about_you: Teie andmed
your_gender: Teie sugu
your_f: Naine
your_m: Mees
your_other: Muu või ei soovi öelda
your_age: Teie vanus
tongue: Teie emakeel
tongue_other: Muu keel
other_tongue: Kui muu, siis milline?
children: Mitu last teil on?
children_ages: Kui teil on lapsi, siis nende vanused
consent: Olen eelneva läbi lugenud ja nõustun osalema.
start: Alusta
clip: Salvestis $number/$count
listen: Kuulake nii mitu korda, kui soovite.
gender: Kõneleja on
f: Naissoost
m: Meessoost
age: Kõneleja vanus aastates, $low kuni $high
next: Salvesta ja jätka
last: Salvesta ja vaata tulemust
wrong: Palun kontrollige märgitud välju.
wrong_field: See on täitmata või ei sobi.
thanks: Aitäh
you: Teie
model: Mudel
truth: Tegelikult
genders_right: Sugu õigesti
out_of: $right/$count
age_error: Keskmine viga aastates
decimal_mark: ","
each_clip: Teie vastused
recording: Salvestis
leave: Lase järgmisel inimesel selles seadmes katse teha
not_invited: Katses saab osaleda ainult kutsega. Palun avage teile saadetud link.
stale: See leht oli aegunud või brauser ei luba küpsiseid. Sellelt lehelt ei salvestatud midagi.
trouble: See ei õnnestunud praegu ja midagi ei salvestatud. Palun proovige uuesti.
full: Katses osalejate arv on täis.
back: Tagasi katse juurde
