#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <filesystem>
#include <fstream>

#include "support/arrays.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using Complex = Kokkos::complex<double>;

template <class Value>
std::vector<Value> dense(emmer::CsrMatrix<Value, Memory> const& matrix) {
  emmer::validate(Space{}, matrix);
  auto const offsets = to_host(matrix.row_offsets());
  auto const columns = to_host(matrix.columns());
  auto const values = to_host(matrix.values());
  std::vector<Value> entries(matrix.rows() * matrix.cols());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      EXPECT_TRUE(k == offsets[row] || columns[k - 1] < columns[k])
          << "row " << row << " is not sorted";
      entries[row * matrix.cols() + columns[k]] = values[k];
    }
  }
  return entries;
}

class MatrixMarket : public testing::Test {
 protected:
  void TearDown() override { fs::remove(path); }

  template <class Value = double>
  auto read(std::string const& text) const {
    std::ofstream(path, std::ios::binary) << text;
    return emmer::read_matrix_market<Value>(Space{}, path);
  }

  template <class Value = double>
  std::string fault(std::string const& text) const {
    return message_of<std::runtime_error>([&] { read<Value>(text); });
  }

  static std::string banner(std::string const& kind = "real general") {
    return "%%MatrixMarket matrix coordinate " + kind + "\n";
  }

  fs::path path =
      fs::temp_directory_path() / ("emmer_" + std::to_string(std::random_device{}()) + ".mtx");
};

TEST_F(MatrixMarket, SortsSumsAndKeepsZeros) {
  auto const matrix = read(banner() + "2 3 5\n2 3 1.5\n1 2 0\n2 1 -2e1\n2 3 .25\n1 1 4\n");
  EXPECT_EQ(matrix.nnz(), 4);
  EXPECT_EQ(dense(matrix), (std::vector<double>{4, 0, 0, -20, 0, 1.75}));
}

TEST_F(MatrixMarket, ExpandsEachSymmetry) {
  using Reals = std::vector<double>;
  EXPECT_EQ(dense(read(banner("integer symmetric") + "2 2 2\n1 1 3\n2 1 5\n")),
            (Reals{3, 5, 5, 0}));
  EXPECT_EQ(dense(read(banner("real skew-symmetric") + "2 2 1\n2 1 5\n")), (Reals{0, -5, 5, 0}));
  EXPECT_EQ(dense(read(banner("pattern symmetric") + "3 3 2\n1 2\n3 1\n")),
            (Reals{0, 1, 1, 1, 0, 0, 1, 0, 0}));
  EXPECT_EQ(dense(read<Complex>(banner("complex hermitian") + "2 2 2\n2 1 1 2\n2 2 3 0\n")),
            (std::vector<Complex>{{0, 0}, {1, -2}, {1, 2}, {3, 0}}));
  EXPECT_EQ(dense(read<Complex>(banner("real general") + "1 1 1\n1 1 2\n")),
            std::vector{Complex(2, 0)});
}

TEST_F(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  for (std::string const& text : {
           banner() + "2 2 2\n1 1 1.5\n2 2 -3",
           std::string(
               "%%MatrixMarket matrix coordinate real general\r%\r2 2 2\r1 1 1.5\r2 2 -3\r"),
           "\xEF\xBB\xBF" + banner() + "2 2 2\n1 1 1.5\n2 2 -3\n",
           std::string("%%MatrixMarket matrix coordinate real general\r\n%\r\n2 2 2\r\n1 1 "
                       "1.5\r\n2 2 -3\r\n\r\n"),
           std::string("\n %matrixmarket\tMATRIX Coordinate REAL General \n\n  % note\n2\t2\t2\n\n "
                       "+1 1 +15E-1 % why\n% more\n02 2 -3.\t\n% end\n"),
       }) {
    EXPECT_EQ(dense(read(text)), (std::vector<double>{1.5, 0, 0, -3})) << text;
  }
}

TEST_F(MatrixMarket, ReadsEmptyMatrices) {
  EXPECT_EQ(read(banner() + "0 0 0\n").rows(), 0);
  EXPECT_EQ(dense(read(banner() + "2 1 0\n")), std::vector<double>(2));
}

TEST_F(MatrixMarket, NamesTheFileTheLineAndTheCause) {
  EXPECT_EQ(
      fault(banner() + "% note\n2 2 1\n\n3 1 1\n"),
      "emmer::read_matrix_market: " + path.string() + ": line 5: the row 3 is not from 1 to 2");
  std::pair<std::string, std::string> const faults[] = {
      {"", "the file is empty"},
      {"2 2 1\n1 1 1\n", "starts with \"2\""},
      {"\x1f\x8b\x08", "must be uncompressed"},
      {"%%MatrixMarket matrix array real general\n1 1\n1\n", "format is \"array\""},
      {"%%MatrixMarket matrix coordinate real general\r\n\r\n%\r1 x 0\r",
       "line 4: the number of columns"},
      {banner("quaternion general"), "field is \"quaternion\""},
      {banner("real"), "symmetry is missing"},
      {banner(), "ends before the line with the sizes"},
      {banner() + "2 2\n", "line 2: the number of entries is missing"},
      {banner() + "2 -2 0\n", "must not be negative"},
      {banner() + "3000000000 2 0\n", "past the limit of 2147483647"},
      {banner() + "2 2 99999999999999999999\n", "is out of range"},
      {banner() + "2 2 1000000000000\n1 1 1\n", "cannot fit in this file"},
      {banner() + "2 2 2\n1 1 1\n", "ends after 1 of its 2 entries"},
      {banner() + "2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more entries than the 1 declared"},
      {banner() + "2 2 1\n1 0 1\n", "the column 0 is not from 1 to 2"},
      {banner() + "2 2 1\n1.0 1 1\n", "\"1.0\" is not an integer"},
      {banner() + "2 2 1\n1 1\n", "the value is missing"},
      {banner() + "2 2 1\n1 1 1,5\n", "\"1,5\" is not a number; write a decimal point"},
      {banner() + "2 2 1\n1 1 +-1\n", "is not a number"},
      {banner() + "2 2 1\n1 1 1 2\n", "unexpected \"2\" after the entry"},
      {banner("complex general") + "1 1 1\n1 1 1 2\n", "must be read into a complex type"},
      {banner("real symmetric") + "2 3 0\n", "must be square"},
      {banner("real symmetric") + "2 2 2\n1 2 5\n2 1 5\n", "both (2, 1) and (1, 2) are given"},
  };
  for (auto const& [text, cause] : faults) EXPECT_TRUE(contains(fault(text), cause));
  EXPECT_TRUE(contains(fault<float>(banner() + "1 1 1\n1 1 1e300\n"), "too large for a float"));
}

TEST_F(MatrixMarket, SaysWhyAFileCannotBeRead) {
  auto const fault_at = [](fs::path const& at) {
    return message_of<std::runtime_error>([&] { emmer::read_matrix_market<double>(Space{}, at); });
  };
  EXPECT_TRUE(contains(fault_at(path), "cannot be opened: No such file"));
  EXPECT_TRUE(contains(fault_at(path.parent_path()), "Is a directory"));
}

class DataFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::is_directory(folder / "matrices"))
      GTEST_SKIP() << "no test data in " << folder << "; set EMMER_DATA_DIR";
  }

  auto read(fs::path const& file) const {
    return emmer::read_matrix_market<Complex>(Space{}, folder / file);
  }

  fs::path folder = EMMER_DATA_DIR;
};

struct Known {
  char const* name;
  Index rows;
  Index cols;
  Index entries;
  std::complex<double> sum;
};

template <class Value>
void check_known(fs::path const& folder, Known const& known) {
  SCOPED_TRACE(known.name);
  emmer::Context context{Space{}};
  auto const check = [&](auto const& matrix) {
    EXPECT_EQ(std::tuple(matrix.rows(), matrix.cols(), matrix.nnz()),
              std::tuple(known.rows, known.cols, known.entries));
    Array<Value> const y("y", known.rows);
    emmer::spmv(context, 1, matrix, to_device(std::vector<Value>(known.cols, 1)), 0, y);
    Exact sum;
    for (Value const& element : to_host(y)) sum += exact(element);
    EXPECT_LT(std::abs(sum - exact(known.sum)), 1e-11 * std::abs(known.sum));
  };
  auto const csr = emmer::read_matrix_market<Value>(
      context, folder / "matrices" / (std::string(known.name) + ".mtx"));
  emmer::validate(context, csr);
  check(csr);
  check(emmer::to_ellpack_r(context, csr));
}

/// From the SuiteSparse Matrix Collection (Davis and Hu, 2011).
TEST_F(DataFiles, GiveTheirEntriesAndSumsInBothFormats) {
  for (Known const& known : {
           Known{"1138_bus", 1138, 1138, 4054, 1460.0402679},
           Known{"bcsstk13", 2003, 2003, 83883, 30220739908119.5},
           Known{"bayer10", 13436, 13436, 94926, -83193.9848589577},
           Known{"adder_dcop_05", 1813, 1813, 11097, 25.5029238743366},
           Known{"luxembourg_osm", 114599, 114599, 239332, 239332},
           Known{"lp_e226", 223, 472, 2768, -3157.91056},
           Known{"west0479", 479, 479, 1910, -1750540.07489977},
           Known{"cage8", 1015, 1015, 11003, 1015},
       }) {
    check_known<double>(folder, known);
  }
  check_known<Complex>(folder, {"young1c", 841, 841, 4089, {19562.67152876, -6076.984}});
}

/// The format tests of fast_matrix_market (Adam Lugowski).
TEST_F(DataFiles, MatchTheirTwins) {
  auto const format_file = [&](std::string const& name) {
    return dense(read(fs::path("mtx-format") / (name + ".mtx")));
  };
  for (std::string const kind :
       {"hermitian", "hermitian_real", "pattern_symmetric", "skew_symmetric", "symmetric"}) {
    EXPECT_EQ(format_file("coordinate_" + kind + "_row"),
              format_file("coordinate_" + kind + "_row_general"))
        << kind;
  }
  for (char const* name : {"nist_ex1_freeformat", "nist_ex1_more_freeformat",
                           "windows_lineendings_nist_ex1_more_freeformat"}) {
    EXPECT_EQ(format_file(name), format_file("nist_ex1")) << name;
  }
  for (char const* name :
       {"eye3_pattern", "windows_newlines", "permissive_banner_leading_spaces_eye3",
        "permissive_banner_one_percent_eye3"}) {
    EXPECT_EQ(format_file(name), format_file("eye3")) << name;
  }
}

}  // namespace
}  // namespace test
