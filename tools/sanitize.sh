#!/usr/bin/env bash
# Builds with Clang's sanitisers, in directories of their own.
#   tools/sanitize.sh fuzz [SECONDS [PARSER...]]   libFuzzer under ASan and UBSan, for each parser
#   tools/sanitize.sh threads                      the concurrent tests under ThreadSanitizer
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=${QUOTH_HOME:-$root/.quoth}
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"

# build_with DIRECTORY SANITISERS TARGET. These programs never leave this machine, so one instruction
# set is enough.
build_with() {
  local flags="-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all"
  flags+=" -D_GLIBCXX_ASSERTIONS -march=native -DHWY_COMPILE_ONLY_STATIC"
  if grep -q avx512_bf16 /proc/cpuinfo; then flags+=" -DHWY_WANT_AVX3_ZEN4"; fi
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING -Wno-author -DCMAKE_BUILD_TYPE=Sanitized \
    -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$flags -fsanitize=$2" -DQUOTH_HUB=OFF \
    -DCMAKE_PREFIX_PATH="$prefix" -DQUOTH_FUZZER="$([[ $3 == quoth-fuzz ]] && echo ON || echo OFF)"
  cmake --build "$1" --target "$3" --parallel "$(nproc)"
}

fuzz_one() {
  mkdir -p "work/$2" && cd "work/$2" || return
  if QUOTH_FUZZ=$2 ../../build/quoth-fuzz "../../inputs/$2" -max_total_time="$1" -timeout=10 \
    -malloc_limit_mb=512 -dict="$root/tools/fuzz/values.dict" 2>log; then
    echo "$2: $(tail -n 1 log)"
  else
    echo "$2: FAILED; the report and the input are in $PWD"
    return 1
  fi
}

fuzz() {
  local seconds=${1:-600} parsers=("${@:2}")
  build_with "$home/fuzz/build" fuzzer-no-link,address,undefined quoth-fuzz
  cd "$home/fuzz"
  python "$root/tools/fuzz/seeds.py" inputs
  ((${#parsers[@]})) || mapfile -t parsers < <(ls inputs)
  export root
  export -f fuzz_one
  printf '%s\n' "${parsers[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz_one "$@"' - "$seconds"
}

threads() {
  build_with "$home/threads/build" thread quoth
  cd "$root"
  # The test that is left out needs the usual speed and memory.
  QUOTH_HOME=$home/threads \
    TSAN_OPTIONS="halt_on_error=1 suppressions='$root/tools/thread_suppressions.txt'" \
    pytest -q tests/cli/test_{serve,batch,index,documents}.py -k 'not huge_requests'
}

case ${1:-} in
  fuzz | threads) ;;
  *) sed -n '3,4s/^# *//p' "$0" >&2 && exit 2 ;;
esac
set_up check
use_environment
"$@"
