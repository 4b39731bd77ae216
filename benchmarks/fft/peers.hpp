#pragma once

// The other libraries' plans. Each is there only if the build found it.

#include <emmer/backend/runtime.hpp>
#include <memory>
#include <stdexcept>

#include "../data.hpp"
#include "shape.hpp"

// hipFFT is rocFFT behind cuFFT's interface.
#if defined(EMMER_WITH_CUFFT)
#include <cufft.h>
#define GPU_FFT(name) cufft##name
#define GPU_FFT_CONSTANT(name) CUFFT_##name
#define GPU_FFT_NAME "cuFFT"
#elif defined(EMMER_WITH_HIPFFT)
#include <hipfft/hipfft.h>
#define GPU_FFT(name) hipfft##name
#define GPU_FFT_CONSTANT(name) HIPFFT_##name
#define GPU_FFT_NAME "hipFFT"
#endif
#ifdef EMMER_WITH_FFTW
#include <fftw3.h>
#endif
#ifdef EMMER_WITH_MKL
#include <mkl_dfti.h>
#include <mkl_service.h>
#endif

namespace bench {

template <class Real, class ForFloat, class ForDouble>
auto in_precision(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<Real, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

#ifdef GPU_FFT
template <class Real>
Plan plan_gpu_fft(Shape const& shape, Real* in, Real* out) {
  using Complex = decltype(in_precision<Real>(GPU_FFT(Complex){}, GPU_FFT(DoubleComplex){}));
  GPU_FFT(Type) type = in_precision<Real>(GPU_FFT_CONSTANT(C2C), GPU_FFT_CONSTANT(Z2Z));
  if (shape.kind == Kind::rfft)
    type = in_precision<Real>(GPU_FFT_CONSTANT(R2C), GPU_FFT_CONSTANT(D2Z));
  if (shape.kind == Kind::irfft)
    type = in_precision<Real>(GPU_FFT_CONSTANT(C2R), GPU_FFT_CONSTANT(Z2D));

  std::vector<long long> lengths(shape.lengths.begin(), shape.lengths.end());
  // Without these, cuFFT ignores the strides and takes its kernels for dense data.
  long long* const embedding = shape.interleaved ? lengths.data() : nullptr;
  std::shared_ptr<GPU_FFT(Handle)> const handle(new GPU_FFT(Handle){},
                                                [](GPU_FFT(Handle) const* ended) {
                                                  GPU_FFT(Destroy)(*ended);
                                                  delete ended;
                                                });
  std::size_t workspace_bytes = 0;
  check_status(GPU_FFT(Create)(handle.get()));
  check_status(GPU_FFT(MakePlanMany64)(*handle, shape.rank(), lengths.data(), embedding,
                                       shape.in().strides.back(), shape.in().distance, embedding,
                                       shape.out().strides.back(), shape.out().distance, type,
                                       shape.batch, &workspace_bytes));
  check_status(GPU_FFT(SetStream)(*handle, emmer::detail::backend::stream_of(Space{})));

  int const exponent_sign = shape.is_inverse() ? 1 : -1;
  return {[=, kind = shape.kind] {
    auto* const complex_in = reinterpret_cast<Complex*>(in);
    auto* const complex_out = reinterpret_cast<Complex*>(out);
    if (kind == Kind::rfft) {
      in_precision<Real>(GPU_FFT(ExecR2C), GPU_FFT(ExecD2Z))(*handle, in, complex_out);
    } else if (kind == Kind::irfft) {
      in_precision<Real>(GPU_FFT(ExecC2R), GPU_FFT(ExecZ2D))(*handle, complex_in, out);
    } else {
      in_precision<Real>(GPU_FFT(ExecC2C), GPU_FFT(ExecZ2Z))(*handle, complex_in, complex_out,
                                                             exponent_sign);
    }
  }};
}
#endif

#ifdef EMMER_WITH_FFTW
/// FFTW remembers its plans, so only a case's first takes time. Past the limit it settles for an
/// estimated plan, which the remark owns up to.
template <class Real>
Plan plan_fftw(Shape const& shape, Real* in, Real* out, double most_seconds) {
  in_precision<Real>(fftwf_init_threads, fftw_init_threads)();
  in_precision<Real>(fftwf_plan_with_nthreads, fftw_plan_with_nthreads)(Space{}.concurrency());
  in_precision<Real>(fftwf_set_timelimit, fftw_set_timelimit)(most_seconds);

  std::vector<fftw_iodim64> axes(shape.rank());
  for (int axis = 0; axis < shape.rank(); ++axis)
    axes[axis] = {shape.lengths[axis], shape.in().strides[axis], shape.out().strides[axis]};
  fftw_iodim64 const batch{shape.batch, shape.in().distance, shape.out().distance};
  auto* const complex_in = reinterpret_cast<Real(*)[2]>(in);
  auto* const complex_out = reinterpret_cast<Real(*)[2]>(out);
  auto const measured_plan = [&] {
    if (shape.kind == Kind::rfft) {
      return in_precision<Real>(fftwf_plan_guru64_dft_r2c, fftw_plan_guru64_dft_r2c)(
          shape.rank(), axes.data(), 1, &batch, in, complex_out, FFTW_MEASURE);
    }
    if (shape.kind == Kind::irfft) {
      return in_precision<Real>(fftwf_plan_guru64_dft_c2r, fftw_plan_guru64_dft_c2r)(
          shape.rank(), axes.data(), 1, &batch, complex_in, out, FFTW_MEASURE);
    }
    return in_precision<Real>(fftwf_plan_guru64_dft, fftw_plan_guru64_dft)(
        shape.rank(), axes.data(), 1, &batch, complex_in, complex_out,
        shape.is_inverse() ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
  };

  Kokkos::Timer const planning;
  std::shared_ptr<std::remove_pointer_t<decltype(measured_plan())>> const plan(
      measured_plan(), in_precision<Real>(fftwf_destroy_plan, fftw_destroy_plan));
  return {[plan] { in_precision<Real>(fftwf_execute, fftw_execute)(plan.get()); },
          planning.seconds() < most_seconds ? "" : "NOT MEASURED: raise --plan-seconds"};
}
#endif

#ifdef EMMER_WITH_MKL
template <class Real>
Plan plan_mkl(Shape const& shape, Real* in, Real* out) {
  mkl_set_num_threads(Space{}.concurrency());
  DFTI_CONFIG_VALUE const precision = in_precision<Real>(DFTI_SINGLE, DFTI_DOUBLE);
  DFTI_CONFIG_VALUE const domain = shape.is_real() ? DFTI_REAL : DFTI_COMPLEX;
  std::vector<MKL_LONG> lengths(shape.lengths.begin(), shape.lengths.end());
  DFTI_DESCRIPTOR_HANDLE made = nullptr;
  check_status(shape.rank() == 1
                   ? DftiCreateDescriptor(&made, precision, domain, 1, lengths[0])
                   : DftiCreateDescriptor(&made, precision, domain, shape.rank(), lengths.data()));
  std::shared_ptr<DFTI_DESCRIPTOR> const plan(
      made, [](DFTI_DESCRIPTOR_HANDLE ended) { DftiFreeDescriptor(&ended); });

  auto const describe = [&](Shape::Side const& side, auto strides_key, auto distance_key) {
    std::vector<MKL_LONG> offset_and_strides{0};
    for (Index const stride : side.strides) offset_and_strides.push_back(stride);
    check_status(DftiSetValue(made, strides_key, offset_and_strides.data()));
    check_status(DftiSetValue(made, distance_key, static_cast<MKL_LONG>(side.distance)));
  };
  describe(shape.in(), DFTI_INPUT_STRIDES, DFTI_INPUT_DISTANCE);
  describe(shape.out(), DFTI_OUTPUT_STRIDES, DFTI_OUTPUT_DISTANCE);
  check_status(DftiSetValue(made, DFTI_NUMBER_OF_TRANSFORMS, static_cast<MKL_LONG>(shape.batch)));
  check_status(DftiSetValue(made, DFTI_PLACEMENT, DFTI_NOT_INPLACE));
  if (shape.is_real())
    check_status(DftiSetValue(made, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX));
  check_status(DftiCommitDescriptor(made));

  auto* const compute = shape.is_inverse() ? DftiComputeBackward : DftiComputeForward;
  return {[=] { compute(plan.get(), in, out); }};
}
#endif

template <class Real>
struct Peer {
  std::string name;
  Role role;
  Planner<Real> plan;
};

template <class Real>
std::vector<Peer<Real>> peers_for([[maybe_unused]] Options const& options) {
  std::vector<Peer<Real>> peers;
#ifdef GPU_FFT
  peers.push_back({GPU_FFT_NAME, Role::peer, plan_gpu_fft<Real>});
#endif
#ifdef EMMER_WITH_FFTW
  peers.push_back({"FFTW", Role::peer,
                   [seconds = options.plan_seconds](Shape const& shape, Real* in, Real* out) {
                     return plan_fftw(shape, in, out, seconds);
                   }});
#endif
#ifdef EMMER_WITH_MKL
  peers.push_back({"MKL", Role::second_peer, plan_mkl<Real>});
#endif
  return peers;
}

}  // namespace bench
