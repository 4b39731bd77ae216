#pragma once

#include <cfenv>

#include "emmer/backend/instruction_set.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

/// While this lives, the thread rounds to nearest, traps nothing, and keeps denormals. A program
/// that is built with -ffast-math, or with icpx's defaults, takes them for 0, in std::to_chars too.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
#ifdef __SSE__
    _mm_setcsr(_MM_MASK_MASK);
#endif
  }
  DefaultFloatEnvironment(DefaultFloatEnvironment const&) = delete;
  DefaultFloatEnvironment& operator=(DefaultFloatEnvironment const&) = delete;
  ~DefaultFloatEnvironment() {
    std::fesetenv(&callers_);
#ifdef __SSE__
    _mm_setcsr(callers_controls_);
#endif
  }

 private:
  std::fenv_t callers_{};
#ifdef __SSE__
  /// Intel's fesetenv leaves alone the bits of these that flush denormals.
  unsigned callers_controls_ = _mm_getcsr();
#endif
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
