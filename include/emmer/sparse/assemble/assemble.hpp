#pragma once

// Each entry sums its own run, and stores that where the matrix or the snapshot has it. Entries go
// in the order of their rows, whose triplets share cache lines.

#include <Kokkos_Core.hpp>

#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/assemble/run_sums.hpp"
#include "emmer/sparse/bsr/copy_values.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/sell/slots.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Sums, class Entry>
struct AssembleInOrder {
  Sums sums;
  Strided<Entry> values;

  KOKKOS_FUNCTION void operator()(Index entry) const { values[entry] = sums.of_entry(entry); }
};

/// A GPU's thread takes one entry.
template <class Sums, class Slots, class Offset>
struct AssembleInSlot {
  static constexpr int threads = 256;
  static constexpr int resident_teams = sizeof(typename Sums::Entry) <= 8 ? 6 : 4;
  static constexpr bool short_of_registers = true;

  Sums sums;
  Slots slots;
  std::int32_t const* entry_rows;
  Offset const* offsets;
  Index nnz;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const entry = team.index() * threads + team.rank();
    if (entry >= nnz) return;
    auto const row = static_cast<Index>(backend::load_once(entry_rows + entry));
    auto const sum = sums.of_entry(entry);
    auto const first = static_cast<Index>(offsets[row]);
    typename Slots::Row(slots, row, static_cast<Index>(offsets[row + 1]) - first)(entry - first) =
        sum;
  }
};

/// A CPU's threads take equal shares of the entries. Each calls store(entries, next_sum).
template <class Space, class Plan, class Sums, class Store>
void assemble_on_cpu(Space const& space, char const* label, Plan const& plan, Sums const& sums,
                     Store const& store) {
  launch_shares(space, label, threads_for(space, 32 * plan.triplets), plan.nnz(),
                [&](Range share, Index /*thread*/) {
                  store(share, SumsInTurn<Sums>(sums, share.begin, plan.triplets_kept));
                });
}

template <class Space, class Plan, class Sums, class Slots>
void assemble_in_slots(Space const& space, char const* label, Plan const& plan, Sums const& sums,
                       Slots const& slots) {
  if constexpr (backend::is_gpu<Space>) {
    using Kernel = AssembleInSlot<Sums, Slots, ElementOf<decltype(plan.offsets)>>;
    launch_teams(space, label, ceil_div(plan.nnz(), Kernel::threads), 0,
                 Kernel{sums, slots, plan.entry_rows.data(), plan.offsets.data(), plan.nnz()});
  } else {
    assemble_on_cpu(space, label, plan, sums, [&](Range share, SumsInTurn<Sums> next_sum) {
      auto const pattern = plan.pattern();
      walk_rows(pattern, share, [&](Index row, Range entries) EMMER_INLINE_LAMBDA {
        Index const first = pattern.start(row);
        typename Slots::Row(slots, row, pattern.length(row))
            .store({entries.begin - first, entries.end - first}, next_sum);
      });
    });
  }
}

/// Into the values of a CSR matrix.
template <class Space, class Plan, class Entry>
void assemble_into(Context<Space>& context, Plan const& plan, Strided<Entry const> values,
                   Strided<Entry> target) {
  char const* const label = "emmer::sparse::assemble";
  auto sums = prepare_run_sums(context, plan, values);
  if constexpr (backend::is_gpu<Space>) {
    launch_elements(context.space(), label, plan.nnz(),
                    AssembleInOrder<decltype(sums), Entry>{sums, target});
  } else {
    assemble_on_cpu(context.space(), label, plan, sums, [=](Range share, auto next_sum) {
      for (Index entry = share.begin; entry < share.end; ++entry) target[entry] = next_sum();
    });
  }
}

template <class Space, class Plan, class Entry, class Memory, class Ordinal, class Offset>
void assemble_into(Context<Space>& context, Plan const& plan, Strided<Entry const> values,
                   Storage<Entry, Memory, Ordinal, Offset> const& storage) {
  if (plan.nnz() == 0) return;
  if (!storage.has_blocks() && !storage.has_slices())
    return assemble_into(context, plan, values, Strided<Entry>{storage.rest_values.data()});
  auto const sums = prepare_run_sums(context, plan, values);
  if (storage.has_blocks()) {
    assemble_in_slots(context.space(), "emmer::sparse::assemble_blocks", plan, sums,
                      block_slots(storage));
  } else {
    assemble_in_slots(context.space(), "emmer::sparse::assemble_slices", plan, sums,
                      slice_slots(storage));
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
