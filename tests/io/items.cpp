#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <random>

#include "files.hpp"
#include "sca/io/features.hpp"

namespace io_test {

using sca::io::match_features;
using sca::io::read_items;

TEST_CASE("items: files from NumPy, SciPy, pandas and scikit-learn", "[io]") {
  const auto check = [](const Strings& names, const Numbers& expected) {
    for (const auto& name : names) {
      INFO(name);
      CHECK(numbers(read_items(fixture(name))) == expected);
    }
  };
  check({"values_f8.npy", "values_f2.npy", "values_fortran.npy", "values_v2.npy",
         "values_array.mtx", "values_coordinate.mtx", "values.svm", "values_index.csv",
         "values_german.csv", "values_unnamed.csv", "values_savetxt.txt"},
        {{1.5, 0, -2}, {0, 0.25, 0}, {3, 4, 1024}, {0, 0, 0}});
  check({"counts_i2.npy", "counts.idx.gz"}, {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9, 10, 11}});
  check({"pattern.mtx"}, {{1, 0, 1}, {0, 1, 0}, {1, 1, 1}, {0, 0, 0}});
  check({"symmetric_array.mtx", "symmetric_coordinate.mtx"},
        {{3, 0, 1}, {0, 0.5, 4}, {1, 4, 2048}});
  check({"skew_array.mtx", "skew_coordinate.mtx"}, {{0, 0, -5}, {0, 0, -4}, {5, 4, 0}});
  check({"from_one.svm"}, {{0, 1.5, 0, -2}, {0, 0, 0.25, 0}, {0, 3, 4, 1024}, {0, 0, 0, 0}});

  CHECK(read_items(fixture("values.svm")).labels == Strings{"7", "0", "7", "100000"});
  CHECK(read_items(fixture("values_savetxt.txt")).features == Strings{"x", "y", "z"});
  CHECK(read_items(fixture("values_index.csv")).ids.empty());
}

TEST_CASE("items: tables as people save them", "[io]") {
  for (const char* text : {
           "x,y\n1.5,2\n-3,4\n",
           "\xEF\xBB\xBFx,y\r\n1.5,2\r\n-3,4",
           "x\ty\r1.5\t2\r-3\t4\r",
           "sep=;\nx;y\n1,5;2\n-3;4\n",
           "  x   y\n 1.5  +2 \n-3.0  4e0\n",
           "\"x\" \"y\"\n1.5 2\n-3 4\n",
           "\"x\", \"y\"\n\"1,5\", \"2\"\n-3, 4\n",
           "My data; 2nd try\n\nx,y\n1.5,2\n\n  \n-3,4\n,\n",
           "My data,,\n,,\nx,y,\n1.5,2,\n-3,4,\n",
           "# a note\n# x,y\n1.5,2\n-3,4\n",
           "Unnamed: 0,x,y\n0,1.5,2\n1,-3,4\n",
       }) {
    INFO(text);
    const auto items = items_of(text);
    CHECK(numbers(items) == Numbers{{1.5, 2}, {-3, 4}});
    CHECK(items.features == Strings{"x", "y"});
  }
  CHECK(numbers(items_of("Title\n\n1,5;2\n3;4\n")) == Numbers{{1.5, 2}, {3, 4}});
  CHECK(numbers(items_of("x\n1\n2\n")) == Numbers{{1}, {2}});
}

TEST_CASE("items: ids, labels and ignored columns", "[io]") {
  const auto named =
      items_of("Name,2020,note,kind\n\"a,\n\"\"b\"\"\",1,ok,1.0\nc,2,5\" disk,\n",
               {.id_column = "name", .label_column = "kind", .ignored_columns = {"note"}});
  CHECK(named.ids == Strings{"a,\n\"b\"", "c"});
  CHECK(named.labels == Strings{"1", ""});
  CHECK(named.features == Strings{"2020"});
  CHECK(numbers(named) == Numbers{{1}, {2}});

  const auto bare = items_of("31\t5\tcat\n7\t6\tdog\n", {.id_column = "1", .label_column = "-1"});
  CHECK(bare.ids == Strings{"31", "7"});
  CHECK(bare.labels == Strings{"cat", "dog"});
  CHECK(numbers(bare) == Numbers{{5}, {6}});
  CHECK(items_of("\"\",\"x\"\n\"1\",5\n\"2\",6\n").ids == Strings{"1", "2"});
}

TEST_CASE("items: a damaged or ambiguous table names the place", "[io]") {
  CHECK_ERROR(items_of("x,y\n1,2\n\n3,x\n"), "items, line 4, column 2: expected a finite number");
  CHECK_ERROR(items_of("x,y\n1,2\n3\n4,5\n"), "line 3, column 2: the table has 2 columns");
  CHECK_ERROR(items_of("x,y\n1,2\n3,4,5\n"), "line 3, column 3: the table has 2 columns");
  CHECK_ERROR(items_of("9\n1,2\n3,4\n"), "line 1, column 2");
  CHECK_ERROR(items_of("x\n1,5\n2,5\n"), "line 1, column 2");
  CHECK(items_of("NA,NA\n1,2\n").rows() == 2);
  CHECK_ERROR(items_of("5,inf\n1,2\n"), "line 1, column 2: expected a finite number");
  CHECK_ERROR(items_of("x,y\n1,\"2\n3,4.5\n"), "line 2, column 2: expected a finite number");
  CHECK_ERROR(items_of("x;y\n1,5;2.000\n"), "the mark in \"2.000\"");
  CHECK_ERROR(items_of("x\ty\n1,500\t2\n"), "line 2, column 1: the mark in \"1,500\"");
  CHECK_ERROR(items_of("x;y\n1.500;2\n"), "decimals or thousands");
  CHECK(numbers(items_of("x;y\n1.500;0.250\n")) == Numbers{{1.5, 0.25}});
  CHECK_ERROR(items_of("x,x\n1,2\n"), "a second column is named \"x\"");
  CHECK_ERROR(items_of(",x\n1,5\n0,6\n"), "shuffled");
  CHECK_ERROR(items_of("n,x\na,1\na,2\n", {.id_column = "n"}), "also on line 2");
  CHECK_ERROR(items_of("n,x\na,1\nTotal,1\n", {.id_column = "n"}), "totals");
  CHECK_ERROR(items_of("x,y\n1,2\n", {.id_column = "n"}), "there is no column \"n\"");
  CHECK_ERROR(items_of(std::string(2'000'000, ',') + "1"), "limit of 2000000 cells");
  CHECK_ERROR(items_of("x,y\n"), "no rows");
  CHECK_ERROR(items_of("\xFF\xFEx"), "UTF-16");

  CHECK_ERROR(items_of("0,1,2\n3,4,5\n"), "the option header = yes");
  CHECK(items_of("0,1,2\n3,4,5\n", {.header = true}).rows() == 1);
  CHECK(items_of("0,1,2\n3,4,5\n", {.header = false}).rows() == 2);
}

TEST_CASE("items: damage and limits in the other formats", "[io]") {
  const auto market = [](const std::string& rest) {
    return items_of("%%MatrixMarket matrix " + rest);
  };
  CHECK_ERROR(market("coordinate complex general\n"), "\"complex\" is not supported");
  CHECK_ERROR(market("coordinate real general\n2 2 1\n3 1 5\n"), "line 3, column 1");
  CHECK_ERROR(market("coordinate real general\n2 2 1\n1 1 5\n2 2 5\n"), "more entries");
  CHECK_ERROR(market("coordinate real general\n2 2 900000000\n1 1 5\n"), "too short");
  CHECK_ERROR(market("coordinate real general\n2000000000 2 0\n"), "from 1 to 20000000");
  CHECK_ERROR(market("array real general\n100000 100000\n1\n"), "past the limit");
  CHECK_ERROR(market("coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n"), "given twice");
  CHECK(numbers(market("coordinate integer general\n1 1 2\n1 1 5\n1 1 2\n")) == Numbers{{7}});

  CHECK_ERROR(items_of("1 2:1 2:3\n"), "line 1, column 3: index 2 follows 2");
  CHECK_ERROR(items_of("1 1:1\na 2:1\n"), "a numeric label");
  CHECK_ERROR(items_of("1 3000000000:1\n"), "from 0 to 19999999");
  CHECK_ERROR(items_of("1 2:1\n", {.id_column = "1"}), "for text tables");

  using namespace std::string_literals;
  CHECK_ERROR(items_of("\0\0\x08\x02\0\0\x40\0\0\0\x40\0x"s), "needs 268435456 bytes");
  CHECK_ERROR(items_of("\0\0\x08\x02\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s), "past the limit");
  CHECK_ERROR(items_of("\0\0\x0D\x01\0\0\0\x01\x7F\xC0\0\0"s), "element [0, 0] is nan");
  CHECK_ERROR(read_items(fixture("complex.npy")), "plain numbers");
  const std::string npy = sca::io::detail::read_file(fixture("values_f8.npy")).bytes;
  for (std::size_t size = 6; size < npy.size(); ++size) {
    CHECK_THROWS_AS(items_of(npy.substr(0, size)), sca::Error);
  }
}

TEST_CASE("items: files that cannot be read", "[io]") {
  namespace fs = std::filesystem;
  CHECK_ERROR(read_items(fixture("absent.csv")), "absent.csv: No such file");
  const auto path =
      fs::temp_directory_path() / ("sca-io-" + std::to_string(std::random_device{}()));
  fs::copy_file(fixture("counts.idx.gz"), path);
  fs::resize_file(path, fs::file_size(path) - 4);
  CHECK_ERROR(read_items(path), "gzip data is damaged");
  fs::resize_file(path, 0);
  CHECK_ERROR(read_items(path), "the file is empty");
  fs::remove(path);
}

TEST_CASE("items: columns are matched to a model", "[io]") {
  auto named = items_of("Y,note,x\n1,ok,2\n", {.features = {"x", "y"}});
  match_features(named, 2, {"x", "y"});
  CHECK(numbers(named) == Numbers{{2, 1}});
  CHECK_ERROR(match_features(named, 2, {"x", "z"}), "no column is named \"z\"");
  CHECK_ERROR(match_features(named, 3), "have 2 features, but the model has 3");

  auto narrow = items_of("1 1:5\n");
  match_features(narrow, 3, {"a", "b", "c"});
  CHECK(numbers(narrow) == Numbers{{0, 5, 0}});
  CHECK_ERROR(match_features(narrow, 2), "counted from 0");
}

TEST_CASE("items: any finite double survives any dialect", "[io]") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const char separator = ",;\t "[random() % 4];
    const std::string end = std::array{"\n", "\r\n", "\r", "\n\n"}[random() % 4];
    const char* const quote = random() % 2 ? "\"" : "";
    const bool decimal_comma = separator == ';' && random() % 2;
    Numbers expected(1 + random() % 120, std::vector<double>(1 + random() % 5));
    if (decimal_comma && expected[0].size() == 1) continue;  // It would be two columns.

    std::string text;
    if (random() % 2) {
      for (std::size_t column = 0; column < expected[0].size(); ++column) {
        text += std::string(column > 0, separator) + "f" + std::to_string(column);
      }
      text += end;
    }
    for (auto& row : expected) {
      for (double& value : row) {
        do value = std::bit_cast<double>(random());
        while (!std::isfinite(value));
        std::array<char, 32> digits{};
        std::to_chars(digits.data(), &digits.back(), value);
        if (decimal_comma) std::ranges::replace(digits, '.', ',');
        text += std::string(&value != row.data(), separator) + quote + digits.data() + quote;
      }
      text += end;
    }
    INFO("trial " << trial);
    REQUIRE(numbers(items_of(text)) == expected);
  }
}

TEST_CASE("items: a table of several megabytes keeps its order on any threads", "[io]") {
  const std::string padding(1000, 'x');
  std::string text = "kind,x,note,id,y\n";
  Numbers expected;
  Strings ids;
  for (int row = 0; row < 3000; ++row) {
    ids.push_back("n" + std::to_string(row));
    text += "k," + std::to_string(2 * row) + "," + padding + ",\"" + ids.back() + "\",5e-324\n";
    expected.push_back({2.0 * row, 5e-324});
  }
  sca::io::ItemOptions options{
      .id_column = "id", .label_column = "kind", .ignored_columns = {"note"}};
  options.threads = GENERATE(1, 3);
  const auto items = items_of(text, options);
  CHECK(numbers(items) == expected);
  CHECK(items.ids == ids);
  CHECK(items.labels == Strings(3000, "k"));
  CHECK_ERROR(items_of(text + "k,1,ok,last,x\n", options), "line 3002, column 5");
}

}  // namespace io_test
