#pragma once

// What the tuner asks of the machine.

#include <Kokkos_Core.hpp>
#include <fstream>
#include <map>
#include <string>

#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/runtime.hpp"
#include "emmer/backend/space.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

inline bool stderr_is_terminal() {
#ifdef STDERR_FILENO
  return isatty(STDERR_FILENO) != 0;
#else
  return false;
#endif
}

/// As Linux describes the first processor. Virtual machines hide the generation in the name, and
/// Arm has no name, so the numbers come too.
inline std::string cpu_model() {
  std::map<std::string, std::string> fields;
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line) && !line.empty();) {
    auto const colon = line.find(": ");
    if (colon == std::string::npos) continue;
    fields[line.substr(0, line.find_last_not_of(" \t:", colon) + 1)] = line.substr(colon + 2);
  }
  std::string model = fields.contains("model name") ? fields["model name"] : "CPU";
  for (std::string const key : {"cpu family", "model", "CPU implementer", "CPU part"}) {
    if (fields.contains(key)) model += ", " + key + " " + fields[key];
  }
  return model;
}

template <class Space>
std::string model_of(Space const& /*space*/) {
  return is_gpu<Space> ? "GPU" : cpu_model();
}

/// "NVIDIA H100 80GB HBM3 (Cuda)". Settings files hold this, so its form must not change.
template <class Space>
std::string device_name(Space const& space) {
  return model_of(space) + " (" + Space::name() + ")";
}

/// Throws if the runtime refused a launch, which Kokkos checks only in debug builds.
template <class Space>
void check_launches(Space const& /*space*/) {}

#ifdef EMMER_RUNTIME
inline void check_launches(NativeSpace const& /*space*/) {
  check_runtime(EMMER_RUNTIME(GetLastError)());
}
#endif

}  // namespace emmer::detail::inline EMMER_ISA::backend
