#pragma once

// The Stockham kernel's tables for a length.

#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/radices.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/fft/table.hpp"
#include "emmer/fft/table_cache.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// For each stage forward and backward, and each of its registers
/// 1, 2, 4 and 8, the twiddles of its threads.
template <class Real, class Space>
class StageTables {
 public:
  StageTables(Index length, Context<Space>& context) {
    auto const& radices = cached<Radices>(context, length);
    Roots<Real> const root(length);
    std::vector<Complex<Real>> entries;

    add_stages(radices.forward(), length, greater(radices.prime(), 1), root, entries);
    add_stages(radices.backward(), length, 1, root, entries);
    table_ = {context.space(), entries};
  }

  /// With the fields that do not depend on the tile.
  std::vector<Stage> const& stages() const { return stages_; }
  AlignedComplex<Real> const* table() const { return table_.data(); }
  Index bytes() const { return table_.bytes(); }

 private:
  void add_stages(std::vector<Step> const& steps, Index length, Index done, Roots<Real> const& root,
                  std::vector<Complex<Real>>& entries) {
    for (auto const [radix, registers] : steps) {
      Index const gap = ceil_div(length, registers);
      Index const distinct = lesser(done, gap);
      int const padding = Radices::padding_after(steps.front());
      stages_.push_back({.radix = radix,
                         .registers = registers,
                         .form = form_of({radix, registers}),
                         .gap = Divisor::of(gap),
                         .done = Divisor::of(distinct),
                         .twiddles = static_cast<int>(entries.size()),
                         .padding = padding > 0 ? Divisor::of(padding) : Divisor{}});
      for (Index point = 1; point < radix && done > 1; point *= 2) {
        for (Index k = 0; k < distinct; ++k)
          entries.push_back(root(point * k * (length / done / radix)));
      }
      done *= radix;
    }
  }

  std::vector<Stage> stages_;
  Table<Real, Space> table_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
