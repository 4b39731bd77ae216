#pragma once

// Splits a rank's rows into the entries in its own columns and the others.

#include <Kokkos_Core.hpp>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/spmv.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

/// As a scan, it keeps the entries' order in both parts. As a reduction, it counts the foreign
/// ones.
template <class Csr>
struct SplitEntries {
  using value_type = Index;
  using Entry = typename Csr::Entry;

  Csr csr;
  Range own;
  int* own_columns = nullptr;
  Entry* own_values = nullptr;
  Entry* foreign_values = nullptr;
  Index* foreign_entries = nullptr;  ///< None if they are not needed.

  KOKKOS_FUNCTION bool is_foreign(Index entry) const {
    return csr.column(entry) < own.begin || csr.column(entry) >= own.end;
  }

  KOKKOS_FUNCTION void operator()(Index entry, Index& count) const {
    count += is_foreign(entry) ? 1 : 0;
  }

  KOKKOS_FUNCTION void operator()(Index entry, Index& before, bool is_final) const {
    if (!is_foreign(entry)) {
      if (!is_final) return;
      own_columns[entry - before] = static_cast<int>(csr.column(entry) - own.begin);
      own_values[entry - before] = csr.values[entry];
      return;
    }
    if (is_final) foreign_values[before] = csr.values[entry];
    if (is_final && foreign_entries != nullptr) foreign_entries[before] = entry;
    ++before;
  }
};

template <class Csr, class Offset>
struct FindOwnOffset {
  Csr csr;
  Index const* foreign_entries;
  Index foreign_count;
  Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index row) const {
    Index const start = csr.rows == 0 ? 0 : csr.start(row);
    offsets[row] = static_cast<Offset>(start - first_where({0, foreign_count}, [&](Index i) {
                                         return foreign_entries[i] >= start;
                                       }));
  }
};

/// As a scan, it lists the rows that have foreign entries. As a reduction, it counts them.
template <class Csr, class Offset>
struct ListBoundaryRows {
  using value_type = Index;

  Csr csr;
  Offset const* own_offsets;
  Index* rows = nullptr;
  Offset* offsets = nullptr;  ///< The first is 0 already.

  KOKKOS_FUNCTION Index foreign_before(Index row) const {
    return csr.start(row) - own_offsets[row];
  }

  KOKKOS_FUNCTION void operator()(Index row, Index& before, bool is_final) const {
    if (foreign_before(row) == foreign_before(row + 1)) return;
    if (is_final) {
      rows[before] = row;
      offsets[before + 1] = static_cast<Offset>(foreign_before(row + 1));
    }
    ++before;
  }

  KOKKOS_FUNCTION void operator()(Index row, Index& count) const { (*this)(row, count, false); }
};

template <class Csr>
struct FetchColumn {
  Csr csr;
  Index const* entries;
  Index* columns;

  KOKKOS_FUNCTION void operator()(Index i) const { columns[i] = csr.column(entries[i]); }
};

template <class Csr>
struct PlaceInHalo {
  Csr csr;
  Index const* entries;
  Index const* halo;
  Index halo_size;
  int* places;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const column = csr.column(entries[i]);
    places[i] =
        static_cast<int>(first_where({0, halo_size}, [&](Index k) { return halo[k] >= column; }));
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::distributed
