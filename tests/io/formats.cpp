#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>

#include "files.hpp"
#include "sca/io/queries.hpp"
#include "sca/io/table.hpp"
#include "sca/io/write_file.hpp"
#include "scratch.hpp"

namespace io_test::formats {

namespace io = sca::io;
namespace fs = std::filesystem;
using namespace std::string_literals;

inline std::string gzipped(const std::string& text) {
  const Scratch folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb9");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return folder.read("packed");
}

TEST_CASE("formats: word vectors, ARFF and others give the same items", "[io]") {
  const Numbers expected{{1.5, 2}, {-3, 4}, {0, 1}};
  const auto check = [&](const std::string& text, const Strings& ids) {
    INFO(text);
    const auto items = items_of(text, {.id_column = ids.empty() ? "" : "1"});
    CHECK(numbers(items) == expected);
    CHECK(items.ids == ids);
  };
  check("3 2\nthe 1.5 2 \n, -3 4 \nof 0 1 \n", {"the", ",", "of"});
  check("# 1.5 2\nof -3 4\n% 0 1\n", {"#", "of", "%"});
  check("\" 1.5 2\nof -3 4\n5\" 0 1\n", {"\"", "of", "5\""});
  check("\"a\t1.5\t2\n\"b\"c\t-3\t4\nd\"\t0\t1\n", {"\"a", "\"b\"c", "d\""});
  check(
      "% note\n@RELATION r\n@attribute 'a b' string\n@attribute x real\n@attribute y "
      "real\n@data\n'p, q',1.5,2\n% note\nr,-3,4\ns,0,1\n",
      {"p, q", "r", "s"});
  check("%%MatrixMarket matrix array real general\n3 2\n1.5D+00\n-3\n1e-400\n2\n4\n1\n", {});
  check("1.5,2\n-3,4\n1e-400,1\n", {});
  CHECK(numbers(items_of("1.5@2\n-3@4\n0@1\n", {.separator = "@"})) == expected);
}

TEST_CASE("formats: short decimals are rounded as the C library rounds them", "[io]") {
  std::mt19937_64 random(4);
  Numbers expected;
  const std::string text = lines_of(5000, [&](int) {
    std::string number = std::to_string(random()).substr(0, 2 + random() % 16);
    number.insert(1 + random() % (number.size() - 1), ".").insert(0, random() % 2, '-');
    expected.push_back({std::strtod(number.c_str(), nullptr)});
    return number;
  });
  CHECK(numbers(items_of(text)) == expected);
}

TEST_CASE("formats: .npz, .fvecs and old .npy", "[io]") {
  const Numbers expected{{1.5, 0, -2}, {0, 0.25, 0}, {3, 4, 1024}, {0, 0, 0}};
  for (const char* name :
       {"values_csr.npz", "values_csc.npz", "values_coo.npz", "values_savez.npz", "values.fvecs"}) {
    INFO(name);
    CHECK(numbers(io::read_items(fixture(name))) == expected);
  }
  CHECK(io::read_items(fixture("values_savez.npz")).labels == Strings{"7", "0", "7", "100000"});
  const std::string zip = content_of(fixture("values_csr.npz"));
  CHECK_ERROR(items_of(zip.substr(0, zip.size() - 30)), "cut short");

  std::string npy = content_of(fixture("values_f8.npy"));
  CHECK(numbers(items_of(npy.replace(npy.find("(4, 3), }  "), 11, "(4L, 3L), }"))) == expected);
  CHECK(numbers(io::read_queries(fixture("classes_i8.npy"), 4)) == Numbers{{7, 0, 7, 100000}});

  auto items = io::read_items(fixture("values_csr.npz"));
  const Scratch folder;
  folder.write("ids", "p 1\nq\nr\ns\n");
  io::read_ids(folder / "ids", items);
  CHECK(items.ids == Strings{"p 1", "q", "r", "s"});
  CHECK_ERROR(io::read_ids(fixture("names.npy"), items), "a second item is named \"cat\"");
}

TEST_CASE("formats: one that is not read is named", "[io]") {
  CHECK_ERROR(items_of("PAR1\x15\0"s), "Parquet");
  CHECK_ERROR(items_of("\xFD"
                       "7zXZ\0\0"s),
              "xz -d");
  CHECK_ERROR(items_of("BZh91AY&SY\0"s), "bzip2 -d");
  CHECK_ERROR(items_of("[{\"x\": 1}]"), "JSON");
}

TEST_CASE("formats: a gzip is read whole or refused", "[io]") {
  const auto unpacked = [](const std::string& bytes) {
    return io::detail::gunzip("packed", bytes);
  };
  const std::string one = gzipped("1\n"), two = gzipped("2\n");
  CHECK(unpacked(one + two) == "1\n2\n");
  CHECK(unpacked(one + "\0\0\0"s + two + "\0"s) == "1\n2\n");
  CHECK_ERROR(unpacked(one + "2\n"), "is not gzip");
  CHECK_ERROR(unpacked(one + two.substr(0, two.size() - 1)), "cut short");

  const std::string zeros = gzipped(std::string(8 << 20, '0'));
  std::string bomb;
  for (int member = 0; member < 640; ++member) bomb += zeros;
  CHECK_ERROR(unpacked(bomb), "packed: the content is past the limit");
}

TEST_CASE("formats: quoted line breaks survive a table that is read in stretches", "[io]") {
  const std::string note = lines_of(40, [](int) { return "some, words and 1,2"s; });
  const auto items =
      items_of("x,note\n" + lines_of(3000, [&](int k) { return joined(k, ".5,\"", note, "\"\n"); }),
               {.ignored_columns = {"note"}});
  REQUIRE(items.rows() == 3000);
  CHECK(numbers(items)[2999][0] == 2999.5);
}

TEST_CASE("formats: a table can be had as named columns of text", "[io]") {
  const Scratch folder;
  folder.write("table", "title;price;colour\n\"Mug; large\";2,5;red\n\nCup;;\n");
  const io::TextTable table = io::read_table(folder / "table");
  CHECK(table.names == Strings{"title", "price", "colour"});
  CHECK(table.columns == std::vector<Strings>{{"Mug; large", "Cup"}, {"2,5", ""}, {"red", ""}});
  CHECK(table.lines == std::vector<sca::Index>{2, 4});
  CHECK(table.decimal_mark == ',');
}

TEST_CASE("writing: a file keeps its owner and links, and nothing else is left", "[io]") {
  const Scratch folder;
  fs::create_symlink("target", folder / "soft");
  io::write_file(folder / "soft", "one");
  CHECK((fs::is_symlink(folder / "soft") && folder.read("target") == "one"));

  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  REQUIRE(chown((folder / "target").c_str(), owner, -1) == 0);
  io::write_file(folder / "target", "two");
  struct stat about{};
  REQUIRE(stat((folder / "target").c_str(), &about) == 0);
  CHECK(about.st_uid == owner);

  fs::create_hard_link(folder / "target", folder / "hard");
  io::write_file(folder / "target", "three");
  CHECK_ERROR(io::write_file(folder / "target", "{}", io::model_kind), "is not a model");
  CHECK(folder.read("hard") == "three");
  CHECK(folder.files() == 3);
}

}  // namespace io_test::formats
