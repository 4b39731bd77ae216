#pragma once

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/sort/gather/cpu.hpp"
#include "emmer/sort/gather/gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space>
void dispatch_moves(Context<Space>& context, RowMoves const& moves) {
  if constexpr (backend::is_gpu<Space>) {
    move_rows_gpu(context.space(), moves);
  } else {
    move_rows_cpu(context.space(), moves);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
