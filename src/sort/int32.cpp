#include "emmer/sort/compiled.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

EMMER_SORT_INSTANCES(, std::int32_t);

}  // namespace emmer::detail::inline EMMER_ISA::sorting
