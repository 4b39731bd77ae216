#pragma once

// Contiguous transforms that fit in cache: passes, then joins. A multiple of the lanes fills them
// by itself. A multiple of half the lanes shares them with the next line.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/fft/cpu/join.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
class SplitKernel : public Kernel<Real> {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = simd::lanes_of<V>;
  static constexpr int half = lanes >= 4 ? lanes / 2 : lanes;

 public:
  static bool takes(Workload const& work) {
    int const ways = ways_for(work.length);
    Index const rows = work.length / ways;

    bool const fills_lanes = ways == lanes || work.share() % 2 == 0 || work.share() > 2;
    // The buffer must leave room in the L2 cache, and the twiddles take as much again.
    bool const fits = rows * sizeof(Row<Real>) <= (512 << 10) && !work.is_cooperative();
    return work.contiguous && work.length % ways == 0 && rows >= lanes && fills_lanes && fits;
  }

  [[gnu::cold]] explicit SplitKernel(Index length)
      : ways_(ways_for(length)), plan_(length / ways_), twiddles_(length, ways_) {}

  Index bytes() const { return plan_.bytes() + twiddles_.bytes(); }

  Needs needs(Workload const& work) const override {
    int const sets = small_group<Real>(plan_.length() * lanes);
    int const lines = static_cast<int>(lesser<Index>(sets * lanes / ways_, work.share()));
    return {"emmer::fft::split", lines, sets * plan_.length()};
  }

  /// While one step works in the cache it prefetches for the next: the first for the output, the
  /// last for the next input.
  void run(Job<Element> const& job, Resources<Real> const& resources) const override {
    int const sharing = lanes / ways_;
    Index const whole_rows = job.count / sharing * plan_.length();
    Index const all_rows = ceil_div(job.count, sharing) * plan_.length();
    int passes_done =
        first_pass(job, 0, sharing == 2 ? job.in.across : 0, resources.scratch, whole_rows);
    if (whole_rows < all_rows) {
      passes_done =
          first_pass(job, job.count - 1, 0, resources.scratch + whole_rows, plan_.length());
    }
    run_passes(plan_, resources.scratch, all_rows, passes_done);
    sharing == 2 ? join_all<half>(job, resources.scratch) : join_all<lanes>(job, resources.scratch);
  }

 private:
  static int ways_for(Index length) {
    return length % lanes == 0 && length >= lanes * lanes ? lanes : half;
  }

  /// Unless `Whole`, the halves of a row may be from two lines.
  template <bool Whole>
  struct FromInput {
    Real const* in;
    Index to_high_half;
    Index row_pitch;
    Index in_pitch;
    Element* out;  ///< To prefetch, if not null.
    Index out_pitch;

    EMMER_HOST_INLINE Row<Real> operator()(Index row) const {
      Real const* const low = in + row * (Whole ? 2 * lanes : row_pitch);
      return unzipped(simd::load<V>(low), simd::load<V>(low + (Whole ? lanes : to_high_half)));
    }
    EMMER_HOST_INLINE void after(Index rows_done, int rows_now) const {
      if (out != nullptr) backend::prefetch_elements(out + rows_done * lanes, rows_now * lanes);
    }
    EMMER_HOST_INLINE void next_span(Index /*span*/) {
      in += in_pitch;
      if (out != nullptr) out += out_pitch;
    }
  };

  /// Reads the lines from `line` on into `count` rows, and says how many passes that included.
  EMMER_NO_INLINE int first_pass(Job<Element> const& job, int line, Index to_partner,
                                 Row<Real>* rows, Index count) const {
    int const sharing = lanes / ways_;
    auto const source = [&]<bool Whole>() {
      return FromInput<Whole>{&job.in.at(line)->re,
                              sharing == 2 ? 2 * to_partner : lanes,
                              2 * ways_,
                              2 * sharing * job.in.across,
                              job.prefetch ? job.out.at(line) : nullptr,
                              sharing * job.out.across};
    };
    RadixPass const& pass = plan_.pass(0);
    Element const* const twiddles = plan_.twiddles(pass);
    if (sharing == 1) {
      auto const whole = source.template operator()<true>();
      if (pass.span == 64) return run_pass<8, 8>(whole, rows, count, 64, twiddles), 1;
      if (try_pass<8, 4, 6, 10>(whole, rows, count, pass, twiddles)) return 1;
    }
    auto halves = source.template operator()<false>();
    if (try_pass<3, 5>(halves, rows, count, pass, twiddles)) return 1;
    for (Index first = 0; first < count; first += pass.span, halves.next_span(pass.span)) {
      for (Index row = 0; row < pass.span; ++row) {
        rows[first + row] = halves(row);
        halves.after(row, 1);
      }
    }
    return 0;
  }

  template <int Ways>
  EMMER_NO_INLINE void join_all(Job<Element> const& given, Row<Real> const* rows) const {
    Job<Element> const job = given;  // So that no store can seem to change it.
    Index const length = plan_.length();
    int const* const row_of_output = plan_.row_of_output(job.inverse);
    ButterflyOffsets const points(Ways, length, job.inverse);
    Index const bytes_to_next_input = job.count * job.in.across * Index{sizeof(Element)};
    for (int line = 0; line < job.count; line += lanes / Ways, rows += length) {
      Element* const out[2] = {job.out.at(line), job.out.at(lesser(line + 1, job.count - 1))};
      Row<Real> const* twiddles = twiddles_.of(job.inverse);
      for (Index next = 0; next < length; next += lanes, twiddles += Ways) {
        Index const k = lesser(next, length - lanes);
        if (job.prefetch) {
          backend::prefetch_elements(job.in.at(line) + k * lanes, lanes * lanes,
                                     bytes_to_next_input);
        }
        join<Ways>([&](int i) EMMER_INLINE_LAMBDA { return &rows[row_of_output[k + i]]; }, twiddles,
                   job.scale,
                   [&](int which, int r, Row<Real> const& row)
                       EMMER_INLINE_LAMBDA { store_row(out[which] + k + points[r], row); });
      }
    }
  }

  int ways_;
  RowPlan<Real> plan_;
  JoinTwiddles<V> twiddles_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
