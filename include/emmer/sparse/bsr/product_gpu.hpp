#pragma once

// A thread keeps to one place of the blocks, so that neighbours read neighbouring values and each
// has one sum, whatever the blocks' size. A long row is cut into *shares*, for as many such groups
// of threads.

#include <Kokkos_Core.hpp>
#include <bit>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/bsr/rows.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Bsr, class Vectors>
struct BlockKernel {
  using Sum = typename Vectors::Sum;
  using Columns = CheckedColumns<std::make_unsigned_t<typename Bsr::Ordinal>>;
  using Count = std::make_signed_t<typename Bsr::Offset>;
  static constexpr int threads = product_threads;
  static constexpr int resident_teams =
      sizeof(Sum) <= 8 && Vectors::contiguous && sizeof(Count) == 4 ? 8 : 4;
  static constexpr bool short_of_registers = true;
  static constexpr int in_flight = sizeof(Sum) <= 16 ? 3 : 2;
  static constexpr int longest_share = 256;

  Bsr bsr;
  Vectors all_vectors;
  Divisor size;
  Divisor area;
  int rows_a_team;
  int usual_share_bits;
  int most_share_bits;  ///< For a team that has a long row, and so takes its rows one at a time.
  decltype(Columns::last) last_column;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const first_row = team.index() / all_vectors.bundles() * rows_a_team;
    int const rows = static_cast<int>(lesser<Index>(rows_a_team, bsr.blocks.rows - first_row));
    int const row = area.quotient(team.rank()) >> usual_share_bits;
    Range const blocks = row < rows ? bsr.blocks.row(first_row + row) : Range{0, 0};
    bool const is_first = team.index() == 0 && team.rank() == 0;
    bool const is_valid =
        lies_within(blocks, bsr.blocks.nnz) && (!is_first || bsr.blocks.spans_all_entries());

    Columns admit{last_column};
    if (!team.any(!is_valid || blocks.end - blocks.begin > longest_share << usual_share_bits)) {
      multiply_rows(team, usual_share_bits, first_row, rows, blocks, admit);
    } else if (!team.any(!is_valid)) {
      EMMER_NO_UNROLL
      for (int i = 0; i < backend::uniform(rows); ++i) {
        bool const has_share = area.quotient(team.rank()) >> most_share_bits == 0;
        multiply_rows(team, most_share_bits, first_row + i, 1,
                      has_share ? bsr.blocks.row(first_row + i) : Range{0, 0}, admit);
        team.barrier();
      }
    }
    if (backend::must_stop(!is_valid)) StopOnBadOffsets{}();
    if (backend::must_stop(admit.has_fault())) StopOnBadColumn{}();
  }

  /// `blocks` are those of this thread's row.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void multiply_rows(Team const& team, int share_bits, Index first_row,
                                                 int rows, Range blocks, Columns& admit) const {
    Vectors const vectors = all_vectors.bundle(team.index() % all_vectors.bundles());
    Sum* const sums = team.template scratch<Sum>();
    int const group = area.quotient(team.rank());
    Index const a_share = (blocks.end - blocks.begin + (1 << share_bits) - 1) >> share_bits;
    Index const first = blocks.begin + (group & ((1 << share_bits) - 1)) * a_share;
    sums[team.rank()] =
        sum_of_place(vectors, first, static_cast<Count>(lesser(a_share, blocks.end - first)),
                     team.rank() - group * area.value, admit);
    team.barrier();

    int const row = size.quotient(team.rank());
    int const i = team.rank() - row * size.value;
    if (row >= rows) return;
    Sum sum{};
    EMMER_NO_UNROLL
    for (int share = row << share_bits; share < (row + 1) << share_bits; ++share) {
      EMMER_NO_UNROLL
      for (int j = 0; j < size.value; ++j) sum += sums[share * area.value + i * size.value + j];
    }
    finish_scalar_row(bsr, vectors, first_row + row, i, sum);
  }

  /// Each round loads the next one's columns, so that it waits for its values and its x at once.
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_of_place(Vectors const& vectors, Index first, Count left,
                                               int place, Columns& admit) const {
    Sum sum{};
    if (left <= 0) return sum;
    int const j = place - size.quotient(place) * size.value;
    auto columns = from_element<Vectors::contiguous>(bsr.blocks.columns, first);
    auto const first_value =
        from_element<Vectors::contiguous>(bsr.blocks.values, first * area.value + place);
    backend::StridedPointer values(first_value.data, area.value * first_value.stride);
    typename Bsr::Ordinal next[in_flight] = {};
    auto const load_columns = [&] {
      EMMER_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (k < left) next[k] = backend::load_read_only(&columns[k]);
      }
    };
    load_columns();
    EMMER_NO_UNROLL
    while (left > 0) {
      typename Bsr::Entry entries[in_flight] = {};
      Sum factors[in_flight] = {};
      EMMER_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        auto const* const value = values.next();
        if (k < left) entries[k] = backend::load_read_only(value);
      }
      EMMER_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        Index const column = static_cast<Index>(admit(next[k])) * size.value + j;
        if (k < left) factors[k] = vectors.x(column);
      }
      left -= in_flight;
      columns = columns.from(left > 0 ? in_flight : 0);
      load_columns();
      EMMER_UNROLL
      for (int k = 0; k < in_flight; ++k) sum += times(entries[k], factors[k]);
    }
    return sum;
  }
};

/// A thread a row, for blocks with more entries than a team has threads, and for transposed ones.
template <class Bsr, class Vectors>
struct MultiplyScalarRow {
  Bsr bsr;
  Vectors all_vectors;

  KOKKOS_FUNCTION void operator()(Index row) const {
    auto const i = static_cast<int>(take_digit(row, bsr.size));
    if (!bsr.blocks.has_valid_row(row)) {
      StopOnBadOffsets{}();
      return;
    }
    for (auto [block, end] = bsr.blocks.row(row); block < end; ++block) {
      if (!is_below(bsr.blocks.columns[block], bsr.blocks.cols)) {
        StopOnBadColumn{}();
        return;
      }
    }
    for (Index bundle = 0; bundle < all_vectors.bundles(); ++bundle) {
      Vectors const vectors = all_vectors.bundle(bundle);
      vectors.update(row * bsr.size + i, sum_of_scalar_row(bsr, vectors, row, i));
    }
  }
};

template <class Space, class Bsr, class Vectors>
void multiply_scalar_rows_gpu(Space const& space, Bsr const& bsr, Vectors const& vectors) {
  launch_elements(space, "emmer::sparse::block_rows", bsr.blocks.rows * bsr.size,
                  MultiplyScalarRow<Bsr, Vectors>{bsr, vectors});
}

template <class Space, class Bsr, class Vectors>
void multiply_blocks_gpu(Space const& space, Bsr const& bsr, Vectors const& vectors) {
  using Kernel = BlockKernel<Bsr, Vectors>;
  Index const area = bsr.area();
  if (area > Kernel::threads) return multiply_scalar_rows_gpu(space, bsr, vectors);
  int const most_bits = ceil_log2(std::bit_floor(static_cast<unsigned>(Kernel::threads / area)));
  Index const mean_row = ceil_div(bsr.blocks.nnz, bsr.blocks.rows);
  // Small blocks need a second share for a row to fill the sectors that it reads at once.
  int const share_bits = lesser(ceil_log2(ceil_div(mean_row, area < 16 ? 16 : 32)), most_bits);
  auto const rows_a_team = static_cast<int>(Kernel::threads / area >> share_bits);
  launch_teams(space, "emmer::sparse::block_product",
               ceil_div(bsr.blocks.rows, rows_a_team) * vectors.bundles(),
               Kernel::threads * sizeof(typename Kernel::Sum),
               Kernel{bsr, vectors, Divisor::of(bsr.size), Divisor::of(area), rows_a_team,
                      share_bits, most_bits, bsr.blocks.last_column()});
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
