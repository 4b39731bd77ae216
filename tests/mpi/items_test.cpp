// Sorts and plans across ranks, and the transport under them.

#include <algorithm>
#include <limits>
#include <optional>
#include <random>

#include "mpi/ranks.hpp"
#include "support/contracts.hpp"

namespace test {
namespace {

using Items = OnRanks;

/// Keys below `distinct`.
std::vector<int> random_keys(Index count, Index distinct) {
  std::mt19937_64 engine(count);
  std::vector<int> keys(count);
  for (int& key : keys) key = static_cast<int>(engine() % distinct);
  return keys;
}

std::vector<int> numbers(Index count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// The indices of the keys in a stable order.
template <class Order = std::less<>>
std::vector<int> stable_order(std::vector<int> const& keys, Order order = {}) {
  std::vector<int> places = numbers(std::ssize(keys));
  std::ranges::sort(places, [&](int a, int b) {
    return order(keys[a], keys[b]) || (!order(keys[b], keys[a]) && a < b);
  });
  return places;
}

template <class Order = std::less<>>
void check_sorts(World const& world, std::vector<int> keys, Deal deal, Order order = {}) {
  SCOPED_TRACE(testing::Message() << keys.size() << " keys, deal " << static_cast<int>(deal));
  Range const own = share_of(std::ssize(keys), deal, world);
  auto const places = stable_order(keys, order);
  Guarded<int> const by_key(part_of(keys, own), {1, 2}, -7);
  auto const alone = to_device(part_of(keys, own));
  auto const values = to_device(part_of(numbers(std::ssize(keys)), own));
  Range const wanted =
      share_of(std::ssize(keys), deal == Deal::even ? Deal::uneven : Deal::even, world);
  auto const plan = mpi::argsort(world, by_key.view(), wanted.end - wanted.begin, order);
  Array<int> const moved("moved", plan.count());
  mpi::gather(world, plan, values, moved);
  EXPECT_EQ(to_host(moved), part_of(places, wanted));
  Array<int> const home("home", plan.source_count());
  mpi::scatter(world, plan, moved, home);
  EXPECT_EQ(to_host(home), to_host(values));

  sent.clear();
  mpi::sort_by_key(world, by_key.view(), values, order);
  auto const stays = [&](int place) { return place >= own.begin && place < own.end; };
  EXPECT_EQ(bytes_sent(),
            8 * (own.end - own.begin - std::ranges::count_if(part_of(places, own), stays)));
  EXPECT_EQ(to_host(values), part_of(places, own));
  mpi::sort(world, alone, order);
  std::ranges::sort(keys, order);
  EXPECT_EQ(by_key.elements(), part_of(keys, own));
  EXPECT_EQ(to_host(alone), part_of(keys, own));
}

TEST_F(Items, AreSortedStablyAndCrossOnce) {
  for (Deal const deal : deals) {
    for (Index const count : {0, 1, 5, 1000, 60'000}) {
      for (Index const distinct : {1, 3, 1 << 30})
        check_sorts(world, random_keys(count, distinct), deal);
    }
    check_sorts(staged, random_keys(5000, 100), deal, std::greater<>{});
    check_sorts(world, numbers(3000), deal, std::greater<>{});
  }
}

TEST_F(Items, KeepNansLastAndZerosInTheirOrder) {
  std::vector<double> all;
  for (int i = 0; i < 300; ++i) all.insert(all.end(), {NAN, i % 3 == 0 ? -0.0 : 0.0, 150.5 - i});
  Range const own = share_of(900, Deal::uneven, world);
  auto const keys = to_device(part_of(all, own));
  auto const serial = to_device(all);
  mpi::sort(world, keys, std::less<>{});
  emmer::stable_sort(world.local(), serial);
  EXPECT_TRUE(same_bits(to_host(keys), part_of(to_host(serial), own)));
}

struct NoOrder {
  int kind;

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    return kind == 0 || (kind == 1 ? a <= b : emmer::detail::random_bits(a * 977U + b) % 2 == 0);
  }
};

TEST_F(Items, SurviveAnOrderThatIsNone) {
  for (int const kind : {0, 1, 2}) {
    auto all = random_keys(4000, 500);
    Range const own = share_of(4000, Deal::uneven, world);
    auto const keys = to_device(part_of(all, own));
    mpi::sort(world, keys, NoOrder{kind});
    mpi::sort(world, keys);
    std::ranges::sort(all);
    EXPECT_EQ(to_host(keys), part_of(all, own));
  }
}

TEST_F(Items, AreSortedOnASubCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, -world.rank(), &half);
  World const some(Space{}, half);
  MPI_Comm_free(&half);
  EXPECT_EQ(some.size(), (world.size() + 1 - world.rank() % 2) / 2);
  check_sorts(some, random_keys(2000 + world.rank() % 2, 50), Deal::even);
}

TEST_F(Items, LeaveTheUsersMessagesAlone) {
  int own = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&own, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  check_sorts(world, random_keys(500, 50), Deal::even);
  EXPECT_TRUE(std::ranges::none_of(
      sent, [&](Message const& message) { return message.peer == world.rank(); }));
  int const answer = 42;
  MPI_Send(&answer, 1, MPI_INT, world.rank(), 3, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(own, 42);
}

TEST_F(Items, FollowARouteAndComeBack) {
  for (World const* on : {&world, &staged}) {
    for (Deal const deal : deals) {
      auto const peers =
          random_keys(3000, deal == Deal::even ? world.size() : (world.size() + 1) / 2);
      Range const own = share_of(3000, deal, world);
      auto const plan = mpi::route(*on, to_device(part_of(peers, own)));
      auto expected = numbers(3000);
      std::erase_if(expected, [&](int item) { return peers[item] != world.rank(); });
      EXPECT_EQ(plan.count(), std::ssize(expected));

      using Rows = Kokkos::View<int* [2], Kokkos::LayoutLeft, Memory>;
      auto const ids = part_of(numbers(3000), own);
      auto twice = ids;
      for (int const id : ids) twice.push_back(-id);
      auto const storage = to_device(twice);
      Rows const rows("rows", plan.count());
      Array<int> const moved("moved", plan.count());
      sent.clear();
      mpi::gather(*on, plan, to_device(ids), moved, Rows(storage.data(), ids.size()), rows);
      EXPECT_EQ(to_host(moved), expected);
      for (int const id : std::vector(expected)) expected.push_back(-id);
      EXPECT_EQ(to_host(Array<int>(rows.data(), rows.size())), expected);
      if (on == &staged) {
        EXPECT_TRUE(std::ranges::all_of(
            sent, [](Message const& message) { return message.bytes <= 1001; }));
      }

      Kokkos::deep_copy(storage, 0);
      Array<int> const home("home", ids.size());
      mpi::scatter(*on, plan, rows, Rows(storage.data(), ids.size()), moved, home);
      EXPECT_EQ(to_host(storage), twice);
      EXPECT_EQ(to_host(home), ids);
    }
  }
}

TEST_F(Items, NeedNoMemoryWhenWarmAndLittleWhenCold) {
  constexpr Index count = 200'000;
  auto const keys = to_device(random_keys(count + world.rank(), 1 << 20));
  auto const values = to_device(numbers(count + world.rank()));
  mpi::sort_by_key(world, keys, values);
  EXPECT_LE(world.local().workspace_bytes(), 3 * 8 * (count + world.size()) + (1 << 20));
  auto const plan = mpi::argsort(world, keys, std::ssize(keys));
  auto const calls = [&] {
    mpi::sort_by_key(world, keys, values);
    mpi::gather(world, plan, keys, values);
  };
  calls();
  Recorder const recorder;
  calls();
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  expect_labelled_work();
}

TEST_F(Items, ThrowOnAllRanksForTheMistakeOfOne) {
  std::string const where = " (on rank " + std::to_string(world.size() - 1) + ")";
  Array<int> const keys("keys", 4);
  EXPECT_EQ(
      message_of([&] { mpi::sort_by_key(world, keys, Array<int>("values", is_last() ? 5 : 4)); }),
      "emmer::mpi::sort_by_key: there are 4 keys but 5 values" + where);
  EXPECT_TRUE(
      contains(message_of([&] { mpi::route(world, to_device<int>({0, is_last() ? -1 : 0})); }),
               "emmer::mpi::route: item 1 is to go to rank -1"));
  EXPECT_TRUE(contains(
      message_of([&] { mpi::route(world, to_device<int>({is_last() ? world.size() : 0})); }),
      where));
  EXPECT_TRUE(contains(message_of([&] { mpi::argsort(world, keys, is_last() ? 5 : 4); }),
                       "emmer::mpi::argsort: the ranks' counts add up to"));
  EXPECT_TRUE(contains(message_of([&] { mpi::argsort(world, keys, is_last() ? -1 : 4); }),
                       "the count is -1"));
  EXPECT_TRUE(contains(
      message_of([&] { World(Space{}, MPI_COMM_WORLD, {.piece_bytes = is_last() ? -1 : 0}); }),
      "piece_bytes is -1"));
  EXPECT_TRUE(contains(message_of([&] { World(Space{}, MPI_COMM_NULL); }), "MPI_COMM_NULL"));
  check_sorts(world, random_keys(100, 9), Deal::even);
}

TEST_F(Items, AreKeptWhenAnAllocationFailsOnOneRank) {
  auto all = random_keys(40'000, 1000);
  Range const own = share_of(40'000, Deal::even, world);
  auto const keys = to_device(part_of(all, own));
  int failures = 0;
  for (bool has_failed = true; has_failed; ++failures) {
    staged.local().release();
    std::optional<FailingAllocation> failure;
    if (is_last()) failure.emplace(failures);
    std::string const message = message_of<std::bad_alloc>([&] {
      mpi::sort(staged, keys);
      mpi::argsort(staged, keys, std::ssize(keys));
      mpi::route(staged, Array<int>("first", 9));
    });
    has_failed = message != "nothing was thrown";
    EXPECT_TRUE(!has_failed || message.starts_with("emmer::mpi::")) << message;
  }
  EXPECT_GT(failures, 4);
  std::ranges::sort(all);
  EXPECT_EQ(to_host(keys), part_of(all, own));
}

/// By hand, since it takes 6 GiB on a rank.
TEST_F(Items, DISABLED_CrossInMessagesOfOver2To31Elements) {
  constexpr Index width = (Index{1} << 30) + 3;
  using Rows = Kokkos::View<char**, Kokkos::LayoutRight, Memory>;
  for (World const& ranks : {world, World(Space{}, MPI_COMM_WORLD, {mpi::Transport::staged})}) {
    auto const plan =
        mpi::route(ranks, to_device(std::vector<int>(ranks.rank() == 0 ? 2 : 0, ranks.size() - 1)));
    Rows const from("from", plan.source_count(), width);
    Rows const to("to", plan.count(), width);
    auto const ends_of = [&](Rows const& rows) { return Kokkos::subview(rows, 1, width - 1); };
    if (ranks.rank() == 0) Kokkos::deep_copy(ends_of(from), 'x');
    sent.clear();
    mpi::gather(ranks, plan, from, to);
    EXPECT_EQ(bytes_sent(), ranks.rank() == 0 && !is_last() ? 2 * width : 0);
    char last = 'x';
    if (is_last()) Kokkos::deep_copy(last, ends_of(to));
    EXPECT_EQ(last, 'x');
  }
}

// CTest runs each of these alone, and looks for its message.

TEST_F(Items, DISABLED_AbortOnATargetOfAnotherLength) {
  auto const plan = mpi::route(world, to_device<int>({0}));
  mpi::gather(world, plan, Array<int>("from", 1), Array<int>("to", is_last() ? 7 : plan.count()));
}

TEST_F(Items, DISABLED_AbortOnRowsOfAnotherWidth) {
  auto const plan = mpi::route(world, to_device<int>({0}));
  using Rows = Kokkos::View<int**, Memory>;
  mpi::gather(world, plan, Rows("from", 1, 2 + world.rank()),
              Rows("to", plan.count(), 2 + world.rank()));
}

}  // namespace
}  // namespace test
