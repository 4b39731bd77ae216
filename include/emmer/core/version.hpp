#pragma once

#include <Kokkos_Core.hpp>

// NOLINTBEGIN(modernize-macro-to-enum): #if must be able to read them.
#define EMMER_VERSION_MAJOR 0
#define EMMER_VERSION_MINOR 1
#define EMMER_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

static_assert(KOKKOS_VERSION >= 40500, "emmer needs Kokkos 4.5 or later.");
