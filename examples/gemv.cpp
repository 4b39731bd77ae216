// Sums the rows of a table, and then its columns with those sums as weights.

#include <cstdio>
#include <emmer/gemv.hpp>

#include "space.hpp"

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Kokkos::View<float**, Space> const table("table", 2000, 300);
  Kokkos::View<float*, Space> const ones("ones", 300);
  Kokkos::View<float*, Space> const row_sums("row_sums", 2000);
  Kokkos::View<float*, Space> const weighted("weighted", 300);
  Kokkos::deep_copy(table, 0.5F);
  Kokkos::deep_copy(ones, 1.0F);

  emmer::Context context{Space{}};
  emmer::gemv(context, 1, table, ones, 0, row_sums);
  context.settings<emmer::GemvSettings>().tile = 256;  // From here on, x goes through scratch.
  emmer::gemv(context, 1, emmer::transposed(table), row_sums, 0, weighted);

  auto const result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, weighted);
  std::printf("each column, weighted by the row sums, adds up to %g\n", result(299));
  return result(299) == 2000 * 0.5F * 150 ? 0 : 1;
}
