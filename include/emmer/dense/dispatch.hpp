#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/product.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/cpu/gemv.hpp"
#include "emmer/dense/cpu/interleaved.hpp"
#include "emmer/dense/cpu/small.hpp"
#include "emmer/dense/cpu/splits.hpp"
#include "emmer/dense/cpu/vectors.hpp"
#include "emmer/dense/gpu/gemv.hpp"
#include "emmer/dense/gpu/interleaved.hpp"
#include "emmer/dense/gpu/staged.hpp"
#include "emmer/dense/gpu/vectors.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

template <class Space, class Entry, class Scalar>
void multiply(Context<Space>& context, GemvSettings const& settings, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands) {
  if (matrix.rows == 0 || matrix.cols == 0 || is_zero(operands.alpha)) {
    launch_elements(context.space(), "emmer::dense::scale", matrix.rows,
                    ScaleY<Scalar>{operands.beta, operands.y});
  } else if constexpr (backend::is_gpu<Space>) {
    gemv_gpu(context, settings, matrix, operands, Unbatched{});
  } else {
    gemv_cpu(context, settings, matrix, operands);
  }
}

template <class Space, class Entry, class Scalar>
void multiply(Context<Space>& context, GemvSettings const& settings, Matrix<Entry> const& matrix,
              VectorSet<Scalar> const& vectors) {
  if (vectors.count == 0 || matrix.rows == 0) return;
  if (vectors.count == 1) {
    multiply(context, settings, matrix, vectors.operands);
  } else if (matrix.cols == 0 || is_zero(vectors.operands.alpha)) {
    launch_elements(context.space(), "emmer::dense::scale", vectors.count * matrix.rows,
                    scale_vectors(vectors.operands, matrix.rows, vectors.count, vectors.y_step));
  } else if constexpr (backend::is_gpu<Space>) {
    multiply_vectors_gpu(context, matrix, vectors);
  } else {
    multiply_vectors_cpu(context, matrix, vectors);
  }
}

template <class Space, class Entry, class Scalar>
void batch_gpu(Context<Space>& context, Batch<Entry, Scalar> const& batch) {
  // With fewer entries than this, a matrix would leave most of a team of its own idle.
  bool const is_tiny = batch.matrix.rows * batch.matrix.cols < 2 * gemv_threads;
  if (!batch.is_interleaved() && suits_staging(batch)) {
    gemv_staged(context.space(), batch);
  } else if (batch.is_interleaved() || is_tiny) {
    gemv_interleaved(context, batch);
  } else {
    gemv_gpu(context, GemvSettings{}, batch.matrix, batch.operands, batch.steps);
  }
}

template <class Space, class Entry, class Scalar>
void batch_cpu(Context<Space>& context, Batch<Entry, Scalar> const& batch) {
  auto const& matrix = batch.matrix;
  Space const& space = context.space();
  Index const threads = backend::threads_of(space);
  Index const count = batch.steps.count;
  Index const bytes = matrix.rows * matrix.cols * Index{sizeof(Entry)};
  // Threads share each matrix where whole ones would load them unevenly, if it is worth a launch.
  bool const shares_matrices =
      count < 4 * threads && count % threads != 0 && bytes >= threads * least_split_bytes;

  if (batch.is_interleaved() && batch.steps.matrix == 1) {
    interleaved_cpu<WidestLanes<Entry, Scalar>>(context, batch);
  } else if (batch.is_interleaved() && batch.steps.matrix > 1) {
    interleaved_cpu<OneLane<Entry, Scalar>>(context, batch);
  } else if (is_small(matrix)) {
    launch_shares(space, "emmer::dense::gemv_small", threads_for(space, count * bytes), count,
                  [&](Range share, Index /*thread*/) { multiply_small(batch, share); });
  } else if (shares_matrices) {
    for (Index i = 0; i < count; ++i)
      gemv_cpu(context, GemvSettings{}, batch.matrix_at(i), batch.operands_at(i));
  } else {
    launch_elements(space, "emmer::dense::gemv_each", count, [&](Index i) {
      multiply_share(batch.matrix_at(i), batch.operands_at(i), 1, 0);
    });
  }
}

template <class Space, class Entry, class Scalar>
void multiply(Context<Space>& context, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands, BatchStrides const& steps) {
  if (steps.count == 0 || matrix.rows == 0) return;
  Batch<Entry, Scalar> const batch{matrix, operands, steps};
  if (matrix.cols == 0 || is_zero(operands.alpha)) {
    launch_elements(context.space(), "emmer::dense::scale", steps.count * matrix.rows,
                    scale_vectors(operands, matrix.rows, steps.count, steps.y));
  } else if constexpr (backend::is_gpu<Space>) {
    batch_gpu(context, batch);
  } else {
    batch_cpu(context, batch);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
