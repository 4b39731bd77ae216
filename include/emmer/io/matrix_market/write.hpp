#pragma once

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "emmer/backend/float_environment.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/io/matrix_market/download_stream.hpp"
#include "emmer/io/output_file.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/csr/validation.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// Lines of numbers, each in the shortest form that reads back the same.
class LineWriter {
 public:
  explicit LineWriter(OutputFile& file) : file_(&file) {}

  template <class... Numbers>
  void write(Numbers... numbers) {
    if (buffer_.size() - used_ < sizeof...(Numbers) * longest_number) flush();
    (append(numbers), ...);
    buffer_[used_ - 1] = '\n';
  }

  void flush() {
    file_->write({buffer_.data(), used_});
    used_ = 0;
  }

 private:
  /// -2.2250738585072014e-308 and a blank take 25 characters.
  static constexpr std::size_t longest_number = 32;

  template <class Number>
  void append(Number number) {
    char* const start = buffer_.data() + used_;
    used_ += std::to_chars(start, start + longest_number, number).ptr - start;
    buffer_[used_++] = ' ';
  }

  OutputFile* file_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16);
  std::size_t used_ = 0;
};

template <class Space, class Value, class Memory, class Ordinal, class Offset>
void write_entries(Space const& space, CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix,
                   LineWriter& lines) {
  using Scalar = ScalarOf<Value>;
  Index const nnz = matrix.nnz();
  auto const stored = read_only(matrix.values());
  DownloadStream<Space, Offset> offsets(space, strided(matrix.row_offsets()), matrix.rows() + 1);
  DownloadStream<Space, Ordinal> columns(space, strided(matrix.columns()), nnz);
  DownloadStream<Space, Scalar> values(space, {as_scalars(stored.data), stored.stride}, nnz);

  // Offset i is where the row ends that the file calls i.
  Index row = -1;
  Index row_end = 0;
  for (Index entry = 0; entry < nnz; ++entry) {
    for (; row_end <= entry; ++row) row_end = static_cast<Index>(offsets.next());
    Index const col = static_cast<Index>(columns.next()) + 1;
    Scalar const value = values.next();
    if constexpr (is_complex<Value>) {
      lines.write(row, col, value.re, value.im);
    } else {
      lines.write(row, col, value);
    }
  }
}

/// `space` must reach the matrix.
template <class Space, class Value, class Memory, class Ordinal, class Offset>
void write_file(Space const& space, std::filesystem::path const& path,
                CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  try {
    sparse::validate_pattern("validate", space, sparse::arrays_of(matrix), /*of_blocks=*/false);
  } catch (std::invalid_argument const& fault) {
    refuse("write_matrix_market", path.string(), ": the matrix is invalid (", fault.what(), ")");
  }
  OutputFile file("write_matrix_market", path);
  file.write(is_complex<Value> ? "%%MatrixMarket matrix coordinate complex general\n"
                               : "%%MatrixMarket matrix coordinate real general\n");
  backend::DefaultFloatEnvironment const environment;
  LineWriter lines(file);
  lines.write(matrix.rows(), matrix.cols(), matrix.nnz());
  write_entries(space, matrix, lines);
  lines.flush();
  file.commit();
}

}  // namespace emmer::detail::inline EMMER_ISA::market
