#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// The labels of what Kokkos does while this lives.
class Recorder {
 public:
  static inline std::vector<std::string> kernels;
  static inline std::vector<std::string> allocations;
  static inline std::vector<std::string> frees;
  static inline std::vector<std::string> fences;
  /// By memory space, for what is allocated while this lives.
  static inline std::map<std::string, std::int64_t> bytes_held;
  static inline std::map<std::string, std::int64_t> peak_bytes;

  Recorder() {
    namespace tools = Kokkos::Tools::Experimental;
    kernels = allocations = frees = fences = {};
    bytes_held = peak_bytes = {};
    tools::set_begin_parallel_for_callback(
        [](char const* label, std::uint32_t, std::uint64_t*) { kernels.emplace_back(label); });
    tools::set_begin_fence_callback([](char const* label, std::uint32_t, std::uint64_t*) {
      // Kokkos may fence around each kernel for the sake of a tool such as this.
      if (!std::string_view(label).starts_with("Kokkos::Tools::")) fences.emplace_back(label);
    });
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle space, char const* label, void const*, std::uint64_t bytes) {
          bytes_held[space.name] += static_cast<std::int64_t>(bytes);
          peak_bytes[space.name] = std::max(peak_bytes[space.name], bytes_held[space.name]);
          // Kokkos itself asks for 0 bytes of scratch at each launch of GPU teams.
          if (bytes > 0) allocations.emplace_back(label);
        });
    tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle space, char const* label, void const*, std::uint64_t bytes) {
          bytes_held[space.name] -= static_cast<std::int64_t>(bytes);
          frees.emplace_back(label);
        });
  }
  Recorder(Recorder const&) = delete;
  Recorder& operator=(Recorder const&) = delete;
  ~Recorder() { Kokkos::Tools::Experimental::set_callbacks({}); }
};

inline void expect_our_labels(std::vector<std::string> const& labels) {
  EXPECT_FALSE(labels.empty());
  for (std::string const& label : labels) {
    EXPECT_TRUE(label.starts_with("emmer::") && label.find("::", 7) != std::string::npos) << label;
  }
}

}  // namespace test
