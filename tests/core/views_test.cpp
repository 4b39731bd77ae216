#include <array>
#include <emmer/views.hpp>
#include <numeric>
#include <span>

#include "support/contracts.hpp"

#ifdef EMMER_TEST_EMULATED
#include "support/emulated_gpu.hpp"
#endif

namespace test {
namespace {

TEST(View, SharesAnyContiguousRange) {
  std::vector<int> vector{1, 2, 3, 4, 5, 6};
  std::array<double, 2> const array{7, 8};
  EXPECT_EQ(emmer::view(vector).data(), vector.data());
  EXPECT_EQ(emmer::view(std::span(vector).subspan(4)).extent(0), 2U);
  EXPECT_EQ(emmer::view(array)(1), 8);
  static_assert(std::is_const_v<decltype(emmer::view(array))::value_type>);
  EXPECT_EQ(emmer::view(vector, 2, 3)(1, 0), 4);
  EXPECT_EQ(emmer::view(vector, 1, 3, 2)(0, 2, 1), 6);
}

TEST(View, RefusesExtentsThatDoNotMatch) {
  std::vector<int> vector(6);
  std::vector<int> empty;
  EXPECT_EQ(message_of([&] { emmer::view(vector, 2, 2); }),
            "emmer::view: the range has 6 elements, but the extents are 2 x 2");
  EXPECT_THROW(emmer::view(vector, -2, -3), std::invalid_argument);
  EXPECT_THROW(emmer::view(empty, 1ULL << 32U, 1ULL << 32U), std::invalid_argument);
  EXPECT_EQ(emmer::view(empty, 0, 5).extent(1), 5U);
}

TEST(Pinned, IsZeroedHostMemory) {
  auto const memory = emmer::pinned<float>("label", 3);
  EXPECT_EQ(memory.label(), "label");
  EXPECT_EQ(std::vector<float>(memory.data(), memory.data() + memory.size()),
            std::vector<float>(3));
  EXPECT_THROW(emmer::pinned<float>("label", -1), std::invalid_argument);
}

template <class View>
struct AddTen {
  View view;
  KOKKOS_FUNCTION void operator()(int i) const {
    if constexpr (View::rank == 1) {
      view(i) += 10;
    } else {
      view(i, 1) += 10;
    }
  }
};

template <class On>
class Stage : public testing::Test {
 protected:
  static constexpr bool copies = emmer::detail::stages_by_copy<On>;

  template <class View>
  void add_ten(View const& view) const {
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, view.extent(0)), AddTen<View>{view});
  }

  emmer::Context<On> context;
  std::vector<int> host{1, 2, 3, 4, 5, 6};
};
#ifdef EMMER_TEST_EMULATED
using Spaces = testing::Types<Space, Waves32>;
#else
using Spaces = testing::Types<Space>;
#endif
TYPED_TEST_SUITE(Stage, Spaces, );

TYPED_TEST(Stage, WritesBackOnSynchronizeAndAtItsEnd) {
  {
    auto const staged = emmer::stage(this->context, this->host, emmer::Access::read_write);
    EXPECT_EQ(staged.view().data() != this->host.data(), this->copies);
    this->add_ten(staged.view());
    staged.synchronize();
    EXPECT_EQ(this->host[5], 16);
    this->add_ten(staged.view());
  }
  EXPECT_EQ(this->host, (std::vector<int>{21, 22, 23, 24, 25, 26}));
}

TYPED_TEST(Stage, GivesAConstViewForReading) {
  auto const staged = emmer::stage(TypeParam{}, std::as_const(this->host), emmer::Access::read);
  static_assert(std::is_const_v<typename decltype(staged.view())::value_type>);
  EXPECT_EQ(to_host(staged.view()), this->host);
}

TYPED_TEST(Stage, BringsBackWhatWasOnlyWritten) {
  {
    auto first = emmer::stage(this->context, this->host, emmer::Access::write);
    auto const moved = std::move(first);
    Kokkos::deep_copy(moved.view(), 9);
  }
  EXPECT_EQ(this->host, std::vector<int>(6, 9));
}

TYPED_TEST(Stage, DoesNotWriteBackWhileUnwinding) {
  auto const fail = [&] {
    auto const staged = emmer::stage(this->context, this->host, emmer::Access::read_write);
    this->add_ten(staged.view());
    throw std::runtime_error("stop");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(this->host[0], this->copies ? 1 : 11);
}

TYPED_TEST(Stage, TakesViewsWithGaps) {
  auto const matrix = emmer::view(this->host, 2, 3);
  this->add_ten(emmer::stage(this->context, Kokkos::subview(matrix, Kokkos::ALL, 0),
                             emmer::Access::read_write)
                    .view());
  this->add_ten(emmer::stage(this->context, Kokkos::subview(matrix, Kokkos::ALL, std::pair(1, 3)),
                             emmer::Access::read_write)
                    .view());
  this->add_ten(emmer::stage(this->context, matrix, emmer::Access::read_write).view());
  EXPECT_EQ(this->host, (std::vector<int>{11, 12, 13, 14, 15, 16}));
}

TYPED_TEST(Stage, DeliversOrStopsWhereTheViewOutlivesIt) {
  auto const keep_only_the_view = [&] {
    auto const view = emmer::stage(this->context, this->host, emmer::Access::read_write).view();
    this->add_ten(view);
    Kokkos::fence();
  };
  if (this->copies) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(keep_only_the_view(), "emmer::stage: the View outlives");
  } else {
    keep_only_the_view();
    EXPECT_EQ(this->host[0], 11);
  }
  auto const only_read = emmer::stage(this->context, this->host, emmer::Access::read).view();
  EXPECT_EQ(to_host(only_read), this->host);
}

TYPED_TEST(Stage, LetsAViewOutliveANamedLoan) {
  typename decltype(emmer::stage(this->context, this->host,
                                 emmer::Access::read_write))::view_type view;
  {
    auto const staged = emmer::stage(this->context, this->host, emmer::Access::read_write);
    view = staged.view();
    this->add_ten(view);
  }
  EXPECT_EQ(this->host[0], 11);
}

TYPED_TEST(Stage, TakesAnEmptyRange) {
  std::vector<int> empty;
  EXPECT_EQ(emmer::stage(this->context, empty, emmer::Access::read_write).view().size(), 0U);
}

TYPED_TEST(Stage, KeepsTheContractsOfEveryCall) {
  auto const matrix = emmer::view(this->host, 2, 3);
  auto const check = [&](std::string const& name, auto const& data, bool packs) {
    Arguments const arguments{
        .kept = {matrix}, .repeated = Repeated::allocates_and_waits, .uses_helpers = packs};
    expect_contracts<TypeParam>(name, arguments, [&](auto& on) {
      emmer::stage(on, data, emmer::Access::read_write).synchronize();
    });
  };
  check("contiguous", matrix, false);
  check("with gaps", Kokkos::subview(matrix, Kokkos::ALL, 0), true);
}

}  // namespace
}  // namespace test
