#pragma once

// The peers of the transforms. Each can `transform` and `solve`, and then gives its results.

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <vector>

#include "cube.hpp"
#include "race.hpp"

#ifdef EMMER_WITH_FFTW_MPI
#include <fftw3-mpi.h>
#endif
#ifdef EMMER_WITH_HEFFTE
#include <heffte.h>
#endif

namespace bench {

class LocalCalls {
 public:
  LocalCalls(World const& world, Field const& signal)
      : local_(world.local()),
        signal_(signal),
        solution_("solution", signal.layout()),
        spectrum_("spectrum", signal.extent(0), signal.extent(1), signal.extent(2) / 2 + 1) {}

  void transform() const { emmer::rfft(local_, signal_, spectrum_, {.axes = {0, 1, 2}}); }

  void solve() const {
    emmer::spectral_multiply(local_, signal_, solution_, InverseLaplacian{signal_.extent_int(0)},
                             {.axes = {0, 1, 2}});
  }

  Spectrum spectrum() const { return spectrum_; }
  Field solution() const { return solution_; }

 private:
  emmer::Context<Space> local_;
  Field signal_;
  Field solution_;
  Spectrum spectrum_;
};

#ifdef EMMER_WITH_FFTW_MPI
/// On even slabs, with its spectrum left transposed, which is its quickest.
class FftwSlabs {
 public:
  explicit FftwSlabs(Field const& slab) : side_(slab.extent_int(1)) {
    fftw_mpi_init();
    fftw_set_timelimit(5);
    std::ptrdiff_t planes = 0;
    std::ptrdiff_t first_plane = 0;
    std::ptrdiff_t const bins = fftw_mpi_local_size_3d_transposed(
        side_, side_, side_ / 2 + 1, MPI_COMM_WORLD, &planes, &first_plane, &rows_, &first_row_);
    signal_ = Field("signal", planes, side_, side_ + 2);
    solution_ = Field("solution", planes, side_, side_ + 2);
    spectrum_ = Array<Kokkos::complex<double>>("spectrum", bins);
    auto* const spectrum = reinterpret_cast<fftw_complex*>(spectrum_.data());
    forward_ = fftw_mpi_plan_dft_r2c_3d(side_, side_, side_, signal_.data(), spectrum,
                                        MPI_COMM_WORLD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_OUT);
    backward_ = fftw_mpi_plan_dft_c2r_3d(side_, side_, side_, spectrum, solution_.data(),
                                         MPI_COMM_WORLD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_IN);
    Kokkos::deep_copy(unpadded(signal_), slab);
  }
  FftwSlabs(FftwSlabs const&) = delete;
  FftwSlabs& operator=(FftwSlabs const&) = delete;
  ~FftwSlabs() {
    fftw_destroy_plan(forward_);
    fftw_destroy_plan(backward_);
  }

  void transform() const { fftw_execute(forward_); }

  void solve() const {
    transform();
    Spectrum const bins = transposed();
    double const scale = std::pow(static_cast<double>(side_), -3);
    for (Index j = 0; j < rows_; ++j) {
      for (Index i = 0; i < side_; ++i) {
        for (Index k = 0; k <= side_ / 2; ++k)
          bins(j, i, k) *= scale * InverseLaplacian{side_}(i, first_row_ + j, k);
      }
    }
    fftw_execute(backward_);
  }

  Spectrum spectrum() const {
    Spectrum const bins("bins", side_, rows_, side_ / 2 + 1);
    for (Index j = 0; j < rows_; ++j) {
      Kokkos::deep_copy(Kokkos::subview(bins, Kokkos::ALL, j, Kokkos::ALL),
                        Kokkos::subview(transposed(), j, Kokkos::ALL, Kokkos::ALL));
    }
    return bins;
  }

  Field solution() const {
    Field const field("field", solution_.extent(0), side_, side_);
    Kokkos::deep_copy(field, unpadded(solution_));
    return field;
  }

 private:
  Kokkos::View<double***, Kokkos::LayoutStride, Memory> unpadded(Field const& field) const {
    return Kokkos::subview(field, Kokkos::ALL, Kokkos::ALL, std::pair<Index, Index>(0, side_));
  }

  Spectrum transposed() const { return Spectrum(spectrum_.data(), rows_, side_, side_ / 2 + 1); }

  Index side_;
  std::ptrdiff_t rows_ = 0;
  std::ptrdiff_t first_row_ = 0;
  Field signal_;
  Field solution_;
  Array<Kokkos::complex<double>> spectrum_;
  fftw_plan forward_;
  fftw_plan backward_;
};
#endif

#ifdef EMMER_WITH_HEFFTE
/// Between any two Grids, with the quickest of its options and of the spectrum's layouts.
class HeffteBoxes {
  using Plan = heffte::fft3d_r2c<heffte::backend::fftw>;
  using Bin = std::complex<double>;

 public:
  HeffteBoxes(mpi::Grid<3> const& from, Field const& signal, mpi::Grid<3> const& to)
      : side_(from.extents()[0]),
        from_(from.box()),
        to_(to.box()),
        signal_(signal),
        solution_("solution", signal.layout()) {
    Choice best{};
    double least = std::numeric_limits<double>::max();
    for (std::size_t option = 0; option < best.size(); ++option) {
      for (int value = option == 0 ? 0 : 1; value < choices[option]; ++value) {
        Choice tried = best;
        tried[option] = value;
        make_plan(tried);
        Timed const timed{[&] { transform(); }, {}};
        double const seconds =
            std::min({slowest_seconds(timed), slowest_seconds(timed), slowest_seconds(timed)});
        if (seconds < least) best = tried;
        least = std::min(least, seconds);
      }
    }
    make_plan(best);
  }

  void transform() { plan_->forward(signal_.data(), bins_.data(), workspace_.data()); }

  void solve() {
    transform();
    double const scale = std::pow(static_cast<double>(side_), -3);
    for_each_bin([&](Bin& bin, auto... at) { bin *= scale * InverseLaplacian{side_}(at...); });
    plan_->backward(bins_.data(), solution_.data(), workspace_.data());
  }

  Spectrum spectrum() {
    auto const [i0, j0, k0] = to_.begin;
    Spectrum const bins("bins", to_.end[0] - i0, to_.end[1] - j0, to_.end[2] - k0);
    for_each_bin([&](Bin const& bin, Index i, Index j, Index k) {
      bins(i - to_.begin[0], j - to_.begin[1], k - to_.begin[2]) = bin;
    });
    return bins;
  }

  Field solution() const { return solution_; }

 private:
  /// The spectrum's fastest axis, reordering, the kind of exchange, and pencils.
  using Choice = std::array<int, 4>;
  static constexpr Choice choices{3, 2, 4, 2};

  static heffte::box3d<> inclusive(mpi::Box<3> const& box, std::array<int, 3> const& order) {
    std::array<int, 3> low{};
    std::array<int, 3> high{};
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = static_cast<int>(box.begin[axis]);
      high[axis] = static_cast<int>(box.end[axis] - 1);
    }
    return {low, high, order};
  }

  void make_plan(Choice const& choice) {
    constexpr std::array<std::array<int, 3>, 3> orders{{{2, 1, 0}, {0, 2, 1}, {1, 2, 0}}};
    order_ = orders[choice[0]];
    heffte::plan_options const options(choice[1] != 0, heffte::reshape_algorithm{choice[2]},
                                       choice[3] != 0);
    plan_ = std::make_unique<Plan>(inclusive(from_, orders[0]), inclusive(to_, order_), 2,
                                   MPI_COMM_WORLD, options);
    bins_.resize(plan_->size_outbox());
    workspace_.resize(plan_->size_workspace());
  }

  template <class Visit>
  void for_each_bin(Visit const& visit) {
    auto const [fast, middle, slow] = order_;
    Bin* bin = bins_.data();
    std::array<Index, 3> at{};
    for (at[slow] = to_.begin[slow]; at[slow] < to_.end[slow]; ++at[slow]) {
      for (at[middle] = to_.begin[middle]; at[middle] < to_.end[middle]; ++at[middle]) {
        for (at[fast] = to_.begin[fast]; at[fast] < to_.end[fast]; ++at[fast])
          visit(*bin++, at[0], at[1], at[2]);
      }
    }
  }

  Index side_;
  mpi::Box<3> from_;
  mpi::Box<3> to_;
  Field signal_;
  Field solution_;
  std::array<int, 3> order_{};  ///< The spectrum's axes, from the fastest.
  std::unique_ptr<Plan> plan_;
  std::vector<Bin> bins_;
  std::vector<Bin> workspace_;
};
#endif

}  // namespace bench
