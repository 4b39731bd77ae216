#pragma once

// The data of the dense suite's cases.

#include <cmath>
#include <complex>
#include <emmer/core/complex.hpp>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../data.hpp"
#include "../harness.hpp"

namespace bench {

/// `count` matrices of `rows` x `cols` as they are stored, in LayoutLeft or LayoutRight.
struct Shape {
  Index rows;
  Index cols;
  bool transposed;
  Index count = 1;
  bool left = true;

  Index outputs() const { return transposed ? cols : rows; }
  Index inputs() const { return transposed ? rows : cols; }
  Index entries() const { return count * rows * cols; }

  Index entry(Index product, Index output, Index input) const {
    Index const row = transposed ? input : output;
    Index const col = transposed ? output : input;
    return left ? (col * rows + row) * count + product : (product * rows + row) * cols + col;
  }

  Index element(Index product, Index i, Index length) const {
    return left ? i * count + product : product * length + i;
  }

  std::string name() const {
    return size_name(rows) + "x" + size_name(cols) + (transposed ? "/transposed" : "/plain");
  }
};

/// Keeps the last random matrix for the next row, since making one takes longer than timing it.
class MatrixStore {
 public:
  template <class Real>
  Real const* random(Index count) {
    if (bytes_.size() != count * sizeof(Real) || real_bytes_ != sizeof(Real)) {
      bytes_ = {};
      bytes_ = Array<char>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "matrix"),
                           count * sizeof(Real));
      real_bytes_ = sizeof(Real);
      fill_random(reinterpret_cast<Real*>(bytes_.data()), count);
    }
    return reinterpret_cast<Real const*>(bytes_.data());
  }

 private:
  Array<char> bytes_;
  std::size_t real_bytes_ = 0;
};

using Store = std::shared_ptr<MatrixStore>;

template <class Scalar>
class Problem {
  using Real = emmer::detail::RealOf<Scalar>;
  static constexpr Index parts = emmer::detail::is_complex<Scalar> ? 2 : 1;

 public:
  Problem(Shape const& given, MatrixStore& store)
      : shape(given),
        entries(reinterpret_cast<Scalar const*>(store.random<Real>(parts * shape.entries()))),
        x(Kokkos::view_alloc(Kokkos::WithoutInitializing, "x"), shape.count * shape.inputs()),
        y("y", shape.count * shape.outputs()) {
    fill_random(reinterpret_cast<Real*>(x.data()), parts * shape.count * shape.inputs(),
                parts * shape.entries());
  }

  static std::string type_name() { return (parts == 2 ? "complex_" : "") + precision_name<Real>(); }

  double time(State& state, std::function<void()> const& run) const {
    auto const count = static_cast<double>(shape.entries());
    return measure(state,
                   {.bytes = (count + static_cast<double>(x.size() + y.size())) * sizeof(Scalar),
                    .flops = 2 * parts * parts * count},
                   {run, [&] { return is_product(); }});
  }

  Shape shape;
  Scalar const* entries;
  Array<Scalar> x;
  Array<Scalar> y;

 private:
  /// Element i of the entries and x laid end to end.
  static std::complex<double> value(Index i) {
    return {random_value<Real>(parts * i), parts == 2 ? random_value<Real>(2 * i + 1) : 0};
  }

  bool is_product() const {
    for (Index const third : {0, 1, 3}) {
      Index const product = (shape.count - 1) * third / 3;
      Index const i = (shape.outputs() - 1) * third / 3;
      std::complex<double> sum = 0;
      for (Index j = 0; j < shape.inputs(); ++j) {
        sum += value(shape.entry(product, i, j)) *
               value(shape.entries() + shape.element(product, j, shape.inputs()));
      }
      Scalar found{};
      Kokkos::deep_copy(found, Kokkos::subview(y, shape.element(product, i, shape.outputs())));
      Kokkos::complex<double> const wide(found);
      if (!(std::abs(std::complex(wide.real(), wide.imag()) - sum) <=
            4 * std::numeric_limits<Real>::epsilon() * static_cast<double>(parts * shape.inputs())))
        return false;
    }
    return true;
  }
};

/// A row that returns run(state, problem).
template <class Scalar, class Run>
Row row_on(Shape const& shape, Store const& store, std::string const& name, Role role,
           Run const& run) {
  return {name, role, [=](State& state) { return run(state, Problem<Scalar>(shape, *store)); }};
}

void add_batch_cases(Options const& options, Store const& store);
void add_vector_cases(Options const& options, Store const& store);

}  // namespace bench
