// Mistakes that only a kernel can see. With no macro defined, each ends in a message.

#include <emmer/sort.hpp>

#include "support/stop_checks.hpp"

namespace test {
namespace {

// On a CPU these take the loops for even rows, for short uneven ones, in lanes, for rows that
// threads share, and for scattered columns. On a GPU the fourth has heavy blocks.
TEST(Stop, InAProductOfEvenRows) {
  expect_products_to_stop<Space>(Csr(std::vector<Index>(3000, 5), 100));
}

TEST(Stop, InAProductOfShortUnevenRows) {
  expect_products_to_stop<Space>(Csr(row_lengths(5000, 5), 100));
}

TEST(Stop, InAProductOfLongRows) {
  expect_products_to_stop<Space>(Csr(row_lengths(300, 100), 100));
}

TEST(Stop, InAProductOfHugeRows) {
  expect_products_to_stop<Space>(Csr(lengths_around_cuts(), 100));
}

TEST(Stop, InAProductOfScatteredColumns) {
  expect_products_to_stop<Space>(Csr(std::vector<Index>(3000, 5), 2'000'000));
}

template <class Scalar, class Ordinal>
void expect_column_to_stop(std::size_t place, Ordinal column) {
  std::vector<Ordinal> columns(31, 99);
  columns[place] = column;
  expect_stop("emmer::spmv: a column is outside", [&] {
    emmer::CsrMatrix const matrix(1, 100, to_device<Ordinal>({0, 31}), to_device(columns),
                                  Array<Scalar>("values", 31));
    emmer::spmv(Space{}, 1, matrix, Array<Scalar>("x", 100), 0, Array<Scalar>("y", 1));
  });
}

// A CPU takes a row of 31 entries in pairs of vectors, then in one vector, and then one by one.
TEST(Stop, AtABadColumnInEachPartOfARow) {
  for (std::size_t const place : {0, 15, 23, 24, 30}) {
    expect_column_to_stop<float>(place, place % 2 == 0 ? 100 : -1);
    expect_column_to_stop<double>(place, place % 2 == 0 ? Index{-1} : Index{1} << 32);
  }
}

TEST(Stop, InAProductWithATranspose) {
  expect_products_to_stop<Space>(Csr(row_lengths(3000, 5), 100), /*transposed=*/true);
}

struct MultiplyInTeam {
  emmer::CsrMatrix<double, Memory> matrix;
  Array<double> x;
  Array<double> y;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Space>::member_type const& member) const {
    emmer::team::spmv(member, 1, matrix, x, 0, y);
  }
};

TEST(Stop, InATeamsProduct) {
  for (Mistake const& mistake : mistakes) {
    expect_stop(std::string("emmer::team::spmv: ") + mistake.first, [&] {
      Kokkos::parallel_for("multiply", Kokkos::TeamPolicy<Space>(1, Kokkos::AUTO),
                           MultiplyInTeam{spoilt(Csr(row_lengths(300, 5), 100), mistake),
                                          Array<double>("x", 100), Array<double>("y", 300)});
    });
  }
}

TEST(Conversions, ThrowOnABadIndexAndNameIt) {
  for (Mistake const& mistake : mistakes) {
    auto const matrix = spoilt(Csr(row_lengths(300, 20), 100), mistake);
    std::string const cause = message_of([&] { emmer::validate(Space{}, matrix); });
    ASSERT_TRUE(cause.starts_with("emmer::validate: ")) << cause;
    std::string const rest = cause.substr(std::size("emmer::validate") - 1);
    EXPECT_EQ(message_of([&] { emmer::optimize(Space{}, matrix); }), "emmer::optimize" + rest);
    EXPECT_EQ(message_of([&] { emmer::optimize(Space{}, emmer::transposed(matrix)); }),
              "emmer::optimize" + rest);
    EXPECT_EQ(message_of([&] { emmer::to_sliced_ell(Space{}, matrix); }),
              "emmer::to_sliced_ell" + rest);
    EXPECT_EQ(message_of([&] { emmer::to_ellpack_r(Space{}, matrix); }),
              "emmer::to_ellpack_r" + rest);
  }
}

TEST(Products, RefuseEntriesInAMatrixOfNoColumns) {
  emmer::CsrMatrix const matrix(1, 0, to_device<int>({0, 1}), to_device<int>({0}),
                                to_device<double>({1}));
  EXPECT_EQ(message_of([&] {
              emmer::spmv(Space{}, 1, matrix, Array<double>(), 0, Array<double>("y", 1));
            }),
            "emmer::spmv: a matrix of 1 x 0 cannot have 1 entries");
}

TEST(Stop, InARefreshWithAnotherPattern) {
  auto lengths = row_lengths(200, 6);
  lengths[7] = 3000;
  Csr const with_a_rest(lengths, 100);
  Csr const diagonals(banded(300, 300, {-1, 0, 1}, 1000), 300);
  Csr const left_in_csr(std::vector<Index>{0, 0, 0, 0, 0, 0, 0, 3000, 0}, 100);
  auto const expect_changes_to_stop = [](Csr const& source, auto const& convert) {
    auto const refresh_with = [&](auto const& change) {
      expect_stop("emmer::refresh_values: the matrix has not the pattern", [&] {
        Csr other = source;
        change(other);
        emmer::refresh_values(Space{}, convert(source.on_device()), other.on_device());
      });
    };
    refresh_with([](Csr& csr) { csr.columns[csr.offsets[7]] ^= 1; });
    refresh_with([](Csr& csr) { csr.columns[csr.columns.size() * 15 / 16] ^= 1; });
    refresh_with([](Csr& csr) { --csr.offsets[8]; });
  };
  auto const optimize = [](auto const& matrix) { return emmer::optimize(Space{}, matrix); };
  EXPECT_TRUE(contains(optimize(diagonals.on_device()).description(), "sliced"));
  EXPECT_EQ(optimize(left_in_csr.on_device()).description(), "CSR");
  expect_changes_to_stop(with_a_rest,
                         [](auto const& matrix) { return emmer::to_sliced_ell(Space{}, matrix); });
  expect_changes_to_stop(diagonals, optimize);
  expect_changes_to_stop(left_in_csr, optimize);
}

TEST(RefreshOfATranspose, ThrowsOnAnotherPattern) {
  Csr source(row_lengths(200, 6), 100);
  auto const snapshot = emmer::optimize(Space{}, emmer::transposed(source.on_device()));
  source.columns[40] ^= 1;
  EXPECT_EQ(
      message_of([&] { emmer::refresh_values(Space{}, snapshot, source.on_device()); }),
      "emmer::refresh_values: the matrix has not the pattern that the snapshot was made from");
}

TEST(Stop, InAPermutation) {
  for (int const index : {-1, 3}) {
    expect_stop("emmer::permute: an index", [&] {
      emmer::permute(Space{}, to_device<int>({1, index, 0}), Array<float>("array", 3));
    });
  }
}

TEST(Stop, InAGatherOrAScatter) {
  for (int const index : {-1, 3}) {
    expect_stop("emmer::gather: an index", [&] {
      emmer::gather(Space{}, to_device<int>({1, index}), Array<float>("long", 4),
                    Array<float>("to", 2), Array<int>("short", 3), Array<int>("to", 2));
    });
    expect_stop("emmer::scatter: an index", [&] {
      emmer::scatter(Space{}, to_device<Index>({index, 0}), Array<float>("from", 2),
                     Array<float>("to", 3));
    });
  }
}

TEST(Stop, InASegmentedSort) {
  expect_segments_to_stop<Space>();
  expect_stop("emmer::segmented_sort: the offsets", [] {
    emmer::segmented_sort(Space{}, Array<int>("keys", 1), to_device<int>({0, 5}));
  });
}

using Host = Kokkos::DefaultHostExecutionSpace;

/// Only iteration `caller` makes the call.
void permute_inside_a_kernel(int caller) {
  Kokkos::View<int*, Kokkos::HostSpace> const indices("indices", 100);
  Kokkos::View<int*, Kokkos::HostSpace> const array("array", 100);
  Kokkos::parallel_for("outer", Kokkos::RangePolicy<Host>(0, 64), [&](int i) {
    if (i == caller) emmer::permute(Host{}, indices, array);
  });
}

TEST(Stop, OnACallInsideAKernel) {
  for (int const caller : {0, 63}) {
    expect_stop("emmer::permute: it was called inside a Kokkos kernel",
                [&] { permute_inside_a_kernel(caller); });
  }
}

}  // namespace
}  // namespace test
