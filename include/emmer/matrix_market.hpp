#pragma once

#include <Kokkos_Core.hpp>
#include <filesystem>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/io/matrix_market/read.hpp"
#include "emmer/io/matrix_market/write.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/sparse/csr/matrix.hpp"

namespace emmer::inline EMMER_ISA {

/// Reads a coordinate or array file into the memory of `on`; a vector is one column. Symmetry is
/// expanded, rows are sorted by column, repeated entries are summed and zeros are kept. A fault in
/// the file throws a std::runtime_error that names its line.
template <detail::FloatingScalar Value, detail::IndexInteger Ordinal = int,
          detail::IndexInteger Offset = Ordinal, detail::Executor On>
CsrMatrix<Value, typename detail::SpaceOf<On>::memory_space, Ordinal, Offset> read_matrix_market(
    On&& on, std::filesystem::path const& path) {
  using namespace detail;
  return run_call("read_matrix_market", space_of(on), [&](ContextOf<On>& context) {
    return market::read_file<Value, Ordinal, Offset>(path).in_memory_of(context.space());
  });
}

/// Writes a general coordinate file that reads back exactly, once the work on `on` is done. An
/// invalid matrix throws a std::invalid_argument, and a failed write a std::runtime_error; either
/// way, what was at `path` stays as it was.
template <detail::Executor On, detail::FloatingScalar Value, class Memory,
          detail::IndexInteger Ordinal, detail::IndexInteger Offset>
void write_matrix_market(On&& on, std::filesystem::path const& path,
                         CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  using namespace detail;
  run_call("write_matrix_market", space_of(on), [&](ContextOf<On>& context) {
    context.space().fence("emmer::sparse::write");
    if constexpr (can_access<SpaceOf<On>, Memory>) {
      market::write_file(context.space(), path, matrix);
    } else {
      market::write_file(typename Memory::execution_space{}, path, matrix);
    }
  });
}

}  // namespace emmer::inline EMMER_ISA
