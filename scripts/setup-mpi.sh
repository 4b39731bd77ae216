#!/usr/bin/env bash
# Installs Debian's Open MPI, unless there is an MPI already.
set -euo pipefail
# shellcheck source=scripts/debian.sh
source "$(dirname "$0")/debian.sh"

command -v mpicxx >/dev/null && exit
if ! on_debian; then
  echo "Found no MPI: install one, so that mpicxx and mpiexec are on the PATH." >&2
  exit 1
fi
install_packages libopenmpi-dev openmpi-bin
