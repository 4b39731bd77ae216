// Runs the five kernels, checks each result and prints their speeds.
// usage: tour [matrix.mtx]

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <emmer/emmer.hpp>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "space.hpp"

namespace {

using Context = emmer::Context<Space>;
using Memory = Space::memory_space;
using Complex = std::complex<double>;
using emmer::Access;

template <class T>
std::vector<T> random_vector(std::size_t size) {
  std::mt19937 engine(size);
  std::vector<T> numbers(size);
  for (T& number : numbers) number = std::uniform_real_distribution<T>(-1, 1)(engine);
  return numbers;
}

template <class T>
Kokkos::View<T*, Memory> on_device(std::vector<T> const& host) {
  Kokkos::View<T*, Memory> copy("copy", host.size());
  Kokkos::deep_copy(copy, emmer::view(host));
  return copy;
}

template <class View>
auto on_host(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

/// The median of a few calls, after one to warm up.
double seconds_of(std::function<void()> const& run, std::function<void()> const& restore = [] {}) {
  std::vector<double> samples;
  for (int i = 0; i < 10; ++i) {
    restore();
    Kokkos::fence();
    Kokkos::Timer const timer;
    run();
    Kokkos::fence();
    if (i > 0) samples.push_back(timer.seconds());
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Prints a row of the table, and returns `correct`.
bool report(char const* kernel, std::string const& input, double seconds, double amount,
            char const* unit, bool correct) {
  std::printf("%-15s %-40s %10.3f %9.2f %-8s %s\n", kernel, input.c_str(), seconds * 1e3,
              amount / seconds, unit, correct ? "ok" : "WRONG");
  return correct;
}

bool run_bitonic_sort(Context& context) {
  auto expected = random_vector<float>(1 << 20);
  auto const original = on_device(expected);
  auto const keys = on_device(expected);
  double const seconds = seconds_of([&] { emmer::bitonic_sort(context, keys); },
                                    [&] { Kokkos::deep_copy(keys, original); });
  std::ranges::sort(expected);
  return report("bitonic_sort", "2^20 floats", seconds, (1 << 20) / 1e6, "Mkeys/s",
                std::equal(expected.begin(), expected.end(), on_host(keys).data()));
}

bool run_sort_chunks(Context& context) {
  constexpr int length = 4'000'000;
  constexpr int chunk = 1 << 18;
  auto expected = random_vector<float>(length);
  auto const keys = emmer::pinned<float>("keys", length);
  double const seconds = seconds_of([&] { emmer::sort_chunks(context, keys, chunk); },
                                    [&] { std::ranges::copy(expected, keys.data()); });
  for (int first = 0; first < length; first += chunk)
    std::sort(expected.begin() + first, expected.begin() + std::min(first + chunk, length));
  return report("sort_chunks", "4,000,000 host floats in chunks of 2^18", seconds, length / 1e6,
                "Mkeys/s", std::equal(expected.begin(), expected.end(), keys.data()));
}

bool run_fft(Context& context) {
  constexpr std::size_t batch = 4096;
  constexpr std::size_t length = 512;
  auto const parts = random_vector<float>(2 * batch * length);
  std::vector<std::complex<float>> signals(batch * length);
  for (std::size_t i = 0; i < signals.size(); ++i) signals[i] = {parts[2 * i], parts[2 * i + 1]};
  std::vector<std::complex<float>> spectra(signals.size());
  auto const in = emmer::stage(context, emmer::view(signals, batch, length), Access::read);
  auto const out = emmer::stage(context, emmer::view(spectra, batch, length), Access::write);
  double const seconds = seconds_of([&] { emmer::fft(context, in.view(), out.view()); });
  out.synchronize();

  bool correct = true;
  for (std::size_t row = 0; row < batch;
       ++row) {  // One output of each transform, by the definition.
    std::size_t const k = row % length;
    Complex sum;
    for (std::size_t n = 0; n < length; ++n) {
      sum += Complex(signals[row * length + n]) *
             std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(n * k) / length);
    }
    correct &= std::abs(sum - Complex(spectra[row * length + k])) < 1e-4;
  }
  return report("fft", "4096 complex float transforms of 512", seconds,
                5.0 * batch * length * 9 / 1e9, "GFLOP/s", correct);
}

bool run_gemv(Context& context) {
  constexpr std::size_t rows = 2048;
  constexpr std::size_t cols = 4096;
  auto const entries = random_vector<float>(rows * cols);
  auto const factors = random_vector<float>(cols);
  auto const matrix = emmer::stage(context, emmer::view(entries, rows, cols), Access::read);
  auto const x = on_device(factors);
  Kokkos::View<float*, Memory> const y("y", rows);
  double const seconds = seconds_of([&] { emmer::gemv(context, 1, matrix.view(), x, 0, y); });

  auto const found = on_host(y);
  bool correct = true;
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (std::size_t col = 0; col < cols; ++col)
      sum += double{entries[row * cols + col]} * factors[col];
    correct &= std::abs(sum - found(row)) < 1e-3;
  }
  return report("gemv", "2048 x 4096 floats", seconds, rows * cols * sizeof(float) / 1e9, "GB/s",
                correct);
}

template <class Value>
bool run_spmv(Context& context, std::string const& name,
              emmer::CsrMatrix<Value, Memory> const& csr) {
  auto const reals = random_vector<double>(csr.cols());
  auto const x = on_device(std::vector<Value>(reals.begin(), reals.end()));
  Kokkos::View<Value*, Memory> const y("y", csr.rows());
  auto const offsets = on_host(csr.row_offsets());
  auto const columns = on_host(csr.columns());
  auto const values = on_host(csr.values());

  auto const run = [&](char const* kernel, auto const& matrix) {
    Kokkos::deep_copy(y, Value(1));
    double const seconds = seconds_of([&] { emmer::spmv(context, 1, matrix, x, 0, y); });
    auto const found = on_host(y);
    bool correct = true;
    for (std::int64_t row = 0; row < csr.rows(); ++row) {
      Value sum = 0;
      double scale = 0;
      for (int k = offsets(row); k < offsets(row + 1); ++k) {
        sum += values(k) * reals[columns(k)];
        scale += Kokkos::abs(values(k));
      }
      // Where the file has a NaN or an infinity, there is no sum to compare with.
      correct &= !std::isfinite(scale) || Kokkos::abs(sum - found(row)) <= 1e-12 * scale;
    }
    double const flops =
        (std::is_same_v<Value, double> ? 2.0 : 8.0) * static_cast<double>(csr.nnz());
    return report(kernel, name + ", " + std::to_string(csr.nnz()) + " entries", seconds,
                  flops / 1e9, "GFLOP/s", correct);
  };
  bool const correct = run("spmv CSR", csr);
  try {
    return run("spmv ELLPACK-R", emmer::to_ellpack_r(context, csr)) && correct;
  } catch (std::invalid_argument const& too_much_padding) {
    std::printf("%s\n", too_much_padding.what());
    return correct;
  }
}

emmer::CsrMatrix<double, Memory> laplacian(int side) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < side * side; ++row) {
    for (int const col : {row - side, row - 1, row, row + 1, row + side}) {
      if (col < 0 || col >= side * side || (col / side != row / side && col % side != row % side))
        continue;
      columns.push_back(col);
      values.push_back(col == row ? 4 : -1);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  auto const rows = std::ssize(offsets) - 1;
  return {rows, rows, on_device(offsets), on_device(columns), on_device(values)};
}

/// Reads the file at once, so that a fault shows before anything runs.
std::function<bool()> spmv_of_file(Context& context, std::filesystem::path const& path) {
  // Every field widens to complex. A matrix with no imaginary parts then runs as a real one.
  auto const matrix = emmer::read_matrix_market<Kokkos::complex<double>>(context, path);
  auto const values = on_host(matrix.values());
  std::vector<double> reals;
  for (std::int64_t k = 0; k < matrix.nnz() && values(k).imag() == 0; ++k)
    reals.push_back(values(k).real());
  std::string const name = path.filename().string();
  if (std::ssize(reals) < matrix.nnz())
    return [=, &context] { return run_spmv(context, name, matrix); };
  emmer::CsrMatrix<double, Memory> const real(matrix.rows(), matrix.cols(), matrix.row_offsets(),
                                              matrix.columns(), on_device(reals));
  return [=, &context] { return run_spmv(context, name, real); };
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc > 2) throw std::invalid_argument("usage: tour [matrix.mtx]");
  Context context{Space{}};
  auto const spmv = argc > 1 ? spmv_of_file(context, argv[1]) : [&] {
    return run_spmv(context, "1000^2 Laplacian", laplacian(1000));
  };

  std::printf("emmer on %s, concurrency %d\n\n%-15s %-40s %10s %9s %-8s %s\n", Space::name(),
              Space{}.concurrency(), "kernel", "input", "ms", "speed", "", "check");
  bool correct = run_bitonic_sort(context);
  correct &= run_sort_chunks(context);
  correct &= run_fft(context);
  correct &= spmv();
  correct &= run_gemv(context);
  return correct ? 0 : 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
