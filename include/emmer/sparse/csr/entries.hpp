#pragma once

// Visits the entries of a CSR matrix in parallel, however uneven its rows.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/csr/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Calls visit(row, part) in order, for the part of `entries` in each row that has any.
EMMER_TAKES_HOST_LAMBDAS
template <class Csr, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void walk_rows(Csr const& csr, Range entries, Visit const& visit) {
  for (Index row = csr.row_of(entries.begin); entries.begin < entries.end; ++row) {
    Index const end = lesser(csr.start(row + 1), entries.end);
    if (end <= entries.begin) continue;
    visit(row, Range{entries.begin, end});
    entries.begin = end;
  }
}

template <class Csr, class Visit>
struct VisitEntries {
  static constexpr Index a_task = 4096;

  Csr csr;
  Range entries;
  Visit visit;

  KOKKOS_FUNCTION void operator()(Index task) const {
    Index const first = entries.begin + task * a_task;
    walk_rows(csr, {first, lesser(first + a_task, entries.end)}, [&](Index row, Range part) {
      for (Index entry = part.begin; entry < part.end; ++entry) visit(row, entry);
    });
  }
};

/// A GPU thread takes every 32nd of some entries, so that accesses coalesce. It searches the whole
/// matrix only for the first one's row.
template <class Csr, class Visit>
struct VisitSpacedEntries {
  static constexpr Index spacing = 32;
  static constexpr Index a_task = 8;

  Csr csr;
  Range entries;
  Visit visit;

  KOKKOS_FUNCTION void operator()(Index task) const {
    Index entry = entries.begin + task / spacing * spacing * a_task + task % spacing;
    Index const end = lesser(entry + spacing * a_task, entries.end);
    for (Index row = csr.row_of(entry); entry < end; entry += spacing) {
      auto const ends_later = [&](Index i) { return csr.start(i + 1) > entry; };
      Index reach = 1;
      while (row + reach < csr.rows && !ends_later(row + reach - 1)) reach *= 4;
      row = first_where({row + reach / 4, lesser(row + reach, csr.rows) - 1}, ends_later);
      visit(row, entry);
    }
  }
};

/// Runs visit(row, entry) for each of `entries`.
template <class Space, class Csr, class Visit>
void launch_entries(Space const& space, char const* label, Csr const& csr, Range entries,
                    Visit const& visit) {
  Index const count = entries.end - entries.begin;
  if constexpr (backend::is_gpu<Space>) {
    using Kernel = VisitSpacedEntries<Csr, Visit>;
    launch_range(space, label, round_up(ceil_div(count, Kernel::a_task), Kernel::spacing),
                 Kernel{csr, entries, visit});
  } else {
    using Kernel = VisitEntries<Csr, Visit>;
    launch_range(space, label, ceil_div(count, Kernel::a_task), Kernel{csr, entries, visit});
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
