#pragma once

// Threads take whole block rows. Each row of a block is a few vectors, which its x fills too.

#include <bit>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/primitives/constant.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sparse/bsr/rows.hpp"
#include "emmer/sparse/csr/index_check_cpu.hpp"
#include "emmer/sparse/terms_cpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

inline constexpr int max_unrolled_block = 8;

/// The sums of a block row over the last `Left` columns of its blocks, in vectors of falling width
/// that pass the end of no row.
template <class Scalar, int Size, int Left = Size>
struct BlockSums {
  static constexpr int widest = static_cast<int>(std::bit_floor(unsigned{Left}) * sizeof(Scalar));
  using T = Terms<Scalar, lesser(widest, simd::vector_bytes)>;

  typename T::V rows[Size] = {};
  BlockSums<Scalar, Size, Left % T::count> narrower = {};

  template <class Entry>
  EMMER_HOST_INLINE void add(Entry const* block, Scalar const* x) {
    EMMER_UNROLL
    for (int j = Size - Left; j + T::count <= Size; j += T::count) {
      auto const factors = simd::load<typename T::V>(x + j);
      EMMER_UNROLL
      for (int i = 0; i < Size; ++i) rows[i] += T::products(block + i * Size + j, factors);
    }
    narrower.add(block, x);
  }

  EMMER_HOST_INLINE Scalar total(int i) const { return T::total(rows[i]) + narrower.total(i); }
};

template <class Scalar, int Size>
struct BlockSums<Scalar, Size, 0> {
  template <class Entry>
  static void add(Entry const* /*block*/, Scalar const* /*x*/) {}
  static Scalar total(int /*i*/) { return {}; }
};

/// For contiguous arrays. It knows no offsets, whose types would multiply its forms.
template <int Size, class Entry, class Ordinal, class Scalar>
EMMER_NO_INLINE void sum_block_row(Entry const* values, Ordinal const* columns, Index blocks,
                                   Scalar const* x, Scalar* totals) {
  BlockSums<Scalar, Size> sums;
  for (Index block = 0; block < blocks; ++block, values += Index{Size} * Size) {
    backend::prefetch_elements(values, Size * Size, backend::stream_ahead_bytes);
    sums.add(values, x + static_cast<Index>(columns[block]) * Size);
  }
  EMMER_UNROLL
  for (int i = 0; i < Size; ++i) totals[i] = sums.total(i);
}

template <class Bsr, class Scalar>
void multiply_unrolled_blocks(Bsr const bsr, OneVector<Scalar, true> const vector, Range rows) {
  auto* sum_row = sum_block_row<1, typename Bsr::Entry, typename Bsr::Ordinal, Scalar>;
  with_constant<max_unrolled_block>(bsr.size, [&](auto size) {
    sum_row = sum_block_row<size(), typename Bsr::Entry, typename Bsr::Ordinal, Scalar>;
  });
  // So far that their check finds them.
  constexpr Index columns_ahead_bytes =
      backend::stream_ahead_bytes + CheckedBlocks::entries_a_block * sizeof(typename Bsr::Ordinal);
  for (Index row = rows.begin; row < rows.end; ++row) {
    auto const [first, end] = bsr.blocks.row(row);
    Scalar totals[max_unrolled_block];
    backend::prefetch(bsr.blocks.columns.data + first, columns_ahead_bytes);
    sum_row(bsr.blocks.values.data + first * bsr.area(), bsr.blocks.columns.data + first,
            end - first, vector.operands.x.data, totals);
    for (int i = 0; i < bsr.size; ++i) finish_scalar_row(bsr, vector, row, i, totals[i]);
  }
}

template <class Bsr, class Vectors>
EMMER_NO_INLINE void multiply_scalar_rows(Bsr const bsr, Vectors const all_vectors, Range rows) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    for (Index bundle = 0; bundle < all_vectors.bundles(); ++bundle) {
      auto const& vectors = all_vectors.bundle(bundle);
      for (int i = 0; i < bsr.size; ++i)
        vectors.update(row * bsr.size + i, sum_of_scalar_row(bsr, vectors, row, i));
    }
  }
}

template <class Bsr, class Vectors>
void multiply_block_rows(Bsr const& bsr, Vectors const& vectors, Range rows) {
  if constexpr (Vectors::contiguous) {
    if (bsr.size <= max_unrolled_block) return multiply_unrolled_blocks(bsr, vectors, rows);
  }
  multiply_scalar_rows(bsr, vectors, rows);
}

/// Where vectors lie apart, each has its turn at a few rows while those are in the cache.
template <class Bsr, class Scalar, int Width>
void multiply_block_rows(Bsr const& bsr, ManyVectors<Scalar, Width, false> const& vectors,
                         Range rows) {
  if (!bsr.blocks.is_contiguous() || vectors.operands.x.stride != 1)
    return multiply_scalar_rows(bsr, vectors, rows);
  Index const at_once = ceil_div(4096, ceil_div(bsr.slots(), bsr.blocks.rows));
  for (Index first = rows.begin; first < rows.end; first += at_once) {
    for (Index i = 0; i < vectors.count; ++i) {
      multiply_block_rows(bsr, OneVector<Scalar, true>{vectors.vector(i)},
                          {first, lesser(first + at_once, rows.end)});
    }
  }
}

/// Calls multiply(rows) on checked block rows. Threads take equal shares of the blocks and rows.
template <class Space, class Blocks, class Multiply>
void launch_block_rows(Space const& space, char const* label, Blocks const& blocks,
                       Index terms_a_block, Multiply const& multiply) {
  check_offsets(blocks, blocks.spans_all_entries());
  Index const steps = blocks.rows + blocks.nnz;
  auto const row_after = [&](Index step) {
    if (step == 0 || step == steps) return lesser(step, blocks.rows);
    return first_where({0, blocks.rows}, [&](Index i) { return blocks.start(i) >= step - i; });
  };
  launch_shares(space, label, threads_for_terms(space, steps * terms_a_block), steps,
                [&](Range share, Index /*thread*/) {
                  Range const rows{row_after(share.begin), row_after(share.end)};
                  if (rows.begin >= rows.end) return;
                  Index const first = blocks.start(rows.begin);
                  check_offsets(blocks, lies_within({first, blocks.start(rows.end)}, blocks.nnz));
                  for (CheckedBlocks checked(blocks, rows, first); !checked.is_done();) {
                    Range const next = checked.next(blocks);
                    Range const entries{blocks.start(next.begin), blocks.start(next.end)};
                    check_column(blocks, blocks.unchecked_in == nullptr ||
                                             has_valid_columns(blocks, entries));
                    multiply(next);
                  }
                });
}

template <class Space, class Bsr, class Vectors>
void multiply_blocks_cpu(Space const& space, Bsr const& bsr, Vectors const& vectors) {
  launch_block_rows(space, "emmer::sparse::block_product", bsr.blocks,
                    ceil_div(bsr.area(), 2) * vectors.bundles(),
                    [&](Range rows) { multiply_block_rows(bsr, vectors, rows); });
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
