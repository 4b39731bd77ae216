// Calls each public function, for the builds that can be compiled but not run.

#include <cstdint>
#include <emmer/emmer.hpp>
#include <emmer/tune.hpp>
#include <emmer/tune_json.hpp>
#include <iostream>
#include <vector>

#if defined(EMMER_NATIVE_TEAM) && defined(__AMDGCN_WAVEFRONT_SIZE__)
static_assert(emmer::detail::backend::NativeTeam::wave_width == __AMDGCN_WAVEFRONT_SIZE__);
#endif

namespace {

struct ByLastDigit {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

template <class Space>
struct SortInTeam {
  Kokkos::View<int*, typename Space::memory_space> keys;
  Kokkos::View<double*, typename Space::memory_space> values;

  KOKKOS_FUNCTION void operator()(
      typename Kokkos::TeamPolicy<Space>::member_type const& member) const {
    emmer::team::sort(member, keys);
    emmer::team::sort(member, keys, values, ByLastDigit{});
  }
};

template <class Space>
struct TransformInTeam {
  Kokkos::View<Kokkos::complex<double>*, typename Space::memory_space> signal;

  KOKKOS_FUNCTION void operator()(
      typename Kokkos::TeamPolicy<Space>::member_type const& member) const {
    emmer::team::fft(member, signal);
    emmer::team::ifft(member, signal, emmer::Norm::ortho);
  }
};

template <class Space>
struct MultiplyInTeam {
  using Complex = Kokkos::complex<double>;

  emmer::CsrMatrix<Complex, typename Space::memory_space> sparse;
  Kokkos::View<Complex**, typename Space::memory_space> dense;
  Kokkos::View<Complex*, typename Space::memory_space> x;
  Kokkos::View<Complex*, typename Space::memory_space> y;

  KOKKOS_FUNCTION void operator()(
      typename Kokkos::TeamPolicy<Space>::member_type const& member) const {
    emmer::team::spmv(member, 1, sparse, x, 0, y);
    emmer::team::gemv(member, 1, emmer::conjugate_transposed(dense), y, 0, x);
  }
};

/// As a simulation's KOKKOS_CLASS_LAMBDA does.
template <class Space>
struct CopyContext {
  emmer::Context<Space> context;

  KOKKOS_FUNCTION void operator()(int /*i*/) const {
    [[maybe_unused]] CopyContext const copy = *this;
  }
};

template <class Space>
void call_each() {
  using Memory = typename Space::memory_space;
  using Complex = Kokkos::complex<double>;
  emmer::Context context{Space{}};

  Kokkos::View<int*, Memory> const integers("integers", 8);
  Kokkos::View<double*, Memory> const reals("reals", 8);
  emmer::bitonic_sort(context, integers, ByLastDigit{});
  emmer::bitonic_sort_by_key(context, reals, integers, emmer::descending);
  emmer::validate(context, reals, integers);
  emmer::ChunkTimes times;
  auto const host_keys = emmer::pinned<int>("keys", 8);
  emmer::sort_chunks(context, host_keys, 4, &times);
  emmer::chunked_sort(context, host_keys, 4, &times);
  emmer::chunked_sort_by_key(context, emmer::pinned<double>("keys", 8), host_keys, 4, &times);

  Kokkos::View<int*, Memory> const offsets("offsets", 2);
  Kokkos::View<int**, Memory> const integer_rows("integer_rows", 8, 8);
  Kokkos::View<double**, Memory> const real_rows("real_rows", 8, 8);
  emmer::sort(context, integers);
  emmer::stable_sort(context, integers, ByLastDigit{});
  emmer::sort_by_key(context, reals, integers);
  emmer::argsort(context, reals, integers);
  emmer::permute(context, integers, reals, real_rows);
  emmer::bin(context, integers, integers, offsets);
  emmer::gather(context, integers, reals, reals, real_rows, real_rows);
  emmer::scatter(context, integers, integer_rows, integer_rows);
  emmer::sort_rows(context, integer_rows);
  emmer::sort_rows_by_key(context, real_rows, integer_rows);
  emmer::segmented_sort(context, integers, offsets);
  emmer::segmented_sort(context, integers, offsets, ByLastDigit{});
  emmer::segmented_sort_by_key(context, reals, integers, offsets);
  Kokkos::TeamPolicy<Space> teams(1, Kokkos::AUTO);
  teams.set_scratch_size(0, Kokkos::PerTeam(emmer::team::sort_scratch_size<int, double>(8)));
  Kokkos::parallel_for("sort_in_team", teams, SortInTeam<Space>{integers, reals});

  std::vector<std::complex<double>> samples(8);
  auto const staged = emmer::stage(context, emmer::view(samples, 2, 4), emmer::Access::read_write);
  emmer::fft(context, staged.view(), staged.view());
  emmer::ifft(context, staged.view(), staged.view(), {.axes = {0}, .norm = emmer::Norm::ortho});

  Kokkos::View<Complex*, Memory> const x("x", 8);
  Kokkos::View<Complex*, Memory> const y("y", 8);
  Kokkos::View<Complex*, Memory> const bins("bins", 5);
  emmer::rfft(context, reals, bins);
  emmer::irfft(context, bins, emmer::real_view(bins, 8));
  emmer::dct(context, reals, reals);
  emmer::idct(context, x, y, {.type = 1});
  emmer::dst(context, real_rows, real_rows, {.axes = {0, 1}});
  emmer::idst(context, reals, reals, {.norm = emmer::Norm::ortho});
  emmer::spectral_multiply(context, reals, reals, bins);
  emmer::convolve(context, x, bins, y, emmer::Convolution::circular);
  emmer::convolve(context, real_rows, reals, real_rows, emmer::Convolution::same);
  emmer::fftfreq(context, reals);
  emmer::rfftfreq(context, 14, reals, 0.5);
  emmer::fftshift(context, x, y);
  emmer::ifftshift(context, integer_rows, integer_rows, {0});
  teams.set_scratch_size(0, Kokkos::PerTeam(emmer::team::fft_scratch_size<Complex>(8)));
  Kokkos::parallel_for("transform_in_team", teams, TransformInTeam<Space>{x});

  auto const sparse = emmer::read_matrix_market<Complex>(context, "matrix.mtx");
  emmer::write_matrix_market(context, "copy.mtx", sparse);
  emmer::validate(context, sparse);
  emmer::spmv(context, 1, sparse, x, 0, y);
  emmer::spmv(context, 1, emmer::to_ellpack_r(context, sparse), x, 0, y);
  emmer::spmv(context, 1, emmer::conjugate_transposed(sparse), x, 0, y);
  emmer::refresh_values(context, emmer::optimize(context, emmer::transposed(sparse)), sparse);

  Kokkos::View<Complex**, Memory> const dense("dense", 8, 8);
  Kokkos::View<Complex**, Memory> const many("many", 8, 8);
  emmer::spmv(context, 1, emmer::to_sliced_ell(context, sparse), dense, 0, many);
  emmer::gemv(context, 1, Kokkos::View<Complex***, Memory>("batch", 8, 8, 8), dense, 0, many);
  Kokkos::parallel_for("multiply_in_team", teams, MultiplyInTeam<Space>{sparse, dense, x, y});
  emmer::gemv(context, 1, dense, Kokkos::View<Complex**, Memory>("vectors", 8, 8), 0, many);
  auto const plan = emmer::plan_assembly(context, 8, 8, sparse.columns(), sparse.columns());
  auto const assembled = emmer::optimize(context, emmer::assemble(context, plan, x));
  emmer::assemble(context, plan, x, assembled);
  emmer::diagonal(context, assembled, y);
  emmer::BsrMatrix const blocks(4, 4, 2, sparse.row_offsets(), sparse.columns(), sparse.values());
  emmer::spmv(context, 1, emmer::transposed(blocks), x, 0, y);
  emmer::refresh_values(context, emmer::optimize(context, emmer::transposed(blocks)), blocks);
  emmer::gemv(context, 1, emmer::transposed(dense), x, 0, y);
  emmer::gemv(context, 1, emmer::conjugate_transposed(dense), x, 0, y);
  Kokkos::parallel_for("copy_context", Kokkos::RangePolicy<Space>(0, 1),
                       CopyContext<Space>{context});
  context.reserve(2 * context.workspace_bytes());
  context.release();
}

/// Not tune_settings, which would compile most kernels again for other types: emmer-tune calls it.
template <class Space>
void call_tuner() {
  namespace tune = emmer::tune;
  emmer::Context context{Space{}};
  Kokkos::View<float*, typename Space::memory_space> const out("out", 8);
  tune::Tuner tuner(context);
  tuner.output(out);
  tuner.reference([&] { Kokkos::deep_copy(out, 1); });
  tuner.reset([&] { Kokkos::deep_copy(out, 0); });
  tuner.baseline("nothing", [] {});
  tuner
      .add("policy", tune::constants<1>("LANES"), tune::values("THREADS", {1, 64}),
           [&](auto lanes, int threads) { tune::team_policy(context, 1, threads, lanes.value); })
      .where([](int lanes, int threads) { return lanes <= threads; });
  tune::Results const results = tuner.run();
  std::cout << results;
  tune::write_csv(std::cout, results);
  tune::write_json(std::cout, results);
  emmer::save_settings(context, "emmer.json");
  emmer::load_settings(context, "emmer.json");
}

/// The forms that most programs spend their time in, for their registers to be counted.
template <class Real, class Key>
void call_hot_kernels() {
  emmer::Context context{Kokkos::DefaultExecutionSpace{}};
  Kokkos::View<Key*> const keys("keys", 8);
  Kokkos::View<Real*> const x("x", 8);
  Kokkos::View<Real*> const y("y", 8);
  Kokkos::View<int*> const integers("integers", 8);
  emmer::sort(context, keys);
  emmer::sort_by_key(context, x, integers);

  Kokkos::View<Kokkos::complex<Real>*> const signal("signal", 8);
  emmer::fft(context, signal, signal);

  auto const sparse = emmer::read_matrix_market<Real>(context, "matrix.mtx");
  emmer::spmv(context, 1, emmer::optimize(context, sparse), x, 0, y);

  Kokkos::View<Real**> const dense("dense", 8, 8);
  Kokkos::View<Real**> const many("many", 8, 8);
  emmer::gemv(context, 1, dense, Kokkos::View<Real**>("vectors", 8, 8), 0, many);
  emmer::gemv(context, 1, Kokkos::View<Real***>("batch", 8, 8, 8), dense, 0, many);
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  call_each<Kokkos::DefaultExecutionSpace>();
  call_each<Kokkos::DefaultHostExecutionSpace>();
  call_tuner<Kokkos::DefaultExecutionSpace>();
  call_hot_kernels<float, int>();
  call_hot_kernels<double, std::uint64_t>();
}
