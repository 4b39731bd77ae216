#pragma once

// A block of a batch of fields in memory, of any element type, and copies between two.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <cstring>

#include "emmer/backend/memory.hpp"
#include "emmer/mpi/grid/box.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

using namespace cluster;

/// Its dimensions are the batch, and then the block's axes.
struct Field {
  static constexpr int rank = box_rank + 1;

  char* data;
  Block block;
  Index fields;
  Index element_bytes;
  std::array<Index, rank> strides;  ///< In bytes.

  static Field dense(char* data, Block const& block, Index fields, Index element_bytes) {
    Index const row = block.extent(2) * element_bytes;
    Index const plane = block.extent(1) * row;
    return {
        data, block, fields, element_bytes, {block.extent(0) * plane, plane, row, element_bytes}};
  }

  Index extent(int dimension) const {
    return dimension == 0 ? fields : block.extent(dimension - 1);
  }
  Index bytes() const { return fields * block.points() * element_bytes; }

  bool is_dense() const {
    auto const wanted = dense(data, block, fields, element_bytes).strides;
    for (int dimension = 0; dimension < rank; ++dimension) {
      if (extent(dimension) > 1 && strides[dimension] != wanted[dimension]) return false;
    }
    return true;
  }

  /// The part must have points.
  Field operator[](Block const& part) const {
    Field within = *this;
    within.block = part;
    for (int axis = 0; axis < box_rank; ++axis)
      within.data += (part.begin[axis] - block.begin[axis]) * strides[axis + 1];
    return within;
  }

  template <class T, class Memory>
  Kokkos::View<T****, Kokkos::LayoutStride, Memory> view() const {
    Kokkos::LayoutStride layout;
    for (int dimension = 0; dimension < rank; ++dimension) {
      layout.dimension[dimension] = extent(dimension);
      layout.stride[dimension] = strides[dimension] / element_bytes;
    }
    return Kokkos::View<T****, Kokkos::LayoutStride, Memory>(reinterpret_cast<T*>(data), layout);
  }
};

/// Runs of bytes that are contiguous on both sides, in up to four loops, the innermost first.
struct RunCopy {
  char* to;
  char const* from;
  Index run_bytes;
  Index runs = 1;
  Index extents[Field::rank] = {1, 1, 1, 1};
  Index to_strides[Field::rank] = {};
  Index from_strides[Field::rank] = {};

  RunCopy(Field const& target, Field const& source)
      : to(target.data), from(source.data), run_bytes(target.element_bytes) {
    int loops = 0;
    for (int dimension = Field::rank - 1; dimension >= 0; --dimension) {
      Index const extent = target.extent(dimension);
      if (extent == 1) continue;
      if (loops == 0 && target.strides[dimension] == run_bytes &&
          source.strides[dimension] == run_bytes) {
        run_bytes *= extent;
        continue;
      }
      runs *= extents[loops] = extent;
      to_strides[loops] = target.strides[dimension];
      from_strides[loops++] = source.strides[dimension];
    }
  }

  /// The widest word that every run starts on, and ends on.
  Index word_bytes() const {
    auto bits = reinterpret_cast<std::intptr_t>(to) | reinterpret_cast<std::intptr_t>(from) |
                run_bytes | 16;
    for (int loop = 0; loop < Field::rank; ++loop) bits |= to_strides[loop] | from_strides[loop];
    return bits & -bits;
  }

  struct Ends {
    char* to;
    char const* from;
  };

  KOKKOS_FORCEINLINE_FUNCTION Ends ends_of(Index run) const {
    Ends ends{to, from};
    EMMER_UNROLL
    for (int loop = 0; loop < Field::rank; ++loop) {
      Index const i = take_digit(run, extents[loop]);
      ends.to += i * to_strides[loop];
      ends.from += i * from_strides[loop];
    }
    return ends;
  }
};

/// A GPU's thread copies a word.
template <class Word>
struct CopyWord {
  RunCopy copy;
  Index words_a_run;

  KOKKOS_FUNCTION void operator()(Index run) const {
    Index const word = take_digit(run, words_a_run);
    auto const [to, from] = copy.ends_of(run);
    reinterpret_cast<Word*>(to)[word] = reinterpret_cast<Word const*>(from)[word];
  }
};

/// A CPU's thread copies some of the bytes, which may begin and end within a run.
inline void copy_bytes(RunCopy const& copy, Range bytes) {
  Index run = bytes.begin / copy.run_bytes;
  Index skipped = bytes.begin % copy.run_bytes;
  for (Index left = bytes.end - bytes.begin; left > 0;) {
    auto const [to, from] = copy.ends_of(run);
    Index const in_loop = copy.extents[0] - run % copy.extents[0];
    for (Index i = 0; i < in_loop && left > 0; ++i, skipped = 0) {
      Index const length = lesser(copy.run_bytes - skipped, left);
      std::memcpy(to + i * copy.to_strides[0] + skipped, from + i * copy.from_strides[0] + skipped,
                  length);
      left -= length;
    }
    run += in_loop;
  }
}

/// Both have the same extents.
template <class Space>
void copy_field(Space const& space, char const* label, Field const& to, Field const& from) {
  if (to.bytes() == 0) return;
  RunCopy const copy(to, from);
  if constexpr (backend::is_gpu<Space>) {
    auto const launch = [&]<class Word>(Word /*type*/) {
      constexpr Index bytes = sizeof(Word);
      launch_elements(space, label, to.bytes() / bytes,
                      CopyWord<Word>{copy, copy.run_bytes / bytes});
    };
    switch (copy.word_bytes()) {
      case 16:
        return launch(backend::Pack<std::uint64_t, 2>{});
      case 8:
        return launch(std::uint64_t{});
      case 4:
        return launch(std::uint32_t{});
      default:
        return launch(char{});
    }
  } else {
    launch_shares(space, label, threads_for(space, to.bytes()), to.bytes(),
                  [&](Range share, Index /*thread*/) { copy_bytes(copy, share); });
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
