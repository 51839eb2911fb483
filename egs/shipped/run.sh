#!/usr/bin/env bash
# Runs this folder's recipe, with the options of voxage's run.sh.
here=$(cd "$(dirname "$0")" && pwd)
[ -f "$here/recipe.yaml" ] || here=${SLURM_SUBMIT_DIR:-${SGE_O_WORKDIR:-.}} # schedulers run a copy
[ -f "$here/../../steps/run_step.py" ] && exec bash "$here/../../run.sh" --recipe "$here" "$@"
exec voxage run --recipe "$here" --work "$here" "$@"
