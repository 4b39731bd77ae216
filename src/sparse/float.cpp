#include "emmer/sparse/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

EMMER_PATTERN_INSTANCES(extern);
EMMER_SPMV_INSTANCES(, float);

}  // namespace emmer::detail::inline EMMER_ISA::sparse
