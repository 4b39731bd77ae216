#pragma once

namespace emmer {

struct SpmvSettings {
  /// The GPU threads that share a row: a power of two up to 256, of which slices use 8 at most. The
  /// default, 0, chooses from the mean row length and the number of rows.
  int lanes_per_row = 0;
};

}  // namespace emmer
