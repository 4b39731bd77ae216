#pragma once

#include <cstdint>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The last three are ways to use the Stockham kernel, which takes any step along one axis.
enum class Algorithm : std::uint8_t { power_of_two, mixed_radix, stockham, multi_pass, bluestein };

/// How the Stockham kernel gets from the spectrum of a real signal's pairs to that of the signal.
enum class Postprocessing : std::uint8_t { none, fused, apart };

/// How a step runs on a GPU.
struct Choice {
  Algorithm algorithm = Algorithm::stockham;
  Postprocessing postprocessing = Postprocessing::none;
  Index workspace = 0;  ///< In complex elements.

  bool operator==(Choice const&) const = default;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
