# shellcheck shell=bash
# Source this file to get `voxage` and its Python on PATH. The first use makes .venv, unless
# VOXAGE_ENV names an environment to use as it is.
VOXAGE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)
if [ -n "${VOXAGE_INSTALLED_PYTHON:-}" ]; then # set by `voxage run`
  VOXAGE_PYTHON=$VOXAGE_INSTALLED_PYTHON
else
  [ -n "${VOXAGE_ENV:-}" ] || bash "$VOXAGE_ROOT/steps/make_env.sh" || return
  VOXAGE_PYTHON=${VOXAGE_ENV:-$VOXAGE_ROOT/.venv}/bin/python
  if [ ! -x "$VOXAGE_PYTHON" ]; then
    echo "error: $VOXAGE_PYTHON is missing; VOXAGE_ENV must name a Python environment" >&2
    return 2
  fi
  PATH=$(dirname "$VOXAGE_PYTHON"):$PATH
  export PYTHONPATH=$VOXAGE_ROOT${PYTHONPATH:+:$PYTHONPATH}
fi
export VOXAGE_PYTHON
