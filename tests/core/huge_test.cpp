// Sizes past 32 bits. These need 70 GiB on the device and 40 on the host, so they are built and run
// only by name. Data is made from each element's number, and checked where it lies.

#include <emmer/core/random_bits.hpp>
#include <emmer/emmer.hpp>
#include <numbers>

#include "support/arrays.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

using emmer::detail::random_bits;
using Host = Kokkos::DefaultHostExecutionSpace;

constexpr Index two_to_32 = Index{1} << 32;

/// From -2 to 2, so that a float holds any sum of products exactly.
KOKKOS_INLINE_FUNCTION int small_number(Index number) {
  return static_cast<int>(random_bits(number) % 5) - 2;
}

template <class On>
auto up_to(Index count) {
  return Kokkos::RangePolicy<On, Kokkos::IndexType<Index>>(0, count);
}

template <class On = Space, class Term>
std::uint64_t sum_of(Index count, Term const& term) {
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(up_to<On>(count), term, sum);
  return sum;
}

template <class T, class In = Memory>
Kokkos::View<T*, In> unset(Index count) {
  return Kokkos::View<T*, In>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "huge"), count);
}

/// Each of these three sums something over the keys.
struct MakeKeys {
  unsigned* keys;
  KOKKOS_FUNCTION void operator()(Index i, std::uint64_t& checksum) const {
    keys[i] = static_cast<unsigned>(random_bits(i));
    checksum += random_bits(keys[i]);
  }
};
struct Checksum {
  unsigned const* keys;
  KOKKOS_FUNCTION void operator()(Index i, std::uint64_t& sum) const {
    sum += random_bits(keys[i]);
  }
};
struct Descents {
  unsigned const* keys;
  KOKKOS_FUNCTION void operator()(Index i, std::uint64_t& count) const {
    count += keys[i + 1] < keys[i] ? 1 : 0;
  }
};

template <class On, class Sort>
void check_sorts(Index length, Sort const& sort) {
  auto const keys = unset<unsigned, typename On::memory_space>(length);
  std::uint64_t const checksum = sum_of<On>(length, MakeKeys{keys.data()});
  sort(keys);
  EXPECT_EQ(sum_of<On>(length - 1, Descents{keys.data()}), 0U);
  EXPECT_EQ(sum_of<On>(length, Checksum{keys.data()}), checksum);
}

struct OwnLess {
  KOKKOS_FUNCTION bool operator()(unsigned a, unsigned b) const { return a < b; }
};

TEST(Huge, Sort) {
  check_sorts<Space>(two_to_32 + 12345, [](auto const& keys) { emmer::sort(Space{}, keys); });
}

TEST(Huge, SortWithAComparator) {
  check_sorts<Space>(two_to_32 + 12345,
                     [](auto const& keys) { emmer::stable_sort(Space{}, keys, OwnLess{}); });
}

TEST(Huge, ChunkedSortOf16GiBThrough1GiB) {
  check_sorts<Host>(two_to_32, [](auto const& keys) {
    Recorder const recorder;
    emmer::chunked_sort(Space{}, keys, 1 << 25);
    if constexpr (emmer::detail::backend::is_gpu<Space>) {
      EXPECT_GT(Recorder::peak_bytes[Memory::name()], 0);
      EXPECT_LE(Recorder::peak_bytes[Memory::name()], 1 << 30);
    }
  });
}

/// Each row is a tone of its own frequency, whose spectrum is a single peak.
struct Tones {
  Kokkos::View<Kokkos::complex<float>**, Kokkos::LayoutStride, Memory> rows;

  KOKKOS_FUNCTION Index length() const { return static_cast<Index>(rows.extent(1)); }
  KOKKOS_FUNCTION Index frequency(Index row) const { return random_bits(row) % length(); }

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const row = i / length();
    auto const turns = static_cast<float>(frequency(row) * (i % length()) % length()) / length();
    rows(row, i % length()) = Kokkos::polar(1.0F, 2 * std::numbers::pi_v<float> * turns);
  }

  KOKKOS_FUNCTION void operator()(Index i, std::uint64_t& wrong) const {
    Index const row = i / length();
    float const expected = i % length() == frequency(row) ? 1 : 0;
    wrong += Kokkos::abs(rows(row, i % length()) - expected) < 1e-4F ? 0 : 1;
  }
};

TEST(Huge, FftBatch) {
  auto const storage = unset<Kokkos::complex<float>>(two_to_32 + (1 << 20));
  for (Index const length : {289, 512, 1000, 1009, 1 << 15}) {
    Index const count = two_to_32 / length + 3;
    for (auto const& layout : {Kokkos::LayoutStride(count, length, length, 1),
                               Kokkos::LayoutStride(count, 1, length, count)}) {
      Tones const tones{decltype(Tones::rows)(storage.data(), layout)};
      Kokkos::parallel_for(up_to<Space>(count * length), tones);
      emmer::fft(Space{}, tones.rows, tones.rows, {.norm = emmer::Norm::forward});
      EXPECT_EQ(sum_of(count * length, tones), 0U) << length << ", stride " << layout.stride[1];
    }
  }
}

struct FillSmall {
  float* data;
  KOKKOS_FUNCTION void operator()(Index i) const { data[i] = static_cast<float>(small_number(i)); }
};

Array<float> small_numbers(Index count) {
  auto numbers = unset<float>(count);
  Kokkos::parallel_for(up_to<Space>(count), FillSmall{numbers.data()});
  return numbers;
}

struct WrongDenseRows {
  Array<float> y;
  Index cols;
  Index row_stride;
  Index col_stride;

  KOKKOS_FUNCTION void operator()(Index row, std::uint64_t& wrong) const {
    int sum = 0;
    for (Index col = 0; col < cols; ++col)
      sum += small_number(row * row_stride + col * col_stride) * small_number(col);
    wrong += y(row) == static_cast<float>(sum) ? 0 : 1;
  }
};

TEST(Huge, Gemv) {
  auto const entries = small_numbers(two_to_32 + (1 << 24));
  for (auto const& [rows, cols] : {std::pair<Index, Index>(65'540, 65'544),
                                   {65'537, 65'539},
                                   {(1 << 28) + 4, 16},
                                   {two_to_32 + 5, 1}}) {
    auto const x = small_numbers(cols);
    auto const y = unset<float>(rows);
    for (auto const& [row_stride, col_stride] : {std::pair<Index, Index>(cols, 1), {1, rows}}) {
      Kokkos::deep_copy(y, not_a_number<float>());
      Kokkos::View<float**, Kokkos::LayoutStride, Memory> const matrix(
          entries.data(), Kokkos::LayoutStride(rows, row_stride, cols, col_stride));
      emmer::gemv(Space{}, 1, matrix, x, 0, y);
      EXPECT_EQ(sum_of(rows, WrongDenseRows{y, cols, row_stride, col_stride}), 0U)
          << rows << " x " << cols << ", row stride " << row_stride;
    }
  }
}

/// Rows of 60 and 70 entries in turn, near the diagonal.
struct Band {
  static constexpr Index rows = (1 << 25) + 1000;
  static constexpr Index reach = 1000;

  Array<Index> offsets = unset<Index>(rows + 1);
  Array<int> columns = unset<int>(start(rows));
  Array<float> y = unset<float>(rows);

  KOKKOS_FUNCTION static Index start(Index row) { return 65 * row - 5 * (row % 2); }
  KOKKOS_FUNCTION static Index column(Index row, Index entry) {
    return row + static_cast<Index>(random_bits(~entry) % reach);
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    offsets(row) = start(row);
    for (Index entry = start(row); row < rows && entry < start(row + 1); ++entry)
      columns(entry) = static_cast<int>(column(row, entry));
  }

  KOKKOS_FUNCTION void operator()(Index row, std::uint64_t& wrong) const {
    int sum = 0;
    for (Index entry = start(row); entry < start(row + 1); ++entry)
      sum += small_number(entry) * small_number(column(row, entry));
    wrong += y(row) == static_cast<float>(sum) ? 0 : 1;
  }
};

TEST(Huge, Spmv) {
  Band const band;
  Kokkos::parallel_for(up_to<Space>(Band::rows + 1), band);
  emmer::CsrMatrix const matrix(Band::rows, Band::rows + Band::reach, band.offsets, band.columns,
                                small_numbers(Band::start(Band::rows)));
  ASSERT_GT(matrix.nnz(), two_to_32 / 2);
  emmer::validate(Space{}, matrix);
  auto const x = small_numbers(matrix.cols());
  auto const wrong_rows_with = [&](auto const& format) {
    Kokkos::deep_copy(band.y, not_a_number<float>());
    emmer::spmv(Space{}, 1, format, x, 0, band.y);
    return sum_of(Band::rows, band);
  };
  EXPECT_EQ(wrong_rows_with(matrix), 0U);
  EXPECT_EQ(wrong_rows_with(emmer::optimize(Space{}, matrix)), 0U);
  EXPECT_EQ(wrong_rows_with(emmer::to_sliced_ell(Space{}, matrix)), 0U);
}

/// Whole rows of a square matrix, and then its first few entries again.
struct WideTriplets {
  static constexpr Index side = 1 << 16;
  static constexpr Index entries = two_to_32 / 2 + side;
  static constexpr Index count = entries + 1000;

  Array<int> i = unset<int>(count);
  Array<int> j = unset<int>(count);

  KOKKOS_FUNCTION void operator()(Index k) const {
    i(k) = static_cast<int>(k % entries / side);
    j(k) = static_cast<int>(k % side);
  }
};

TEST(Huge, AssemblyRefusesMoreEntriesThanItsOffsetsHold) {
  WideTriplets const triplets;
  Kokkos::parallel_for(up_to<Space>(WideTriplets::count), triplets);
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::plan_assembly(Space{}, WideTriplets::side, WideTriplets::side,
                                              triplets.i, triplets.j);
                       }),
                       "2147549184 entries are too many for the offsets' type"));
}

}  // namespace
}  // namespace test
