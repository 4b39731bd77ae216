// The sorts that split whole vectors by a mask. The suite is small enough for CI to build it once
// more, with the sanitizers and the machine's widest vectors.

#include <cstdint>
#include <emmer/sort.hpp>

#include "support/sort_checks.hpp"

namespace test {
namespace {

TEST(VectorSort, KeepsItsKeys) {
  emmer::Context context{Space{}};
  for (Index const length : {300, 5000, 70'000}) {
    check_sort(context, random_keys<std::int32_t>(length), emmer::ascending);
    check_sort(context, random_keys<double>(length), emmer::descending);
  }
}

}  // namespace
}  // namespace test
