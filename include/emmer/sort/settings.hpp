#pragma once

#include <limits>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"

namespace emmer {

struct SortSettings {
  /// The bytes that a CPU thread sorts at a time in bitonic_sort, from 1 to 32768. The default
  /// fills a common L1 cache; a smaller tile means more passes over the whole array.
  int cpu_tile_bytes = 32768;

  /// The keys that earn a CPU thread, from 1 up. Fewer take less time than the thread's launches.
  int cpu_keys_per_thread = 16384;

  /// The longest array that a GPU sorts by counting each key's predecessors, from 1 to 2^20. That
  /// takes two launches at most, but its work grows with the square of the length.
  int gpu_counting_length = 65536;

  /// The chunks that sort_chunks and chunked_sort keep on the device, from 1 to 6. Three let copy
  /// in, sort and copy out all run at once, and the fourth absorbs their jitter.
  int chunk_buffers = 4;
};

namespace detail::inline EMMER_ISA::sorting {

inline constexpr int max_cpu_tile_bytes = 32768;
inline constexpr int max_chunk_buffers = 6;

inline void check_settings(char const* function, SortSettings const& settings) {
  auto const check = [&](char const* name, int value, int most = std::numeric_limits<int>::max()) {
    require(value >= 1 && value <= most, function, "SortSettings::", name, " is ", value,
            ", but must be from 1 to ", most);
  };
  check("cpu_tile_bytes", settings.cpu_tile_bytes, max_cpu_tile_bytes);
  check("cpu_keys_per_thread", settings.cpu_keys_per_thread);
  check("gpu_counting_length", settings.gpu_counting_length, 1 << 20);
  check("chunk_buffers", settings.chunk_buffers, max_chunk_buffers);
}

}  // namespace detail::inline EMMER_ISA::sorting
}  // namespace emmer
