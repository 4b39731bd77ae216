#include "emmer/sort/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

EMMER_SORT_REAL_INSTANCES(, double);

}  // namespace emmer::detail::inline EMMER_ISA::sorting
