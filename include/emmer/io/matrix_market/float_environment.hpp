#pragma once

#include <cfenv>

#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// While this lives, the thread rounds to nearest, traps nothing, and keeps denormals, which a
/// program that is linked with -ffast-math takes for 0, in std::to_chars too.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(DefaultFloatEnvironment const&) = delete;
  DefaultFloatEnvironment& operator=(DefaultFloatEnvironment const&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace emmer::detail::inline EMMER_ISA::market
