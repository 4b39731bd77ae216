#pragma once

#include <Kokkos_Core.hpp>

#define EMMER_VERSION_MAJOR 0
#define EMMER_VERSION_MINOR 1
#define EMMER_VERSION_PATCH 0

static_assert(KOKKOS_VERSION >= 40500, "emmer needs Kokkos 4.5 or later.");
