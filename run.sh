#!/usr/bin/env bash
# Usage: ./run.sh [--recipe NAME|DIR] [--corpus PATH] [--work DIR] [--stage N] [--stop-stage N]
#                 [--nj N] [--cmd local|slurm|sge|COMMAND] [--systems LIST] [--set KEY=VALUE]...
#                 [--setup cpu|cuda]
#
#   --recipe      a folder under egs/, or any folder with a recipe.yaml (default: demo)
#   --corpus      a table, a folder of recordings with their tables, or Kaldi data directories
#   --work        where everything is written (default: the recipe's folder)
#   --stage       redo this stage and those after it; without it, only what is not up to date
#   --stop-stage  the last stage to run
#   --nj          cores to use (default: all); on a cluster, the tasks of an array
#   --cmd         where jobs run (default: as cmd.sh says); COMMAND is a launcher such as slurm.pl
#   --systems     names from conf/systems/ or groups (thesis, modern, papers, all), separated by commas
#   --set         change a setting of conf/defaults.yaml; KEY= forgets the change
#   --setup       only install, with that build of torch, download what is needed, and run stage 0
#
# Stages: 0 data, 1 features, 2 UBM, 3 extractor, 4 i-vectors and other streams, 5 baseline,
#         6 networks, 7 ensembles and the best system, 8 scores and report, 9 model folder.
# A work folder remembers its recipe, corpus and settings. After a kill, give the same command.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/steps/runner" ] || root=${SLURM_SUBMIT_DIR:-${SGE_O_WORKDIR:-$root}} # schedulers run a copy
if [ ! -d "$root/steps/runner" ]; then
  echo "error: run.sh runs in voxage's folder; submit it from there, or a script that calls it" >&2
  exit 2
fi
case " ${*:-} " in
*" -h "* | *" --help "*) sed -n '2,/^set /s/^# \{0,1\}//p' "$0" && exit ;;
*" --setup"[\ =]"cuda "*) export VOXAGE_TORCH=cuda ;;
esac
# shellcheck source=path.sh
. "$root/path.sh"

# open_work.py checks the options, locks the work folder on descriptor 9, and comes back here.
[ "${VOXAGE_LOCKED_BY:-}" = $$ ] || exec "$VOXAGE_PYTHON" "$root/steps/open_work.py" "$@"
waiting=()
step() { waiting+=("$1" "$2"); }
# step only queues. Call run_steps before any command of your own between two steps.
run_steps() { # the runner needs only the standard library, and starts faster without the rest
  "$VOXAGE_PYTHON" -S "$root/steps/run_step.py" "$VOXAGE_WORK" ${waiting[@]+"${waiting[@]}"} 9>&-
  waiting=()
}

[ -z "$VOXAGE_FETCHES" ] || "$VOXAGE_PYTHON" "$root/steps/fetch_weights.py" "$VOXAGE_WORK"

step 0 prepare_data
step 0 draw_folds # with folds=N, stages 2 to 6 also run for each fold

step 1 make_features
step 1 join_features

step 2 train_ubm

step 3 collect_statistics
step 3 train_extractor

step 4 extract_ivectors
step 4 fetch_encoder
step 4 make_stream # prosody, spectra, the encoder's layers: those that the systems read
step 4 join_stream
step 4 import_features # your own, if the settings name any

step 5 train_system # classical systems
step 6 train_system # networks
step 7 train_system # ensembles
step 7 choose_best

step 8 score
step 8 score_seeds
step 8 measure_pitch
step 8 make_report

step 9 pack_model

run_steps
"$VOXAGE_PYTHON" -S "$root/steps/close_work.py" "$VOXAGE_WORK"
