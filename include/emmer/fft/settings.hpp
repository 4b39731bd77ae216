#pragma once

#include <cstdint>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/errors.hpp"

namespace emmer {

struct FftSettings {
  /// The most that a Context keeps in tables, unless its latest call alone needs more. Those unused
  /// for longest go first. This holds a thousand lengths of a few thousand.
  std::int64_t table_bytes = std::int64_t{64} << 20;

  /// The threads that a GPU team has at least, where its transforms are short. Small teams keep few
  /// threads waiting at each barrier, and this fills an AMD wave.
  int gpu_team_threads = 64;

  /// The same where neighbouring transforms are interleaved. More of them use more of each DRAM
  /// page.
  int gpu_interleaved_team_threads = 256;
};

namespace detail::inline EMMER_ISA::fourier {

inline void check_settings(char const* function, FftSettings const& settings) {
  require(settings.table_bytes >= 0, function, "FftSettings::table_bytes is ", settings.table_bytes,
          ", but must not be negative");
  auto const check_threads = [&](char const* name, int threads) {
    require(threads >= 1 && threads <= 1024, function, "FftSettings::", name, " is ", threads,
            ", but must be from 1 to 1024");
  };
  check_threads("gpu_team_threads", settings.gpu_team_threads);
  check_threads("gpu_interleaved_team_threads", settings.gpu_interleaved_team_threads);
}

}  // namespace detail::inline EMMER_ISA::fourier
}  // namespace emmer
