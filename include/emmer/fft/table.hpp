#pragma once

// Complex numbers in the memory of an execution space.

#include <Kokkos_Core.hpp>
#include <vector>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/workspace.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Real>
using AlignedComplex = backend::Pack<Real, 2>;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> load_entry(AlignedComplex<Real> const* entry) {
  auto const pack = backend::load_read_only(entry);
  return {pack.element[0], pack.element[1]};
}

template <class Real, class Space>
class Table {
 public:
  Table() = default;
  Table(Space const& space, std::vector<Complex<Real>> const& entries) {
    if (!entries.empty())
      entries_ = upload<AlignedComplex<Real>>(space, "emmer::fft::table", entries);
  }

  AlignedComplex<Real>* data() const { return entries_.data(); }
  Index bytes() const { return static_cast<Index>(entries_.size() * sizeof(Complex<Real>)); }

 private:
  Kokkos::View<AlignedComplex<Real>*, typename Space::memory_space> entries_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
