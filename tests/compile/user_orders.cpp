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

struct ByTable {
  float const* table;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return table[static_cast<int>(a.words[0])] < table[static_cast<int>(b.words[0])];
  }
};

template <class Key, class Value>
struct SortInTeam {
  Kokkos::View<Key*> keys;
  Kokkos::View<Value*> values;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& member) const {
    emmer::team::sort(member, keys, values, ByTwoWords{});
  }
};

template <class Key, class Value>
void sort_each_way() {
  emmer::Context context;
  Kokkos::View<Key*> const keys("keys", 8);
  Kokkos::View<Value*> const values("values", 8);
  Kokkos::View<float*> const table("table", 1);
  emmer::stable_sort(context, keys, ByRemainder{50});
  emmer::sort_by_key(context, keys, values, ByTwoWords{});
  emmer::segmented_sort(context, keys, Kokkos::View<int*>("offsets", 2), ByTable{table.data()});
  emmer::bitonic_sort_by_key(context, keys, values, ByTwoWords{});
  Kokkos::parallel_for("sort_in_team", Kokkos::TeamPolicy<>(1, Kokkos::AUTO),
                       SortInTeam<Key, Value>{keys, values});
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  sort_each_way<Record<int, 25>, int>();
  sort_each_way<Record<double, 4>, int>();
  sort_each_way<Record<short, 3>, Record<double, 2>>();
}
