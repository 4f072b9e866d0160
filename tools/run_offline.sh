#!/usr/bin/env bash
# Runs Quoth as ./quoth does, but built from offline/pack.tar.gz against the PyTorch of $PYTHON
# (by default, python3). The packed data files are unpacked into offline/data.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
here=$root/offline
{
  tar -xzf "$here/pack.tar.gz" -C "$here" --no-same-owner
  if [[ ! -e $here/build/Makefile ]]; then
    torch=$("${PYTHON:-python3}" -c 'import torch; print(torch.__path__[0])')
    cmake -S "$root" -B "$here/build" -G 'Unix Makefiles' --log-level=WARNING -DQUOTH_TRAINING=ON \
      -DCMAKE_PREFIX_PATH="$here/libraries;$torch" -DQUOTH_HUB=OFF -DQUOTH_TRAINER_ONLY=ON -DCMAKE_TARGET_MESSAGES=OFF
  fi
  cmake --build "$here/build" --parallel "$(nproc)"
} >&2 </dev/null
exec "$here/build/quoth" "$@"
