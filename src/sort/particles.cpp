#include "emmer/sort/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

EMMER_PARTICLE_INSTANCES();

}  // namespace emmer::detail::inline EMMER_ISA::sorting
