#!/usr/bin/env bash
# Makes or updates .venv with the versions of conf/constraints.txt. Does nothing when it is current.
# Usage: make_env.sh [EXTRA]      PYTHON names the interpreter (default: .python-version's).
# VOXAGE_TORCH=cuda asks for torch's CUDA build from now on, also where there is no GPU.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
env=$root/.venv
extra=${1:-}
stamp=$env/installed${extra:+-$extra}
wanted=$(echo "$root" | cat - "$root/.python-version" "$root/setup.cfg" "$root/conf/constraints.txt")
[ -e "$env/for-cuda" ] && had_cuda=cuda || had_cuda=
build=${VOXAGE_TORCH:-$had_cuda}
[ -x "$env/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)$had_cuda" = "$wanted$build" ] && exit

version=$(cat "$root/.python-version")
python=${PYTHON:-$(command -v "python$version" || echo python3)}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 14))'; then
  echo "error: voxage needs Python 3.14; name one with PYTHON=..." >&2
  exit 1
fi
echo "Installing into $env; this takes a few minutes, once." >&2
# An environment of another Python cannot be updated in place.
[ "$("$env/bin/python" -V 2>/dev/null)" = "$("$python" -V)" ] || "$python" -m venv --clear "$env"
install() { "$env/bin/python" -m pip install --quiet "$@" >>"$env/install.log" 2>&1; }

# On Linux, plain torch brings gigabytes of CUDA libraries. Without a GPU, prefer the CPU build.
if [ "$build" = cuda ]; then
  if ls "$env"/lib/*/site-packages/torch-*+cpu.dist-info >/dev/null 2>&1; then
    rm -f "$env"/installed*
    "$env/bin/python" -m pip uninstall --quiet --yes torch
  fi
elif [ "$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then
  torch=$(grep '^torch==' "$root/conf/constraints.txt")+cpu
  install --no-deps "$torch" ||
    install --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu "$torch" ||
    echo "note: found no CPU build of torch; installing the larger default one" >&2
fi
if ! (cd "$root" && install --constraint conf/constraints.txt --editable ".[encoders,survey${extra:+,$extra}]"); then
  tail "$env/install.log" >&2
  echo "error: the installation failed; see $env/install.log" >&2
  exit 1
fi
[ "$build" != cuda ] || touch "$env/for-cuda"
echo "$wanted" | tee "$env/installed" >"$stamp"
