#pragma once

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <new>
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
[[noreturn, gnu::cold]] void refuse(char const* function, Parts const&... cause) {
  throw std::invalid_argument(plain_text("emmer::", function, ": ", cause...));
}

template <class... Parts>
void require(bool holds, char const* function, Parts const&... cause) {
  if (!holds) refuse(function, cause...);
}

/// Prints "emmer::<function>: <cause>" and ends the program, as a CPU's kernel must.
[[noreturn, gnu::cold]] inline void abort_in(char const* function, char const* cause) {
  std::fputs(plain_text("emmer::", function, ": ", cause, '\n').c_str(), stderr);
  std::abort();
}

/// For a mistake that no exception could safely leave. It ends the program, unless EMMER_VALIDATE
/// asks for one.
[[noreturn, gnu::cold]] inline void stop(char const* function, char const* cause) {
  if constexpr (validate_every_call) refuse(function, cause);
  abort_in(function, cause);
}

/// A size that a kernel cannot take, found by code that does not know which function was called.
struct PastLimit : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

template <class... Parts>
void require_within_limit(bool holds, Parts const&... cause) {
  if (!holds) throw PastLimit(plain_text(cause...));
}

/// Its message takes no memory to make.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(char const* function) {
    std::snprintf(message_, sizeof(message_), "emmer::%s: the host is out of memory", function);
  }
  char const* what() const noexcept override { return message_; }

 private:
  char message_[96] = {};
};

/// Runs `work`, and puts the function's name on the errors of code that does not know it.
template <class Work>
auto naming_failures(char const* function, Work const& work) {
  try {
    return work();
  } catch (PastLimit const& limit) {
    refuse(function, limit.what());
  } catch (std::bad_alloc const&) {
    throw OutOfMemory(function);
  }
}

/// "3 x 4"
template <AnyView View>
[[gnu::cold]] std::string extents_text(View const& view) {
  std::string text;
  for (int axis = 0; axis < rank_of<View>; ++axis)
    text += plain_text(axis == 0 ? "" : " x ", view.extent(axis));
  return text;
}

}  // namespace emmer::detail
