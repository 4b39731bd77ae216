#pragma once

// Each group of signals is transformed, multiplied and transformed back in a thread's buffer, so
// that the data is read and written once.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/direct_convolve.hpp"
#include "emmer/fft/cpu/elementwise.hpp"
#include "emmer/fft/cpu/real.hpp"
#include "emmer/fft/cpu/transform.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Scalar>
Index transform_length_for(Convolutions<Scalar> const& convolutions) {
  return convolutions.circular ? convolutions.batch.along.extent
                               : padded_length(convolutions.least_padded_length());
}

template <class Scalar>
class Convolver {
  using Real = RealOf<Scalar>;
  using Element = Complex<Real>;
  using Transform =
      std::conditional_t<is_complex<Scalar>, ComplexTransform<Real>, RealTransform<Real>>;

 public:
  template <class Space>
  [[gnu::cold]] Convolver(Context<Space>& context, Convolutions<Scalar> const& convolutions,
                          Workload const& work)
      : convolutions_(convolutions),
        length_(transform_length_for(convolutions)),
        bins_(is_complex<Scalar> ? length_ : length_ / 2 + 1),
        pitch_(round_up(bins_, simd::native_lanes<Real>)),
        prefetch_(work.prefetch),
        transform_(context, work.buffered(length_)),
        needs_(transform_.needs()) {
    needs_.label = "emmer::fft::convolve";
    needs_.group_size = static_cast<int>(
        lesser<Index>(greater(needs_.group_size, lines_to_stage<Scalar>(work, needs_.cooperative)),
                      work.neighbours));
    needs_.scratch_rows += (convolutions.shares_filter() ? 1 : 2) * rows_for<Element>(group_room());
  }

  Needs const& needs() const { return needs_; }

  /// The rows that the spectrum of a shared filter takes, before the groups' scratch.
  Index shared_rows() const {
    return convolutions_.shares_filter() ? rows_for<Element>(pitch_) : 0;
  }

  EMMER_NO_INLINE void run(Resources<Real> resources) const {
    auto const& batch = convolutions_.batch;
    Lines<Scalar const> const filters{convolutions_.filter, batch.along.filter_stride,
                                      batch.across.filter_stride};
    bool const shares = convolutions_.shares_filter();
    Lines<Element> const shared{resources.template take<Element>(shares ? pitch_ : 0), 1, 0};
    if (shares) {
      forward(filters, convolutions_.filter_length, shared, 1,
              {needs_.cooperative ? resources.executor : HostExecutor{}, resources.scratch});
    }
    for_each_group(
        batch, needs_, resources,
        [&](Lines<Scalar const> in, Lines<Scalar> out, auto const& group, Resources<Real> own) {
          Lines<Element> const spectra{own.template take<Element>(group_room()), 1, pitch_};
          Lines<Element> factors = shared;
          if (!shares) {
            factors = {own.template take<Element>(group_room()), 1, pitch_};
            forward({filters.data + group.filter_offset, filters.along, filters.across},
                    convolutions_.filter_length, factors, group.count, own);
          }
          forward(in, batch.along.extent, spectra, group.count, own);
          Real const weight = batch.scale / static_cast<Real>(length_);
          multiply_lines<Real>(own.executor, spectra.read_only(),
                               {factors.read_only(), weight, weight}, spectra, group.count, bins_);
          backward(spectra, out, group.count, own);
        });
  }

 private:
  Index group_room() const { return needs_.group_size * pitch_; }

  /// A signal fits in the place of its spectrum.
  static Lines<Scalar> as_signals(Lines<Element> const& spectra) {
    return {reinterpret_cast<Scalar*>(spectra.data), 1,
            spectra.across * (is_complex<Scalar> ? 1 : 2)};
  }

  template <class In, class Out>
  void transform(Job<In, Out> const& job, Resources<Real> const& resources) const {
    int const step = transform_.needs().group_size;
    for (int first = 0; first < job.count; first += step)
      transform_.run(job.part(first, step), resources);
  }

  EMMER_NO_INLINE void forward(Lines<Scalar const> in, Index length, Lines<Element> const& spectra,
                               int count, Resources<Real> const& resources) const {
    bool const direct = in.along == 1 && length == length_;
    if (!direct) {
      copy_lines(resources.executor, in, as_signals(spectra), count, length, length_);
      in = as_signals(spectra).read_only();
    }
    transform<Scalar, Element>({in, spectra, count, 1, false, direct && prefetch_}, resources);
  }

  void backward(Lines<Element> const& spectra, Lines<Scalar> const& out, int count,
                Resources<Real> const& resources) const {
    bool const direct = out.along == 1 && convolutions_.count == length_;
    Lines<Scalar> const signals = direct ? out : as_signals(spectra);
    transform<Element, Scalar>({spectra.read_only(), signals, count, 1, true, direct && prefetch_},
                               resources);
    if (!direct) {
      copy_lines(resources.executor, signals.from(0, convolutions_.first).read_only(), out, count,
                 convolutions_.count);
    }
  }

  Convolutions<Scalar> convolutions_;
  Index length_;
  Index bins_;
  Index pitch_;
  bool prefetch_;
  Transform transform_;
  Needs needs_;
};

template <class Space, class Scalar>
void convolve(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  using Real = RealOf<Scalar>;
  auto const& batch = convolutions.batch;
  Workload const work = workload_of(batch, backend::threads_of(context.space()));
  auto const resources_with = [&](Index rows) {
    return Resources<Real>{HostExecutor(&context.space()), workspace<Row<Real>>(context, rows)};
  };
  if (DirectConvolver<Scalar>::takes(convolutions, work, transform_length_for(convolutions))) {
    DirectConvolver<Scalar> const direct(convolutions, work);
    Needs const needs = direct.needs();
    return for_each_group(batch, needs,
                          resources_with(scratch_rows_for(batch, needs, work.threads)),
                          [&](Lines<Scalar const> in, Lines<Scalar> out, auto const& group,
                              Resources<Real> const& own) {
                            direct.run({in, out, group.count, batch.scale, false, work.prefetch},
                                       group.filter_offset, own.scratch);
                          });
  }
  Convolver<Scalar> const convolver(context, convolutions, work);
  convolver.run(resources_with(convolver.shared_rows() +
                               scratch_rows_for(batch, convolver.needs(), work.threads)));
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
