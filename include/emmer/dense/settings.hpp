#pragma once

#include <type_traits>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"

namespace emmer {

struct GemvSettings {
  /// 1, 2, 4 or 8: the loads that a GPU thread has in flight, or the rows or columns that a CPU
  /// thread reads at once. The default, 0, takes 8, or fewer where a GPU's rows or registers are
  /// short.
  int unroll = 0;

  /// The elements of x that are copied at a time into a team's scratch, or a CPU thread's stack: a
  /// power of two from 32 to 2048. The default, 0, reads x through the cache, which saves barriers.
  int tile = 0;

  /// The share of a GPU's resident threads, from 1 to 400 percent, that a matrix with few rows is
  /// split among. The default keeps the memory busy; more splits mean more partial sums to add.
  int gpu_fill_percent = 50;
};

namespace detail::inline EMMER_ISA::dense {

inline constexpr int max_unroll = 8;
inline constexpr int min_tile = 32;
inline constexpr int max_tile = 2048;

inline void check_settings(char const* function, GemvSettings const& settings) {
  auto const [unroll, tile, fill] = settings;
  require(unroll == 0 || (is_power_of_two(unroll) && unroll <= max_unroll), function,
          "GemvSettings::unroll is ", unroll, ", but must be 0, 1, 2, 4 or 8");
  require(tile == 0 || (is_power_of_two(tile) && tile >= min_tile && tile <= max_tile), function,
          "GemvSettings::tile is ", tile, ", but must be 0 or a power of two from ", min_tile,
          " to ", max_tile);
  require(fill >= 1 && fill <= 400, function, "GemvSettings::gpu_fill_percent is ", fill,
          ", but must be from 1 to 400");
}

/// Calls run(unroll) with `unroll` as a compile-time constant.
template <int Unroll = 1, class Run>
void with_unroll(int unroll, Run const& run) {
  if constexpr (Unroll < max_unroll) {
    if (unroll != Unroll) return with_unroll<2 * Unroll>(unroll, run);
  }
  run(std::integral_constant<int, Unroll>{});
}

}  // namespace detail::inline EMMER_ISA::dense
}  // namespace emmer
