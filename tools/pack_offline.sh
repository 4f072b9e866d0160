#!/usr/bin/env bash
# Packs Quoth's small libraries and the given data files into offline/pack.tar.gz, for a machine
# that has PyTorch, a C++ compiler and CMake, but no conda and no network. See run_offline.sh.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=${QUOTH_HOME:-$root/.quoth}
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"
set_up train quoth_trainer

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/libraries" "$stage/data" "$root/offline"
(
  cd "$prefix"
  cp -a --parents include/{CLI,fmt,hwy,indicators,nlohmann,pcre2.h,simdjson.h,sqlite3.h,utf8proc.h,xxhash.h,zconf.h,zlib.h} \
    lib/lib{fmt,hwy*,pcre2-8,simdjson,sqlite3,utf8proc,z}.so* lib/cmake/{fmt,hwy,indicators,simdjson} \
    share/cmake/{CLI11,nlohmann_json} "$stage/libraries"
)
[[ $# == 0 ]] || cp --dereference --no-preserve=mode -- "$@" "$stage/data"
tar -czf "$root/offline/pack.tar.gz" -C "$stage" libraries data
du -h "$root/offline/pack.tar.gz"
