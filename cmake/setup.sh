# shellcheck shell=bash
# Prepares a machine and a shell for building. Sourced by ./run and .ci/run.

# shellcheck disable=SC2034
{
  core_packages=(ninja-build:ninja libeigen3-dev liblbfgspp-dev)
  program_packages=(zlib1g-dev libzip-dev nlohmann-json3-dev libcli11-dev
    libutf8proc-dev libhnswlib-dev libserd-dev tao-pegtl-dev)
  test_packages=(catch2 git:git)
}

# Installs whichever of the given Debian packages are missing. PACKAGE:COMMAND is also satisfied by
# that command from any source. Without apt or consent, CMake finds or fetches what it can.
need() {
  local entry answer missing=() sudo=()
  for entry in "$@"; do
    [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null && continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "${entry%:*}" 2>/dev/null) == installed* ]] ||
      missing+=("${entry%:*}")
  done
  ((${#missing[@]})) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "This build uses what Debian calls: ${missing[*]}. CMake will look for them."
    return 0
  fi
  echo "Missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    if ! [[ -t 0 ]] || ! read -rp "Install them with sudo apt-get? [y/N] " answer ||
      [[ $answer != [yY]* ]]; then
      echo "Going on without them. To install: sudo apt-get install ${missing[*]}"
      return 0
    fi
    sudo=(sudo)
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  "${sudo[@]}" apt-get update -qq || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Ends the script unless CMake and the compiler are new enough. Debian's own may not be, so they are
# never installed here.
check_tools() {
  local version compiler=${CXX:-c++}
  version=$(cmake --version 2>/dev/null | sed -n '1s/.*version //p') || true
  if ! printf '4.4\n%s\n' "$version" | sort -V -C; then
    echo "sca needs CMake 4.4 or later on the PATH, and found ${version:-none}." >&2
    exit 1
  fi
  # CXX and CXXFLAGS may each hold several words.
  # shellcheck disable=SC2086
  if ! $compiler ${CXXFLAGS:-} -E -x c++ - &>/dev/null <<'SOURCE'; then
#include <version>
#if (defined(__clang__) ? __clang_major__ < 22 : __GNUC__ < 16) || (_GLIBCXX_RELEASE && _GLIBCXX_RELEASE < 16)
#error
#endif
SOURCE
    version=$($compiler --version 2>/dev/null | sed -n 1p) || true
    echo "sca needs GCC 16 or clang 22, with GCC 16's library, and found ${version:-none}." >&2
    echo "Name another compiler in CXX." >&2
    exit 1
  fi
}

configure() {
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake --preset "$1"
}

build() {
  configure "$1"
  cmake --build --preset "$1"
}

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$CMAKE_BUILD_PARALLEL_LEVEL}
