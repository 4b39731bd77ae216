#include "emmer/sparse/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

EMMER_PATTERN_INSTANCES();

}  // namespace emmer::detail::inline EMMER_ISA::sparse
