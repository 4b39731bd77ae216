#pragma once

// For a Kokkos with SYCL alone. backend/team.hpp says what a team type has.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/team.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// A work-group of one dimension, whose waves are its sub-groups.
class SubGroupTeam {
 public:
  static constexpr int wave_width = sub_group_size;
  static constexpr bool waves_run_alone = true;
  static constexpr bool can_match = wave_width == 32;

  SubGroupTeam(sycl::nd_item<1> const& item, Index first_team, void* scratch)
      : item_(item), first_team_(first_team), scratch_(scratch) {}

  Index index() const { return first_team_ + static_cast<Index>(item_.get_group(0)); }
  int rank() const { return static_cast<int>(item_.get_local_id(0)); }
  void barrier() const { sycl::group_barrier(item_.get_group()); }
  void wave_barrier() const { sycl::group_barrier(item_.get_sub_group()); }

  bool any(bool flag) const {
    barrier();
    return sycl::any_of_group(item_.get_group(), flag);
  }

  template <class T>
  T* scratch() const {
    return static_cast<T*>(scratch_);
  }

  std::uint32_t ballot(bool flag) const {
    std::uint32_t lanes = 0;
    sycl::ext::oneapi::group_ballot(item_.get_sub_group(), flag).extract_bits(lanes);
    return lanes;
  }

  /// It takes a ballot for each distinct word.
  std::uint32_t match(std::uint32_t word) const {
    std::uint32_t own = 0;
    for (std::uint32_t left = ~0U; left != 0;) {
      bool const agrees =
          word == sycl::group_broadcast(item_.get_sub_group(), word, sycl::ctz(left));
      std::uint32_t const lanes = ballot(agrees);
      own = agrees ? lanes : own;
      left &= ~lanes;
    }
    return own;
  }

  std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    return sycl::permute_group_by_xor(item_.get_sub_group(), word, mask);
  }

  template <class T>
  T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

 private:
  sycl::nd_item<1> item_;
  Index first_team_;
  void* scratch_;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
