#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <filesystem>
#include <iterator>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/market_parser.hpp"
#include "emmer/sparse/triplets.hpp"

namespace emmer {

/// Reads a coordinate file into the memory of `on`. Symmetry is expanded, rows are sorted by
/// column, repeated entries are summed and explicit zeros are kept. A fault in the file throws a
/// std::runtime_error that names its line.
template <detail::FloatingScalar Value, detail::IndexInteger Ordinal = int,
          detail::IndexInteger Offset = Ordinal, detail::Executor On>
CsrMatrix<Value, typename detail::SpaceOf<On>::memory_space, Ordinal, Offset> read_matrix_market(
    On&& on, std::filesystem::path const& path) {
  using namespace detail;
  Kokkos::Profiling::ScopedRegion const region("emmer::read_matrix_market");
  auto const csr =
      sparse::compress<Offset>(sparse::parse_matrix_market<ScalarOf<Value>, Ordinal, Offset>(path));
  auto const& space = space_of(on);
  return {std::ssize(csr.offsets) - 1, csr.cols,
          upload<Offset>(space, "emmer::sparse::row_offsets", csr.offsets),
          upload<Ordinal>(space, "emmer::sparse::columns", csr.columns),
          upload<Value>(space, "emmer::sparse::values", csr.values)};
}

}  // namespace emmer
