#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "emmer/spmv.hpp"

namespace emmer {
namespace detail::cluster {

struct Neighbour {
  int rank;
  Range elements;
};

/// A rank's rows, in two parts: the entries in its own columns, and those in the *halo*, which is
/// the other ranks' columns that it uses.
template <class Value, class Memory, class Offset>
struct MatrixParts {
  template <class T>
  using Array = Kokkos::View<T*, Memory>;
  using Part = OptimizedMatrix<Value, Memory, int, Offset>;

  int ranks = 0;
  Range own_columns{};
  bool has_own_diagonal = false;
  std::uint64_t fingerprint = 0;

  Part interior;
  Part boundary;  ///< Only the rows that have an entry in the halo.
  Array<Offset> interior_offsets;
  Array<Offset> boundary_offsets;
  Array<int> boundary_columns;
  Array<Index> boundary_rows;

  Array<int> wanted;  ///< This rank's columns that are in the others' halos.
  std::vector<Neighbour> sends;
  std::vector<Neighbour> receives;
};

}  // namespace detail::cluster

namespace mpi {

/// What `distribute` makes: a snapshot of this rank's rows, and its halo. Its copies share the
/// data.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Offset = int>
class DistributedMatrix {
  using Parts = detail::cluster::MatrixParts<Value, MemorySpace, Offset>;

 public:
  using value_type = Value;
  using memory_space = MemorySpace;
  using offset_type = Offset;

  DistributedMatrix() = default;
  explicit DistributedMatrix(Parts parts) : parts_(std::move(parts)) {}

  /// These three are this rank's: its elements of y and of x, and its entries.
  std::int64_t rows() const { return parts_.interior.rows(); }
  std::int64_t cols() const { return parts_.interior.cols(); }
  std::int64_t nnz() const { return parts_.interior.nnz() + parts_.boundary.nnz(); }

  /// The global index of this rank's first element of x.
  std::int64_t first_column() const { return parts_.own_columns.begin; }
  /// The elements of x that it gets from other ranks in each product.
  std::int64_t halo_size() const { return parts_.boundary.cols(); }

  friend Parts const& parts_of(DistributedMatrix const& matrix) { return matrix.parts_; }

 private:
  Parts parts_;
};

}  // namespace mpi
}  // namespace emmer
