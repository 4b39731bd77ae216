#define EMMER_VALIDATE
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
               "column 2"));
  EXPECT_TRUE(contains(message_of([&] { emmer::to_ellpack_r(Space{}, matrix); }), "column 2"));
  EXPECT_EQ(to_host(y)[0], 5);
}

}  // namespace
}  // namespace test
