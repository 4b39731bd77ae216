// A libFuzzer target: a file is refused by name, or gives a sorted matrix that survives writing.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <emmer/matrix_market.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>

namespace {

namespace fs = std::filesystem;
using Space = Kokkos::DefaultHostExecutionSpace;

struct Fixture {
  Kokkos::ScopeGuard kokkos;
  fs::path path =
      fs::temp_directory_path() / ("emmer_fuzz_" + std::to_string(std::random_device{}()));

  ~Fixture() { fs::remove(path); }
};

void expect(bool holds) {
  if (!holds) std::abort();
}

/// Millions of empty rows are legal, but would take most of the fuzzer's time.
bool has_many_rows(fs::path const& path) {
  namespace market = emmer::detail::market;
  market::TextReader text(path);
  market::Banner const banner = market::read_banner(text);
  auto const rows = market::read_sizes(text, banner).rows;
  return rows > 100'000 && rows < 2 * market::max_rows_beyond_entries;
}

template <class Matrix>
std::string text_of(Matrix const& matrix, fs::path const& path) {
  emmer::write_matrix_market(Space{}, path, matrix);
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class Value, class Ordinal, class Offset>
void check(std::string const& bytes, fs::path const& path) {
  auto const read = [&] {
    return emmer::read_matrix_market<Value, Ordinal, Offset>(Space{}, path);
  };
  std::ofstream(path, std::ios::binary) << bytes;
  decltype(read()) matrix;
  try {
    if (has_many_rows(path)) return;
    matrix = read();
  } catch (std::runtime_error const& error) {
    expect(std::string(error.what()).starts_with("emmer::read_matrix_market: " + path.string()));
    return;
  }
  for (std::int64_t row = 0; row < matrix.rows(); ++row) {
    for (Offset k = matrix.row_offsets()(row) + 1; k < matrix.row_offsets()(row + 1); ++k)
      expect(matrix.columns()(k - 1) < matrix.columns()(k));
  }
  std::string const written = text_of(matrix, path);
  expect(text_of(read(), path) == written);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  static Fixture const fixture;
  std::string const bytes(data, data + size);
  check<float, int, int>(bytes, fixture.path);
  check<Kokkos::complex<double>, std::uint64_t, std::int64_t>(bytes, fixture.path);
  return 0;
}
