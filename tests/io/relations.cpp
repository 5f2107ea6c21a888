#include "sca/io/relations.hpp"

#include "files.hpp"
#include "scratch.hpp"

namespace io_test::relations {

namespace io = sca::io;
using sca::relational::Data;
using sca::relational::Loss;
using sca::relational::Unlisted;

inline Data relation_of(const std::string& text, const io::CellOptions& options = {}) {
  Data data;
  io::detail::parse_relation({"cells", text}, data, "rates", {"user", "film"}, options);
  return data;
}

inline Data triples_of(const std::string& text) {
  Data data;
  io::detail::parse_triples({"triples", text}, data, {});
  return data;
}

/// Each cell as "id id value".
inline Strings listed(const Data& data, int relation = 0) {
  const auto& cells = data.cells()[relation];
  const auto& types = data.schema().relations()[relation].types;
  Strings rows;
  for (sca::Index k = 0; k < cells.size(); ++k) {
    rows.push_back(joined(data.schema().ids(types[0])[cells[k][0]], ' ',
                          data.schema().ids(types[1])[cells[k][1]], ' ', cells.values[k]));
  }
  return rows;
}

inline bool is(const Data& data, Loss loss, Unlisted unlisted) {
  const auto& relation = data.schema().relations()[0];
  return relation.loss == loss && relation.unlisted == unlisted;
}

TEST_CASE("relations: ratings as they are published", "[io]") {
  const auto user = [](int k) { return 7 + k / 4; };
  const auto film = [](int k) { return 200 + 13 * k % 17; };
  const auto stars = [](int k) { return 1 + 3 * k % 5; };
  const auto time = [](int k) { return 980000000 + 777 * k; };
  Strings rated, seen;
  for (int k = 0; k < 24; ++k) {
    rated.push_back(joined(user(k), ' ', film(k), ' ', stars(k)));
    seen.push_back(joined(user(k), ' ', film(k), " 1"));
  }
  const auto check = [](const std::string& header, const auto& line, const Strings& expected) {
    const std::string text = header + lines_of(24, line);
    INFO(text);
    CHECK(listed(relation_of(text)) == expected);
  };
  for (const char* header : {"", "userId,movieId,rating,timestamp\n"}) {
    check(
        header, [&](int k) { return joined(user(k), ',', film(k), ',', stars(k), ',', time(k)); },
        rated);
  }
  check(
      "", [&](int k) { return joined(user(k), "::", film(k), "::", stars(k), "::", time(k)); },
      rated);
  check(
      "", [&](int k) { return joined(user(k), '|', film(k), '|', stars(k), "|2020-01-02 10:00"); },
      rated);
  check(
      "stars,movie,user_id\n", [&](int k) { return joined(stars(k), ',', film(k), ',', user(k)); },
      rated);
  check(
      ",who,what,weight\n",
      [&](int k) { return joined(k, ',', user(k), ',', film(k), ',', stars(k)); }, rated);
  check(
      "% bip\n% 24 6 17\n", [&](int k) { return joined(user(k), ' ', film(k), ' ', time(k)); },
      seen);
  check("a,b,when\n", [&](int k) { return joined(user(k), ',', film(k), ',', time(k)); }, seen);
  check("", [&](int k) { return joined(user(k), ',', film(k), ",10"); }, seen);

  check(
      "Keys,,Values,\nuser,film,stars,time\n",
      [&](int k) { return joined(user(k), ',', film(k), ',', stars(k), ',', time(k)); }, rated);
  CHECK_ERROR(relation_of("1,7,2\nNaN,7,3\n2,8,1\n"), "line 2, column 1: the id is missing");
  CHECK_ERROR(
      relation_of(
          "who,Up,Jaws\n" +
          lines_of(24, [&](int k) { return joined('u', k, ',', stars(k), ',', stars(k + 1)); })),
      "columns = matrix");
  CHECK(listed(relation_of(content_of(fixture("counts_i2.npy")))).at(1) == "3 4 5");
  CHECK(listed(relation_of(content_of(fixture("values_csr.npz")))).at(1) == "0 2 -2");
  CHECK_ERROR(relation_of(",x,y\na,3,1\nTotal,3,1\n", {.columns = "matrix"}), "totals");
  CHECK_ERROR(relation_of("a,x,fun\nb,y,dull\n"),
              "change it in the option columns = user=1,film=2,value=3");
  CHECK(listed(relation_of("buyer_id,sku_id\nann,mug\n")) == Strings{"ann mug 1"});
  CHECK(listed(relation_of("1,7,2\n1.0,7.0,3\n")) == Strings{"1 7 2", "1 7 3"});
  CHECK(listed(relation_of(",x,y\na,3,\nb,1,2\n", {.columns = "matrix"})) ==
        Strings{"a x 3", "b x 1", "b y 2"});
  CHECK(listed(relation_of("%%MatrixMarket matrix coordinate real general\n3 4 1\n2 4 2.5\n")) ==
        Strings{"2 4 2.5"});
  CHECK(relation_of("user,film,weight,plays\na,x,0.5,9\n").cells()[0].weights[0] == 0.5F);
}

TEST_CASE("relations: one odd value does not change the kind", "[io]") {
  const auto with = [](const std::string& odd, const auto& usual) {
    return relation_of(lines_of(40, [&](int k) {
      return joined('u', k % 7, ",f", k, ',', k == 17 ? odd : joined(usual(k)));
    }));
  };
  for (const char* odd : {"1", "0", "2", "-1"}) {
    CHECK(is(with(odd, [](int) { return 1; }), Loss::bernoulli, Unlisted::zero));
  }
  const auto thumbs = [](int k) { return k % 2 ? 1 : -1; };
  CHECK(is(with("0", thumbs), Loss::bernoulli, Unlisted::missing));
  CHECK(listed(with("1", thumbs))[0] == "u0 f0 0");
  CHECK_ERROR(with("3", thumbs), "line 18, column 3");
}

TEST_CASE("relations: triples in other orders, and with stray quotes", "[io]") {
  for (const char* text : {"source,target,type\n5,6,0\n6,7,0\n", "2\n5 6 0\n6 7 0\n",
                           "node1,rel,node2,notes\n5,0,6,ok\n6,0,7,\n"}) {
    INFO(text);
    CHECK(listed(triples_of(text)) == Strings{"5 6 1", "6 7 1"});
  }
  CHECK(listed(triples_of("a\tp\t\"b\nb\tp\tc\nc\tp\t12\"\n")) ==
        Strings{"a \"b 1", "b c 1", "c 12\" 1"});
  const auto last = [](int k) {
    return joined('e', k % 13, ",e", 3 * k % 13, k % 2 ? ",likes" : ",knows");
  };
  CHECK_ERROR(triples_of(lines_of(30, last)), "head=1,relation=3,tail=2");
  CHECK_ERROR(triples_of("<a> <p> <b> .\n"), "N-Triples");
}

}  // namespace io_test::relations
