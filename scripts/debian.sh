# shellcheck shell=bash
# Functions that install Debian's packages, or unpack those of other suites without changing the system.

deps=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.deps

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

# private_apt TOOL ARGUMENT...: apt-get or apt-cache, with its state under .deps.
private_apt() {
  "$1" -o Dir::Etc::SourceList="$deps/apt/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$deps/apt/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$deps/apt/cache" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "${@:2}"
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
  mkdir -p "$deps/apt/lists/partial" "$deps/apt/cache/archives/partial"
  for suite in "$@"; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$deps/apt/sources.list"
  private_apt apt-get -qq update
}

# unpack FOLDER NAME/SUITE...
unpack() {
  local archive downloads
  downloads=$(mktemp -d "$deps/apt/downloads.XXXXXX")
  (cd "$downloads" && private_apt apt-get -qq download "${@:2}")
  mkdir -p "$1"
  for archive in "$downloads"/*.deb; do dpkg -x "$archive" "$1"; done
  rm -r "$downloads"
}
