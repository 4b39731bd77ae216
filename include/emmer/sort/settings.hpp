#pragma once

namespace emmer {

struct SortSettings {
  /// The bytes that a CPU thread sorts at a time, from 1 to 32768. The default fills a common L1
  /// cache; a smaller tile means more passes over the whole array.
  int cpu_tile_bytes = 32768;

  /// The chunks that sort_chunks keeps on the device, from 1 to 8. Three let copy in, sort and copy
  /// out all run at once, and the fourth absorbs their jitter.
  int chunk_buffers = 4;
};

namespace detail::sorting {
inline constexpr int max_cpu_tile_bytes = 32768;
inline constexpr int max_chunk_buffers = 8;
}  // namespace detail::sorting

}  // namespace emmer
