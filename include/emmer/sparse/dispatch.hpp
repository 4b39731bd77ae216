#pragma once

#include "emmer/backend/memory.hpp"
#include "emmer/core/context.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/arguments.hpp"
#include "emmer/sparse/bsr/product_cpu.hpp"
#include "emmer/sparse/bsr/product_gpu.hpp"
#include "emmer/sparse/bsr/transpose.hpp"
#include "emmer/sparse/csr/busy_columns.hpp"
#include "emmer/sparse/csr/product_cpu.hpp"
#include "emmer/sparse/csr/product_gpu.hpp"
#include "emmer/sparse/csr/tiled_product_gpu.hpp"
#include "emmer/sparse/csr/transpose.hpp"
#include "emmer/sparse/sell/product_cpu.hpp"
#include "emmer/sparse/sell/product_gpu.hpp"
#include "emmer/sparse/settings.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Arrays>
struct TransposedArrays {
  Arrays source;
  bool conjugated;
};

template <class Space, class Entry, class Ordinal, class Offset, class Vectors>
void run_kernels(Context<Space>& context, [[maybe_unused]] SpmvSettings const& settings,
                 CsrArrays<Entry, Ordinal, Offset> const& csr, Vectors const& vectors) {
  if constexpr (backend::is_gpu<Space>) {
    if constexpr (Vectors::contiguous) {
      // Tiles are the quicker, but take two more launches.
      if (csr.nnz >= 20 * backend::resident_threads(context.space()))
        return multiply_tiles_gpu<ForAnyMatrix>(context, csr, vectors);
    }
    multiply_csr_gpu(context, settings, csr, vectors);
  } else {
    multiply_csr_cpu(context, csr, vectors);
  }
}

template <class Space, class Entry, class Ordinal, class Offset, class Vectors>
void run_kernels(Context<Space>& context, SpmvSettings const& /*settings*/,
                 BsrArrays<Entry, Ordinal, Offset> const& bsr, Vectors const& vectors) {
  if constexpr (backend::is_gpu<Space>) {
    multiply_blocks_gpu(context.space(), bsr, vectors);
  } else {
    multiply_blocks_cpu(context.space(), bsr, vectors);
  }
}

template <class Space, class Arrays, class Vectors>
void run_kernels(Context<Space>& context, [[maybe_unused]] SpmvSettings const& settings,
                 TransposedArrays<Arrays> const& matrix, Vectors const& vectors) {
  if constexpr (requires { matrix.source.blocks; }) {
    multiply_transposed_blocks(context, matrix.source, matrix.conjugated, vectors);
  } else if constexpr (backend::is_gpu<Space>) {
    multiply_transposed_gpu(context, settings, matrix.source, matrix.conjugated, vectors);
  } else {
    multiply_transposed_cpu(context, matrix.source, matrix.conjugated, vectors);
  }
}

template <class Space, class Entry, class Memory, class Ordinal, class Offset, class Vectors>
void run_kernels(Context<Space>& context, SpmvSettings const& settings,
                 Storage<Entry, Memory, Ordinal, Offset> const& storage, Vectors const& vectors) {
  if (storage.has_blocks()) return run_kernels(context, settings, storage.blocks.arrays(), vectors);
  auto const rest = storage.rest();
  if constexpr (backend::is_gpu<Space> && Vectors::contiguous) {
    if (storage.tile_bounds.size() > 0)
      return multiply_tiles_gpu<ForGraphs>(context, rest, vectors, storage.tile_bounds.data());
  }
  if (!storage.has_slices()) return run_kernels(context, settings, rest, vectors);
  // The rest's workspace comes first, so that a failure to allocate it leaves y as it was.
  if constexpr (backend::is_gpu<Space>) {
    if (rest.nnz > 0) reserve_cuts(context, rest.nnz, vectors);
    multiply_slices_gpu(context.space(), settings, storage.sliced(), vectors);
    // Lanes that suit the slices would be too few for the over-long rows.
    SpmvSettings const for_rest{.entries_per_lane = settings.entries_per_lane};
    if (rest.nnz > 0) multiply_csr_gpu(context, for_rest, rest, adding(vectors));
  } else {
    if (rest.nnz > 0) reserve_carries(context, vectors);
    multiply_slices_cpu(context.space(), storage.sliced(), vectors);
    if (rest.nnz > 0) multiply_csr_cpu(context, rest, adding(vectors));
  }
}

/// Whether each bundle of x is one load.
template <int Width, class Space, class Scalar>
bool packs_align(VectorSet<Scalar> const& set) {
  constexpr Index alignment = alignof(backend::Pack<Scalar, Width>);
  constexpr Index elements = alignment / sizeof(Scalar);
  return set.x_step == 1 && (!backend::is_gpu<Space> ||
                             (backend::is_aligned(set.operands.x.data, alignment) &&
                              set.count % elements == 0 && set.operands.x.stride % elements == 0));
}

/// Calls run(vectors), with the widest bundles that the set fills.
template <int Width, class Space, class Scalar, class Run>
void with_bundles(VectorSet<Scalar> const& set, Run const& run) {
  if constexpr (Width > 2) {
    if (set.count < Width) return with_bundles<Width / 2, Space>(set, run);
  }
  if (packs_align<Width, Space>(set)) {
    run(ManyVectors<Scalar, Width, true>{set});
  } else {
    run(ManyVectors<Scalar, Width, false>{set});
  }
}

/// What a product needs to know of any matrix.
template <class Arrays>
struct ReducedMatrix {
  Arrays arrays;  ///< What one of run_kernels takes.
  Index rows;
  Index cols;
  Index nnz;
  bool is_contiguous;
};

template <bool Many, class Space, class Matrix, class Scalar>
void multiply_vectors(Context<Space>& context, SpmvSettings const& settings, Matrix const& matrix,
                      VectorSet<Scalar> const& set) {
  auto const run = [&](auto const& vectors) {
    run_kernels(context, settings, matrix.arrays, vectors);
  };
  if (set.count > 1) {
    // A GPU thread has registers for 32 bytes of sums, and a CPU reads x by cache lines.
    constexpr int width = backend::is_gpu<Space> ? lesser<int>(32 / sizeof(Scalar), 4)
                                                 : lesser<int>(64 / sizeof(Scalar), 8);
    if constexpr (Many) with_bundles<width, Space>(set, run);
  } else if (matrix.is_contiguous && set.operands.x.stride == 1) {
    run(OneVector<Scalar, true>{set.operands});
  } else {
    run(OneVector<Scalar, false>{set.operands});
  }
}

/// Only with `Many` may there be more than one vector.
template <bool Many, class Space, class Matrix, class Scalar>
void multiply(Context<Space>& context, SpmvSettings const& settings, Matrix const& matrix,
              VectorSet<Scalar> const& set) {
  if (matrix.nnz == 0 || set.count == 0 || is_zero(set.operands.alpha)) {
    launch_elements(context.space(), "emmer::sparse::scale", matrix.rows * set.count,
                    scale_vectors(set.operands, matrix.rows, set.count, set.y_step));
    return;
  }
  if constexpr (requires { matrix.arrays.original_columns; }) {
    if (auto const& originals = matrix.arrays.original_columns; originals.size() > 0) {
      HeldArrays held(context);
      auto* const copy = held.template take<Scalar>(extent_of(originals) * set.count);
      multiply_vectors<Many>(context, settings, matrix,
                             in_new_order(context.space(), set, originals, copy));
      return;
    }
  }
  multiply_vectors<Many>(context, settings, matrix, set);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
