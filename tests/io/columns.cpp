#include <algorithm>
#include <array>
#include <random>

#include "files.hpp"
#include "sca/io/comparisons.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"
#include "sca/io/tags.hpp"

namespace io_test::columns {

namespace io = sca::io;
using Edges = std::vector<sca::Edge>;

inline const io::ItemTable& hundred() {
  static const io::ItemTable items = items_of(lines_of(100, [](int k) { return joined(k, ".5"); }));
  return items;
}

inline int left(int k) { return (37 * k + 11) % 100; }
inline int right(int k) { return (53 * k + 29) % 100; }

TEST_CASE("columns: an id, a counter or a time is no feature", "[io]") {
  const auto table = [](const std::string& header, const auto& extra) {
    return header +
           lines_of(20, [&](int k) { return joined(left(k), ".5,", extra(k), ",", k % 3); });
  };
  const auto is_clean = [](const io::ItemTable& items) {
    return items.cols() == 2 && numbers(items)[1] == std::vector{48.5, 1.0};
  };
  Heard heard;
  const auto named = items_of(table("x,OrderId,y\n", right), {.messages = heard.messages()});
  CHECK((is_clean(named) && named.ids[0] == "29" && named.id_column == "OrderId"));
  CHECK(heard.summary == "items: 2 features, id is \"OrderId\".");
  CHECK(heard.warnings.contains("feature_columns = OrderId"));
  CHECK(items_of(table("x,OrderId,y\n", right), {.feature_columns = {"OrderId"}}).cols() == 3);

  const auto shop = items_of(table("x,shop_id,y\n", [](int k) { return k % 4; }));
  CHECK((is_clean(shop) && shop.ids.empty()));
  CHECK(is_clean(items_of(table("", [](int k) { return k + 1; }))));
  CHECK(is_clean(items_of(table("x,created,y\n", [](int k) { return 1700000000 + 977 * k; }))));
  CHECK(is_clean(items_of(table("", [](int k) { return joined("2024-05-", 10 + k); }))));
  CHECK(items_of(table("x,people,y\n", [](int k) { return 1000000000 + 977 * k; })).cols() == 3);
  CHECK(items_of(table("x,has_id,y\n", [](int k) { return k % 2; })).cols() == 3);
  CHECK_ERROR(items_of(table("x,id,y\n", [](int k) { return std::max(k, 1); })), "also on line 2");

  CHECK(items_of(table("x,id,y\n", right), {.id_column = std::string(io::ids_from_zero)})
            .ids.empty());
  CHECK(items_of(",x,name,notes\n0,5,ann,ok\n1,6,bob,\n", {.id_column = "name"}).cols() == 1);
  const std::string accounts =
      lines_of(40, [](int k) { return joined(70000 + 31 * left(k), ",0.", k); });
  for (const char* header : {"", "AcctNo,x\n"}) CHECK(items_of(header + accounts).ids.size() == 40);
  CHECK(items_of("salary,x\n" + accounts).cols() == 2);
  CHECK_ERROR(items_of("land,2020,2021\nPeru,3.5,1\n"), "may be a header");

  // A model keeps the features that it was fitted on, and names items as it did then.
  CHECK(io::detail::parse_queries({"q", table("", [](int k) { return k; })}, 3, {}).cols() == 3);
  CHECK(io::detail::parse_queries({"q", table("x,id,y\n", right)}, 2, {.features = {"x", "y"}})
            .ids.empty());
}

TEST_CASE("columns: one run reports every bad column", "[io]") {
  const std::string text = "x,town,y,paid\n1,Ayr,2,True\n2,7,lost,False\n3,9,4,True\n";
  for (const char* part : {"line 2, column 2", "line 3, column 3", "ignored_columns = town,y."}) {
    CHECK_ERROR(items_of(text), part);
  }
  CHECK(numbers(items_of(text, {.ignored_columns = {"town,y"}})) ==
        Numbers{{1, 1}, {2, 0}, {3, 1}});
  for (const char* part : {"line 2, column 1", "line 3, column 3"}) {
    CHECK_ERROR(io::detail::parse_pairs({"p", "1,2,yes\n500,2,no\n1,2,perhaps\n"}, hundred(), {}),
                part);
  }
}

TEST_CASE("columns: the items of a pair are found among other columns", "[io]") {
  Edges expected;
  for (int k = 0; k < 20; ++k) expected.push_back({left(k), right(k)});
  const auto check = [&](const std::string& header, const auto& line) {
    const std::string text = header + lines_of(20, line);
    INFO(text);
    CHECK(io::detail::parse_edges({"p", text}, hundred(), {}) == expected);
    const sca::Pairs pairs = io::detail::parse_pairs({"p", text}, hundred(), {});
    REQUIRE(pairs.size() == 20);
    CHECK(pairs[3] == sca::Pair{left(3), right(3), true});
  };
  const auto counted = [](int k) { return joined(k, ',', left(k), ',', right(k), ',', k % 2); };
  for (const char* header : {"", "row,p,q,same\n", ",a,b,label\n", "nr,one,other,y\n"})
    check(header, counted);
  check("", [](int k) { return joined(k % 2, ' ', left(k), ' ', right(k)); });
  check("", [](int k) {
    return joined(left(k), "::", right(k), "::", k % 2, "::", 1500000000 + 9 * k);
  });
  check("% a note\n", [](int k) { return joined(left(k), '|', right(k), '|', k % 2 ? "Y" : "N"); });
  check("set_a,key_a,set_b,key_b,how\n", [](int k) {
    return joined("s,", left(k), ",u,", right(k), k % 2 ? ",match" : ",distinct");
  });

  check("score,rec_left,rec_right\n",
        [](int k) { return joined(k % 2, ',', left(k), ',', right(k)); });
  check("age1,age2,id_a,id_b,y\n", [](int k) {
    return joined(20 + k % 9, ',', 30 + k % 7, ',', left(k), ',', right(k), ',', k % 2);
  });
  const std::string scored =
      lines_of(20, [](int k) { return joined("0.", k + 11, ',', left(k), ',', right(k)); });
  CHECK(io::detail::parse_edges({"p", scored}, hundred(), {}) == expected);
  const std::string ranked =
      lines_of(20, [](int k) { return joined(left(k / 4), ',', 1 + k % 4, ',', right(k)); });
  CHECK_ERROR(io::detail::parse_edges({"p", ranked}, hundred(), {}), "first=1,second=3");
  CHECK_ERROR(io::detail::parse_pairs({"p", "a,b,distance\n1,2,0.3\n"}, hundred(), {}),
              "less alike");

  const std::string doubtful =
      lines_of(20, [](int k) { return joined(k, ',', left(k), ',', right(k)); });
  CHECK_ERROR(io::detail::parse_edges({"p", doubtful}, hundred(), {}), "first=2,second=3");
  CHECK(io::detail::parse_edges({"p", doubtful}, hundred(), {.columns = "first=2,second=3"}) ==
        expected);
  CHECK_ERROR(io::detail::parse_edges({"p", "anchor,near,far\n1,2,3\n"}, hundred(), {}),
              "read_triplets");
  CHECK_ERROR(io::detail::parse_pairs({"p", "1\t1\nAl\t1\t2\nAl\t1\tJo\t1\n"}, hundred(), {}),
              "Faces in the Wild");
}

TEST_CASE("columns: named columns are found in any order, with any separator", "[io]") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const std::string separator = std::array{",", ";", "\t", " ", "|", "::"}[random() % 6];
    std::array order{0, 1, 2, 3, 4, 5};
    std::ranges::shuffle(order, random);
    const auto line = [&](const Strings& cells) {
      std::string text;
      for (const int k : order) io::detail::append_to(text, separator, cells[k]);
      return text;
    };
    sca::Pairs expected;
    const std::string rows = lines_of(1 + random() % 150, [&](int k) {
      expected.add(left(k), right(k), k % 3 == 0, k % 5);
      return line({joined(left(k)), joined(right(k)), k % 3 ? "no" : "yes", joined(k % 5),
                   joined(k), joined(1600000000 + k)});
    });
    const std::string text =
        line({"source", "target", "label", "weight", "id", "time"}) + '\n' + rows;
    INFO(text);
    REQUIRE(io::detail::parse_pairs({"p", text}, hundred(), {}) == expected);
  }
}

TEST_CASE("links: a row that may mean no link is refused, and grades get a warning", "[io]") {
  Heard heard;
  const auto links = [&](const std::string& text) {
    return io::detail::parse_links({"links", text}, hundred(), {.messages = heard.messages()});
  };
  CHECK(links("3 4 cites\n5 6 cites\n").size() == 2);
  CHECK_ERROR(links("first,second,label\n3,4,dup\n5,6,other\n"), "not known to mean similar");
  CHECK_ERROR(links("from,to,weight\n3,4,2\n5,6,-2\n"), "line 3, column 3");
  CHECK(links("3 4 5 6\n4 5\n7 8 9\n") == Edges{{3, 4}, {3, 5}, {3, 6}, {4, 5}, {7, 8}, {7, 9}});
  CHECK(links("%%MatrixMarket matrix coordinate real general\n100 100 2\n1 9 1\n2 3 0\n") ==
        Edges{{0, 8}});
  const auto row_of = [](int k) {
    return lines_of(99, [](int) { return joined(0); }) + joined(k == 7);
  };
  CHECK(links(lines_of(100, [&](int k) {
          std::string row = row_of(k);
          std::ranges::replace(row, '\n', ' ');
          return row;
        })) == Edges{{7, 99}});
  CHECK(heard.warnings.empty());
  links("a,b,state\n" + lines_of(10, [](int k) {
          return joined(left(k), ',', right(k), k % 2 ? ",kept" : ",dropped");
        }));
  CHECK(heard.warnings.contains("\"state\" has two values"));
  CHECK(links("3,4,0.9\n5,6,0.02\n").size() == 2);
  CHECK(heard.warnings.contains("from 0.02 to 0.9"));
}

TEST_CASE("evidence: soft labels, ratings and comparisons", "[io]") {
  const sca::Pairs soft = io::detail::parse_pairs({"p", "3,4,0.75\n"}, hundred(), {});
  CHECK((soft.size() == 2 && soft.weight(true) == 0.75 && soft.weight(false) == 0.25));

  Strings ids;
  const auto graded = io::detail::parse_graded_pairs(
      {"g", "word_a,word_b,mean\nsun,moon,4\nmoon,cup,1\n"}, ids, {1, 5}, {});
  CHECK(ids == Strings{"sun", "moon", "cup"});
  CHECK((graded[0].grade == 0.75F && graded[1].first == 1 && graded[1].second == 2));
  CHECK(io::detail::parse_graded_pairs({"g", ",sun,cup\nsun,5,2\ncup,,5\n"}, ids, {1, 5}, {})
            .size() == 1);
  CHECK_ERROR(io::detail::parse_graded_pairs({"g", "sun,cup,7\n"}, ids, {1, 5}, {}),
              "line 1, column 3");

  const auto same = [](const sca::Comparisons& one, const sca::Comparisons& other) {
    return one.lists().pairs() == other.lists().pairs();
  };
  sca::Triplets triplets;
  triplets.add(5, 6, 7, 3);
  triplets.add(5, 7, 6, 1);
  triplets.add(8, 4, 9, 2);
  for (const char* text :
       {"5,6,7,3,1\n8,9,4,0,2\n", "negative,anchor,positive,votes\n7,5,6,3\n6,5,7,1\n9,8,4,2\n"}) {
    CHECK(same(io::detail::parse_triplets({"t", text}, hundred(), {}), triplets));
  }
  CHECK_ERROR(io::detail::parse_triplets({"t", "1,2,3\n4,5,5\n"}, hundred(), {}), "t, line 2");
  CHECK_ERROR(io::detail::parse_triplets({"t", "ref,l,r,choice\n1,2,3,r\n"}, hundred(), {}),
              "the answers");

  sca::OddOneOut odd;
  odd.add(4, 5, 9);
  CHECK(same(io::detail::parse_odd_one_out({"o", "odd,p,q\n9,4,5\n"}, hundred(), {}), odd));
  sca::Quadruplets quadruplets;
  quadruplets.add(4, 5, 9, 7);
  CHECK(same(io::detail::parse_quadruplets({"q", "4 5 9 7\n"}, hundred(), {}), quadruplets));
}

TEST_CASE("tags: lists, long tables and indicators", "[io]") {
  const auto items = items_of("name,x\nann,5\nbob,6\ncy,7\n");
  const io::TagLists expected{{"a"}, {"a", "b"}, {"b"}};
  for (const char* text : {"a\na|b\nb\n", "a\na,b\nb\n", "tags\na\na;b\nb\n",
                           "cy,b\nann,a\nbob,a,b\n", "id,tag\nann,a\nbob,a\nbob,b\ncy,b\n",
                           "name,title,genres\nann,One,a\nbob,Two,\"['a', 'b']\"\ncy,Six,b\n",
                           "name,a,b\nann,1,0\nbob,1,1\ncy,0,1\n"}) {
    INFO(text);
    CHECK(io::detail::parse_tags({"tags", text}, items, {}) == expected);
  }
  const auto svm = items_of("3 1:1\n3,4 2:1\n 1:2\n");
  CHECK(svm.multi_label);
  CHECK(io::split_tags(svm.labels) == io::TagLists{{"3"}, {"3", "4"}, {}});
}

TEST_CASE("labels: what may be a slip gets a warning", "[io]") {
  const auto warnings = [](const std::string& text, const Strings& expected) {
    Heard heard;
    const auto items = items_of("5\n6\n7\n8\n");
    const Strings labels =
        io::detail::parse_labels({"labels", text}, items, {.messages = heard.messages()});
    CHECK(labels == expected);
    io::warn_of_odd_labels(labels, heard.messages());
    return heard.warnings;
  };
  CHECK(warnings("1,1,2,2\n", {"1", "1", "2", "2"}).empty());
  CHECK(warnings("SA\nNA\nNA\nSA\n", {"SA", "NA", "NA", "SA"})
            .contains("\"NA\" is taken as a label"));
  CHECK(warnings("oak\nNA\nNA\noak\n", {"oak", "", "", "oak"}).contains("no label (such rows: 2)"));
  CHECK(warnings("0\n1\n-1\n-1\n", {"0", "1", "-1", "-1"}).contains("a class of 2 items"));
  CHECK(warnings("a|b\na|b\na|c\na\n", {"a|b", "a|b", "a|c", "a"}).contains("read_tags"));
}

}  // namespace io_test::columns
