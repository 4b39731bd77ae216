#define EMMER_VALIDATE
#include <emmer/sort.hpp>
#include <emmer/spmv.hpp>

#include "support/arrays.hpp"

namespace test {
namespace {

TEST(ValidateMacro, MakesEveryCallCheckDeviceData) {
  emmer::CsrMatrix const matrix(1, 2, to_device<int>({0, 1}), to_device<int>({2}),
                                to_device<float>({1}));
  auto const y = to_device<float>({5});
  EXPECT_TRUE(
      contains(message_of([&] { emmer::spmv(Space{}, 1, matrix, Array<float>("x", 2), 0, y); }),
               "emmer::spmv: entry 0 has column 2"));
  EXPECT_EQ(to_host(y)[0], 5);
}

TEST(ValidateMacro, MakesRefreshCheckThePattern) {
  auto const with_columns = [](std::vector<int> const& columns, float value) {
    return emmer::CsrMatrix(2, 3, to_device<int>({0, 1, 3}), to_device(columns),
                            to_device(std::vector(3, value)));
  };
  auto const sliced = emmer::to_sliced_ell(Space{}, with_columns({0, 1, 2}, 1));
  emmer::refresh_values(Space{}, sliced, with_columns({0, 1, 2}, 2));
  EXPECT_TRUE(contains(
      message_of([&] { emmer::refresh_values(Space{}, sliced, with_columns({0, 1, 0}, 3)); }),
      "pattern"));
  Array<float> const y("y", 2);
  emmer::spmv(Space{}, 1, sliced, to_device<float>({1, 10, 100}), 0, y);
  EXPECT_EQ(to_host(y), (std::vector<float>{2, 220}));
}

TEST(ValidateMacro, MakesSortsCheckOffsetsAndIndices) {
  auto const keys = to_device<char>({3, 2, 1});
  EXPECT_TRUE(
      contains(message_of([&] { emmer::segmented_sort(Space{}, keys, to_device<int>({0, 3, 2})); }),
               "emmer::segmented_sort: the offsets decrease from 3"));
  EXPECT_EQ(message_of([&] { emmer::permute(Space{}, to_device<int>({1, -1, 0}), keys); }),
            "emmer::permute: index 1 is -1, but must be from 0 to 2");
  Array<char> const pair("pair", 2);
  EXPECT_EQ(message_of([&] { emmer::gather(Space{}, to_device<int>({0, 3}), keys, pair); }),
            "emmer::gather: index 1 is 3, but must be from 0 to 2");
  EXPECT_EQ(message_of([&] { emmer::scatter(Space{}, to_device<int>({0, -2}), pair, keys); }),
            "emmer::scatter: index 1 is -2, but must be from 0 to 2");
  EXPECT_EQ(to_host(keys), (std::vector<char>{3, 2, 1}));
}

}  // namespace
}  // namespace test
