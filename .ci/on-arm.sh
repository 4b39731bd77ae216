#!/usr/bin/env bash
# Runs a program for AArch64 under qemu. A death test starts argv[0] anew, so that names this script.
#
# usage: .ci/on-arm.sh PROGRAM [ARGUMENT...]
set -euo pipefail
here=$(realpath "$0")
if [[ ! -v ARM_PROGRAM ]]; then
  export ARM_PROGRAM=$1
  shift
fi
# The default processor authenticates pointers, which makes each call into a library slow.
exec qemu-aarch64 -cpu neoverse-n1 -L "${here%/*}/../.deps/arm/usr" -0 "$here" "$ARM_PROGRAM" "$@"
