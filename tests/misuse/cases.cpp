// Calls that must not compile. Each follows a comment with words from the first error that it must
// give, and has types of its own, because a compiler reports each failed instantiation only once.

#include <Kokkos_DynRankView.hpp>
#include <emmer/emmer.hpp>
#include <emmer/tune.hpp>
#include <string>
#include <vector>

namespace misuse {

using Space = EMMER_SPACE;
using Context = emmer::Context<Space>;
using Member = Kokkos::TeamPolicy<Space>::member_type;
using Complex = Kokkos::complex<float>;
using WideComplex = Kokkos::complex<double>;

/// Memory that no execution space can reach, as a GPU's is to a CPU.
struct Elsewhere {
  using memory_space = Elsewhere;
  using execution_space = Space;
  using device_type = Kokkos::Device<Space, Elsewhere>;
  using size_type = std::size_t;
};

template <class T>
T const& any();

template <class Data>
Kokkos::View<Data, Space::memory_space> const& a();

template <class Data>
Kokkos::View<Data, Elsewhere, Kokkos::MemoryUnmanaged> const& distant();

template <class Value, class Memory = Space::memory_space>
emmer::CsrMatrix<Value, Memory> const& csr();

void dynamic_ranks(Context& on) {
  // error: a DynRankView has no fixed rank
  emmer::sort(on, any<Kokkos::DynRankView<float>>());
  // error: a DynRankView has no fixed rank
  emmer::fft(on, any<Kokkos::DynRankView<Complex>>(), a<Complex*>());
  // error: a DynRankView has no fixed rank
  emmer::gemv(on, 1, any<Kokkos::DynRankView<double>>(), a<double*>(), 0, a<double*>());
}

void sorts(Context& on, Member const& member) {
  // error: keys and values to sort must have rank 1
  emmer::sort(on, a<int**>());
  // error: keys and values to sort must have rank 1
  emmer::sort_by_key(on, a<int*>(), a<float**>());
  // error: keys and values to sort must have rank 1
  emmer::team::sort(member, a<short**>());
  // error: sort_rows takes keys and values of rank 2
  emmer::sort_rows(on, a<int*>());
  // error: keys and values to sort must not be const
  emmer::stable_sort(on, a<int const*>());
  // error: keys and values to sort must not be const
  emmer::bitonic_sort_by_key(on, a<int*>(), a<float const*>());
  // error: keys and values to sort must be trivially copyable
  emmer::sort(on, a<std::string*>());
  // error: keys and values must be in memory that the execution space can reach
  emmer::sort(on, distant<int*>());
  // error: in host memory for the sorts that take chunks
  emmer::chunked_sort(on, distant<float*>(), 100);
  // error: the order must be callable as const on two keys
  emmer::sort(on, a<int*>(), [](int key) { return key; });
  // error: keys that have no operator< need an order of your own
  emmer::sort(on, a<Complex*>());
  // error: argsort's indices must not be const
  emmer::argsort(on, a<int*>(), a<int const*>());
  // error: offsets and indices must be 32- or 64-bit integers
  emmer::argsort(on, a<int*>(), a<float*>());
  // error: offsets and indices must be 32- or 64-bit integers
  emmer::segmented_sort(on, a<int*>(), a<double*>());
  // error: offsets and indices must have rank 1
  emmer::permute(on, a<int**>(), a<int*>());
  // error: arrays to permute must be trivially copyable, and not const
  emmer::permute(on, a<int*>(), a<double const*>());
  // error: cells must have rank 1, and be 32- or 64-bit integers
  emmer::bin(on, a<short*>(), a<int*>(), a<int*>());
  // error: indices and offsets must not be const
  emmer::bin(on, a<int*>(), a<int*>(), a<int const*>());
  // error: a source and a target for each of one or more fields
  emmer::gather(on, a<int*>(), a<double*>());
  // error: a source and its target must have one type and one rank
  emmer::gather(on, a<int*>(), a<double*>(), a<float*>());
  // error: a target must be trivially copyable, and not const
  emmer::scatter(on, a<int*>(), a<double*>(), a<double const*>());
}

void transforms(Context& on, Member const& member) {
  // error: fft and ifft take complex Views that are both float or both double
  emmer::fft(on, a<float*>(), a<Complex*>());
  // error: fft and ifft take complex Views that are both float or both double
  emmer::ifft(on, a<WideComplex*>(), a<Complex*>());
  // error: the input and the output must have the same rank
  emmer::fft(on, a<Complex**>(), a<Complex*>());
  // error: the input and the output must have the same rank, from 1 to 8
  emmer::fft(on, a<Complex>(), a<Complex>());
  // error: dct, dst and their inverses take two Views of one type
  emmer::dct(on, a<float*>(), a<Complex*>());
  // error: spectral_multiply takes an input and an output of one type
  emmer::spectral_multiply(on, a<float*>(), a<double*>(), a<float*>());
  // error: a factor that is a View must have the data's rank
  emmer::spectral_multiply(on, a<float**>(), a<float**>(), a<float*>());
  // error: the factor must be in memory that the execution space can reach
  emmer::spectral_multiply(on, a<float*>(), a<float*>(), distant<float*>());
  // error: the factor must take a std::int64_t for each dimension
  emmer::spectral_multiply(on, a<float**>(), a<float**>(), [](std::int64_t) { return 1; });
  // error: real_view takes a View of complex float or double
  emmer::real_view(a<float*>(), 2);
  // error: the output must not be a View of const
  emmer::fft(on, a<Complex*>(), a<Complex const*>());
  // error: the output must not be a View of const
  emmer::irfft(on, a<Complex*>(), a<float const*>());
  // error: the input and the output must be in memory that the execution space can reach
  emmer::fft(on, distant<Complex*>(), a<Complex*>());
  // error: rfft goes from float or double to its complex type
  emmer::rfft(on, a<Complex*>(), a<Complex*>());
  // error: rfft goes from float or double to its complex type
  emmer::rfft(on, a<double*>(), a<Complex*>());
  // error: rfft goes from float or double to its complex type
  emmer::irfft(on, a<float*>(), a<WideComplex*>());
  // error: convolve takes three Views of one type
  emmer::convolve(on, a<float*>(), a<double*>(), a<float*>());
  // error: the filter must have rank 1, or the rank of the signals
  emmer::convolve(on, a<float*>(), a<float**>(), a<float*>());
  // error: the output must not be a View of const
  emmer::convolve(on, a<double*>(), a<double*>(), a<double const*>());
  // error: fftshift and ifftshift take two Views of one trivially copyable type
  emmer::fftshift(on, a<float*>(), a<double*>());
  // error: the output must not be a View of const
  emmer::fftshift(on, a<int*>(), a<int const*>());
  // error: frequencies go in a writable View of rank 1, of float or double
  emmer::fftfreq(on, a<int*>());
  // error: team::fft takes a writable View of rank 1, of complex float or double
  emmer::team::fft(member, a<float*>());
}

void dense_products(Context& on, Member const& member) {
  // error: the matrix must have rank 2, or rank 3 for a batch
  emmer::gemv(on, 1, a<float*>(), a<float*>(), 0, a<float*>());
  // error: x and y must have rank 1, or rank 2 for a batch
  emmer::gemv(on, 1, a<float**>(), a<float**>(), 0, a<float*>());
  // error: y must not be a View of const
  emmer::gemv(on, 1, a<float**>(), a<float*>(), 0, a<float const*>());
  // error: products take float, double and complex numbers
  emmer::gemv(on, 1, a<int**>(), a<int*>(), 0, a<int*>());
  // error: x and y must have the same element type
  emmer::gemv(on, 1, a<float**>(), a<float*>(), 0, a<double*>());
  // error: a complex matrix, alpha or beta needs complex x and y
  emmer::gemv(on, Complex(0, 1), a<float**>(), a<float*>(), 0, a<float*>());
  // error: x and y must have at least the precision of the matrix
  emmer::gemv(on, 1, a<double**>(), a<float*>(), 0, a<float*>());
  // error: the matrix must be in memory that the execution space can reach
  emmer::gemv(on, 1, distant<float**>(), a<float*>(), 0, a<float*>());
  // error: team::gemv takes a matrix of rank 2
  emmer::team::gemv(member, 1, a<float***>(), a<float**>(), 0, a<float**>());
}

void sparse_products(Context& on, Member const& member) {
  // error: x and y must both have rank 1, or both rank 2
  emmer::spmv(on, 1, csr<double>(), a<double**>(), 0, a<double*>());
  // error: y must not be a View of const
  emmer::spmv(on, 1, csr<double>(), a<double*>(), 0, a<double const*>());
  // error: a complex matrix, alpha or beta needs complex x and y
  emmer::spmv(on, 1, csr<Complex>(), a<float*>(), 0, a<float*>());
  // error: x and y must be in memory that the execution space can reach
  emmer::spmv(on, 1, csr<double>(), distant<double*>(), 0, a<double*>());
  // error: the matrix must be in memory that the execution space can reach
  emmer::optimize(on, csr<float, Elsewhere>());
  // error: a snapshot cannot be transposed
  emmer::transposed(any<emmer::SlicedEllMatrix<double>>());
  // error: the matrix must have the value and index types of the snapshot
  emmer::refresh_values(on, any<emmer::EllpackRMatrix<double>>(), csr<float>());
  // error: a BsrMatrix's or a CsrMatrix's offsets, columns and values must have rank 1
  emmer::CsrMatrix(1, 1, a<int*>(), a<int*>(), a<double**>());
  // error: a BsrMatrix's or a CsrMatrix's offsets, columns and values must be in its memory space
  emmer::CsrMatrix(1, 1, distant<int*>(), a<int*>(), a<double*>());
  // error: a BsrMatrix's or a CsrMatrix's columns and offsets must have its Ordinal and Offset
  emmer::CsrMatrix<double>(1, 1, a<std::size_t*>(), a<int*>(), a<double*>());
  // error: a BsrMatrix's or a CsrMatrix's values must have its Value type
  emmer::CsrMatrix<double>(1, 1, a<int*>(), a<int*>(), a<float*>());
  // error: the triplets' i and j must be Views of rank 1, of 32- or 64-bit integers
  emmer::plan_assembly(on, 1, 1, a<float*>(), a<int*>());
  // error: the triplets must be in memory that the execution space can reach
  emmer::plan_assembly(on, 1, 1, distant<int*>(), a<int*>());
  // error: the triplets' values must be a View of rank 1
  emmer::assemble(on, any<emmer::AssemblyPlan<>>(), a<double**>());
  // error: the matrix must have the values' type, and the plan's index types
  emmer::assemble(on, any<emmer::AssemblyPlan<>>(), a<double*>(), csr<float>());
  // error: the diagonal goes to a View of rank 1, of the matrix's value type
  emmer::diagonal(on, csr<double>(), a<float*>());
  // error: team::spmv takes an x and a y of rank 1
  emmer::team::spmv(member, 1, csr<double>(), a<double**>(), 0, a<double**>());
}

void views(Context& on) {
  // error: a View of a temporary container would outlive its memory
  emmer::view(std::vector<int>(4));
  // error: a View of a temporary container would outlive its memory
  static_cast<void>(emmer::stage(on, std::vector<float>(4), emmer::Access::read));
  // error: const data can only be staged with Access::read
  static_cast<void>(emmer::stage(on, any<std::vector<int>>(), emmer::Access::read_write));
  // error: stage takes data in host memory
  static_cast<void>(emmer::stage(on, distant<int*>(), emmer::Access::read));
  // error: staged elements must be trivially copyable
  static_cast<void>(emmer::stage(on, any<std::vector<std::string>>(), emmer::Access::read));
}

void tuning(emmer::tune::Tuner<Space>& tuner) {
  auto const sizes = emmer::tune::values("size", {1, 2});
  // error: the launch must take one argument for each parameter
  tuner.add("kernel", sizes, [](int, int) {});
  // error: add takes a name, then tune::values or tune::constants, then the launch
  tuner.add("kernel", 32, [](int) {});
  // error: a constraint must take one value for each parameter
  tuner.add("kernel", sizes, [](int) {}).where([] { return true; });
  // error: an output must not be const
  tuner.output(a<float const*>());
  // error: an output must hold integers, float, double or complex numbers
  tuner.output(a<std::string*>());
}

}  // namespace misuse
