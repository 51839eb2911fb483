#!/usr/bin/env bash
# Sets up the environment, then runs the linters and the tests. Arguments go to pytest.
#   VOXAGE_TEST_DATA   the folder of shared test corpora; tests that need it skip without it
#   VOXAGE_KALDI       the folder of Kaldi's programs, unless they are on PATH; likewise
set -euo pipefail
cd "$(dirname "$0")/.."
[ -n "${VOXAGE_ENV:-}" ] || bash steps/make_env.sh test
# shellcheck source=path.sh
. ./path.sh

unset PYTHONDONTWRITEBYTECODE # the tests start Python about a thousand times
# Tests run side by side, where threads that spin while they wait take the others' cores.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive
ruff check .
ruff format --check .
shellcheck -x ./*.sh conf/cmd.sh steps/*.sh egs/*/run.sh tests/run.sh .ci/run
mypy & # it takes one core for a minute or more
"$VOXAGE_PYTHON" -m pytest "$@"
wait $!
