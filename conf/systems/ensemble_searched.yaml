# For each trait, members and weights searched on dev among all the run's single systems.
kind: fusion
groups: [thesis]
targets: all
rule: search
members: chosen
