# A weight for each of the run's single systems, fitted on dev, so that the result is calibrated.
kind: fusion
groups: [modern]
targets: all
rule: stack
members: chosen
