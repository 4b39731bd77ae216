#pragma once

// What emmer::compiled_spmv holds. Its sources in src/sparse/ define what this declares.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/sparse/assemble/make_plan.hpp"
#include "emmer/sparse/convert.hpp"
#include "emmer/sparse/csr/validation.hpp"
#include "emmer/sparse/dispatch.hpp"
#include "emmer/sparse/refresh.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types.
#define EMMER_SPMV_PRODUCT(linkage, Value, ...)                               \
  linkage template void multiply<false>(DefaultContext&, SpmvSettings const&, \
                                        ReducedMatrix<__VA_ARGS__> const&,    \
                                        VectorSet<ScalarOf<Value>> const&)

#define EMMER_SPMV_OF_ARRAYS(linkage, Value, ...)                                                  \
  EMMER_SPMV_PRODUCT(linkage, Value, __VA_ARGS__);                                                 \
  EMMER_SPMV_PRODUCT(linkage, Value, TransposedArrays<__VA_ARGS__>);                               \
  linkage template DefaultStorage<__VA_ARGS__> optimized_storage(DefaultSpace const&,              \
                                                                 __VA_ARGS__ const&);              \
  linkage template DefaultStorage<__VA_ARGS__> optimized_transpose(DefaultSpace const&,            \
                                                                   __VA_ARGS__ const&, Operation); \
  linkage template void refresh(DefaultSpace const&, DefaultStorage<__VA_ARGS__> const&,           \
                                __VA_ARGS__ const&);                                               \
  linkage template void refresh_transposed(DefaultSpace const&,                                    \
                                           DefaultStorage<__VA_ARGS__> const&, __VA_ARGS__ const&)

#define EMMER_SPMV_OF_CSR(linkage, Value, ...)                                         \
  EMMER_SPMV_OF_ARRAYS(linkage, Value, __VA_ARGS__);                                   \
  EMMER_SPMV_PRODUCT(linkage, Value, DefaultStorage<__VA_ARGS__> const&);              \
  linkage template DefaultStorage<__VA_ARGS__> ellpack_r_storage(DefaultSpace const&,  \
                                                                 __VA_ARGS__ const&);  \
  linkage template DefaultStorage<__VA_ARGS__> sliced_ell_storage(DefaultSpace const&, \
                                                                  __VA_ARGS__ const&); \
  linkage template void require_same_pattern(                                          \
      DefaultSpace const&, DefaultStorage<__VA_ARGS__> const&, __VA_ARGS__ const&);    \
  linkage template void validate_pattern(char const*, DefaultSpace const&, __VA_ARGS__ const&, bool)

#define EMMER_SPMV_INSTANCES(linkage, Value)                                                 \
  EMMER_SPMV_OF_CSR(linkage, Value, CsrArrays<ScalarOf<Value>, std::int32_t, std::int32_t>); \
  EMMER_SPMV_OF_CSR(linkage, Value, CsrArrays<ScalarOf<Value>, std::int32_t, std::int64_t>); \
  EMMER_SPMV_OF_CSR(linkage, Value, CsrArrays<ScalarOf<Value>, std::int64_t, std::int64_t>); \
  EMMER_SPMV_OF_ARRAYS(linkage, Value, BsrArrays<ScalarOf<Value>, std::int32_t, std::int32_t>)

// These sort, and know no values.
#define EMMER_PATTERNS_OF_INDICES(linkage, Ordinal, Offset)                           \
  linkage template PlanArrays<DefaultSpace::memory_space, Ordinal, Offset> make_plan( \
      DefaultContext&, Triplets const&);                                              \
  linkage template Kokkos::View<Ordinal*, DefaultSpace::memory_space>                 \
  put_busy_columns_first<Offset>(DefaultSpace const&, Index, Index, Ordinal*)

#define EMMER_PATTERN_INSTANCES(linkage)                          \
  EMMER_PATTERNS_OF_INDICES(linkage, std::int32_t, std::int32_t); \
  EMMER_PATTERNS_OF_INDICES(linkage, std::int32_t, std::int64_t); \
  EMMER_PATTERNS_OF_INDICES(linkage, std::int64_t, std::int64_t)
// NOLINTEND(bugprone-macro-parentheses)

namespace emmer::detail::inline EMMER_ISA::sparse {

using DefaultSpace = Kokkos::DefaultExecutionSpace;

template <class Csr>
using DefaultStorage = StorageFor<DefaultSpace, Csr>;

#ifdef EMMER_COMPILED_SPMV
EMMER_SPMV_INSTANCES(extern, float);
EMMER_SPMV_INSTANCES(extern, double);
EMMER_SPMV_INSTANCES(extern, Kokkos::complex<float>);
EMMER_SPMV_INSTANCES(extern, Kokkos::complex<double>);
EMMER_PATTERN_INSTANCES(extern);
#endif

}  // namespace emmer::detail::inline EMMER_ISA::sparse
