#include "emmer/dense/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

EMMER_GEMV_INSTANCES(, float);

}  // namespace emmer::detail::inline EMMER_ISA::dense
