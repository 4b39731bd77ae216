#pragma once

#include <optional>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/cpu/elementwise.hpp"
#include "emmer/fft/cpu/odd.hpp"
#include "emmer/fft/cpu/postprocess.hpp"
#include "emmer/fft/cpu/real_lanes.hpp"
#include "emmer/fft/cpu/transform.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Real transforms of any length and layout, for one call: in lanes, or as complex transforms of
/// contiguous lines.
template <class Real>
class RealTransform {
  using Element = Complex<Real>;

 public:
  template <class Space>
  [[gnu::cold]] RealTransform(Context<Space>& context, Workload const& work)
      : length_(work.length) {
    Workload inner = work;
    inner.length = inner_length(length_);
    if (length_ < Postprocessor<Real>::least_length ||
        (!needs_bluestein<Real>(inner) && prefers_lanes<Real>(inner))) {
      lanes_ = &cached<RealLanes<Real>>(context, length_);
      needs_ = lanes_->needs(work);
      return;
    }
    if (length_ % 2 == 0) postprocessor_ = &cached<Postprocessor<Real>>(context, length_);
    needs_ = complex_.emplace(context, work.buffered(inner.length)).needs();
    needs_.label = "emmer::fft::real";
    needs_.group_size = greater(needs_.group_size, lines_to_stage<Real>(work, needs_.cooperative));
    // A long line does without the buffer, which only serves to align the stores.
    if (postprocessor_ == nullptr || !work.contiguous || !needs_.cooperative) {
      pitch_ = round_up(inner.length + 1, simd::native_lanes<Real>);
      needs_.scratch_rows += rows_for<Element>(needs_.group_size * pitch_);
    }
  }

  Needs const& needs() const { return needs_; }

  /// For up to a group of lines, in the direction that their types tell. `out` may be the same
  /// lines of a buffer as `in`.
  template <class In, class Out>
  EMMER_NO_INLINE void run(Job<In, Out> const& job, Resources<Real> resources) const {
    if (lanes_ != nullptr) return lanes_->run(job, resources.scratch);
    Lines<Element> const buffer{resources.template take<Element>(needs_.group_size * pitch_), 1,
                                pitch_};
    postprocessor_ != nullptr ? run_even(job, buffer, resources) : run_odd(job, buffer, resources);
  }

 private:
  Index bins() const { return length_ / 2 + 1; }

  static Lines<Real> as_reals(Lines<Element> const& lines) {
    return {reinterpret_cast<Real*>(lines.data), 1, 2 * lines.across};
  }

  template <class T>
  static bool has_pairs(Lines<T> const& lines, int count) {
    return lines.along == 1 && (count == 1 || lines.across % 2 == 0);
  }

  void run_complex(Job<Element> const& job, Resources<Real> const& resources) const {
    if (complex_) complex_->run(job, resources);
  }

  void run_even(Job<Real, Element> const& job, Lines<Element> const& buffer,
                Resources<Real> const& resources) const {
    Lines<Element const> pairs{reinterpret_cast<Element const*>(job.in.data), 1, job.in.across / 2};
    if (!has_pairs(job.in, job.count)) {
      copy_lines(resources.executor, job.in, as_reals(buffer), job.count, length_);
      pairs = buffer.read_only();
    }
    Lines<Element> const half_transform = pitch_ > 0 ? buffer : job.out;
    Lines<Element> const spectra = job.out.along == 1 ? job.out : buffer;
    run_complex({pairs, half_transform, job.count, 1, false, job.prefetch}, resources);
    postprocessor_->run(
        {half_transform.read_only(), spectra, job.count, job.scale, false, job.prefetch},
        resources.executor);
    if (job.out.along != 1)
      copy_lines(resources.executor, buffer.read_only(), job.out, job.count, bins());
  }

  void run_even(Job<Element, Real> const& job, Lines<Element> const& buffer,
                Resources<Real> const& resources) const {
    bool const direct = has_pairs(job.out, job.count);
    Lines<Element> const pairs =
        direct ? Lines<Element>{reinterpret_cast<Element*>(job.out.data), 1, job.out.across / 2}
               : buffer;
    Lines<Element> const half_transform = pitch_ > 0 ? buffer : pairs;
    Lines<Element const> const spectra = job.in.along == 1 ? job.in : buffer.read_only();
    if (job.in.along != 1) copy_lines(resources.executor, job.in, buffer, job.count, bins());
    postprocessor_->run({spectra, half_transform, job.count, job.scale, true, job.prefetch},
                        resources.executor);
    run_complex({half_transform.read_only(), pairs, job.count, 1, true, job.prefetch}, resources);
    if (!direct)
      copy_lines(resources.executor, as_reals(buffer).read_only(), job.out, job.count, length_);
  }

  void run_odd(Job<Real, Element> const& job, Lines<Element> const& buffer,
               Resources<Real> const& resources) const {
    share_elements(resources.executor, "emmer::fft::widen", length_, [&](Index begin, Index end) {
      widen_elements(job.in.from(0, begin), buffer.from(0, begin), job.count, end - begin);
    });
    run_complex({buffer.read_only(), buffer, job.count, job.scale, false, false}, resources);
    for (int line = 0; line < job.count; ++line) buffer.at(line)->im = 0;
    copy_lines(resources.executor, buffer.read_only(), job.out, job.count, bins());
  }

  void run_odd(Job<Element, Real> const& job, Lines<Element> const& buffer,
               Resources<Real> const& resources) const {
    copy_lines(resources.executor, job.in, buffer, job.count, bins());
    share_elements(resources.executor, "emmer::fft::mirror", bins() - 1,
                   [&](Index begin, Index end) {
                     for (int line = 0; line < job.count; ++line) {
                       mirror_elements(buffer.at(line, 1 + begin), buffer.at(line, length_ - begin),
                                       end - begin);
                     }
                   });
    for (int line = 0; line < job.count; ++line) buffer.at(line)->im = 0;
    run_complex({buffer.read_only(), buffer, job.count, job.scale, true, false}, resources);
    share_elements(resources.executor, "emmer::fft::narrow", length_, [&](Index begin, Index end) {
      narrow_elements(buffer.from(0, begin), job.out.from(0, begin), job.count, end - begin);
    });
  }

  Index length_;
  Index pitch_ = 0;  ///< Of the lines in the buffer, if there is one.
  RealLanes<Real> const* lanes_ = nullptr;
  Postprocessor<Real> const* postprocessor_ = nullptr;
  std::optional<ComplexTransform<Real>> complex_;
  Needs needs_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
