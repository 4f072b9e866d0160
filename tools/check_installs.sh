#!/usr/bin/env bash
# Makes each kind of install in a clean directory, and answers a question there. It builds the last
# commit, and needs the network, Python 3.11 or newer with venv, and a C++20 compiler of your own.
# PEER_PACKAGES may name a site-packages that has NumPy and PyTorch, to save installing them.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=${QUOTH_HOME:-$root/.quoth}
python=${PYTHON:-python3}
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"
set_up answer all
unset QUOTH_HOME
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
cd "$temporary"
mkdir notes
printf '# Firms\n\nMira Okafor founded Lumen in 1987.\n' >notes/firms.md
question="Who founded Lumen?"

# check_answer NAME COMMAND...
check_answer() {
  local output
  output=$(env -i PATH=/usr/bin:/bin "${@:2}")
  [[ $output == "Mira Okafor"* ]] || { echo "$1 said: $output" >&2 && exit 1; }
  echo "ok: $1"
}

# Nothing under a directory may load a library from the build or its environment.
check_self_contained() {
  if find "$1" -type f \( -name '*.so*' -o -name quoth \) -exec ldd {} + 2>/dev/null |
    grep -F -e "$home" -e "not found"; then
    exit 1
  fi
}

check_licences() {
  local directory
  directory=$(find "$1" -path '*/share/quoth/licences')
  [[ -s $directory/openssl/LICENSE.txt && -s $directory/cli11/LICENSE ]] ||
    { echo "$1 lacks its libraries' licences" >&2 && exit 1; }
}

check_tree() {
  "$prefix/bin/python" "$root/tools/check_library_paths.py" "$2"
  check_self_contained "$2"
  check_licences "$2"
  check_answer "$1, the program" "$2/bin/quoth" ask "$question" notes
  "$prefix/bin/cmake" -S "$root/docs/samples/cpp" -B "$2-asker" -DCMAKE_PREFIX_PATH="$temporary/$2" >/dev/null
  "$prefix/bin/cmake" --build "$2-asker" >/dev/null
  check_answer "$1, find_package" "$2-asker/asker" "$question" notes
  "$2-asker/asker" " " notes 2>error.txt || grep -q "question is empty" error.txt
}

# check_package NAME VENV WHAT-TO-INSTALL
check_package() {
  "$python" -m venv "$2"
  "$2/bin/pip" install --quiet "$3"
  "$prefix/bin/python" "$root/tools/check_library_paths.py" "$2"
  check_self_contained "$2"
  check_licences "$2"
  local script="import quoth; print(quoth.Reader().ask('$question', quoth.read_documents('notes')).answer)"
  check_answer "$1, the command" "$2/bin/quoth" ask "$question" notes
  check_answer "$1, the module" "$2/bin/python" -c "$script"
  if [[ -z ${PEER_PACKAGES:-} ]]; then "$2/bin/pip" install --quiet numpy torch; fi
  check_answer "$1, after NumPy and PyTorch" PYTHONPATH="${PEER_PACKAGES:-}" "$2/bin/python" -c "import numpy, torch; $script"
  check_answer "$1, before them" PYTHONPATH="${PEER_PACKAGES:-}" "$2/bin/python" -c "import quoth, numpy, torch; $script"
}

"$prefix/bin/cmake" --install "$build" --prefix "$temporary/installed" >/dev/null
mv installed moved
check_tree "cmake --install" moved

"$prefix/bin/cpack" --config "$build/CPackConfig.cmake" -B "$temporary/packed" >/dev/null
mkdir unpacked
tar -xzf packed/*.tar.gz -C unpacked --strip-components 1
check_tree "the archive" unpacked

"$python" -m venv builder
QUOTH_HOME=$home builder/bin/pip wheel --quiet "$root" --wheel-dir wheels
check_package "the wheel" from-wheel wheels/quoth-*.whl
check_package "the source" from-source "git+file://$root"
du -h packed/*.tar.gz wheels/*.whl
