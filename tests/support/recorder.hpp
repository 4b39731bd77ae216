#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// emmer::family::phase. Kokkos names an unlabelled kernel for its type, which may be ours.
inline bool is_our_label(std::string_view label) {
  return label.starts_with("emmer::") && !label.starts_with("emmer::detail::") &&
         std::ranges::count(label, ':') == 4 &&
         label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:") == std::string::npos;
}

/// The backend and the instance. The device is left out, because fences do not report it.
using InstanceId = std::pair<int, std::uint32_t>;

inline InstanceId instance_id(std::uint32_t device_id) {
  auto const parts = Kokkos::Tools::Experimental::identifier_from_devid(device_id);
  // With SYCL, Kokkos 4.7 reports device -1 once any instance has ended, which borrows from the
  // type.
  int const borrowed = parts.device_id == 127 ? 1 : 0;
  return {static_cast<int>(parts.type) + borrowed, parts.instance_id};
}

template <class Instance>
InstanceId instance_id(Instance const& instance) {
  return instance_id(Kokkos::Tools::Experimental::device_id(instance));
}

/// The labels of what Kokkos does while this lives.
class Recorder {
 public:
  static inline std::vector<std::string> kernels;
  static inline std::vector<std::string> allocations;
  static inline std::vector<std::string> frees;
  static inline std::vector<std::string> fences;
  /// Those that ran any kernel or a fence of emmer's, each with the first such label.
  static inline std::map<InstanceId, std::string> instances;
  /// By memory space, for what is allocated while this lives.
  static inline std::map<std::string, std::int64_t> bytes_held;
  static inline std::map<std::string, std::int64_t> peak_bytes;

  Recorder() {
    namespace tools = Kokkos::Tools::Experimental;
    kernels = allocations = frees = fences = {};
    bytes_held = peak_bytes = {};
    instances = {};
    auto const on_kernel = [](char const* label, std::uint32_t device_id, std::uint64_t*) {
      kernels.emplace_back(label);
      instances.emplace(instance_id(device_id), label);
    };
    tools::set_begin_parallel_for_callback(on_kernel);
    tools::set_begin_parallel_reduce_callback(on_kernel);
    tools::set_begin_parallel_scan_callback(on_kernel);
    tools::set_begin_fence_callback([](char const* label, std::uint32_t device_id, std::uint64_t*) {
      if (is_our_label(label)) instances.emplace(instance_id(device_id), label);
      // Kokkos may fence around each kernel for the sake of a tool such as this. With SYCL, it also
      // waits for a place in its pool of large functors, which docs/building.md tells users.
      std::string_view const name = label;
      if (!name.starts_with("Kokkos::Tools::") &&
          !name.starts_with("Kokkos::SYCLInternal::USMObject"))
        fences.emplace_back(label);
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
  for (std::string const& label : labels) EXPECT_TRUE(is_our_label(label)) << label;
}

}  // namespace test
