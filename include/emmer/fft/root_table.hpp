#pragma once

// The roots of unity of any order, in the memory of an execution space.

#include <Kokkos_Core.hpp>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/fft/table.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// exp(-2 pi i k / n). For a large n it is the product of two entries.
template <class Real>
struct RootTable {
  AlignedComplex<Real> const* fine = nullptr;
  AlignedComplex<Real> const* coarse = nullptr;
  int fine_bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> operator()(Index k) const {
    if (coarse == nullptr) return load_entry(fine + k);
    return load_entry(fine + (k & ((1 << fine_bits) - 1))) * load_entry(coarse + (k >> fine_bits));
  }
};

/// The roots of unity of an order.
template <class Real, class Space>
class RootsOfOrder {
 public:
  RootsOfOrder(Index order, Context<Space>& context)
      : fine_bits_(order > max_whole_table ? (ceil_log2(order) + 1) / 2 : 0) {
    Roots<Real> const root(order);
    std::vector<Complex<Real>> entries;
    Index const fine = fine_bits_ == 0 ? order : Index{1} << fine_bits_;
    entries.reserve(fine + ceil_div(order, fine));
    for (Index k = 0; k < fine; ++k) entries.push_back(root(k));
    for (Index k = 0; k < order && fine_bits_ > 0; k += fine) entries.push_back(root(k));
    table_ = {context.space(), entries};
  }

  RootTable<Real> roots() const {
    return {table_.data(), fine_bits_ == 0 ? nullptr : table_.data() + (1 << fine_bits_),
            fine_bits_};
  }
  Index bytes() const { return table_.bytes(); }

 private:
  /// Covers every real length whose pairs can be staged in scratch.
  static constexpr Index max_whole_table = backend::max_scratch_bytes / sizeof(Real);

  int fine_bits_;
  Table<Real, Space> table_;
};

template <class Real, class Space>
RootTable<Real> roots_for(Context<Space>& context, Index order) {
  return cached<RootsOfOrder<Real, Space>>(context, order).roots();
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
