# Presets for the setting age_groups: --set age_groups=kuppusamy
thesis: [9to12, 13to14, 15to19]
kuppusamy: [7to14, 15to24, 25to54, 55to80]
mullins: [18to22, 23to30, 31to45, 46to65]
commonvoice: [13to19, 20to29, 30to39, 40to49, 50to59, 60plus]
