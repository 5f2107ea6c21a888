# shellcheck shell=bash
# Prepares a machine and a shell for building. Sourced by ./run and .ci/run.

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
