// A warm call only enqueues work, so CUDA can capture it into a graph and replay that.

#include <emmer/fft.hpp>

#include "support/arrays.hpp"

#ifdef KOKKOS_ENABLE_CUDA
namespace test {
namespace {

template <class T>
using Box = Kokkos::View<T***, Kokkos::LayoutRight, Memory>;

/// Replays `step` on other inputs than it was captured with, and compares it with direct calls.
template <class Step>
void check_replays(Kokkos::Cuda const& space, Box<double> const& in, Box<double> const& out,
                   Step const& step) {
  step();
  space.fence();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(space.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  step();
  ASSERT_EQ(cudaStreamEndCapture(space.cuda_stream(), &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0), cudaSuccess);

  for (int const seed : {1, 2, 3}) {
    auto const input = random_numbers<double>(static_cast<Index>(in.size()), seed);
    Kokkos::deep_copy(Array<double>(in.data(), in.size()), to_device(input));
    Kokkos::deep_copy(out, 0.0);
    ASSERT_EQ(cudaGraphLaunch(replay, space.cuda_stream()), cudaSuccess);
    auto const replayed = to_host(out);
    step();
    EXPECT_TRUE(same_bits(replayed, to_host(out))) << "in replay " << seed;
  }
  EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

struct Smoothing {
  KOKKOS_FUNCTION double operator()(Index i, Index j, Index k) const {
    return 1 / static_cast<double>(1 + i + j + k);
  }
};

// The sides give one launch for all axes, planes through the cache, and buffered primes.
TEST(CudaGraph, ReplaysTheSpectralStep) {
  emmer::Context const context{Kokkos::Experimental::partition_space(Kokkos::Cuda{}, 1)[0]};
  emmer::Axes const all{0, 1, 2};
  for (int const n : {32, 128, 37}) {
    SCOPED_TRACE(n);
    Box<double> const in("in", n, n, n);
    Box<double> const out("out", n, n, n);
    Box<Kokkos::complex<double>> const modes("modes", n / 2, n / 2, n / 4);
    check_replays(context.space(), in, out, [&] {
      emmer::rfft(context, in, modes, {.axes = all, .truncate = true});
      emmer::irfft(context, modes, out, {.axes = all, .truncate = true});
      emmer::dct(context, out, out, {.axes = all});
      emmer::spectral_multiply(context, out, out, Smoothing{}, {.axes = all});
    });
  }
}

}  // namespace
}  // namespace test
#endif
