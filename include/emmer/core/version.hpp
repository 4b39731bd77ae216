#pragma once

#include <Kokkos_Core.hpp>

// NOLINTBEGIN(modernize-macro-to-enum): #if must be able to read them.
#define EMMER_VERSION_MAJOR 0
#define EMMER_VERSION_MINOR 1
#define EMMER_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

static_assert(KOKKOS_VERSION >= 40500, "emmer needs Kokkos 4.5 or later.");

// Before that, std::from_chars refuses denormals.
#ifdef _GLIBCXX_RELEASE
static_assert(_GLIBCXX_RELEASE >= 12,
              "emmer needs libstdc++ 12 or later, which comes with g++ 12.");
#endif
