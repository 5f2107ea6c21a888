#include <cmath>
#include <string>
#include <variant>

#include "files.hpp"
#include "sca/io/join.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"

namespace io_test::tables {

namespace io = sca::io;
using enum sca::FieldKind;

inline const sca::Table& fields(const io::ItemTable& items) {
  return std::get<sca::Table>(items.values);
}

inline Strings kinds(const io::ItemTable& items) {
  Strings found;
  for (sca::Index k = 0; k < items.cols(); ++k)
    found.emplace_back(to_string(fields(items).kind(k)));
  return found;
}

TEST_CASE("tables: each kind of column, in each dialect", "[io]") {
  const char mark = GENERATE('.', ',');
  const char separator = mark == ',' ? ';' : ',';
  const std::string text = lines_of(41, [&](int k) {
    const Strings cells = k == 0 ? Strings{"name", "price", "shade", "born", "paid", "uses", "zip"}
                                 : Strings{joined("\"Lee, \"\"A\"\" ", k, "th\""),
                                           k == 2 ? "NA" : joined(k, mark, "25"),
                                           k % 2 ? "red" : "blue",
                                           joined(1950 + k, "-03-01"),
                                           k % 3 ? "yes" : "",
                                           joined('a', k % 4, "|b", k % 3),
                                           joined("0", 1000 + 37 * k % 41)};
    std::string line;
    for (const std::string& cell : cells) line += cell + separator;
    return line;
  });
  Heard heard;
  const auto items = items_of(text, {.messages = heard.messages()});
  CHECK(kinds(items) == Strings{"text", "number", "category", "date", "flag", "tags", "text"});
  CHECK(items.ids.empty());
  CHECK(fields(items).cell(0, 0) == "Lee, \"A\" 1th");
  CHECK(fields(items).number(2, 1) == 3.25);
  CHECK(std::isnan(fields(items).number(1, 1)));
  CHECK(heard.summary.contains("date \"born\"; text \"name\", \"zip\""));
  CHECK(heard.warnings.empty());
  CHECK(kinds(items_of(text, {.kinds = {{"SHADE", sca::FieldKind::text}, {"-1", category}}})) ==
        Strings{"text", "number", "text", "date", "flag", "tags", "category"});
}

TEST_CASE("tables: numbers stay numbers", "[io]") {
  const auto with = [](const std::string& cell) {
    return "x,y\n" + lines_of(5000, [&](int k) {
             return joined(k * 7 % 11, ',', k == 4321 ? cell : joined(k * 5 % 13));
           });
  };
  CHECK(numbers(items_of(with("$5")))[4321][1] == 5);
  for (const char* price : {"\"1.052,5 €\"", "₹1052.5", "\"1,052.50 USD\""})
    CHECK(numbers(items_of(with(price)))[4321][1] == 1052.5);
  for (const char* debt : {"(5)", "5-", "−5"}) CHECK(numbers(items_of(with(debt)))[4321][1] == -5);
  CHECK_ERROR(items_of("x;y\n1;2,50 €\n2;1.500 €\n3;4,25 €\n"), "line 3, column 2");
  CHECK(fields(items_of("born\n2 Jan 1970\n\"February 1, 1970\"\n", {.separator = ","}))
            .number(1, 0) == 31);
  CHECK(kinds(items_of(with(""))) == Strings{"number", "number"});
  CHECK_ERROR(items_of(with("oops")), "line 4323, column 2: expected a finite number");
  CHECK_ERROR(items_of(with("oops")), "kinds = y=text");
  CHECK_ERROR(io::detail::parse_queries({"q", with("")}, 2, {}),
              "line 4323, column 2: the cell is empty");
  Heard heard;
  CHECK(kinds(items_of(with("12b"), {.messages = heard.messages()}))[1] != "number");
  CHECK(heard.warnings.contains("line 4323, column 2: \"12b\" is no number"));
}

TEST_CASE("tables: names are ids only beside numbers, or if they are serials", "[io]") {
  CHECK(items_of("name,x\nAnn Lee,1\nBo Ek,\n").ids == Strings{"Ann Lee", "Bo Ek"});
  CHECK(items_of("name,town\nAnn Lee,Ayr\nBo Ek,Ely\n").features == Strings{"name", "town"});
  CHECK(items_of("name,town\nn1,Ayr\nn2,Ely\n").ids == Strings{"n1", "n2"});
  CHECK(fields(items_of("firm\nAcme Ltd\nBolt and Nut\nCog Ltd\n")).cell(1, 0) == "Bolt and Nut");
}

TEST_CASE("tables: a model finds its fields and vectors in any order", "[io]") {
  const auto table = [](bool reversed) {
    return lines_of(21, [&](int row) {
      std::string line = row == 0 ? "id,title" : joined('r', row, ",book ", row);
      for (int at = 0; at < 16; ++at) {
        const int k = reversed ? 15 - at : at;
        line += row == 0 ? joined(",e", k) : row == 2 ? "," : joined(',', k, ".5");
      }
      return line;
    });
  };
  const auto items = items_of(table(false));
  REQUIRE(items.features == Strings{"title", "e0..e15"});
  CHECK(items_of(table(false), {.kinds = {{"e0..e15", number}}}).cols() == 17);
  CHECK(items_of(table(false), {.kinds = {{"e2..e4", vector}}}).cols() == 15);

  const sca::Schema schema = fields(items).describe(items.view());
  const auto queries = io::detail::parse_queries({"q", table(true)}, schema, {.id_column = "id"});
  CHECK(fields(queries).vector(0, 1)[3] == 3.5F);
  CHECK(fields(queries).vector(1, 1).empty());
  CHECK_ERROR(io::detail::parse_queries({"q", "id,title\n1,x\n"}, schema, {}),
              "no column is named \"e0..e15\"");
}

TEST_CASE("tables: pairs join two tables", "[io]") {
  const auto both = [](const std::string& second) {
    return io::join(items_of("id,name,town\n1,Ann,Ayr\n2,Bo,Ely\n", {.id_column = "id"}),
                    items_of("town,id,name\n" + second, {.id_column = "id"}));
  };
  const auto edges = [](const io::ItemTable& items, const std::string& text) {
    return io::detail::parse_edges({"p", text}, items, {});
  };
  using Edges = std::vector<sca::Edge>;
  const auto same_ids = both("Rye,2,Cy\nUsk,1,Di\nLooe,3,Ed\n");
  CHECK(fields(same_ids).cell(3, 0) == "Di");
  CHECK(edges(same_ids, "ltable_id,rtable_id\n1,1\n2,3\n") == Edges{{0, 3}, {1, 4}});
  CHECK(edges(same_ids, "query,item\n3,2\n") == Edges{{1, 4}});
  CHECK_ERROR(edges(same_ids, "first,second\n3,2\n"), "ids in common");
  CHECK(same_ids.across(Edges{{1, 4}, {0, 1}}) == Edges{{2, 1}});
  CHECK(edges(both("Rye,7,Cy\n"), "first,second\n7,2\n1,2\n") == Edges{{2, 1}, {0, 1}});
  CHECK(numbers(io::join(items_of("x,y\n1,2\n"), items_of("y,x\n4,3\n"))) ==
        Numbers{{1, 2}, {3, 4}});
}

TEST_CASE("pairs: one with no label does not count", "[io]") {
  const auto items = items_of("5\n6\n7\n");
  const auto pairs = io::detail::parse_pairs({"p", "first,second,label\n0,1,\n1,2,y\n"}, items, {});
  CHECK((pairs.size() == 2 && pairs.weight(false) == 0 && pairs.weight(true) == 1));
  CHECK_ERROR(io::detail::parse_pairs({"p", "first,second,label\n0,1,\n"}, items, {}),
              "no pair has a label");
}

}  // namespace io_test::tables
