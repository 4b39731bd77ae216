#include <emmer/fft.hpp>

#include "support/fft_batches.hpp"
#include "support/fft_reference.hpp"

namespace test {
namespace {

using emmer::Norm;
using Policy = Kokkos::TeamPolicy<Space>;
constexpr int own_scratch = 132;

/// A team transforms each row. `GpuForm` runs what a GPU would, on any backend.
template <class Complex, bool GpuForm>
struct TransformRow {
  Kokkos::View<Complex**, Kokkos::LayoutStride, Memory> rows;
  Norm norm;
  bool inverse;

  KOKKOS_FUNCTION void operator()(Policy::member_type const& member) const {
    // With no more scratch than this, its end is not aligned.
    auto* const own = static_cast<char*>(member.team_scratch(0).get_shmem(int{own_scratch}));
    Kokkos::single(Kokkos::PerTeam(member), [&] { own[own_scratch - 1] = 'x'; });
    auto const row = Kokkos::subview(rows, member.league_rank(), Kokkos::ALL);
    if constexpr (GpuForm) {
      emmer::detail::fourier::transform_by_team<1>(member, emmer::detail::strided(row),
                                                   row.extent_int(0), norm, inverse);
    } else if (inverse) {
      emmer::team::ifft(member, row, norm);
    } else {
      emmer::team::fft(member, row, norm);
    }
    if (own[own_scratch - 1] != 'x') Kokkos::abort("the kernel's own scratch was overwritten");
  }
};

struct Launch {
  int threads = 64;
  int lanes = 1;
  int level = 0;
  Layout layout = Layout::right;
};

class TeamCase {
 public:
  TeamCase(Kind kind, Index length, Norm norm = Norm::backward)
      : dft_{kind, {1, 1, 1, length}},
        norm_(norm),
        input_(random_signal(dft_.lengths, false, length)),
        expected_(reference_transform(dft_, input_)) {
    if (norm == Norm::ortho) scale_ /= std::sqrt(static_cast<long double>(length));
    if (norm == (dft_.is_inverse() ? Norm::backward : Norm::forward)) scale_ /= length;
    for (Exact& z : expected_.values) z *= scale_;
  }

  void check(Launch const& launch = {}) const {
    check<Kokkos::complex<float>, false>(launch);
    check<std::complex<double>, false>(launch);
    check<Kokkos::complex<float>, true>(launch);
  }

 private:
  template <class Complex, bool GpuForm>
  void check(Launch const& launch) const {
    using Real = typename Complex::value_type;
    constexpr int rows = 3;
    Index const length = dft_.points();
    SCOPED_TRACE(testing::Message() << "length " << length << ", " << sizeof(Complex)
                                    << " bytes, inverse " << dft_.is_inverse() << ", GPU form "
                                    << GpuForm << ", " << launch.threads << " threads");
    auto const weights = weights_for({1, 1, rows, 1});
    DeviceBatch<Complex> const data({1, 1, rows, 1}, input_, weights, launch.layout, true);

    std::size_t const bytes = emmer::team::fft_scratch_size<Complex>(length);
    int const level = bytes > 30'000 ? 1 : launch.level;
    Policy policy(rows, std::min(launch.threads, Space{}.concurrency()), launch.lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(own_scratch + (level == 0 ? bytes : 0)));
    policy.set_scratch_size(1, Kokkos::PerTeam(level == 1 ? bytes : 0));
    Kokkos::parallel_for(
        "transform_rows", policy,
        TransformRow<Complex, GpuForm>{Kokkos::subview(data.view(), 0, 0, Kokkos::ALL, Kokkos::ALL),
                                       norm_, dft_.is_inverse()});

    auto const error =
        static_cast<double>(data.greatest_error(expected_, weights) / l2_norm(expected_.values));
    if (error < 2) return;
    EXPECT_LE(error, allowed_error(dft_, fftw_error<Real>(dft_, input_, expected_, scale_)));
  }

  Dft dft_;
  Norm norm_;
  Signal input_;
  Signal expected_;
  long double scale_ = 1;
};

TEST(TeamFft, IsAccurateAtEveryLengthTo300) {
  for (Index length = 1; length <= 300 && !HasFailure(); ++length) {
    TeamCase(Kind::fft, length).check({.threads = 1});
    TeamCase(Kind::ifft, length).check({.threads = 1});
  }
}

TEST(TeamFft, IsAccurateAtLongerLengths) {
  for (Index const length : {512, 1000, 1001, 1009, 2187, 2401, 3125, 4096, 10007}) {
    TeamCase(Kind::fft, length).check();
    TeamCase(Kind::ifft, length).check();
  }
  TeamCase(Kind::ifft, 65536).check();
  TeamCase(Kind::fft, 46349).check();
}

TEST(TeamFft, TakesAnyTeamStrideAndLevelOfScratch) {
  for (Index const length : {1, 6, 64, 97, 840}) {
    TeamCase const transform(Kind::ifft, length);
    transform.check({.threads = 1, .lanes = 1, .level = 1, .layout = Layout::strided});
    transform.check({.threads = 96, .lanes = 1, .level = 0, .layout = Layout::left});
    transform.check({.threads = 8, .lanes = 8, .level = 1, .layout = Layout::padded_right});
  }
}

TEST(TeamFft, ScalesAsTheNormSays) {
  for (Norm const norm : {Norm::ortho, Norm::forward}) {
    for (Index const length : {1, 5, 96, 101}) {
      TeamCase(Kind::fft, length, norm).check();
      TeamCase(Kind::ifft, length, norm).check();
    }
  }
}

void transform_without_scratch() {
  using Complex = Kokkos::complex<float>;
  Kokkos::View<Complex**, Memory> const rows("rows", 1, 1 << 16);
  Policy policy(1, 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(own_scratch));
  Kokkos::parallel_for("transform_rows", policy,
                       TransformRow<Complex, false>{rows, Norm::backward, false});
  Kokkos::fence();
}

TEST(TeamFftDeathTest, SaysThatItLacksScratch) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(transform_without_scratch(), "neither level of team scratch has fft_scratch_size");
}

}  // namespace
}  // namespace test
