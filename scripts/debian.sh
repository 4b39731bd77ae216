# shellcheck shell=bash
# Functions that install Debian's packages, or unpack those of other suites without changing the system.

deps=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.deps
apt_folder=$deps/apt

on_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# install_packages NAME...: installs those that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# private_apt TOOL ARGUMENT...: apt-get or apt-cache, with its state in apt_folder, and for apt_architecture if that is set.
private_apt() {
  "$1" -o Dir::Etc::SourceList="$apt_folder/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$apt_folder/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$apt_folder/cache" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 \
    ${apt_architecture:+-o APT::Architecture="$apt_architecture" -o APT::Architectures="$apt_architecture"} "${@:2}"
}

# index_suites SUITE...: reads their package lists from DEBIAN_MIRROR, or else from this machine's mirror.
index_suites() {
  local suite mirror=${DEBIAN_MIRROR:-}
  if [[ -z $mirror ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
      awk -v release="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
        '!found && $2 == "main" && ($1 == release || $1 ~ /^(stable|testing|unstable|sid)$/) { print $3; found = 1 }')
  fi
  if [[ -z $mirror ]]; then
    echo "apt's settings name no Debian mirror: set DEBIAN_MIRROR to the URL of one." >&2
    return 1
  fi
  mkdir -p "$apt_folder/lists/partial" "$apt_folder/cache/archives/partial"
  for suite in "$@"; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$apt_folder/sources.list"
  private_apt apt-get -qq update
}

# unpack FOLDER NAME/SUITE...
unpack() {
  local archive downloads
  downloads=$(mktemp -d "$apt_folder/downloads.XXXXXX")
  (cd "$downloads" && private_apt apt-get -qq download "${@:2}")
  mkdir -p "$1"
  for archive in "$downloads"/*.deb; do dpkg -x "$archive" "$1"; done
  rm -r "$downloads"
}

# The name of a library's package carries its version, so ask the development package for it.
library_of() { private_apt apt-cache depends "$1/sid" | awk '/Depends: lib.*kokkos/ { print $2 }'; }

# mend_cmake_package PREFIX LIBRARIES: Kokkos's names an absolute include path, and empty archives that it does not ship.
mend_cmake_package() {
  local archive prefix=$1 libraries=$2
  sed -i "s|\"/usr/include|\"$prefix/usr/include|" "$libraries/cmake/Kokkos/KokkosTargets.cmake"
  for archive in libkokkosalgorithms.a libkokkossimd.a; do
    [[ -e $libraries/$archive ]] || ar rc "$libraries/$archive"
  done
}
