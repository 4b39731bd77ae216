#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/team.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// A team made of what every Kokkos backend has: a barrier and scratch.
template <class Member>
class PortableTeam {
 public:
  static constexpr int wave_width = 32;
  static constexpr bool waves_run_alone = false;
  static constexpr bool can_match = false;

  /// What shuffles need of scratch, beyond the kernel's own.
  static constexpr int extra_scratch_bytes(int threads) { return 4 * threads; }

  KOKKOS_FUNCTION PortableTeam(Member const& member, Index index, void* scratch)
      : member_(member), index_(index), mailbox_(static_cast<std::uint32_t*>(scratch)) {}

  KOKKOS_FUNCTION Index index() const { return index_; }
  KOKKOS_FUNCTION int rank() const { return member_.team_rank(); }
  KOKKOS_FUNCTION void barrier() const { member_.team_barrier(); }
  KOKKOS_FUNCTION void wave_barrier() const { barrier(); }

  template <class T>
  KOKKOS_FUNCTION T* scratch() const {
    return reinterpret_cast<T*>(mailbox_ + member_.team_size());
  }

  KOKKOS_FUNCTION bool any(bool flag) const {
    mailbox_[rank()] = flag ? 1 : 0;
    barrier();
    std::uint32_t raised = 0;
    for (int thread = 0; thread < member_.team_size(); ++thread) raised |= mailbox_[thread];
    barrier();
    return raised != 0;
  }

  KOKKOS_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    mailbox_[rank()] = word;
    barrier();
    word = mailbox_[rank() ^ mask];
    barrier();
    return word;
  }

  template <class T>
  KOKKOS_FUNCTION T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

 private:
  Member const& member_;
  Index index_;
  std::uint32_t* mailbox_;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
