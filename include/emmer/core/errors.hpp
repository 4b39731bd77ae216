#pragma once

#include <stdexcept>
#include <string>

#include "emmer/core/concepts.hpp"
#include "emmer/core/plain_text.hpp"

namespace emmer::detail {

#ifdef EMMER_VALIDATE
inline constexpr bool validate_every_call = true;
#else
inline constexpr bool validate_every_call = false;
#endif

/// Throws "emmer::<function>: <cause>".
template <class... Parts>
[[noreturn]] void refuse(char const* function, Parts const&... cause) {
  throw std::invalid_argument(plain_text("emmer::", function, ": ", cause...));
}

template <class... Parts>
void require(bool holds, char const* function, Parts const&... cause) {
  if (!holds) refuse(function, cause...);
}

/// A size that a kernel cannot take, found by code that does not know which function was called.
struct PastLimit : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

template <class... Parts>
void require_within_limit(bool holds, Parts const&... cause) {
  if (!holds) throw PastLimit(plain_text(cause...));
}

/// "3 x 4"
template <AnyView View>
[[gnu::cold]] std::string extents_text(View const& view) {
  std::string text;
  for (int axis = 0; axis < rank_of<View>; ++axis) {
    text += (axis == 0 ? "" : " x ") + std::to_string(view.extent(axis));
  }
  return text;
}

}  // namespace emmer::detail
