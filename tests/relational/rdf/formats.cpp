#include <string>
#include <utility>

#include "catch.hpp"
#include "io/scratch.hpp"
#include "sca/io/rdf.hpp"

namespace rdf_test {

using sca::io::parse_sparql;
using Case = std::pair<const char*, const char*>;

inline std::string patterns_of(const std::string& text) {
  std::string result;
  for (const auto& pattern : parse_sparql(text).patterns) {
    for (const auto& term : pattern)
      result.append(term.variable ? "?" : "").append(term.text) += ' ';
    result += '|';
  }
  return result;
}

TEST_CASE("SPARQL is read as it is typed") {
  const auto query = parse_sparql("# Who?\r\nsElEcT distinct*{?b :p $a.?a :p [],_:c}limit 010#.");
  CHECK(query.select == std::vector<std::string>{"b", "a"});
  CHECK((query.distinct && query.limit == 10U && !query.ask));
  CHECK(parse_sparql("ask where {}").ask);
  CHECK(parse_sparql("ASK {} LIMIT 99999999999999999999999").limit > 1'000'000U);
  const auto paged = parse_sparql(
      "SELECT * { FILTER(?a!=?b && :c = ?a) ?a :p ?b FILTER (?b = 'x'). ?b :p ?a } OFFSET 3 LIMIT "
      "2");
  CHECK((paged.offset == 3 && paged.limit == 2U && paged.patterns.size() == 2));
  REQUIRE(paged.filters.size() == 3);
  CHECK((!paged.filters[0].equal && paged.filters[1].equal && paged.filters[1].left.text == "c"));

  const Case cases[] = {
      {"BASE <http://a/b/c> PREFIX x: <d#> ASK { <../e> x:p <urn:f> }",
       "http://a/e http://a/b/d#p urn:f |"},
      {"ASK { :00260881 :co-occurs_with <New York>. }", "00260881 co-occurs_with New York |"},
      {"PREFIX : <x#> PREFIX a: <y/> ASK { :s a:p.q a:\\(%20. }", "x#s y/p.q y/(%20 |"},
      {"ASK { ?s :p ?a, ?b ;; :q ?c ; . }", "?s p ?a |?s p ?b |?s q ?c |"},
      {"ASK { [ :p [ :q _:b ] ] :r [] }", "?1[] q ?_:b |?0[] p ?1[] |?0[] r ?2[] |"},
      {"ASK { ?é a :limit }", "?é http://www.w3.org/1999/02/22-rdf-syntax-ns#type limit |"},
      {R"(ASK { :s :p 'a"#\u00e9\t'@EN-gb, "" })", "s p \"a\\\"#é\t\"@en-gb |s p \"\" |"},
      {"ASK { :s :p '''a\n'b''' ^^ <t> }", "s p \"a\\n'b\"^^<t> |"},
      {"ASK { :s :p 1. }", "s p \"1\"^^<http://www.w3.org/2001/XMLSchema#integer> |"},
      {"ASK { :s :p -.5 }", "s p \"-.5\"^^<http://www.w3.org/2001/XMLSchema#decimal> |"},
      {"ASK { :s :p 1e3 }", "s p \"1e3\"^^<http://www.w3.org/2001/XMLSchema#double> |"},
      {"ASK { :s :p TRUE }", "s p \"true\"^^<http://www.w3.org/2001/XMLSchema#boolean> |"}};
  for (const auto& [text, expected] : cases) CHECK(patterns_of(text) == expected);
}

TEST_CASE("SPARQL that is not supported is refused by name, and an error has its place") {
  const Case cases[] = {
      {"ASK { ?s ?p ?o\n  filter(?o > 1) }", "query, line 2, column 13: expected a FILTER like"},
      {"ASK { ?s ?p ?o ; OPTIONAL { ?o ?p ?s } }", "OPTIONAL is not"},
      {"ASK { { ?s :p ?o } UNION { ?s :q ?o } }", "UNION or a subquery, is not"},
      {"ASK { SELECT * { ?s ?p ?o } }", "a subquery is not"},
      {"SELECT * { ?s ?p ?o } order by ?s", "ORDER BY is not"},
      {"ASK { ?s ?p ?o FILTER regex(?o, 'a') }", "only = and != are supported"},
      {"SELECT * FROM <g> { ?s ?p ?o }", "FROM is not"},
      {"SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", "aggregate"},
      {"CONSTRUCT { ?s ?p ?o } { ?s ?p ?o }", "CONSTRUCT is not"},
      {"ASK { ?s :p/:q ?o }", "property path"},
      {"ASK { ?s :p? ?o }", "property path"},
      {"ASK { ?s :p ?o ; ^:q ?o }", "property path"},
      {"ASK { ?s (:p|:q) ?o }", "property path"},
      {"ASK { ?s :p (1 2) }", "a collection is not"},
      {"ASK { << ?s ?p ?o >> :q 1 }", "a quoted triple is not"},
      {"ASK { ?é rdf:type ?o }", "column 10: the prefix rdf: is not declared"},
      {"ASK { ?s isa ?o }", "expected a predicate, but found \"isa\"; write a plain id as :id"},
      {"ASK { ?s :p ?o ?o :p ?s }", "column 16: expected a pattern, a dot"},
      {"ASK { ?s :p 'open }", "column 13: expected an object"},
      {"ASK { ?s :p '\\uD800' }", "is no character"},
      {"ASK { ?s :p ?o", "but found the end"},
      {"SELECT * {} LIMIT -1", "expected a whole number"},
      {"", "line 1, column 1: expected PREFIX, SELECT or ASK"}};
  for (const Case& given : cases) CHECK_ERROR(parse_sparql(given.first), given.second);

  std::string deep = "ASK {";
  for (int k = 0; k < 100'000; ++k) deep += "[ :p ";
  CHECK_ERROR(parse_sparql(deep), "the limit of 32 patterns");
}

TEST_CASE("N-Triples give each term one id, and errors their line") {
  const Scratch scratch;
  const auto read = [&](const std::string& text) {
    scratch.write("graph.nt", text);
    sca::relational::Data data;
    sca::io::read_ntriples(scratch / "graph.nt", data);
    return data;
  };
  const sca::relational::Data data = read(
      "\xEF\xBB\xBF# A comment\r\n\r\n"
      "<x:s> <x:p> \"caf\\u00E9\\n\"@EN . # Another\r\n"
      "_:b1\t<x:p>\t\"x:s\"^^<http://www.w3.org/2001/XMLSchema#string>.\n"
      "_:b1 <x:p> \"x:s\" .");
  const sca::relational::Names& ids = data.schema().ids(0);
  CHECK(std::vector(ids.begin(), ids.end()) ==
        std::vector<std::string>{"x:s", "\"café\\n\"@en", "_:b1", "\"x:s\""});
  CHECK(data.schema().relations().at(0).unlisted == sca::relational::Unlisted::zero);

  for (const char* line :
       {"<x:s> <x:p> <x:o>", "<x:s> <x:p> .", "s\tp\to", "<x:s> <x:p> \"open .",
        "<x:s> x:p <x:o> .", "\"s\" <x:p> <x:o> .", "@prefix x: <x:> .",
        "<x:s> <x:p> <x:o> <x:g> .", "<x:s> <x:p> <x:o> . junk", "<x:s> <x:p> <x:o> ;",
        "<x:s> <x:p> 1 .", "<x:s> <x:p> [] .", "[] <x:p> <x:o> ."}) {
    CAPTURE(line);
    CHECK_ERROR(read(std::string("<x:s> <x:p> <x:o> .\n").append(line)), "graph.nt, line 2: ");
  }
  CHECK_ERROR(read("# Nothing\n"), "there are no triples");
}

}  // namespace rdf_test
