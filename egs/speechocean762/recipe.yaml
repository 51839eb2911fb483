# speechocean762 (OpenSLR 101, CC BY 4.0): English read by 250 Mandarin speakers, half of them children.
importer: speechocean762
download_url: https://www.openslr.org/resources/101/speechocean762.tar.gz
age_groups: [0to8, 9to12, 13to17, 18plus]
