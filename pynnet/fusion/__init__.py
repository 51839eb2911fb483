"""Systems made of other systems: ensembles, and `best`."""
