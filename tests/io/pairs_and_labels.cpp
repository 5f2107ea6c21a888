#include <algorithm>
#include <numeric>
#include <random>

#include "files.hpp"
#include "sca/io/labels.hpp"
#include "sca/io/pairs.hpp"

namespace io_test {
namespace {

using Edges = std::vector<sca::Edge>;
using PairList = std::vector<sca::Pair>;
using sca::io::ItemTable;

ItemTable numbered() { return items_of("5\n6\n7\n8\n"); }
ItemTable people() { return items_of("id,x\nann,5\nbob,6\ncy,7\ndi,8\n", {.id_column = "id"}); }

PairList pairs_of(const std::string& text, const ItemTable& items) {
  const sca::Pairs pairs = sca::io::detail::parse_pairs({"pairs", text}, items, {});
  return {pairs.begin(), pairs.end()};
}

Edges edges_of(const std::string& text, const ItemTable& items,
               const sca::io::PairOptions& options = {}) {
  return sca::io::detail::parse_edges({"edges", text}, items, options);
}

Strings labels_of(const std::string& text, const ItemTable& items,
                  const sca::io::LabelOptions& options = {}) {
  return sca::io::detail::parse_labels({"labels", text}, items, options);
}

}  // namespace

TEST_CASE("pair files: spellings, headers and weights", "[io]") {
  const PairList expected{{0, 1, true}, {2, 3, false}};
  for (const char* text : {"0,1,1\n2,3,0\n", "0 1 +1\n2 3 -1\n", "p;q;same\n0;1;TRUE\n2;3;False\n",
                           "0\t1\tYes\n2\t3\tno\n", "0,1,similar\n2,3,Dissimilar\n",
                           "label,second,first\n1,1,0\n0,3,2\n",
                           "Pairs\n\nfirst,second,label,note\n0,1,1,ok\n2,3,0,\n"}) {
    INFO(text);
    CHECK(pairs_of(text, numbered()) == expected);
  }
  for (const char* name : {"pairs_index.csv", "pairs_savetxt.txt"}) {
    const sca::Pairs pairs = sca::io::read_pairs(fixture(name), numbered());
    CHECK(PairList(pairs.begin(), pairs.end()) == expected);
  }
  CHECK(pairs_of("0,1,2\n0,1,1\n2,3,0\n", numbered()) == expected);
  CHECK(pairs_of("p,q,same\nann,bob,1\ncy,di,0\n", people()) == expected);
  CHECK(pairs_of("di;ann;1;0,5\n", people()) == PairList{{3, 0, true, 0.5}});
  CHECK(pairs_of("weight,a,b,label\n2,di,ann,no\n", people()) == PairList{{3, 0, false, 2}});
}

TEST_CASE("pair files: nothing doubtful is read", "[io]") {
  CHECK_ERROR(pairs_of("0,1,1\n2,4,0\n", numbered()),
              "pairs, line 2, column 2: \"4\" is not a row");
  CHECK_ERROR(pairs_of("0,1.5,1\n", numbered()), "is not a row number from 0 to 3");
  CHECK_ERROR(pairs_of("ann,bob,1\n", numbered()), "the option id_column");
  CHECK_ERROR(pairs_of("ann,zed,1\n", people()), "line 1, column 2: no item of items has the id");
  CHECK_ERROR(pairs_of("yan,zed,1\nann,bob,0\n", people()), "line 1, column 1");
  CHECK_ERROR(pairs_of("0,1,1\n2,3,2\n", numbered()), "line 2, column 3: expected 1/0");
  CHECK_ERROR(pairs_of("0,1,0\n2,3,-1\n", numbered()), "both 0 and -1");
  CHECK_ERROR(pairs_of("0,1,1,-2\n", numbered()), "column 4: expected a weight");
  CHECK_ERROR(sca::io::read_edges(fixture("pattern.mtx"), numbered()), "is 4 by 3");
  CHECK_ERROR(pairs_of("0,1\n", numbered()), "no label column");
  CHECK_ERROR(pairs_of("n,p,q,label\n0,1,2,1\n", numbered()), "more than one way");
}

TEST_CASE("edge files: two columns count", "[io]") {
  const Edges expected{{0, 1}, {3, 2}};
  CHECK(edges_of("0 1\n3 2\n", numbered()) == expected);
  CHECK(edges_of("userID\tfriendID\n0\t1\n3\t2\n", numbered()) == expected);
  CHECK(edges_of("# A graph\n# From\tTo\n0\t1\n3\t2\n", numbered()) == expected);
  CHECK(edges_of("Source,Target,Type\nann,bob,x\ndi,cy,y\n", people()) == expected);
  CHECK_ERROR(edges_of("p,q\nann,bob\ndi,cy\n", people()), "the option header = yes");
  CHECK(edges_of("p,q\nann,bob\ndi,cy\n", people(), {.header = true}) == expected);

  const auto padded = items_of("01 5\n02 6\n7 7\n007 8\n", {.id_column = "1"});
  CHECK(edges_of("1 2.0\n007 7\n", padded) == expected);
  CHECK_ERROR(edges_of("1 07\n", padded), "has the id \"07\"");
}

TEST_CASE("label files: from NumPy and pandas", "[io]") {
  const auto read = [](const char* name) {
    return sca::io::read_labels(fixture(name), numbered());
  };
  for (const char* name :
       {"classes_i8.npy", "classes_f4.npy", "classes.idx", "classes_savetxt.txt"}) {
    CHECK(read(name) == Strings{"7", "0", "7", "100000"});
  }
  for (const char* name : {"names.npy", "names_index.csv"}) {
    CHECK(read(name) == Strings{"cat", "dög 犬", "cat", "a, b"});
  }
  CHECK(read("gaps.csv") == Strings{"a", "", "b", "a"});
  CHECK_ERROR(read("values_f8.npy"), "has 3 columns");
}

TEST_CASE("label files: headers, columns and ids", "[io]") {
  const Strings expected{"New York", "San Jose", "New York", ""};
  for (const char* text :
       {"New York\nSan Jose\nNew York\nNA\n", "city\nNew York\nSan Jose\n\nNew York\n\"\"\n",
        "Home towns\n\nlabel\nNew York\nSan Jose\nNew York\n?\n",
        "id,city\ncy,New York\nann,New York\nbob,San Jose\ndi,NA\n,\n",
        "name,label\ncy,New York\nann,New York\nbob,San Jose\n"}) {
    INFO(text);
    CHECK(labels_of(text, people()) == expected);
  }
  const char* const wide = "n,city,t\n9,New York,\"a, b\"\n8,San Jose,c\n7,New York,d\n6,,e\n";
  CHECK(labels_of(wide, numbered(), {.column = "city"}) == expected);
  CHECK_ERROR(labels_of(wide, numbered()), "say which holds the labels");
  CHECK(labels_of("bob 1\nann 2\ndi 1\ncy 2\n", people()) == Strings{"2", "1", "2", "1"});
}

TEST_CASE("label files: labels never shift", "[io]") {
  CHECK_ERROR(labels_of("a\nb\na\n", numbered()), "3 labels for the 4 items");
  CHECK_ERROR(labels_of("a\nb\na\nb\na\n", numbered()), "one label more");
  CHECK_ERROR(labels_of("y\n1\n2\n1\n", numbered()), "3 labels for the 4 items");
  CHECK_ERROR(labels_of("city\na\n\nb\na\n", numbered()), "may be a header or data");
  CHECK_ERROR(labels_of("ann,a\nbob,b\ncy,a\nann,b\n", people()), "also on line 1");
  CHECK_ERROR(labels_of("ann,a\nbob,b\ncy,a\nzed,b\n", people()), "line 4, column 1");
  CHECK_ERROR(labels_of("ann\nbob\ncy\ndi\n", people()), "only ids");
  const auto shuffled = items_of("id,x\n1,5\n0,6\n", {.id_column = "id"});
  CHECK_ERROR(labels_of(",y\n0,a\n1,b\n", shuffled), "ids or row numbers");
}

TEST_CASE("label and edge files: ids are found in any order", "[io]") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const int count = 2 + random() % 200;
    const auto id = [&](int row) {
      return (trial % 2 ? "n" : "") + std::to_string(1000 - 3 * row);
    };
    std::string items_text;
    Strings labels;
    for (int row = 0; row < count; ++row) {
      items_text += id(row) + ",0.5\n";
      labels.push_back("c" + std::to_string(random() % 3));
    }
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::string labels_text;
    std::string edges_text;
    Edges edges;
    for (const int row : order) {
      labels_text += id(row) + "\t" + labels[row] + "\n";
      edges.push_back({row, static_cast<int>(random() % count)});
      edges_text += id(row) + " " + id(edges.back().second) + "\n";
    }
    const auto items = items_of(items_text, {.id_column = "1"});
    REQUIRE(labels_of(labels_text, items) == labels);
    REQUIRE(edges_of(edges_text, items) == edges);
  }
}

TEST_CASE("Links are refused if a row is marked as no link") {
  const auto links = [](const std::string& text) {
    return sca::io::detail::parse_links({"links", text}, items_of("5\n6\n7\n"), {});
  };
  CHECK(links("0,1,yes\n1,2,yes\n").size() == 2);
  CHECK(links("0,1,3\n1,2,0.5\n").size() == 2);
  CHECK_ERROR(links("0,1,1\n1,2,-1\n"), "links, line 2, column 3");
  CHECK_ERROR(links("label,first,second\nno,0,1\n"), "line 2, column 1");
  CHECK_ERROR(links("first,second,weight\n0,1,0\n"), "no link");
}

TEST_CASE("A title above one column of labels may be followed by an empty cell") {
  const auto labels = [](const std::string& text) {
    return sca::io::detail::parse_labels({"labels", text}, items_of("5\n6\n7\n8\n"), {});
  };
  CHECK(labels("Survey\n\"\"\nlabel\na\nb\na\nb\n") == Strings{"a", "b", "a", "b"});
  CHECK(labels("decoy\n\"\"\ntarget\ntarget\n") == Strings{"decoy", "", "target", "target"});
}

}  // namespace io_test
