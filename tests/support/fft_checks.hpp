#pragma once

#include <emmer/fft.hpp>
#include <string>
#include <vector>

#include "support/fft_batches.hpp"
#include "support/fft_reference.hpp"

namespace test {

/// A batch of transforms and its right result. The extents are those of the real side, if any.
/// Every call has rank 4, so with fewer extents the axes must count from the end.
class FftCase {
 public:
  FftCase(Kind kind, std::vector<Index> const& extents, emmer::FftOptions const& options = {})
      : options_(options), dft_{kind, {1, 1, 1, 1}}, batch_(in_rank_4(extents)) {
    constexpr std::array<char const*, 4> names{"fft", "ifft", "rfft", "irfft"};
    name_ = names[static_cast<int>(kind)] + (" of " + testing::PrintToString(extents)) + " on axes";
    for (int const given : options.axes.size() > 0 ? options.axes : emmer::Axes{-1}) {
      dft_.halved = (given + 4) % 4;
      std::swap(dft_.lengths[dft_.halved], batch_[dft_.halved]);
      name_.append(1, ' ').append(std::to_string(given));
    }
    auto const points = static_cast<long double>(dft_.points());
    if (options.norm == emmer::Norm::ortho) scale_ = 1 / std::sqrt(points);
    if (options.norm == (dft_.is_inverse() ? emmer::Norm::backward : emmer::Norm::forward))
      scale_ = 1 / points;

    input_ = random_signal(dft_.in_extents(), kind == Kind::rfft, dft_.points());
    expected_ = reference_transform(dft_, input_);
    for (Exact& z : expected_.values) z *= scale_;
  }

  /// The worst transform's relative L2 error, in epsilons. Nothing but the output may change.
  template <class Real, class On>
  double error(On& on, Arrangement const& arrangement = {}) const {
    using Complex = std::complex<Real>;
    if (dft_.kind == Kind::rfft) return error_between<Real, Complex>(on, arrangement);
    if (dft_.kind == Kind::irfft) return error_between<Complex, Real>(on, arrangement);
    return error_between<Complex, Complex>(on, arrangement);
  }

  template <class Real>
  std::optional<double> error_of_fftw() const {
    return fftw_error<Real>(dft_, input_, expected_, scale_);
  }

  /// Holds each transform to the accuracy contract.
  template <class Real, class On>
  void check(On& on, Arrangement const& arrangement = {}) const {
    SCOPED_TRACE(testing::Message()
                 << name_ << " in " << 8 * sizeof(Real) << " bits, " << arrangement);
    double const found = error<Real>(on, arrangement);
    if (found < 2) return;
    EXPECT_LE(found, allowed_error(dft_, error_of_fftw<Real>()));
  }

  template <class On>
  void check_both_precisions(On& on, Arrangement const& arrangement = {}) const {
    check<float>(on, arrangement);
    check<double>(on, arrangement);
  }

 private:
  template <class In, class Out, class On>
  double error_between(On& on, Arrangement const& arrangement) const {
    auto const weights = weights_for(batch_, arrangement.poisoned);
    bool const in_place = arrangement.in_place && std::is_same_v<In, Out>;
    DeviceBatch<In> const in(batch_, input_, weights, arrangement.in, in_place);
    auto const error_in = [&](DeviceBatch<Out> const& out) {
      call(on, in, out);
      return out.greatest_error(expected_, weights) /
             static_cast<double>(l2_norm(expected_.values));
    };
    if constexpr (std::is_same_v<In, Out>) {
      if (in_place) return error_in(in);
    }
    double const found = error_in(DeviceBatch<Out>(batch_, expected_.extents, arrangement.out));
    in.expect_unchanged();
    return found;
  }

  template <class On, class In, class Out>
  void call(On& on, DeviceBatch<In> const& in, DeviceBatch<Out> const& out) const {
    if constexpr (std::is_floating_point_v<In>) {
      emmer::rfft(on, in.const_view(), out.view(), options_);
    } else if constexpr (std::is_floating_point_v<Out>) {
      emmer::irfft(on, in.const_view(), out.view(), options_);
    } else if (dft_.is_inverse()) {
      emmer::ifft(on, in.const_view(), out.view(), options_);
    } else {
      emmer::fft(on, in.const_view(), out.view(), options_);
    }
  }

  emmer::FftOptions options_;
  Dft dft_;
  Extents batch_;
  std::string name_;
  long double scale_ = 1;
  Signal input_;
  Signal expected_;
};

}  // namespace test
