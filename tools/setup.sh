# shellcheck shell=bash
# Shared by ./quoth and ./check: installs one tier of environment.yml and builds against it.
# The caller sets $root (the checkout) and $home (where the environment and the build go).
# shellcheck disable=SC2154

prefix=$home/env
build=$home/build

# Prints the packages of a tier and of the tiers above it in environment.yml.
packages_of() {
  awk -v tier="$1" '
    /# tier:/ { if (reached) exit; listing = 1; reached = ($3 == tier) }
    listing && $1 == "-" { print $2 }' "$root/environment.yml"
}

find_installer() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    command -v "$candidate" && return
  done
  echo "quoth: setting up needs micromamba, mamba or conda, and none is on the PATH." >&2
  echo "Install micromamba (https://mamba.readthedocs.io), then run this again." >&2
  return 1
}

is_installed() {
  [[ -f $prefix/.packages ]] && ! packages_of "$1" | grep -qvxFf "$prefix/.packages"
}

install_tier() {
  is_installed "$1" && return
  local installer verb=create packages
  installer=$(find_installer)
  mapfile -t packages < <(packages_of "$1")
  echo "quoth: installing the '$1' packages into $prefix (once)"
  if [[ -f $prefix/.packages ]]; then verb=install; else rm -rf "$prefix"; fi
  if ! "$installer" "$verb" --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "${packages[@]}" >"$home/install.log" 2>&1; then
    tail -n 30 "$home/install.log"
    echo "quoth: installing failed; the whole log is $home/install.log"
    return 1
  fi
  packages_of "$1" >"$prefix/.packages"
}

use_environment() {
  export PATH=$prefix/bin:$PATH CCACHE_BASEDIR=$root
}

# set_up TIER [TARGET]: installs, and with a target builds it and leaves $home/TIER.stamp, dated
# before the build read any source.
set_up() (
  set -e
  exec >&2 </dev/null
  mkdir -p "$home"
  exec 9>"$home/lock"
  flock 9
  # An environment cannot be moved, and a build remembers its sources.
  if [[ $(cat "$home/place" 2>/dev/null) != "$root $home" ]]; then
    rm -rf "$prefix" "$build"* "$home"/*.stamp
    echo "$root $home" >"$home/place"
  fi
  touch "$home/started"
  install_tier "$1"
  [[ -n ${2:-} ]] || exit 0

  use_environment
  unset CPPFLAGS CXXFLAGS LDFLAGS
  local training=OFF checks=OFF
  is_installed train && training=ON
  is_installed check && checks=ON
  echo "quoth: building"
  if [[ $(cat "$build/.configured" 2>/dev/null) != "$training $checks" ]]; then
    cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -Wno-author \
      -DCMAKE_CXX_COMPILER="$(echo "$prefix"/bin/*-conda-*-g++)" \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_PREFIX_PATH="$prefix" \
      -DQUOTH_TRAINING=$training -DQUOTH_CHECKS=$checks -DQUOTH_PYTHON=$checks
    echo "$training $checks" >"$build/.configured"
  fi
  cmake --build "$build" --target "$2" --parallel "$(nproc)"
  mv "$home/started" "$home/$1.stamp"
)
