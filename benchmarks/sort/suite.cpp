#include "cases.hpp"

void bench::add_cases(Options const& options) {
  add_array_cases(options);
  add_segment_cases(options);
  add_team_cases(options);
  add_bitonic_cases(options);
  add_chunk_cases(options);
}
