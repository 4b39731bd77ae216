#pragma once

// What the dense suite's cases need to call a BLAS.

#include <emmer/backend/runtime.hpp>
#include <emmer/core/complex.hpp>
#include <tuple>

#include "../data.hpp"
#include "../harness.hpp"

// hipBLAS is rocBLAS behind cuBLAS's interface.
#if defined(EMMER_WITH_CUBLAS)
#include <cublas_v2.h>
#define GPU_BLAS(name) cublas##name
#define GPU_BLAS_CONSTANT(name) CUBLAS_##name
#define GPU_BLAS_NAME "cuBLAS"
#elif defined(EMMER_WITH_HIPBLAS)
#include <hipblas/hipblas.h>
#define GPU_BLAS(name) hipblas##name
#define GPU_BLAS_CONSTANT(name) HIPBLAS_##name
#define GPU_BLAS_NAME "hipBLAS"
#endif
#ifdef EMMER_WITH_MKL
#include <mkl_blas.h>
#include <mkl_service.h>
#endif

namespace bench {

/// The one of BLAS's s, d, c and z functions that takes `Scalar`.
template <class Scalar, class... Function>
auto by_type(Function... functions) {
  constexpr int place = (emmer::detail::is_complex<Scalar> ? 2 : 0) +
                        (sizeof(emmer::detail::RealOf<Scalar>) == 8 ? 1 : 0);
  return std::get<place>(std::tuple(functions...));
}

/// Converts to a pointer to any library's own complex type.
struct AnyPointer {
  void const* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(address));
  }
};

#ifdef GPU_BLAS
/// Times call(handle, one, zero), which returns the library's status.
template <class Scalar, class Problem, class Call>
double time_gpu_blas(State& state, Problem const& problem, Call const& call) {
  GPU_BLAS(Handle_t) handle{};
  check_status(GPU_BLAS(Create)(&handle));
  check_status(GPU_BLAS(SetStream)(handle, emmer::detail::backend::stream_of(Space{})));
  Scalar const one = 1;
  Scalar const zero = 0;
  double const seconds =
      problem.time(state, [&] { check_status(call(handle, AnyPointer{&one}, AnyPointer{&zero})); });
  GPU_BLAS(Destroy)(handle);
  return seconds;
}
#endif

#ifdef EMMER_WITH_MKL
/// Times call(one, zero), on as many threads as emmer has.
template <class Scalar, class Problem, class Call>
double time_mkl(State& state, Problem const& problem, Call const& call) {
  mkl_set_num_threads(Space{}.concurrency());
  state.counters["threads"] = mkl_get_max_threads();
  Scalar const one = 1;
  Scalar const zero = 0;
  return problem.time(state, [&] { call(AnyPointer{&one}, AnyPointer{&zero}); });
}
#endif

}  // namespace bench
