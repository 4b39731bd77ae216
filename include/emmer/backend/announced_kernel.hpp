#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// While it lives, Kokkos Tools see a kernel, for one that Kokkos does not launch.
class AnnouncedKernel {
 public:
  template <class Space>
  AnnouncedKernel(Space const& space, char const* label) {
    if (is_watched_)
      Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &id_);
  }
  AnnouncedKernel(AnnouncedKernel const&) = delete;
  AnnouncedKernel& operator=(AnnouncedKernel const&) = delete;
  ~AnnouncedKernel() {
    if (is_watched_) Kokkos::Tools::endParallelFor(id_);
  }

 private:
  bool is_watched_ = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id_ = 0;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
