// Sorts with users' keys and orders, whose machine code CI searches for lost waits.

#include <emmer/sort.hpp>

namespace {

template <class Word, int Words>
struct Record {
  Word words[Words];
};

struct ByRemainder {
  int divisor;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return static_cast<int>(a.words[0]) % divisor < static_cast<int>(b.words[0]) % divisor;
  }
};

struct ByTwoWords {
  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return a.words[0] != b.words[0] ? a.words[0] < b.words[0] : a.words[1] < b.words[1];
  }
};

template <class Key>
void sort_each_way() {
  emmer::Context context;
  Kokkos::View<Key*> const keys("keys", 8);
  emmer::stable_sort(context, keys, ByRemainder{50});
  emmer::sort_by_key(context, keys, Kokkos::View<int*>("values", 8), ByTwoWords{});
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  sort_each_way<Record<int, 25>>();
  sort_each_way<Record<double, 4>>();
}
