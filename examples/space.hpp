#pragma once

#include <Kokkos_Core.hpp>

// emmer's own build sets this from its option EMMER_EXECUTION_SPACE.
#ifdef EMMER_SPACE
using Space = EMMER_SPACE;
#else
using Space = Kokkos::DefaultExecutionSpace;
#endif
