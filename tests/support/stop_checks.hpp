#pragma once

// Checks that a call which does not wait stops the program on bad device data, with a message.

#include "support/block_checks.hpp"

namespace test {

template <class Call>
void expect_stop(std::string const& message, Call const& call) {
  // A forked child would lack OpenMP's threads and the GPU's runtime.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH((call(), Kokkos::fence()), message);
}

/// Each of `mistakes` spoils a copy of a matrix, and gives words of the message that it must cause.
using Csr = RandomCsr<double>;
using Mistake = std::pair<char const*, void (*)(Csr&)>;

inline constexpr Mistake mistakes[]{
    {"a column is outside", [](Csr& csr) { csr.columns.back() = static_cast<int>(csr.cols); }},
    {"a column is outside", [](Csr& csr) { csr.columns[csr.columns.size() / 2] = -1; }},
    {"the row offsets",
     [](Csr& csr) {
       for (int& offset : csr.offsets) ++offset;
     }},
    {"the row offsets", [](Csr& csr) { csr.offsets[csr.rows / 2] = 2'000'000'000; }},
    {"the row offsets", [](Csr& csr) { csr.offsets[csr.rows / 3] = -2'000'000'000; }},
    {"the row offsets",
     [](Csr& csr) { csr.offsets[csr.rows - 2] = csr.offsets[csr.rows - 3] - 1; }}};

inline auto spoilt(Csr const& source, Mistake const& mistake) {
  Csr copy = source;
  mistake.second(copy);
  return copy.on_device();
}

template <class On>
void expect_products_to_stop(Csr const& source, bool transposed = false) {
  for (Mistake const& mistake : mistakes) {
    expect_stop(std::string("emmer::spmv: ") + mistake.first, [&] {
      Array<double> const x("x", source.cols);
      Array<double> const y("y", source.rows);
      auto const matrix = spoilt(source, mistake);
      transposed ? emmer::spmv(On{}, 1, emmer::transposed(matrix), y, 0, x)
                 : emmer::spmv(On{}, 1, matrix, x, 0, y);
    });
  }
}

template <class On>
void expect_block_products_to_stop(int size) {
  for (Mistake const& mistake : mistakes) {
    expect_stop(std::string("emmer::spmv: ") + mistake.first, [&] {
      RandomBsr<double> source(row_lengths(60, 3), 20, size);
      mistake.second(source.blocks);
      emmer::spmv(On{}, 1, source.on_device(), Array<double>("x", source.cols), 0,
                  Array<double>("y", source.rows));
    });
  }
}

template <class On>
void expect_segments_to_stop() {
  for (auto const& offsets :
       std::vector<std::vector<int>>{{0, 60, 40, 100}, {0, 50, 101}, {-1, 50}}) {
    expect_stop("emmer::segmented_sort: the offsets",
                [&] { emmer::segmented_sort(On{}, Array<int>("keys", 100), to_device(offsets)); });
  }
}

}  // namespace test
