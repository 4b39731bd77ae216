#pragma once

#include <algorithm>
#include <vector>

#include "../spmv/matrices.hpp"
#include "race.hpp"

#ifdef EMMER_WITH_FFTW_MPI
#include <fftw3-mpi.h>
#endif
#ifdef EMMER_WITH_PETSC
#include <petscmat.h>
#endif

namespace bench {

using Field = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Spectrum = Kokkos::View<Kokkos::complex<double>***, Kokkos::LayoutRight, Memory>;

/// Of the Poisson equation on a periodic cube.
struct InverseLaplacian {
  Index side;

  KOKKOS_FUNCTION double operator()(Index i, Index j, Index k) const {
    auto const squared = [&](Index at) {
      auto const frequency = static_cast<double>(2 * at > side ? at - side : at);
      return frequency * frequency;
    };
    double const sum = squared(i) + squared(j) + squared(k);
    return sum == 0 ? 0 : -1 / sum;
  }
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

#ifdef EMMER_WITH_PETSC
class PetscProduct {
 public:
  PetscProduct(emmer::CsrMatrix<double, Memory> const& rows, Array<double> const& x,
               Array<double> const& y) {
    static PetscErrorCode const started = PetscInitializeNoArguments();
    check_status(started);
    PetscInt const count = x.extent_int(0);
    check_status(MatCreateMPIAIJWithArrays(MPI_COMM_WORLD, count, count, PETSC_DECIDE, PETSC_DECIDE,
                                           rows.row_offsets().data(), rows.columns().data(),
                                           rows.values().data(), &matrix_));
    check_status(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, count, PETSC_DECIDE, x.data(), &x_));
    check_status(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, count, PETSC_DECIDE, y.data(), &y_));
  }
  PetscProduct(PetscProduct const&) = delete;
  PetscProduct& operator=(PetscProduct const&) = delete;
  ~PetscProduct() {
    VecDestroy(&y_);
    VecDestroy(&x_);
    MatDestroy(&matrix_);
  }

  void run() const { check_status(MatMult(matrix_, x_, y_)); }

 private:
  Mat matrix_{};
  Vec x_{};
  Vec y_{};
};
#endif

}  // namespace bench
