#pragma once

// Incompressible flow in a periodic box of side 2 pi, by the pseudo-spectral method. The product
// u x curl u is taken on a grid 3/2 times as fine, where it has no aliases among the kept modes.

#include <emmer/fft.hpp>

#include "space.hpp"

namespace flow {

using Complex = Kokkos::complex<double>;
using Memory = Space::memory_space;
/// The first index is the component.
using Fields = Kokkos::View<double****, Kokkos::LayoutRight, Memory>;
using Spectra = Kokkos::View<Complex****, Kokkos::LayoutRight, Memory>;
using Points = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;

/// Between the kept modes and the fine grid, without scaling. No padded spectrum ever exists.
struct TruncatedTransforms {
  emmer::Context<Space> context;
  int spectrum_side;
  int spectrum_bins;

  explicit TruncatedTransforms(int n) : spectrum_side(n), spectrum_bins(n / 2) {}

  void to_grid(Spectra const& modes, Fields const& fine) const {
    emmer::irfft(context, modes, fine,
                 {.axes = {1, 2, 3}, .norm = emmer::Norm::forward, .truncate = true});
  }

  void to_modes(Fields const& fine, Spectra const& modes) const {
    emmer::rfft(context, fine, modes, {.axes = {1, 2, 3}, .truncate = true});
  }
};

/// An element of some Spectra, by its wave vector.
struct Mode {
  int x;
  int y;
  int z;

  KOKKOS_FUNCTION static Mode of(Spectra const& spectra, int number) {
    int const side = spectra.extent_int(1);
    int const row = number / spectra.extent_int(3);
    auto const frequency = [&](int i) { return 2 * i < side ? i : i - side; };
    return {frequency(row / side), frequency(row % side), number % spectra.extent_int(3)};
  }

  KOKKOS_FUNCTION Complex& in(Spectra const& spectra, int component) const {
    int const side = spectra.extent_int(1);
    return spectra(component, x < 0 ? x + side : x, y < 0 ? y + side : y, z);
  }

  KOKKOS_FUNCTION double along(int axis) const {
    int const all[] = {x, y, z};
    return all[axis % 3];
  }

  KOKKOS_FUNCTION double squared() const { return x * x + y * y + z * z; }
  KOKKOS_FUNCTION bool is_below(int limit) const {
    return Kokkos::abs(x) < limit && Kokkos::abs(y) < limit && z < limit;
  }
};

inline Points modes_of(Spectra const& spectra) {
  return {0, static_cast<int>(spectra.size() / spectra.extent(0))};
}

/// The first three fields become their cross product with the other three.
inline void take_cross_product(Fields const& fields) {
  auto const points = static_cast<std::int64_t>(fields.size() / 6);
  double* const data = fields.data();
  Kokkos::parallel_for(
      "take_cross_product", Points(0, static_cast<int>(points)), KOKKOS_LAMBDA(int point) {
        double v[6];
        for (int c = 0; c < 6; ++c) v[c] = data[c * points + point];
        for (int c = 0; c < 3; ++c)
          data[c * points + point] =
              v[(c + 1) % 3] * v[3 + (c + 2) % 3] - v[(c + 2) % 3] * v[3 + (c + 1) % 3];
      });
}

/// `Transforms` are like TruncatedTransforms, but their spectra may be padded.
template <class Transforms>
class Solver {
 public:
  /// It keeps the wave numbers below n / 2, and starts from the Taylor-Green vortex:
  /// u = (sin x cos y cos z, -cos x sin y cos z, 0).
  Solver(int n, double viscosity)
      : viscosity_(viscosity),
        transforms_(n),
        velocity_("velocity", 3, n, n, n / 2),
        stage_("stage", 3, n, n, n / 2),
        sum_("sum", 3, n, n, n / 2),
        spectra_("spectra", 6, transforms_.spectrum_side, transforms_.spectrum_side,
                 transforms_.spectrum_bins),
        fields_("fields", 6, 3 * n / 2, 3 * n / 2, 3 * n / 2) {
    auto const start = Kokkos::create_mirror_view(velocity_);
    for (int const x : {-1, 1}) {
      for (int const y : {-1, 1}) {
        start(0, (n + x) % n, (n + y) % n, 1) = Complex(0, -x / 8.0);
        start(1, (n + x) % n, (n + y) % n, 1) = Complex(0, y / 8.0);
      }
    }
    Kokkos::deep_copy(velocity_, start);
  }

  /// The classical Runge-Kutta method: 36 transforms.
  void step(double time) {
    double const weights[] = {1, 2, 2, 1};
    for (int stage = 0; stage < 4; ++stage) {
      Spectra const& from = stage == 0 ? velocity_ : stage_;
      list_velocity_and_curl(from);
      transforms_.to_grid(spectra_, fields_);
      take_cross_product(fields_);
      int const fine = fields_.extent_int(1);
      transforms_.to_modes(
          Fields(fields_.data(), 3, fine, fine, fine),
          Spectra(spectra_.data(), 3, spectra_.extent(1), spectra_.extent(2), spectra_.extent(3)));
      advance(from, stage, time * weights[stage] / 6, stage < 2 ? time / 2 : time);
    }
  }

  double energy() const { return mean_square(false) / 2; }
  double mean_square_vorticity() const { return mean_square(true); }

  // CUDA's lambdas must stand in public functions.

  void list_velocity_and_curl(Spectra const& u) const {
    Spectra const spectra = spectra_;
    Kokkos::parallel_for(
        "list_velocity_and_curl", modes_of(spectra), KOKKOS_LAMBDA(int number) {
          Mode const k = Mode::of(spectra, number);
          Complex v[3] = {};
          for (int c = 0; c < 3 && k.is_below(u.extent_int(3)); ++c) v[c] = k.in(u, c);
          for (int c = 0; c < 3; ++c) {
            k.in(spectra, c) = v[c];
            k.in(spectra, 3 + c) =
                Complex(0, 1) * (k.along(c + 1) * v[(c + 2) % 3] - k.along(c + 2) * v[(c + 1) % 3]);
          }
        });
  }

  /// The pressure takes the product's part along the wave vector.
  void advance(Spectra const& from, int stage, double summed_time, double stage_time) const {
    double const scale = 6.0 / static_cast<double>(fields_.size());
    double const viscosity = viscosity_;
    Spectra const product = spectra_;
    Spectra const velocity = velocity_;
    Spectra const next = stage_;
    Spectra const sum = sum_;
    Kokkos::parallel_for(
        "advance", modes_of(from), KOKKOS_LAMBDA(int number) {
          Mode const k = Mode::of(from, number);
          if (k.squared() == 0 || !k.is_below(from.extent_int(3))) return;
          Complex pressure = 0;
          for (int c = 0; c < 3; ++c) pressure += k.along(c) / k.squared() * k.in(product, c);
          for (int c = 0; c < 3; ++c) {
            Complex const rate = scale * (k.in(product, c) - k.along(c) * pressure) -
                                 viscosity * k.squared() * k.in(from, c);
            k.in(stage == 3 ? velocity : sum, c) =
                k.in(stage == 0 ? velocity : sum, c) + summed_time * rate;
            if (stage < 3) k.in(next, c) = k.in(velocity, c) + stage_time * rate;
          }
        });
  }

  double mean_square(bool of_curl) const {
    Spectra const u = velocity_;
    double total = 0;
    Kokkos::parallel_reduce(
        "mean_square", modes_of(u),
        KOKKOS_LAMBDA(int number, double& sum) {
          Mode const k = Mode::of(u, number);
          // A half spectrum leaves out the mirror image of each mode with z > 0.
          double const weight = (k.z == 0 ? 1 : 2) * (of_curl ? k.squared() : 1);
          for (int c = 0; c < 3; ++c)
            sum += weight * (k.in(u, c) * Kokkos::conj(k.in(u, c))).real();
        },
        total);
    return total;
  }

 private:
  double viscosity_;
  Transforms transforms_;
  Spectra velocity_;
  Spectra stage_;
  Spectra sum_;
  Spectra spectra_;  ///< Of the velocity and its curl, and then of their product, as are
  Fields fields_;    ///< these.
};

}  // namespace flow
