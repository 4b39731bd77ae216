#!/usr/bin/env bash
# Runs a program on some MPI ranks of this machine alone, however few its cores, with a thread each.
# MPIEXEC names the launcher. Open MPI's settings give way to those that you have exported.
#
# usage: scripts/on-ranks.sh RANKS PROGRAM [ARGUMENT...]
set -euo pipefail
if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 RANKS PROGRAM [ARGUMENT...], with 1 or more ranks" >&2
  exit 2
fi
set -a
: "${OMP_NUM_THREADS:=1}" "${OMP_PROC_BIND:=false}"
: "${OMPI_ALLOW_RUN_AS_ROOT:=1}" "${OMPI_ALLOW_RUN_AS_ROOT_CONFIRM:=1}"
: "${OMPI_MCA_rmaps_base_oversubscribe:=1}" "${PRTE_MCA_rmaps_default_mapping_policy:=:oversubscribe}"
: "${OMPI_MCA_hwloc_base_binding_policy:=none}" "${OMPI_MCA_oob_tcp_if_include:=lo}"
: "${OMPI_MCA_pml:=ob1}" "${OMPI_MCA_btl:=self,vader}"
set +a
exec "${MPIEXEC:-mpiexec}" -n "$@"
