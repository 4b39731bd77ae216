#pragma once

// Contiguous transforms that fit in cache, of a multiple of the lanes: passes, then joins.

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/join.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::fourier::cpu {

template <class Real>
class SplitKernel : public Kernel<Real> {
  using V = arch::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = arch::lanes_of<V>;

 public:
  /// The input, the output, the buffer and the twiddles must share the L2 cache.
  static bool takes(Index length) {
    return length % lanes == 0 && length >= lanes * lanes && length * sizeof(Element) < (256 << 10);
  }

  template <class Context>
  SplitKernel(Context& /*context*/, Index length) : plan_(length / lanes), twiddles_(length) {}

  Index bytes() const { return plan_.bytes() + twiddles_.bytes(); }

  Needs needs(Workload const& work) const override {
    int const group_size = small_group<Real>(work.length);
    return {"emmer::fft::split", group_size, group_size * plan_.length()};
  }

  /// Each step runs on all lines that lie end to end. While one step works in the cache it
  /// prefetches for the next: the first for the output, the last for the next input.
  void run(Job<Element> const& job, Site<Real> site) const override {
    Index const length = plan_.length() * lanes;
    int const together = job.in.across == length ? job.count : 1;
    for (int first = 0; first < job.count; first += together) {
      Job<Element> const part = job.part(first, together);
      run_lanes(part, site.scratch);
      join_all(part, site.scratch);
    }
  }

 private:
  struct FromInput {
    Element const* in;
    Element* out;  ///< To prefetch, if not null.
    EMMER_HOST_INLINE Row<Real> operator()(Index row) const { return load_row(in + row * lanes); }
    EMMER_HOST_INLINE void after(Index rows_done, int rows_now) const {
      if (out != nullptr) arch::prefetch_elements(out + rows_done * lanes, rows_now * lanes);
    }
  };

  void run_lanes(Job<Element> const& job, Row<Real>* rows) const {
    Index const count = job.count * plan_.length();
    FromInput const source{job.in.data, job.prefetch ? job.out.data : nullptr};
    Pass const& pass = plan_.pass(0);
    if (pass.radix == 8) {
      run_pass<8>(source, rows, count, pass.span, plan_.twiddles(pass));
    } else if (pass.radix == 4) {
      run_pass<4>(source, rows, count, pass.span, plan_.twiddles(pass));
    } else {
      for (Index row = 0; row < count; ++row) {
        rows[row] = source(row);
        source.after(row, 1);
      }
    }
    run_passes(plan_, rows, count, pass.radix == 8 || pass.radix == 4 ? 1 : 0);
  }

  EMMER_NO_INLINE void join_all(Job<Element> const job, Row<Real> const* rows) const {
    Index const length = plan_.length();
    int const* const row_of_output = plan_.row_of_output(job.inverse);
    Row<Real> const* const twiddles = twiddles_.of(job.inverse);
    Legs const legs(lanes, length, job.inverse);
    Index const bytes_to_next_input = job.count * job.in.across * Index{sizeof(Element)};
    for (int t = 0; t < job.count; ++t, rows += length) {
      for (Index next = 0; next < length; next += lanes) {
        if (job.prefetch) {
          arch::prefetch_elements(job.in.at(t) + next * lanes, lanes * lanes, bytes_to_next_input);
        }
        Index const k = lesser(next, length - lanes);
        Element* const out = job.out.at(t) + k;
        join([&](int i) EMMER_INLINE_LAMBDA { return &rows[row_of_output[k + i]]; },
             twiddles + next, job.scale,
             [&](int r, Row<Real> const& row)
                 EMMER_INLINE_LAMBDA { store_row(out + legs[r], row); });
      }
    }
  }

  RowPlan<Real> plan_;
  JoinTwiddles<V> twiddles_;
};

}  // namespace emmer::detail::fourier::cpu
