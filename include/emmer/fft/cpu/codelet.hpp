#pragma once

// Transforms of one butterfly, complex or real: one a lane, without leaving the registers.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/fft/cpu/codelet_butterflies.hpp"
#include "emmer/fft/cpu/codelet_lines.hpp"
#include "emmer/fft/cpu/elementwise.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class In, class Out>
class Codelet {
  using Real = RealOf<Out>;
  static constexpr int lanes = lesser<int>(simd::native_lanes<Real>, 32 / sizeof(Real));
  using V = simd::Vector<Real, lanes>;
  static constexpr bool is_real = !std::is_same_v<In, Out>;

 public:
  /// Both sides must have their lines end to end, or many of them side by side.
  static bool takes(Batch<Real, In, Out> const& batch) {
    auto const [length, in_along, out_along, unused] = batch.along;
    if (unrolled(length) == nullptr) return false;
    if (batch.across.in_stride == 1 && batch.across.out_stride == 1)
      return batch.across.extent >= 4 * lanes;
    return in_along == 1 && out_along == 1 && fills_a_block(length) &&
           batch.across.in_stride == elements<In>(length) &&
           batch.across.out_stride == elements<Out>(length);
  }

  explicit Codelet(Index length) : length_(length), run_(unrolled(length)) {}

  Needs needs() const {
    return {"emmer::fft::codelet",
            static_cast<int>(round_up(4 * small_group<Real>(length_), lanes))};
  }

  void run(Job<In, Out> const& job, Resources<Real> const& /*resources*/) const {
    run_(job);
    if (job.count % lanes != 0) run_rest(job.part(job.count / lanes * lanes, lanes));
  }

 private:
  /// Runs the job's whole bundles.
  using Unrolled = void (*)(Job<In, Out> const& job);

  template <class T>
  static constexpr Index elements(Index length) {
    return is_real && is_complex<T> ? length / 2 + 1 : length;
  }

  static constexpr bool fills_a_block(Index length) {
    return (is_real ? length : 2 * length) >= simd::lanes_per_block<V>;
  }

  template <int Length = 2>
  static Unrolled unrolled(Index length) {
    if constexpr (lanes > 1 && Length <= max_radix) {
      return length == Length ? run_bundles<Length> : unrolled<Length + 1>(length);
    } else {
      return nullptr;
    }
  }

  /// Fewer lines than lanes go through a bundle on the stack.
  void run_rest(Job<In, Out> const& job) const {
    In in[lanes * max_radix] = {};
    Out out[lanes * max_radix];
    bool const side_by_side = job.in.across == 1;
    Index const along = side_by_side ? lanes : 1;
    Lines<In> const from{in, along, job.in.across};
    Lines<Out> const to{out, along, job.out.across};
    copy_elements(job.in, from, job.count, elements<In>(length_));
    run_({from.read_only(), to, lanes, job.scale, job.inverse, false});
    copy_elements(to.read_only(), job.out, job.count, elements<Out>(length_));
  }

  /// Complex butterflies are short of registers, and gain from a loop for each layout. Real ones
  /// share a loop, which is quicker to compile.
  template <int Length>
  static void run_bundles(Job<In, Out> const& job) {
    bool const side_by_side = !fills_a_block(Length) || job.in.across == 1;
    if (!is_real && side_by_side) return run_loop<Length>(job, true);
    run_loop<Length>(job, is_real && side_by_side);
  }

  template <int Length>
  EMMER_HOST_INLINE static void run_loop(Job<In, Out> const& given, bool side_by_side) {
    Job<In, Out> const job = given;  // So that no store can seem to change it.
    constexpr int in_count = elements<In>(Length);
    constexpr int out_count = elements<Out>(Length);
    In const* in = job.in.data;
    Out* out = job.out.data;
    for (int b = 0; b < job.count / lanes; ++b) {
      V inputs[in_count * reals_in<In>];
      V outputs[out_count * reals_in<Out>];
      if (side_by_side) {
        if (job.prefetch) {
          prefetch_side_by_side(in, job.in.along, in_count);
          prefetch_side_by_side(out, job.out.along, out_count);
        }
        load_side_by_side(in, job.in.along, inputs);
      } else if constexpr (fills_a_block(Length)) {
        if (job.prefetch)
          backend::prefetch_elements(in, lanes * in_count, backend::stream_ahead_bytes);
        load_end_to_end(reinterpret_cast<Real const*>(in), inputs);
      }
      if constexpr (!is_complex<In>) {
        real_butterfly(inputs, outputs, job.scale);
      } else if constexpr (!is_complex<Out>) {
        inverse_real_butterfly(inputs, outputs, job.scale);
      } else {
        complex_butterfly(inputs, outputs, job.scale, job.inverse);
      }
      if (side_by_side) {
        store_side_by_side(outputs, out, job.out.along);
      } else if constexpr (fills_a_block(Length)) {
        store_end_to_end(outputs, reinterpret_cast<Real*>(out));
      }
      in += lanes * (side_by_side ? 1 : in_count);
      out += lanes * (side_by_side ? 1 : out_count);
    }
  }

  Index length_;
  Unrolled run_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
