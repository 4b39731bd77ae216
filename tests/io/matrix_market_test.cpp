#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <emmer/matrix_market.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <locale>
#include <map>
#include <numeric>
#include <thread>

#include "support/arrays.hpp"
#include "support/folder.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

using namespace std::string_literals;
using Complex = Kokkos::complex<double>;
using Reals = std::vector<double>;
using Ints = std::vector<int>;
using Cases = std::initializer_list<std::pair<std::string, std::string>>;

/// Checks that the matrix is valid, and its rows sorted and without repeats.
template <class Matrix>
void check_sorted(Matrix const& matrix) {
  namespace sparse = emmer::detail::sparse;
  sparse::validate_pattern("validate", Space{}, sparse::arrays_of(matrix), /*of_blocks=*/false);
  auto const offsets = to_host(matrix.row_offsets());
  auto const columns = to_host(matrix.columns());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (auto k = offsets[row] + 1; k < offsets[row + 1]; ++k)
      ASSERT_LT(columns[k - 1], columns[k]) << "in row " << row;
  }
}

template <class Value>
std::vector<Value> dense(emmer::CsrMatrix<Value, Memory> const& matrix) {
  check_sorted(matrix);
  auto const offsets = to_host(matrix.row_offsets());
  auto const columns = to_host(matrix.columns());
  auto const values = to_host(matrix.values());
  std::vector<Value> entries(matrix.rows() * matrix.cols());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (int k = offsets[row]; k < offsets[row + 1]; ++k)
      entries[row * matrix.cols() + columns[k]] = values[k];
  }
  return entries;
}

template <class Matrix>
bool same_matrix(Matrix const& a, Matrix const& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         to_host(a.row_offsets()) == to_host(b.row_offsets()) &&
         to_host(a.columns()) == to_host(b.columns()) &&
         same_bits(to_host(a.values()), to_host(b.values()));
}

template <class Value>
emmer::CsrMatrix<Value, Memory> one_row(std::vector<Value> const& values) {
  Ints columns(values.size());
  std::iota(columns.begin(), columns.end(), 0);
  auto const count = static_cast<int>(values.size());
  return {1, count, to_device(Ints{0, count}), to_device(columns), to_device(values)};
}

std::string banner(std::string const& kind = "real general") {
  return "%%MatrixMarket matrix coordinate " + kind + "\n";
}

std::string array_banner(std::string const& kind = "real general") {
  return "%%MatrixMarket matrix array " + kind + "\n";
}

std::string one_value(std::string const& number) {
  return banner() + "1 1 1\n1 1 " + number;
}

class MarketFile : public InFolder {
 protected:
  MarketFile() { path = folder / "matrix.mtx"; }

  template <class Value = double, class Ordinal = int>
  auto load() const {
    return emmer::read_matrix_market<Value, Ordinal>(Space{}, path);
  }

  template <class Value = double, class Ordinal = int>
  auto read(std::string const& text) const {
    save(text);
    return load<Value, Ordinal>();
  }

  template <class Value = double, class Ordinal = int>
  std::string fault(std::string const& text) const {
    return message_of<std::runtime_error>([&] { read<Value, Ordinal>(text); });
  }

  void expect_faults(Cases cases) const {
    for (auto const& [text, cause] : cases) EXPECT_TRUE(contains(fault(text), cause));
  }
};

using MarketReading = MarketFile;

TEST_F(MarketReading, SortsSumsAndKeepsZeros) {
  auto const matrix = read(banner() + "2 3 5\n2 3 1.5\n1 2 0\n2 1 -2e1\n2 3 .25\n1 1 4\n");
  EXPECT_EQ(matrix.nnz(), 4);
  EXPECT_EQ(dense(matrix), (Reals{4, 0, 0, -20, 0, 1.75}));
}

TEST_F(MarketReading, ExpandsEachSymmetry) {
  EXPECT_EQ(dense(read(banner("integer symmetric") + "2 2 2\n1 1 3\n2 1 5\n")),
            (Reals{3, 5, 5, 0}));
  EXPECT_EQ(dense(read(banner("real skew-symmetric") + "2 2 1\n2 1 5\n")), (Reals{0, -5, 5, 0}));
  EXPECT_EQ(dense(read(banner("real skew-symmetric") + "2 2 1\n1 2 5\n")), (Reals{0, 5, -5, 0}));
  EXPECT_EQ(dense(read(banner("pattern symmetric") + "3 3 2\n1 2\n3 1\n")),
            (Reals{0, 1, 1, 1, 0, 0, 1, 0, 0}));
  EXPECT_EQ(dense(read<Complex>(banner("complex hermitian") + "2 2 2\n2 1 1 2\n2 2 3 0\n")),
            (std::vector<Complex>{{0, 0}, {1, -2}, {1, 2}, {3, 0}}));
  EXPECT_EQ(dense(read<Complex>(one_value("2"))), std::vector{Complex(2, 0)});
}

TEST_F(MarketReading, StoresEveryEntryOfAnArray) {
  auto const values = [&](std::string const& text) {
    auto const matrix = read(text);
    check_sorted(matrix);
    return to_host(matrix.values());
  };
  EXPECT_EQ(values(array_banner() + "2 3\n1\n2\n0\n4\n5\n6\n"), (Reals{1, 0, 5, 2, 4, 6}));
  EXPECT_EQ(values(array_banner("integer symmetric") + "3 3\n1\n2\n3\n4\n5\n6\n"),
            (Reals{1, 2, 3, 2, 4, 5, 3, 5, 6}));
  EXPECT_EQ(values(array_banner("real skew-symmetric") + "3 3\n1\n2\n3\n"),
            (Reals{0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_EQ(values(array_banner("real skew-symmetric") + "1 1\n"), Reals{0});
  EXPECT_EQ(dense(read<Complex>(array_banner("complex hermitian") + "2 2\n1 0\n2 3\n4 0\n")),
            (std::vector<Complex>{{1, 0}, {2, -3}, {2, 3}, {4, 0}}));
}

TEST_F(MarketReading, TakesAVectorAsOneColumn) {
  for (char const* text : {"%%MatrixMarket vector array real general\n3\n7\n0\n9\n",
                           "%%MatrixMarket vector coordinate real general\n3 2\n3 9\n1 7\n"}) {
    auto const vector = read(text);
    EXPECT_EQ(vector.cols(), 1);
    EXPECT_EQ(dense(vector), (Reals{7, 0, 9}));
  }
}

TEST_F(MarketReading, TakesEmptyMatrices) {
  EXPECT_EQ(read(banner() + "0 0 0\n").rows(), 0);
  EXPECT_EQ(dense(read(banner() + "2 1 0\n")), Reals(2));
  EXPECT_EQ(to_host(read(array_banner() + "2 0\n").row_offsets()), Ints(3));
  EXPECT_EQ(read(array_banner() + "0 2000000000\n").cols(), 2'000'000'000);
}

/// Enough entries for many batches, with sums that depend on their order.
TEST_F(MarketReading, SumsShuffledRepeatsInTheFilesOrder) {
  auto const check = [&]<class Ordinal>(Index rows, Ordinal cols, bool is_skew) {
    constexpr int count = 30'000;
    std::mt19937_64 engine(rows);
    std::string text = banner(is_skew ? "real skew-symmetric" : "real general") +
                       emmer::detail::plain_text(rows, " ", cols, " ", count, "\n");
    std::map<std::pair<Index, Ordinal>, double> expected;
    for (int k = 0; k < count; ++k) {
      auto row = static_cast<Index>(engine() % rows);
      auto col = static_cast<Index>(engine() % 20'000 * (cols / 20'000 + 1) % cols);
      // Both triangles are used, but each pair keeps to one.
      if (is_skew && (row < col) != ((row + col) % 2 == 0)) std::swap(row, col);
      std::string const value = std::to_string(engine() % 1000) + ".1";
      text += emmer::detail::plain_text(row + 1, " ", col + 1, " ", value, "\n");
      expected[{row, col}] += std::stod(value);
      if (is_skew && row != col) expected[{col, row}] -= std::stod(value);
    }
    auto const matrix = read<double, Ordinal>(text);
    std::vector<Ordinal> offsets(rows + 1);
    std::vector<Ordinal> columns;
    Reals values;
    for (auto const& [place, value] : expected) {
      ++offsets[place.first + 1];
      columns.push_back(place.second);
      values.push_back(value);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    EXPECT_TRUE(same_matrix(
        matrix, {rows, cols, to_device(offsets), to_device(columns), to_device(values)}))
        << rows << " x " << cols;
  };
  check(3, 2, false);
  check(5000, 7, false);
  check(200, 200, true);
  check(1, std::numeric_limits<int>::max(), false);
  check(2, std::numeric_limits<Index>::max(), false);
}

TEST_F(MarketReading, TakesFilesAsPeopleSaveThem) {
  std::string const body = "2 2 2\n1 1 1.5\n2 2 -3";
  std::string const long_gap(200'000, ' ');
  std::string const padded_body = long_gap + body + long_gap;
  for (std::string const& text : {
           banner() + body,
           "\xEF\xBB\xBF" + banner() + body + "\n",
           "% Saved by hand\n\n" + banner() + body,
           "% MatrixMarket matrix of a test\n" + banner() + body,
           "%% MatrixMarket matrix coordinate real general\n" + body,
           banner() + "%" + std::string(200'000, 'x') + "\n" + padded_body,
           "%%MatrixMarket matrix coordinate real general\r%\r2 2 2\r1 1 1.5\r2 2 -3\r"s,
           "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 2 -3\r\n\r\n"s,
           "\n %matrixmarket\tMATRIX Coordinate REAL General \n\n  % note\n2\t+2\t2\n\n "
           "+1 1 +15E-1 % why\n% more\n02 2 -3.\t\n% end"s,
       }) {
    EXPECT_EQ(dense(read(text)), (Reals{1.5, 0, 0, -3})) << text.substr(0, 200);
  }
}

TEST_F(MarketReading, CountsLinesAcrossItsBlocks) {
  std::string blank_lines;
  for (int line = 0; line < 100'000; ++line) blank_lines += "\r\n";
  for (char const* shift : {"", " "})
    EXPECT_TRUE(contains(fault(banner() + shift + blank_lines + "x"), "line 100002: "));
}

TEST_F(MarketReading, TakesEachSpellingOfANumber) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::pair<std::string, double> const spellings[] = {{"1.5D+02", 150},
                                                      {"+.5d1", 5},
                                                      {"-2.5Q-01", -0.25},
                                                      {"1.0-100", 1e-100},
                                                      {"-0.1+101", -1e100},
                                                      {"+Infinity", infinity},
                                                      {"-INF", -infinity},
                                                      {"5e-324", 5e-324},
                                                      {"1e-400", 0.0},
                                                      {"-1.0D-400", -0.0},
                                                      {"1e-99999999999999999999", 0.0},
                                                      {"0." + std::string(400, '0') + "1e+5", 0.0},
                                                      {"18446744073709551616", 0x1p64}};
  for (auto const& [word, value] : spellings)
    EXPECT_TRUE(same_bits(dense(read(one_value(word))), Reals{value})) << word;
  EXPECT_TRUE(std::isnan(dense(read(one_value("NaN")))[0]));
}

TEST_F(MarketReading, RoundsToFloatOnce) {
  // Through a double, the first would round to 1.
  std::pair<char const*, float> const spellings[] = {
      {"1.00000005960464477539062500001", 0x1.000002p0F},
      {"3.4028235e38", std::numeric_limits<float>::max()},
      {"1e-45", std::numeric_limits<float>::denorm_min()},
      {"-1e-60", -0.0F}};
  for (auto const& [word, value] : spellings)
    EXPECT_TRUE(same_bits(dense(read<float>(one_value(word))), std::vector{value})) << word;
  EXPECT_TRUE(contains(fault<float>(one_value("3.5e38")),
                       "line 3: the value \"3.5e38\" is too large for a float"));
  EXPECT_TRUE(contains(fault<float>(banner() + "1 1 2\n1 1 3e38\n1 1 3e38\n"),
                       "the sum of the entries at (1, 1) is too large"));
}

TEST_F(MarketReading, NamesTheFileTheLineAndTheCause) {
  EXPECT_EQ(
      fault(banner() + "% note\n2 2 1\n\n3 1 1\n"),
      "emmer::read_matrix_market: " + path.string() + ": line 5: the row 3 is not from 1 to 2");
  expect_faults({
      {banner() + "2 2 2\n1 1 1\n\n", "line 3: the file ends after 1 of its 2 entries"},
      {banner() + "2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more entries than the 1 declared"},
      {banner() + "2 2 1\n1 0 1\n", "the column 0 is not from 1 to 2; Matrix Market counts from 1"},
      {banner() + "2 2 1\n-1 1 1\n", "the row -1 is not from 1 to 2"},
      {banner() + "2 2 1\n1.0 1 1\n", "\"1.0\" is not an integer"},
      {banner() + "2 2 1\n1 1\n", "the value is missing"},
      {one_value("1,5"), "line 3: the value \"1,5\" is not a number; write a decimal point"},
      {one_value("\xE2\x88\x92"
                 "1"),
       R"("\xE2\x88\x921" is not a number; retype what is not ASCII)"},
      {one_value("+-1"), "is not a number"},
      {one_value("+"), "is not a number"},
      {one_value("1.0D"), "is not a number"},
      {one_value("1.0-2.0"), "is not a number"},
      {one_value("50%"), "is not a number"},
      {one_value("1\0"s), R"("1\x00" is not a number)"},
      {one_value("1e400"), "too large for a double"},
      {one_value("1" + std::string(400, '0') + "e-5"), "too large for a double"},
      {one_value("0." + std::string(5000, '1')), "is longer than 2048 characters"},
      {one_value("1 2"), "unexpected \"2\" after the entry"},
      {array_banner() + "2 2\n1 2\n3 4\n", "line 3: unexpected \"2\" after the entry; an array"},
      {array_banner() + "2 2\n1\n2\n3\n", "ends after 3 of its 4 entries"},
      {array_banner("real symmetric") + "2 2\n1\n2\n2\n4\n", "more entries than the 3 declared"},
      {banner("real symmetric") + "2 2 2\n1 2 5\n2 1 5\n", "both (1, 2) and (2, 1) are given"},
  });
}

TEST_F(MarketReading, SaysWhatIsWrongWithAHeader) {
  expect_faults({
      {"", "the file is empty"},
      {"\xEF\xBB\xBF \r\n", "the file is empty"},
      {"2 2 1\n1 1 1\n", "line 1: there is no banner; the file starts with \"2 2 1\""},
      {"\x1f\x8b\x08", "it is a gzip file"},
      {"\xFF\xFE%\0%\0M\0"s, "it is UTF-16"},
      {"%\0%\0M\0"s, "as archives and UTF-16 do"},
      {std::string(100'000, '\0'), "it has zero bytes"},
      {"%%MatrixMarket matrix coordinate real general\r\n\r\n%\r1 x 0\r",
       "line 4: the number of columns"},
      {banner("quaternion general"), "field is \"quaternion\""},
      {"%%MatrixMarket\xC2\xA0matrix array real general\n1 1\n1\n",
       R"(line 1: the banner's object is "\xC2\xA0matrix"; retype what is not ASCII)"},
      {banner("real"), "symmetry is missing"},
      {banner("complex general") + "1 1 1\n1 1 1 2\n", "line 1: the matrix is complex"},
      {array_banner("pattern general") + "1 1\n", "cannot be \"pattern\""},
      {banner(), "ends before the line with the sizes"},
      {banner() + "2 2\n", "line 2: the number of entries is missing"},
      {array_banner() + "1 1 1\n1\n", "unexpected \"1\" after the sizes of an array file"},
      {banner() + "2 -2 0\n", "must not be negative"},
      {banner("real symmetric") + "2 3 0\n", "must be square"},
  });
}

TEST_F(MarketReading, RefusesSizesPastItsLimitsBeforeAllocating) {
  Recorder const recorder;
  expect_faults({
      {banner() + "2 2147483648 0\n",
       "line 2: the size 2 x 2147483648 is past the limit of 2147483647"},
      {banner() + "2 2 99999999999999999999\n", "is out of range"},
      {banner() + "2 2 1000000000\n1 1 1\n", "line 2: 1000000000 entries cannot fit in this file"},
      {array_banner() + "40000 40000\n1\n", "1600000000 entries cannot fit in this file"},
      {array_banner() + "4000000000 4000000000\n", "too many entries for any offset type"},
      {banner() + "2000000000 2 1\n1 1 1\n", "more than the limit of 268435456 rows empty"},
      {banner() + "268435458 2 1\n1 1 1\n", "rows empty"},
      {array_banner() + "2000000000 0\n", "rows empty"},
  });
  EXPECT_TRUE(contains(fault<double, Index>(banner() + "9223372036854775807 1 0\n"), "rows empty"));
  EXPECT_TRUE(Recorder::allocations.empty());
}

TEST_F(MarketReading, TakesAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  auto const piping = [&](std::string const& text) {
    return std::jthread([this, text] { std::ofstream(path) << text; });
  };
  {
    auto const writer = piping(banner() + "2 1 2\n2 1 5\n1 1 4\n");
    EXPECT_EQ(dense(load()), (Reals{4, 5}));
  }
  for (auto const& [text, cause] : Cases{
           {banner() + "2 2 2000000000\n1 1 1\n", "ends after 1 of its 2000000000 entries"},
           {banner() + "2 2 3000000000\n",
            "line 2: 3000000000 entries are too many for this offset"},
           {array_banner("real symmetric") + "50000 50000\n", "2500000000 entries are too many"}}) {
    auto const writer = piping(text);
    EXPECT_TRUE(contains(message_of<std::runtime_error>([&] { load(); }), cause));
  }
}

TEST_F(MarketReading, SaysWhyAFileCannotBeRead) {
  auto const cause = [&] { return message_of<std::runtime_error>([&] { load(); }); };
  EXPECT_TRUE(contains(cause(), "cannot be opened: No such file"));
  fs::create_directory(path);
  EXPECT_TRUE(contains(cause(), "Is a directory"));
}

TEST_F(MarketReading, GivesAValidMatrixOrAMessageForADamagedFile) {
  std::string const originals[] = {
      banner() + "% note\n3 4 4\n1 1 1.5\n3 4 -2e1\n2 2 1.0D+00\n3 4 inf\n",
      banner("complex hermitian") + "3 3 3\n2 1 1 2\n1 3 4 5\n3 3 6 0\n",
      banner("pattern symmetric") + "4 4 3\r\n4 1\r\n2 2\r\n3 2\r\n",
      array_banner("real skew-symmetric") + "3 3\n1\n2\n3\n",
      "%%MatrixMarket vector coordinate integer general\n5 2\n5 1\n2 7\n"};
  std::string const letters = "0123456789 \t\r\n%+-.,eD\xFF\0"s;
  std::mt19937 engine(1);
  int accepted = 0;
  constexpr int trials = 3000;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = originals[trial % std::size(originals)];
    for (int edit = 0; edit <= trial % 3; ++edit) {
      // Most damage to the banner ends alike, so it is mostly spared.
      std::size_t const spared = trial % 7 == 0 ? 0 : 40;
      std::size_t const at = spared + engine() % (text.size() - spared);
      std::size_t const removed = engine() % 3;
      std::size_t const inserted = engine() % 2;
      text.replace(at, removed, inserted, letters[engine() % letters.size()]);
    }
    SCOPED_TRACE(text);
    try {
      check_sorted(read<Complex>(text));
      ++accepted;
    } catch (std::runtime_error const& error) {
      ASSERT_TRUE(contains(error.what(), "emmer::read_matrix_market: " + path.string() + ": "));
    }
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials * 9 / 10);
}

class MarketWriting : public MarketFile {
 protected:
  template <class Matrix>
  void write(Matrix const& matrix) const {
    emmer::write_matrix_market(Space{}, path, matrix);
  }

  std::string failure() const {
    return message_of<std::runtime_error>([&] { write(small); });
  }

  emmer::CsrMatrix<double, Memory> small = one_row(Reals{0.1, -2});
  std::string small_text = banner() + "1 2 2\n1 1 0.1\n1 2 -2\n";
};

TEST_F(MarketWriting, GivesTheEntriesAsStored) {
  Guarded<Index> const offsets({0, 0, 3, 3, 4, 4}, {1, 2}, -1);
  Guarded<unsigned> const columns({3'999'999'999, 0, 0, 1}, {2, 3}, 7);
  Guarded<Complex> const values({{1, 2}, {0.5, 0}, {0, -1}, {1e100, 3}}, {3, 5}, {9, 9});
  write(emmer::CsrMatrix<Complex const, Memory, unsigned, Index>(5, 4'000'000'000, offsets.view(),
                                                                 columns.view(), values.view()));
  EXPECT_EQ(text_of(path),
            banner("complex general") +
                "5 4000000000 4\n2 4000000000 1 2\n2 1 0.5 0\n2 1 0 -1\n4 2 1e+100 3\n");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(MarketWriting, TakesEmptyMatricesAndHostMatrices) {
  write(emmer::CsrMatrix<double, Memory>());
  EXPECT_EQ(text_of(path), banner() + "0 0 0\n");
  write(read(banner() + "3 2 0\n"));
  EXPECT_EQ(text_of(path), banner() + "3 2 0\n");

  Kokkos::DefaultHostExecutionSpace const host;
  emmer::write_matrix_market(host, path, small);
  write(emmer::read_matrix_market<double>(host, path));
  EXPECT_EQ(text_of(path), small_text);
}

template <class Real>
std::vector<Real> hard_numbers(Index count) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> numbers;
  for (Real const number : {Real{0}, Limits::denorm_min(), Limits::min(), Limits::max(),
                            Limits::infinity(), Limits::quiet_NaN()}) {
    numbers.insert(numbers.end(), {number, -number});
  }
  std::mt19937_64 engine(2);
  while (std::ssize(numbers) < count) {
    auto const number =
        std::bit_cast<Real>(static_cast<emmer::detail::UnsignedOfSize<sizeof(Real)>>(engine()));
    if (!std::isnan(number)) numbers.push_back(number);
  }
  return numbers;
}

TEST_F(MarketWriting, ReadsBackBitForBit) {
  auto const check = [&]<class Value>(std::vector<Value> const& values) {
    auto const matrix = one_row(values);
    write(matrix);
    EXPECT_TRUE(same_matrix(load<Value>(), matrix));
  };
  check(hard_numbers<double>(140'000));  // More than one piece of a download.
  auto const floats = hard_numbers<float>(5000);
  check(floats);
  std::vector<Complex> pairs;
  for (double const part : hard_numbers<double>(1000)) pairs.emplace_back(part, -part);
  check(pairs);
}

TEST_F(MarketWriting, IgnoresTheLocale) {
  struct German : std::numpunct<char> {
   protected:
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::string const text = banner() + "1 2000 1\n1 1234 1234.5\n";
  std::locale const before = std::locale::global(std::locale(std::locale::classic(), new German));
  EXPECT_NO_THROW(write(read(text)));
  EXPECT_EQ(text_of(path), text);
  EXPECT_TRUE(contains(fault(banner() + "1 2000 1\n1 2001 1\n"), "2001 is not from 1 to 2000"));
  std::locale::global(before);
}

TEST_F(MarketWriting, RefusesAnInvalidMatrixFirst) {
  save("old");
  for (auto const& [offsets, columns] :
       {std::pair(Ints{0, 1, 2}, Ints{0, 2}), std::pair(Ints{0, 1, 2}, Ints{-1, 0}),
        std::pair(Ints{0, 3, 2}, Ints{0, 1}), std::pair(Ints{0, 1, 1}, Ints{0, 1})}) {
    emmer::CsrMatrix const matrix(2, 2, to_device(offsets), to_device(columns),
                                  to_device(Reals(2)));
    EXPECT_TRUE(
        contains(message_of([&] { write(matrix); }),
                 "emmer::write_matrix_market: " + path.string() + ": the matrix is invalid"));
  }
  EXPECT_EQ(text_of(path), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

/// A limit on the size of files stands in for a full disk.
TEST_F(MarketWriting, LeavesNoTraceOfAFailure) {
  auto const failure_at_limit = [&](auto const& matrix) {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    rlimit const tight{20, before.rlim_max};
    auto const handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    std::string message = message_of<std::runtime_error>([&] { write(matrix); });
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    return message;
  };
  std::string const expected =
      "emmer::write_matrix_market: " + path.string() + ": cannot be written: File too large";
  EXPECT_EQ(failure_at_limit(small), expected);
  EXPECT_EQ(files_in_folder(), 0);
  save("old");
  EXPECT_EQ(failure_at_limit(one_row(Reals(20'000))), expected);
  EXPECT_EQ(text_of(path), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(MarketWriting, SaysWhyAPathCannotBeWritten) {
  fs::create_directory(path);
  EXPECT_TRUE(contains(failure(), "Is a directory"));
  path /= "missing/matrix.mtx";
  EXPECT_TRUE(contains(failure(), path.string() + ": cannot be written: No such file"));
  path = folder / "loop";
  fs::create_symlink("loop", path);
  EXPECT_TRUE(contains(failure(), "symbolic links"));
  path.clear();
  EXPECT_TRUE(contains(failure(), "No such file"));
}

TEST_F(MarketWriting, SparesAWriteProtectedFile) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write any file";
  save("old");
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_TRUE(contains(failure(), "Permission denied"));
  EXPECT_EQ(text_of(path), "old");
}

TEST_F(MarketWriting, KeepsLinksAndPermissions) {
  fs::path const target = folder / "target.mtx";
  fs::create_symlink("target.mtx", path);
  write(one_row(Reals{1}));
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, owner_only);
  write(small);
  EXPECT_TRUE(fs::is_symlink(path));
  EXPECT_EQ(text_of(target), small_text);
  EXPECT_EQ(fs::status(target).permissions(), owner_only);
}

TEST_F(MarketWriting, WritesIntoAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  int const end = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write(small);
  std::string text(small_text.size(), ' ');
  EXPECT_EQ(::read(end, text.data(), text.size()), std::ssize(text));
  close(end);
  EXPECT_EQ(text, small_text);
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(MarketWriting, WritesIntoAFileWithoutAName) {
  int const descriptor = open(path.c_str(), O_RDWR | O_CREAT, 0600);
  fs::remove(path);
  path = "/dev/fd/" + std::to_string(descriptor);
  write(small);
  EXPECT_EQ(text_of(path), small_text);
  EXPECT_EQ(files_in_folder(), 0);
  close(descriptor);
}

TEST_F(MarketWriting, GoesOnWhereRedirectedOutputStands) {
  std::fflush(stdout);
  int const terminal = dup(STDOUT_FILENO);
  int const log = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  dup2(log, STDOUT_FILENO);
  std::printf("before ");
  emmer::write_matrix_market(Space{}, "/dev/stdout", small);
  std::printf("after");
  std::fflush(stdout);
  dup2(terminal, STDOUT_FILENO);
  close(terminal);
  close(log);
  EXPECT_EQ(text_of(path), "before " + small_text + "after");
}

TEST_F(MarketWriting, RefusesADescriptorThatIsOnlyForReading) {
  save("kept");
  int const descriptor = open(path.c_str(), O_RDONLY);
  EXPECT_THROW(emmer::write_matrix_market(Space{}, "/dev/fd/" + std::to_string(descriptor), small),
               std::runtime_error);
  close(descriptor);
  EXPECT_EQ(text_of(path), "kept");
}

TEST_F(MarketWriting, LabelsItsWork) {
  emmer::Context context{Space{}};
  Recorder const recorder;
  emmer::write_matrix_market(context, path, small);
  emmer::read_matrix_market<double>(context, path);
  expect_our_labels(Recorder::kernels);
  // Kokkos has scratch of its own for the reductions that validate the matrix.
  std::erase_if(Recorder::allocations,
                [](auto const& label) { return label.starts_with("Kokkos::"); });
  expect_our_labels(Recorder::allocations);
}

class MarketData : public MarketFile {
 protected:
  void SetUp() override {
    if (!fs::is_directory(data / "matrices"))
      GTEST_SKIP() << "no test data in " << data << "; set EMMER_DATA_DIR";
    InFolder::SetUp();
  }

  auto format_file(std::string const& name) const {
    return emmer::read_matrix_market<Complex>(Space{}, data / "mtx-format" / (name + ".mtx"));
  }

  fs::path data = EMMER_DATA_DIR;
};

/// From the SuiteSparse Matrix Collection (Davis and Hu, 2011).
TEST_F(MarketData, MatricesHaveTheirEntriesAndSums) {
  struct Known {
    std::string name;
    Index rows;
    Index cols;
    Index entries;
    std::complex<double> sum;
  };
  for (Known const& known : {
           Known{"1138_bus", 1138, 1138, 4054, 1460.0402679},
           Known{"bcsstk13", 2003, 2003, 83883, 30220739908119.5},
           Known{"bayer10", 13436, 13436, 94926, -83193.9848589577},
           Known{"adder_dcop_05", 1813, 1813, 11097, 25.5029238743366},
           Known{"luxembourg_osm", 114599, 114599, 239332, 239332},
           Known{"young1c", 841, 841, 4089, {19562.67152876, -6076.984}},
           Known{"lp_e226", 223, 472, 2768, -3157.91056},
           Known{"west0479", 479, 479, 1910, -1750540.07489977},
           Known{"cage8", 1015, 1015, 11003, 1015},
       }) {
    SCOPED_TRACE(known.name);
    auto const matrix =
        emmer::read_matrix_market<Complex>(Space{}, data / "matrices" / (known.name + ".mtx"));
    check_sorted(matrix);
    EXPECT_EQ(std::tuple(matrix.rows(), matrix.cols(), matrix.nnz()),
              std::tuple(known.rows, known.cols, known.entries));
    Exact sum;
    for (Complex const& value : to_host(matrix.values())) sum += exact(value);
    EXPECT_LT(std::abs(sum - exact(known.sum)), 1e-11 * std::abs(known.sum));
  }
}

/// The format tests of fast_matrix_market (Adam Lugowski).
TEST_F(MarketData, FormatFilesMatchTheirTwinsAndSurviveWriting) {
  int twins = 0;
  for (auto const& entry : fs::directory_iterator(data / "mtx-format")) {
    fs::path const& file = entry.path();
    if (file.extension() != ".mtx") continue;
    std::string const name = file.stem().string();
    auto const matrix = format_file(name);
    check_sorted(matrix);
    emmer::write_matrix_market(Space{}, path, matrix);
    EXPECT_TRUE(same_matrix(load<Complex>(), matrix)) << name;
    if (fs::exists(file.parent_path() / (name + "_general.mtx"))) {
      EXPECT_TRUE(same_matrix(matrix, format_file(name + "_general"))) << name;
      ++twins;
    }
  }
  EXPECT_EQ(twins, 8);
}

TEST_F(MarketData, SpellingsOfOneMatrixAgree) {
  for (auto const& [name, other] :
       Cases{{"nist_ex1", "nist_ex1_freeformat"},
             {"nist_ex1", "nist_ex1_more_freeformat"},
             {"nist_ex1", "windows_lineendings_nist_ex1_more_freeformat"},
             {"eye3", "eye3_array"},
             {"eye3", "eye3_complex"},
             {"eye3", "eye3_pattern"},
             {"eye3", "windows_newlines"},
             {"eye3", "permissive_banner_leading_spaces_eye3"},
             {"eye3", "permissive_banner_one_percent_eye3"},
             {"vector_array", "vector_coordinate"},
             {"vector_array", "vector_coordinate_dupes"}}) {
    EXPECT_EQ(dense(format_file(name)), dense(format_file(other))) << other;
  }
}

}  // namespace
}  // namespace test
