#pragma once

// Cosine transforms, truncated ones and spectral_multiply against their definitions. Every call has
// rank 8, with axes of extent 1 after the given ones.

#include <emmer/fft.hpp>
#include <limits>
#include <vector>

#include "support/fft_batches.hpp"
#include "support/spectral_reference.hpp"

namespace test {

using emmer::Basis;
using emmer::Norm;

inline constexpr std::array<Basis, 8> every_cosine{Basis::dct1, Basis::dct2, Basis::dct3,
                                                   Basis::dct4, Basis::dst1, Basis::dst2,
                                                   Basis::dst3, Basis::dst4};
inline constexpr std::array<Norm, 3> every_norm{Norm::backward, Norm::ortho, Norm::forward};

/// A Tensor on the device, among guards. `T` is real or a std::complex.
template <class T>
class DeviceTensor {
  using Real = emmer::detail::RealOf<T>;
  static constexpr Index parts = emmer::detail::reals_in<T>;

 public:
  using View = Kokkos::View<T********, Kokkos::LayoutStride, Memory>;

  /// Without values, its elements are NaNs.
  DeviceTensor(Tensor const& tensor, Layout layout) : extents_(tensor.extents) {
    bool const is_left = layout == Layout::left || layout == Layout::padded_left;
    bool const has_gaps =
        layout != Layout::right && layout != Layout::left && layout != Layout::unaligned;
    start_ = layout == Layout::unaligned ? 1 : 4;
    Index stride = layout == Layout::strided ? 2 : 1;
    Indices strides(extents_.size());
    for (std::size_t i = 0; i < extents_.size(); ++i) {
      std::size_t const axis = is_left ? i : extents_.size() - 1 - i;
      layout_.dimension[axis] = extents_[axis];
      layout_.stride[axis] = stride;
      strides[axis] = stride * parts;
      stride = stride * std::max<Index>(extents_[axis], 1) + (has_gaps ? 1 : 0);
    }
    offsets_ = offsets_in(extents_, strides);
    before_.assign(start_ + (stride + 40) * parts, 7777);
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      Exact const value = tensor.values.empty() ? not_a_number<Exact>() : tensor.values[i];
      before_[start_ + offsets_[i]] = static_cast<Real>(value.real());
      if (parts == 2) before_[start_ + offsets_[i] + 1] = static_cast<Real>(value.imag());
    }
    storage_ = to_device(before_);
  }

  View view() const { return View(reinterpret_cast<T*>(storage_.data() + start_), layout_); }

  void expect_unchanged() const {
    EXPECT_TRUE(same_bits(to_host(storage_), before_)) << "an input was changed";
  }

  /// Also checks the guards.
  Tensor read() const {
    std::vector<Real> all = to_host(storage_);
    Tensor found{extents_, {}};
    for (Index const offset : offsets_) {
      auto const take = [&](Index place) { return std::exchange(all[place], before_[place]); };
      Real const re = take(start_ + offset);
      found.values.emplace_back(re, parts == 2 ? take(start_ + offset + 1) : 0);
    }
    EXPECT_TRUE(same_bits(all, before_)) << "an element outside the output was written";
    return found;
  }

 private:
  Indices extents_;
  Index start_;
  Kokkos::LayoutStride layout_{1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0};
  Indices offsets_;
  std::vector<Real> before_;
  Array<Real> storage_;
};

template <class T>
double epsilons(Tensor const& found, Tensor const& expected) {
  return relative_error(found, expected) / std::numeric_limits<emmer::detail::RealOf<T>>::epsilon();
}

/// For transforms whose errors add up as those of one with `points` do. It allows for Bluestein's.
inline double usual_error(Index points) {
  return 2 + std::sqrt(std::log2(static_cast<double>(points) + 1));
}

/// What call(in, out) makes of `input`.
template <class In, class Out = In, class Call>
Tensor result_of(Tensor const& input, Indices const& extents, Arrangement const& arrangement,
                 Call const& call) {
  DeviceTensor<In> const in(input, arrangement.in);
  if constexpr (std::is_same_v<In, Out>) {
    if (arrangement.in_place && extents == input.extents) {
      call(in.view(), in.view());
      return in.read();
    }
  }
  DeviceTensor<Out> const out({extents, {}}, arrangement.out);
  call(in.view(), out.view());
  in.expect_unchanged();
  return out.read();
}

struct CosineCase {
  Basis basis;
  Indices extents;
  std::vector<int> axes;
  bool inverse = false;
  Norm norm = Norm::backward;

  template <class T, class On>
  Tensor run(On& on, Tensor const& input, Arrangement const& arrangement = {}) const {
    emmer::DctOptions const options{(static_cast<int>(basis) - 1) % 4 + 1, emmer::Axes(axes), norm};
    return result_of<T>(input, extents, arrangement, [&](auto const& in, auto const& out) {
      if (basis >= Basis::dst1)
        return inverse ? emmer::idst(on, in, out, options) : emmer::dst(on, in, out, options);
      inverse ? emmer::idct(on, in, out, options) : emmer::dct(on, in, out, options);
    });
  }

  Tensor expected(Tensor tensor) const {
    for (int const axis : axes) tensor = reference_cosines(tensor, axis, basis, inverse, norm);
    return tensor;
  }

  template <class T, class On>
  void check(On& on, Arrangement const& arrangement = {}) const {
    Tensor const input = random_tensor(extents, !emmer::detail::is_complex<T>, 1);
    EXPECT_LE(epsilons<T>(run<T>(on, input, arrangement), expected(input)),
              usual_error(std::ssize(input.values)))
        << "basis " << static_cast<int>(basis) << (inverse ? " back" : "") << ", norm "
        << static_cast<int>(norm) << ", of " << testing::PrintToString(extents) << " on "
        << testing::PrintToString(axes) << " in " << sizeof(T) << " bytes, " << arrangement;
  }
};

/// A Fourier transform and its inverse, with a spectrum of `kept` elements.
struct FourierCase {
  Indices extents;
  Indices kept;
  std::vector<int> axes;
  Norm norm = Norm::backward;

  emmer::FftOptions options() const { return {emmer::Axes(axes), norm, true}; }

  Tensor spectrum_of(Tensor tensor, bool is_real) const {
    for (int const axis : axes)
      tensor = reference_spectrum(tensor, axis, kept[axis], is_real && axis == axes.back(), norm);
    return tensor;
  }

  Tensor signal_of(Tensor tensor, bool is_real) const {
    for (int const axis : axes)
      tensor = reference_signal(tensor, axis, extents[axis], is_real && axis == axes.back(), norm);
    return tensor;
  }

  /// `T` is the signal's type.
  template <class T, class On>
  void check(On& on, Arrangement const& arrangement = {}) const {
    using Complex = std::complex<emmer::detail::RealOf<T>>;
    constexpr bool is_real = !emmer::detail::is_complex<T>;
    SCOPED_TRACE(testing::Message()
                 << testing::PrintToString(kept) << " of " << testing::PrintToString(extents)
                 << " on " << testing::PrintToString(axes) << " in " << sizeof(T) << " bytes, "
                 << arrangement);
    Tensor const signal = random_tensor(extents, is_real, 1);
    Tensor const spectrum = random_tensor(kept, false, 2);
    Tensor const forward =
        result_of<T, Complex>(signal, kept, arrangement, [&](auto const& in, auto const& out) {
          if constexpr (is_real) {
            emmer::rfft(on, in, out, options());
          } else {
            emmer::fft(on, in, out, options());
          }
        });
    Tensor const back =
        result_of<Complex, T>(spectrum, extents, arrangement, [&](auto const& in, auto const& out) {
          if constexpr (is_real) {
            emmer::irfft(on, in, out, options());
          } else {
            emmer::ifft(on, in, out, options());
          }
        });
    // A few kept sums may be far smaller than their terms.
    double const slack = std::ssize(spectrum.values) < 16 ? 8 : 1;
    double const allowed = usual_error(std::ssize(signal.values));
    EXPECT_LE(epsilons<T>(forward, spectrum_of(signal, is_real)), slack * allowed);
    EXPECT_LE(epsilons<T>(back, signal_of(spectrum, is_real)), allowed);
  }
};

/// Through real_view, which is padded along the last of the axes.
template <class Real, class On>
void check_real_in_place(On& on, Indices const& extents, std::vector<int> const& axes,
                         Layout layout) {
  SCOPED_TRACE(testing::Message() << testing::PrintToString(extents) << " in " << sizeof(Real)
                                  << " bytes, " << Arrangement{layout});
  int const halved = axes.back();
  FourierCase given{extents, extents, axes};
  given.kept[halved] = extents[halved] / 2 + 1;
  Indices strides(extents.size(), 1);
  for (auto axis = extents.size() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * given.kept[axis];
  // Sample j of a line is part j % 2 of element j / 2.
  auto const for_samples = [&](Tensor& padded, Tensor const& signal, auto const& visit) {
    std::size_t next = 0;
    multiplied(signal, [&](Indices const& indices) {
      Index offset = 0;
      for (std::size_t axis = 0; axis < extents.size(); ++axis)
        offset +=
            (std::cmp_equal(axis, halved) ? indices[axis] / 2 : indices[axis]) * strides[axis];
      visit(reinterpret_cast<long double*>(&padded.values[offset])[indices[halved] % 2], next++);
      return Exact{};
    });
  };

  Tensor signal = random_tensor(extents, true, 1);
  Tensor const spectrum = random_tensor(given.kept, false, 2);
  Tensor padded = spectrum;
  for_samples(padded, signal,
              [&](long double& part, std::size_t i) { part = signal.values[i].real(); });
  DeviceTensor<std::complex<Real>> const forward(padded, layout);
  emmer::rfft(on, emmer::real_view(forward.view(), extents[halved]), forward.view(),
              {emmer::Axes(axes)});
  double const allowed = usual_error(std::ssize(signal.values));
  EXPECT_LE(epsilons<Real>(forward.read(), given.spectrum_of(signal, true)), allowed);

  DeviceTensor<std::complex<Real>> const back(spectrum, layout);
  emmer::irfft(on, back.view(), emmer::real_view(back.view(), extents[halved]),
               {emmer::Axes(axes)});
  padded = back.read();
  for_samples(padded, signal, [&](long double part, std::size_t i) { signal.values[i] = part; });
  EXPECT_LE(epsilons<Real>(signal, given.signal_of(spectrum, true)), allowed);
}

/// A factor that differs along each axis, has no symmetry, and is exact in float.
template <class Value>
struct Ramps {
  KOKKOS_FUNCTION Value operator()(Index a, Index b, Index c, Index d, Index e, Index f, Index g,
                                   Index h) const {
    Index const sum = a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h;
    auto const re = static_cast<float>(sum % 19 + 8) / 16;
    if constexpr (emmer::detail::is_complex<Value>) {
      return {re, static_cast<float>(sum % 23 - 7) / 8};
    } else {
      return re;
    }
  }

  Exact at(Indices i) const {
    i.resize(8);
    return exact((*this)(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7]));
  }
};

struct MultiplyCase {
  Indices extents;
  std::vector<int> axes;
  std::vector<Basis> bases;

  emmer::SpectralOptions options() const { return {emmer::Axes(axes), emmer::Bases(bases)}; }

  Tensor expected(Tensor tensor, bool is_real,
                  std::function<Exact(Indices const&)> const& factor) const {
    int halved = -1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (bases[i] == Basis::fourier && is_real) halved = axes[i];
    }
    auto const transform = [&](std::size_t i, bool inverse) {
      int const axis = axes[i];
      Index const n = extents[axis];
      if (bases[i] != Basis::fourier)
        return reference_cosines(tensor, axis, bases[i], inverse, Norm::backward);
      if (inverse) return reference_signal(tensor, axis, n, axis == halved, Norm::backward);
      return reference_spectrum(tensor, axis, axis == halved ? n / 2 + 1 : n, axis == halved,
                                Norm::backward);
    };
    for (std::size_t i = 0; i < axes.size(); ++i) tensor = transform(i, false);
    tensor = multiplied(tensor, factor);
    for (std::size_t i = 0; i < axes.size(); ++i) tensor = transform(i, true);
    return tensor;
  }

  /// `Value` is the factor's type.
  template <class T, class Value, class On>
  void check(On& on, Arrangement const& arrangement = {}) const {
    constexpr bool is_real = !emmer::detail::is_complex<T>;
    Ramps<Value> const factor;
    Tensor const input = random_tensor(extents, is_real, 1);
    Tensor const found =
        result_of<T>(input, extents, arrangement, [&](auto const& in, auto const& out) {
          emmer::spectral_multiply(on, in, out, factor, options());
        });
    Tensor const wanted = expected(input, is_real, [&](Indices const& i) { return factor.at(i); });
    EXPECT_LE(epsilons<T>(found, wanted), 1.5 * usual_error(std::ssize(input.values)))
        << testing::PrintToString(extents) << " on " << testing::PrintToString(axes) << " in bases "
        << testing::PrintToString(bases) << ", " << sizeof(T) << " bytes times " << sizeof(Value)
        << ", " << arrangement;
  }
};

}  // namespace test
