// In a build for a GPU, one program calls each family on the host and on the device.

#include <emmer/emmer.hpp>

#include "support/arrays.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<float>;

/// The results of a call of each family, which may still be under way.
template <class On>
class Calls {
  template <class T>
  using Vector = Kokkos::View<T*, typename On::memory_space>;

 public:
  Calls() {
    emmer::sort(context_, keys_);
    emmer::fft(context_, signal_, signal_);
    emmer::spmv(context_, 1, sparse_, x_, 0, y_);
    emmer::gemv(context_, 1,
                Kokkos::View<float**, Kokkos::LayoutRight, typename On::memory_space>(
                    entries_.data(), 2, 2),
                x_, 10, y_);
  }

  void check() const {
    SCOPED_TRACE(On::name());
    context_.space().fence();
    EXPECT_EQ(to_host(keys_), (std::vector<int>{1, 2, 3}));
    EXPECT_EQ(to_host(signal_), (std::vector<Complex>{4, 2}));
    EXPECT_EQ(to_host(y_), (std::vector<float>{100 + 5, 70 + 11}));
  }

 private:
  template <class T>
  static Vector<T> vector_of(std::vector<T> const& elements) {
    Vector<T> vector("vector", elements.size());
    Kokkos::deep_copy(vector, emmer::view(elements));
    return vector;
  }

  Vector<int> keys_ = vector_of<int>({3, 1, 2});
  Vector<Complex> signal_ = vector_of<Complex>({3, 1});
  Vector<float> entries_ = vector_of<float>({1, 2, 3, 4});
  Vector<float> x_ = vector_of<float>({1, 2});
  Vector<float> y_ = vector_of<float>({0, 0});
  emmer::CsrMatrix<float, typename On::memory_space> sparse_{
      2, 2, vector_of<int>({0, 1, 2}), vector_of<int>({1, 0}), vector_of<float>({5, 7})};
  emmer::Context<On> context_;
};

TEST(HostAndDevice, WorkInOneProgram) {
  Calls<Kokkos::DefaultExecutionSpace> const device;
  Calls<Kokkos::DefaultHostExecutionSpace> const host;
  device.check();
  host.check();
}

}  // namespace
}  // namespace test
