#pragma once

// What a finite-element code does without emmer: Thrust's sort, atomic adds, and PETSc on a CPU.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "../../examples/elasticity.hpp"
#include "../spmv/peers.hpp"

#ifdef EMMER_WITH_CUB
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#endif
#ifdef EMMER_WITH_PETSC
#include <petscmat.h>
#endif

namespace bench {

/// Adds each triplet to its place in a CSR matrix, which it has looked up beforehand.
struct AtomicAssembly {
  Array<int> places;

  AtomicAssembly(Csr<double> const& matrix, Array<int> const& rows, Array<int> const& columns)
      : places("places", rows.size()) {
    look_up(matrix, rows, columns);
  }

  void look_up(Csr<double> const& matrix, Array<int> const& rows, Array<int> const& columns) const {
    Kokkos::parallel_for(
        "look_up", Range(0, places.extent_int(0)), KOKKOS_CLASS_LAMBDA(Index k) {
          int place = rows(k) < 0 ? -1 : matrix.row_offsets()(rows(k));
          while (place >= 0 && matrix.columns()(place) != columns(k)) ++place;
          places(k) = place;
        });
  }

  void run(Array<double> const& values, Array<double> const& sums) const {
    Kokkos::deep_copy(Space{}, sums, 0);
    // With several loads in flight, a GPU's thread is quicker than with one.
    constexpr int together = on_gpu ? 4 : 1;
    int const count = places.extent_int(0);
    int const* const targets = places.data();
    Kokkos::parallel_for(
        "atomic_adds", solid::Items(0, (count + 32 * together - 1) / (32 * together) * 32),
        KOKKOS_LAMBDA(int task) {
          int found[together];
          double terms[together];
          for (int i = 0; i < together; ++i) {
            int const k = (task / 32 * together + i) * 32 + task % 32;
            found[i] = k < count ? targets[k] : -1;
            terms[i] = k < count ? values(k) : 0;
          }
          for (int i = 0; i < together; ++i) {
            if (found[i] >= 0) Kokkos::atomic_add(&sums(found[i]), terms[i]);
          }
        });
  }
};

#ifdef EMMER_WITH_CUB
/// Gives the entries' keys and the lengths of their runs, and leaves the rows' offsets undone.
struct ThrustPlan {
  /// Thrust's temporary memory, made at the first call.
  struct Storage {
    using value_type = char;
    Array<char> bytes;

    char* allocate(std::ptrdiff_t count) {
      if (std::ssize(bytes) < count) bytes = Array<char>("thrust", count);
      return bytes.data();
    }
    void deallocate(char* /*data*/, std::size_t /*count*/) {}
  };

  solid::Triplets triplets;
  Array<std::uint64_t> keys{"keys", triplets.rows.size()};
  Array<std::uint64_t> entries{"entries", keys.size()};
  Array<int> order{"order", keys.size()};
  Array<int> lengths{"lengths", keys.size()};

  /// Returns the number of entries. The dropped triplets make one more.
  Index run(Storage& storage) const {
    std::uint64_t const size = triplets.mesh.unknowns();
    auto const rows = triplets.rows;
    auto const columns = triplets.columns;
    auto* const key = keys.data();
    auto* const number = order.data();
    Kokkos::parallel_for(
        "keys", solid::Items(0, keys.extent_int(0)), KOKKOS_LAMBDA(int k) {
          key[k] = rows(k) < 0 ? size * size : rows(k) * size + columns(k);
          number[k] = k;
        });
    auto const policy = thrust::cuda::par_nosync(storage).on(Space{}.cuda_stream());
    thrust::sort_by_key(policy, key, key + keys.size(), number);
    auto const ends =
        thrust::reduce_by_key(policy, key, key + keys.size(), thrust::make_constant_iterator(1),
                              entries.data(), lengths.data());
    return ends.first - entries.data() - 1;
  }
};
#endif

#ifdef EMMER_WITH_PETSC
/// PETSc's COO interface, on one thread.
class PetscAssembly {
 public:
  explicit PetscAssembly(solid::Triplets const& triplets) {
    static PetscErrorCode const started = PetscInitializeNoArguments();
    check_status(started);
    PetscInt const size = triplets.mesh.unknowns();
    std::vector<PetscInt> rows(triplets.rows.data(), triplets.rows.data() + triplets.rows.size());
    std::vector<PetscInt> columns(triplets.columns.data(), triplets.columns.data() + rows.size());
    check_status(MatCreate(PETSC_COMM_SELF, &matrix_));
    check_status(MatSetSizes(matrix_, size, size, size, size));
    check_status(MatSetType(matrix_, MATSEQAIJ));
    check_status(MatSetPreallocationCOO(matrix_, std::ssize(rows), rows.data(), columns.data()));
  }
  PetscAssembly(PetscAssembly const&) = delete;
  PetscAssembly& operator=(PetscAssembly const&) = delete;
  ~PetscAssembly() { MatDestroy(&matrix_); }

  void run(Array<double> const& values) const {
    check_status(MatSetValuesCOO(matrix_, values.data(), INSERT_VALUES));
  }

  void copy_values(Array<double> const& to) const {
    double const* values = nullptr;
    check_status(MatSeqAIJGetArrayRead(matrix_, &values));
    std::copy_n(values, to.size(), to.data());
    check_status(MatSeqAIJRestoreArrayRead(matrix_, &values));
  }

 private:
  Mat matrix_{};
};
#endif

/// As solid::Emmer, with atomic adds, and the vendor's product on CSR or else a plain loop. emmer
/// only gives it the pattern.
class PeerLibrary {
 public:
  explicit PeerLibrary(solid::Triplets const& triplets)
      : matrix_(emmer::assemble(
            Space{},
            emmer::plan_assembly(Space{}, triplets.mesh.unknowns(), triplets.mesh.unknowns(),
                                 triplets.rows, triplets.columns),
            triplets.values)),
        entries_(matrix_, triplets.rows, triplets.columns),
        diagonal_(matrix_, numbers(matrix_.rows()), numbers(matrix_.rows())),
        loads_(entries_) {
    loads_.places = triplets.load_rows;
  }

  void assemble(solid::Triplets const& triplets, Array<double> const& diagonal,
                Array<double> const& load) const {
    Array<double> const values = matrix_.values();
    Array<int> const places = diagonal_.places;
    entries_.run(triplets.values, values);
    loads_.run(triplets.loads, load);
    Kokkos::parallel_for(
        "diagonal", Range(0, matrix_.rows()),
        KOKKOS_LAMBDA(Index i) { diagonal(i) = values(places(i)); });
  }

  /// It is planned at its first use, for those vectors.
  void multiply(Array<double> const& x, Array<double> const& y) const {
    if (!product_) product_ = plan_peer_product(matrix_, x, y);
    product_();
  }

  static void complete(solid::Solver::Scalar const& /*sum*/) {}

  static Array<int> numbers(Index count) {
    Array<int> const array("numbers", count);
    Kokkos::parallel_for(
        "number", solid::Items(0, array.extent_int(0)), KOKKOS_LAMBDA(int i) { array(i) = i; });
    return array;
  }

 private:
  Csr<double> matrix_;
  AtomicAssembly entries_;
  AtomicAssembly diagonal_;
  AtomicAssembly loads_;
  mutable std::function<void()> product_;
};

}  // namespace bench
