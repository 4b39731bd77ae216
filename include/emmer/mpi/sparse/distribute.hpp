#pragma once

// Makes a DistributedMatrix, and gives it new values.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include "emmer/mpi/context.hpp"
#include "emmer/mpi/sparse/matrix.hpp"
#include "emmer/mpi/sparse/split.hpp"
#include "emmer/sort.hpp"
#include "emmer/spmv.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

/// A rank's own columns count in 32 bits, whatever the global ones do.
template <class Matrix>
using LocalOffset =
    std::conditional_t<std::is_same_v<typename sparse::StoredMatrix<Matrix>::offset_type, int>, int,
                       Index>;

template <class Space, class Matrix>
using PartsFor = MatrixParts<std::remove_const_t<typename sparse::StoredMatrix<Matrix>::value_type>,
                             typename Space::memory_space, LocalOffset<Matrix>>;

/// The entries of both parts, as `optimize` and `refresh_values` take them. They are in the
/// workspace.
template <class Parts>
struct SplitRows {
  using Value = typename Parts::Part::value_type;
  template <class T>
  using Array = typename Parts::template Array<T>;

  Array<int> own_columns;
  Array<Value> own_values;
  Array<Value> foreign_values;

  // NOLINTBEGIN(readability-non-const-parameter): the scan writes foreign_entries.
  template <class Space, class Csr>
  SplitRows(Space const& space, HeldArrays<Space>& held, Csr const& csr, Range own,
            Index foreign_count, Index* foreign_entries = nullptr)
      : own_columns(held.template take<int>(csr.nnz - foreign_count), csr.nnz - foreign_count),
        own_values(held.template take<Value>(csr.nnz - foreign_count), csr.nnz - foreign_count),
        foreign_values(held.template take<Value>(foreign_count), foreign_count) {
    Kokkos::parallel_scan(
        "emmer::mpi::split_entries", range_policy(space, csr.nnz),
        SplitEntries<Csr>{csr, own, own_columns.data(), as_scalars(own_values.data()),
                          as_scalars(foreign_values.data()), foreign_entries});
  }
  // NOLINTEND(readability-non-const-parameter)

  auto interior(Parts const& parts) const {
    return CsrMatrix(extent_of(parts.interior_offsets) - 1,
                     parts.own_columns.end - parts.own_columns.begin, parts.interior_offsets,
                     own_columns, own_values);
  }

  auto boundary(Parts const& parts, Index halo_size) const {
    return CsrMatrix(extent_of(parts.boundary_rows), halo_size, parts.boundary_offsets,
                     parts.boundary_columns, foreign_values);
  }
};

/// The distinct columns of some entries, in order. Waits.
template <class Space, class Csr, class Parts>
std::vector<Index> find_halo(Collective<Space> const& call, Csr const& csr, Index const* entries,
                             Index count, Parts& parts) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::mpi::find_halo";
  auto const& space = call.space();
  HeldArrays held(call.local);
  auto* const columns = held.template take<Index>(count);
  launch_elements(space, label, count, FetchColumn<Csr>{csr, entries, columns});
  emmer::sort(call.local, Kokkos::View<Index*, Memory>(columns, count));
  std::vector<Index> halo = download_all<Memory>(space, label, columns, count);
  halo.erase(std::unique(halo.begin(), halo.end()), halo.end());
  require(std::ssize(halo) <= std::numeric_limits<int>::max(), call.function(), "the halo has ",
          halo.size(), " columns, but a rank takes at most 2^31 - 1");

  enqueue_copy<Memory, Kokkos::HostSpace>(space, columns, halo.data(), std::ssize(halo));
  allocate_array(space, "emmer::mpi::boundary_columns", parts.boundary_columns, count);
  launch_elements(
      space, label, count,
      PlaceInHalo<Csr>{csr, entries, columns, std::ssize(halo), parts.boundary_columns.data()});
  space.fence(label);
  return halo;
}

template <class Space, class Csr, class Parts>
void find_offsets(Space const& space, Csr const& csr, Index const* foreign_entries, Index count,
                  Parts& parts) {
  using Offset = typename Parts::Part::offset_type;
  char const* const label = "emmer::mpi::split_rows";
  allocate_array(space, "emmer::mpi::interior_offsets", parts.interior_offsets, csr.rows + 1);
  launch_elements(
      space, label, csr.rows + 1,
      FindOwnOffset<Csr, Offset>{csr, foreign_entries, count, parts.interior_offsets.data()});
  ListBoundaryRows<Csr, Offset> list{csr, parts.interior_offsets.data()};
  Index rows = 0;
  Kokkos::parallel_reduce(label, range_policy(space, csr.rows), list, rows);
  allocate_array(space, "emmer::mpi::boundary_rows", parts.boundary_rows, rows);
  parts.boundary_offsets = zeros<Offset>(space, "emmer::mpi::boundary_offsets", rows + 1);
  list.rows = parts.boundary_rows.data();
  list.offsets = parts.boundary_offsets.data();
  Kokkos::parallel_scan(label, range_policy(space, csr.rows), list);
}

/// All that a rank can do alone. It returns the halo's columns.
template <class Space, class Csr, class Parts>
std::vector<Index> make_parts(Collective<Space> const& call, Csr const& csr, Parts& parts) {
  auto const& space = call.space();
  parts.fingerprint = sparse::fingerprint_of(space, csr.offsets, csr.rows, csr.columns, csr.nnz);
  Index count = 0;
  Kokkos::parallel_reduce("emmer::mpi::split_entries", range_policy(space, csr.nnz),
                          SplitEntries<Csr>{csr, parts.own_columns}, count);
  HeldArrays held(call.local);
  auto* const entries = held.template take<Index>(count);
  SplitRows<Parts> const rows(space, held, csr, parts.own_columns, count, entries);
  find_offsets(space, csr, entries, count, parts);
  std::vector<Index> halo = find_halo(call, csr, entries, count, parts);
  parts.interior = emmer::optimize(call.local, rows.interior(parts));
  parts.boundary = emmer::optimize(call.local, rows.boundary(parts, std::ssize(halo)));
  return halo;
}

inline std::vector<Neighbour> neighbours_of(std::vector<Index> const& starts) {
  std::vector<Neighbour> neighbours;
  for (int rank = 0; rank + 1 < std::ssize(starts); ++rank) {
    if (starts[rank] < starts[rank + 1])
      neighbours.push_back({rank, {starts[rank], starts[rank + 1]}});
  }
  return neighbours;
}

/// Tells each column's owner that this rank wants it.
template <class Space, class Parts>
void ask_for_halo(Collective<Space> const& call, std::vector<Index> const& halo,
                  std::vector<Index> const& column_starts, Parts& parts) {
  char const* const label = "emmer::mpi::wanted_columns";
  Communicator& ranks = call.ranks();
  std::vector<Index> halo_starts;
  halo_starts.reserve(column_starts.size());
  for (Index const first : column_starts)
    halo_starts.push_back(std::ranges::lower_bound(halo, first) - halo.begin());
  std::vector<Index> const wanted_starts = ranks.receive_starts(halo_starts);
  parts.receives = neighbours_of(halo_starts);
  parts.sends = neighbours_of(wanted_starts);

  auto& exchange = call.new_exchange();
  typename Parts::template Array<int> asked;
  ranks.together([&] {
    std::vector<int> places(halo.size());
    for (auto const& [owner, elements] : parts.receives) {
      for (Index i = elements.begin; i < elements.end; ++i)
        places[i] = static_cast<int>(halo[i] - column_starts[owner]);
    }
    asked = upload<int>(call.space(), label, places);
    allocate_array(call.space(), label, parts.wanted, wanted_starts.back());
    exchange.send(halo_starts, asked.data(), sizeof(int));
    exchange.receive(wanted_starts, parts.wanted.data(), sizeof(int));
    exchange.reserve(call.space());
  });
  exchange.start(call.space());
  exchange.finish(call.space());
}

template <class Space, class Matrix>
PartsFor<Space, Matrix> distribute_rows(Collective<Space> const& call, Matrix const& rows,
                                        Index own_columns) {
  Communicator& ranks = call.ranks();
  auto const matrix = sparse::stored(rows);
  ranks.together([&] {
    require(own_columns >= 0 && own_columns <= std::numeric_limits<int>::max(), call.function(),
            "the column count is ", own_columns, ", but must be from 0 to 2^31 - 1");
    sparse::checked_arrays(call.function(), call.space(), matrix, /*waits=*/true);
  });
  std::vector<Index> const starts = ranks.starts_of(own_columns);
  ranks.together([&] {
    require(matrix.cols() == starts.back() || matrix.rows() == 0, call.function(),
            "the ranks' column counts add up to ", starts.back(), ", but the matrix has ",
            matrix.cols(), " columns");
  });

  PartsFor<Space, Matrix> parts;
  parts.ranks = ranks.size();
  parts.own_columns = {starts[ranks.rank()], starts[ranks.rank() + 1]};
  parts.has_own_diagonal = ranks.starts_of(matrix.rows()) == starts;
  std::vector<Index> const halo =
      ranks.make_together([&] { return make_parts(call, sparse::arrays_of(matrix), parts); });
  ask_for_halo(call, halo, starts, parts);
  return parts;
}

template <class Space, class Parts, class Matrix>
void refresh_parts(Collective<Space> const& call, Parts const& parts, Matrix const& rows) {
  auto const& space = call.space();
  auto const csr = sparse::arrays_of(sparse::stored(rows));
  Index const nnz = parts.interior.nnz() + parts.boundary.nnz();
  require(csr.rows == parts.interior.rows() && csr.nnz == nnz, call.function(),
          "this rank distributed ", parts.interior.rows(), " rows of ", nnz,
          " entries, but now has ", csr.rows, " of ", csr.nnz);
  if (nnz == 0) return;
  require(sparse::fingerprint_of(space, csr.offsets, csr.rows, csr.columns, csr.nnz) ==
              parts.fingerprint,
          call.function(), "the rows have not the pattern that was distributed");
  HeldArrays held(call.local);
  SplitRows<Parts> const split(space, held, csr, parts.own_columns, parts.boundary.nnz());
  emmer::refresh_values(call.local, parts.interior, split.interior(parts));
  emmer::refresh_values(call.local, parts.boundary, split.boundary(parts, parts.boundary.cols()));
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
