#pragma once

// Short transforms that lie end to end, as plain sums. With a prime that has no butterfly, or an
// odd real length, the Stockham kernel would keep few of its threads busy on them. A team copies
// its transforms into scratch, and a thread makes several outputs of one. A wave's threads take the
// same outputs, so share the roots.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/place.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/gpu/table.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/factors.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Past this, Bluestein takes fewer instructions.
inline constexpr int max_direct_length = 110;

/// Outputs k and length - k share a sum with cosines and one with sines. A thread makes this many
/// such pairs.
inline constexpr int direct_pairs = 6;

constexpr int threads_a_direct_dft(Index length) {
  return static_cast<int>(ceil_div(length / 2 + 1, direct_pairs));
}

template <class Real, class In, class Out>
struct DirectKernel {
  static constexpr int least_width = 32;
  static constexpr int threads = least_width * threads_a_direct_dft(max_direct_length);
  static constexpr int resident_teams = sizeof(Real) == 4 ? 2 : 1;

  /// Where either side is real, so are the sums.
  using Sum = std::conditional_t<is_complex<In>, Out, Real>;
  template <class T>
  using Word = std::conditional_t<is_complex<T>, AlignedComplex<Real>, Real>;

  Batch<Real, In, Out> batch;
  AlignedComplex<Real> const* roots;
  Real conjugation;  // -1 for an inverse.
  Divisor inputs;    ///< Of one transform. Their pitch in scratch is the next odd number.
  Divisor outputs;
  Divisor width;  ///< The transforms of a team.
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = batch.group(team.index(), width.value);
    In* const in = team.template scratch<In>();
    Out* const out = team.template scratch<Out>();
    copy_in(team.rank(), group.in, group.count * inputs.value, in);
    team.barrier();

    auto const [transform, part] = Numbering{width, true}.place(team.rank());
    Sum cosines[direct_pairs] = {};
    Sum sines[direct_pairs] = {};
    bool const active = transform < group.count;
    if (active) add_up(in + transform * (inputs.value | 1), part, cosines, sines);
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < direct_pairs; ++i) {
      if (active)
        put(out + transform * (outputs.value | 1), part * direct_pairs + i, cosines[i], sines[i]);
    }
    team.barrier();
    for (int i = team.rank(); i < group.count * outputs.value; i += team_size)
      backend::store_as<Word<Out>>(group.out + i,
                                   backend::load_as<Word<Out>>(out + cell(i, outputs)));
  }

  /// Where element i of the team's lies in scratch, if each transform has `count`.
  KOKKOS_FORCEINLINE_FUNCTION static int cell(int i, Divisor count) {
    return i + (count.value % 2 == 0 ? count.quotient(i) : 0);
  }

  /// All of a thread's loads are under way at once.
  KOKKOS_FORCEINLINE_FUNCTION void copy_in(int rank, In const* from, int count, In* to) const {
    constexpr int most = 2 * direct_pairs;
    In held[most] = {};
    backend::StridedPointer addresses(from + rank, team_size);
    EMMER_UNROLL
    for (int n = 0; n < most; ++n) {
      In const* const address = addresses.next();
      if (rank + n * team_size < count) held[n] = backend::load_as<Word<In>>(address);
    }
    EMMER_UNROLL
    for (int n = 0, i = backend::opaque(rank); n < most; ++n, i += team_size) {
      if (i < count) backend::store_as<Word<In>>(to + cell(i, inputs), held[n]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int length() const { return static_cast<int>(batch.along.extent); }

  KOKKOS_FORCEINLINE_FUNCTION void add_up(In const* in, int part, Sum (&cosines)[direct_pairs],
                                          Sum (&sines)[direct_pairs]) const {
    auto const element = [&](int n) { return backend::load_as<Word<In>>(in + n); };
    int const half = length() / 2;
    auto const* row = backend::as_pack<4>(roots[part * half * direct_pairs].element);
    EMMER_NO_UNROLL
    for (int n = 1; n <= half; ++n, row += direct_pairs / 2) {
      In const low = element(n);
      Sum even;
      Sum odd;
      if constexpr (is_complex<Out>) {
        In const high = element(length() - n);
        even = low + high;
        odd = low - high;
      } else {
        even = 2 * low.re;
        odd = 2 * n == length() ? 0 : 2 * low.im;
      }
      EMMER_UNROLL
      for (int i = 0; i < direct_pairs; i += 2) {
        auto const factors = backend::load_read_only(row + i / 2);
        cosines[i] += even * factors.element[0];
        sines[i] += odd * factors.element[1];
        cosines[i + 1] += even * factors.element[2];
        sines[i + 1] += odd * factors.element[3];
      }
    }
    In const first = element(0);
    EMMER_UNROLL
    for (Sum& sum : cosines) {
      if constexpr (is_complex<Out>) {
        sum += first;
      } else {
        sum += first.re;
      }
    }
  }

  /// Outputs k and length - k, where they exist.
  KOKKOS_FORCEINLINE_FUNCTION void put(Out* out, int k, Sum cosines, Sum sines) const {
    if (2 * k > length()) return;
    cosines = cosines * batch.scale;
    if constexpr (!is_complex<In>) {
      backend::store_as<Word<Out>>(out + k, Out{cosines, sines * batch.scale});
    } else {
      if constexpr (is_complex<Out>) sines = Sum{-sines.im, sines.re} * conjugation;
      sines = sines * batch.scale;
      backend::store_as<Word<Out>>(out + k, cosines + sines);
      if (k > 0 && 2 * k < length())
        backend::store_as<Word<Out>>(out + (length() - k), cosines - sines);
    }
  }
};

/// For each thread of a DFT, each input n from 1 to length / 2, and each of the thread's outputs k:
/// root n k. It is halved where n is its own mirror image, and so is counted twice.
template <class Real, class Space>
struct DirectRoots : Table<Real, Space> {
  DirectRoots(Index length, Context<Space>& context)
      : Table<Real, Space>(context.space(), entries(length)) {}

  static std::vector<Complex<Real>> entries(Index length) {
    Roots<Real> const root(length);
    std::vector<Complex<Real>> entries;
    for (Index part = 0; part < threads_a_direct_dft(length); ++part) {
      for (Index n = 1; 2 * n <= length; ++n) {
        for (Index k = part * direct_pairs; k < (part + 1) * direct_pairs; ++k)
          entries.push_back(root(n * k % length) * Real(2 * n == length ? 0.5 : 1));
      }
    }
    return entries;
  }
};

/// The elements on one side of a transform, given those on the `Other`.
template <class Other>
Index elements_opposite(Index length) {
  return is_complex<Other> ? length : length / 2 + 1;
}

template <class In, class Out>
int direct_scratch_bytes(Index length) {
  return static_cast<int>(greater((elements_opposite<Out>(length) | 1) * sizeof(In),
                                  (elements_opposite<In>(length) | 1) * sizeof(Out)));
}

template <class Real, class In, class Out>
bool suits_direct_kernel(Batch<Real, In, Out> const& batch) {
  Index const length = batch.along.extent;
  // The sums grow with the square of the length, while the Stockham kernel gains from a cofactor.
  Index const most = length > 3 * rough_part(length) ? 64 : max_direct_length;
  bool const is_odd_real = !std::is_same_v<In, Out> && length % 2 != 0 && length < 40 &&
                           length > (is_complex<In> ? 1 : max_radix);
  return length <= most && (!is_smooth(length) || is_odd_real) &&
         DirectKernel<Real, In, Out>::least_width * direct_scratch_bytes<In, Out>(length) <=
             backend::max_scratch_bytes &&
         batch.across.in_stride == elements_opposite<Out>(length) &&
         batch.across.out_stride == elements_opposite<In>(length);
}

template <class Space, class Real, class In, class Out>
void schedule_direct(Scheduler<Space> const& scheduler, Batch<Real, In, Out> const& batch,
                     bool inverse) {
  using Kernel = DirectKernel<Real, In, Out>;
  Index const length = batch.along.extent;
  int const parts = threads_a_direct_dft(length);
  int const width = Kernel::least_width * (parts <= 2 ? 2 : 1);
  Kernel const kernel{batch,
                      scheduler.template tables<DirectRoots<Real, Space>>(length).data(),
                      Real(inverse ? -1 : 1),
                      Divisor::of(elements_opposite<Out>(length)),
                      Divisor::of(elements_opposite<In>(length)),
                      Divisor::of(width),
                      width * parts};
  scheduler.launches.add_teams("emmer::fft::direct", batch.groups(width),
                               width * direct_scratch_bytes<In, Out>(length), kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
