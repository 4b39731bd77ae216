#pragma once

// The peers of the sort and of the sparse product.

#include <cstdint>
#include <random>
#include <vector>

#include "../spmv/matrices.hpp"
#include "race.hpp"

#ifdef EMMER_WITH_KADIS
#include <AmsSort/AmsSort.hpp>
#endif
#ifdef EMMER_WITH_PETSC
#include <petscmat.h>
#endif

namespace bench {

#ifdef EMMER_WITH_KADIS
/// With one exchange, which is its quickest on a node. A rank may end with a tenth more keys.
class AmsSort {
 public:
  explicit AmsSort(Array<std::uint64_t> const& input) : input_(input) {
    RBC::Create_Comm_from_MPI(MPI_COMM_WORLD, &ranks_);
    generator_.seed(ranks_.getRank());
  }

  void restore() { keys_.assign(input_.data(), input_.data() + input_.size()); }
  void run() { Ams::sortLevel(MPI_UINT64_T, keys_, 1, generator_, ranks_); }

 private:
  Array<std::uint64_t> input_;
  std::vector<std::uint64_t> keys_;
  std::mt19937_64 generator_;
  RBC::Comm ranks_;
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
