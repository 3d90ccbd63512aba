# shellcheck shell=bash
# What the `run` scripts share. Sourcing it moves to the project's root and sets up a compiler,
# CMake, Boost and Eigen. Whatever it prints goes to stderr, which leaves stdout to the programs.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

jobs=$(getconf _NPROCESSORS_ONLN)

# The tests that .ci/run adds to those of tests/run.
# shellcheck disable=SC2034
left_to_ci='^(builds|calibration|manual|misuse|mpi|packaging)([.]|$)'

# Installs those of the named packages that are missing, where there is apt.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "Ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists at hand" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

fail() {
  echo "$1" >&2
  exit 1
}

require_programs() {
  local program missing=()
  for program; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]} == 0)) || fail "Please install: ${missing[*]}"
}

# Prints the folder that holds the current Boost, Eigen and Catch2, or nothing without micromamba.
current_releases() {
  local prefix=$PWD/build/current
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not installed, so the system's Boost, Eigen and Catch2 stand in" >&2
    return
  fi
  [[ -d $prefix/include/catch2 ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      libboost-headers 'eigen>=5' 'catch2>=3' >&2 || return
  echo "$prefix"
}

# Prints the path of gcc15, or of the newest gcc or clang, or nothing without micromamba.
newer_compiler() {
  command -v micromamba >/dev/null || return 0
  local prefix=$PWD/build/compilers/$1 package program=g++
  case $1 in
    gcc15) package='gxx=15' ;;
    gcc) package='gxx>=16' ;;
    clang) package='clangxx>=21' program=clang++ ;;
  esac
  [[ -x $prefix/bin/$program ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$package" >&2 || return
  echo "$prefix/bin/$program"
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:3}" >&2
  cmake --build "$1" --target "$2" --parallel "$jobs" >&2
}

install_packages g++ cmake make ninja-build ccache libboost-dev libeigen3-dev
if [[ -z ${CXX:-} ]] && command -v apt-get >/dev/null && (($(g++ -dumpversion | cut -d. -f1) < 12)); then
  install_packages g++-12
  export CXX=g++-12
fi
require_programs "${CXX:-c++}" cmake ninja
