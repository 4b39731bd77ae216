#pragma once

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"

namespace emmer {

/// Blocks, and the tiles of a large or an uneven CSR matrix, ignore these.
struct SpmvSettings {
  /// The GPU threads that share a row: a power of two up to 256, of which slices use 8 at most. The
  /// default, 0, chooses from the mean row length and the number of rows.
  int lanes_per_row = 0;

  /// The most entries of a mean row that this choice gives a thread, from 1 to 1024. Fewer make
  /// neighbouring threads' loads closer, but leave each with too few in flight.
  int entries_per_lane = 11;
};

namespace detail::inline EMMER_ISA::sparse {

inline constexpr int max_lanes_per_row = 256;

inline void check_settings(char const* function, SpmvSettings const& settings) {
  auto const [lanes, entries] = settings;
  require(lanes == 0 || (is_power_of_two(lanes) && lanes <= max_lanes_per_row), function,
          "SpmvSettings::lanes_per_row is ", lanes, ", but must be 0 or a power of two up to ",
          max_lanes_per_row);
  require(entries >= 1 && entries <= 1024, function, "SpmvSettings::entries_per_lane is ", entries,
          ", but must be from 1 to 1024");
}

}  // namespace detail::inline EMMER_ISA::sparse
}  // namespace emmer
