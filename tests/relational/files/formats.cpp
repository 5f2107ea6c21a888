#include "io/scratch.hpp"
#include "relational/problems.hpp"
#include "sca/io/relational_file.hpp"
#include "sca/io/relations.hpp"

namespace relational_test {

inline Data ratings_of(const std::string& text, const sca::io::CellOptions& options = {}) {
  Data data;
  sca::io::detail::parse_relation({"cells", text}, data, "y", {"user", "film"}, options);
  return data;
}

TEST_CASE("a relation's file says what kind it is") {
  const auto is = [](const Data& data, Loss loss, Unlisted unlisted) {
    const Relation& relation = data.schema().relations()[0];
    return relation.loss == loss && relation.unlisted == unlisted;
  };
  CHECK(is(ratings_of("a,x\nb,y\n"), Loss::bernoulli, Unlisted::zero));
  CHECK(is(ratings_of("1 2 1\n2 3 NA\n"), Loss::bernoulli, Unlisted::zero));
  CHECK(is(ratings_of("a,x,1\nb,y,0\n"), Loss::bernoulli, Unlisted::missing));
  CHECK(is(ratings_of("a;x;1\r\nb;y;2,5\r\n"), Loss::gaussian, Unlisted::missing));
  CHECK(is(ratings_of("a,x,3\n", {Loss::poisson, Unlisted::zero}), Loss::poisson, Unlisted::zero));
  CHECK(ratings_of("1 2 4\n2 3 NA\n").cells()[0].weights == std::vector<float>{1, 0});

  for (const char* text :
       {"who,what,stars\na,x,4\n", "userID\tfilmID\n1\t2\n", "User,Film\na,x\n", "a,x\n"}) {
    CHECK(ratings_of(text).cells()[0].size() == 1);
  }
  CHECK(ratings_of("p,q\na,x\n", {.header = true}).cells()[0].size() == 1);
  CHECK_ERROR(ratings_of("a,x,1\nb,y,many\n"), "line 2, column 3");
  CHECK_ERROR(ratings_of("a,x,4x\nb,y,3\n"), "line 1, column 3");
  CHECK_ERROR(ratings_of("a,film\nb,x\n"), "may be a header");
  CHECK(ratings_of("film,user,stars\nx,a,4\n").schema().ids(0)[0] == "a");
  CHECK_ERROR(ratings_of("a,x,1\n,y,2\n"), "the id is empty");
  CHECK_ERROR(ratings_of("a,x,1,9\n"), "more than one way");
  CHECK_ERROR(ratings_of("a,x,1\nb,y,-2\n", {Loss::poisson}), "line 2: cell (b, y)");

  Data graph;
  sca::io::detail::parse_triples({"triples", "head\trelation\ttail\na b\tp\tc\nc\tq\ta b\n"}, graph,
                                 {});
  CHECK(graph.schema().relation_names().size() == 2);
  CHECK(graph.schema().ids(0).size() == 2);

  Data mixed;
  sca::io::detail::parse_triples({"triples", "a,likes,b,1\nb,rates,c,4\n"}, mixed, {});
  CHECK(is(mixed, Loss::bernoulli, Unlisted::zero));
  CHECK(mixed.schema().relations()[1].loss == Loss::gaussian);
}

TEST_CASE("a saved factorization gives the same bits, and a damaged one an error") {
  Data data = tangle(Loss::poisson, Unlisted::zero);
  data.add("0", {"caf\xE9", "\"\n"}, 2);
  const Core core = GENERATE(Core::identity, Core::complex, Core::full);
  const Model model = fitted(data, {.rank = 2, .private_rank = 2, .core = core}, 2);
  const Scratch folder;
  sca::io::save_relational_model(folder / "model", model);
  const Model loaded = sca::io::load_relational_model(folder / "model");
  CHECK(same_bits(model, loaded));
  CHECK(loaded.chosen() == model.chosen());
  CHECK(loaded.predict("0", {"caf\xE9", "\"\n"}).value ==
        model.predict("0", {"caf\xE9", "\"\n"}).value);

  const std::string text = folder.read("model");
  const auto load = [](const std::string& bytes) {
    return sca::io::detail::parse_relational({"model", bytes});
  };
  const auto changed = [&](const std::string& from, const std::string& to) {
    return load(std::string(text).replace(text.find(from), from.size(), to));
  };
  CHECK_ERROR(load(text.substr(0, text.size() / 2)), "cut short");
  CHECK_ERROR(load("{\"format\": \"sca-model\"}"), "not a relational model");
  CHECK_ERROR(changed("\"version\": 2", "\"version\": 3"),
              "version 3, but this sca reads up to version 2");
  CHECK_ERROR(changed("\"rank\": 2", "\"rank\": 4000"), "must have 4010");
  CHECK_ERROR(changed("\"1\",", "\"0\","), "distinct");
  CHECK_ERROR(changed("\"mean\"", "\"other\""), "mean is missing");
  CHECK_ERROR(sca::io::save_relational_model(folder / "model", Model()), "not fitted");
}

TEST_CASE("a saved Bayesian model keeps its variances") {
  Model model({.rank = 3, .method = GENERATE(Method::vb, Method::gibbs)});
  Data data = even_tangle(Loss::gaussian, Unlisted::missing);
  data.add("1", {"0", "0"}, 1e12);
  model.fit(data, {.max_iterations = 30});
  const std::string text = sca::io::detail::write_relational(model);
  const Model loaded = sca::io::detail::parse_relational({"model", text});
  CHECK(sca::io::detail::write_relational(loaded) == text);
  for (const Ids& cell : {Ids{"0", "1", "2"}, Ids{"new", "1", "2"}}) {
    CHECK(loaded.predict("4", cell).value == model.predict("4", cell).value);
    CHECK(loaded.predict("4", cell).variance == model.predict("4", cell).variance.value());
  }
  const std::string noise = "\"noise\": [";
  CHECK_ERROR(sca::io::detail::parse_relational(
                  {"model", std::string(text).insert(text.find(noise) + noise.size(), "-")}),
              "noise must be 0 or more");
}

TEST_CASE("a factorization of format version 1 still gives its predictions") {
  const Model model =
      sca::io::load_relational_model(SCA_TEST_DIR "/io/fixtures/relational_v1.json");
  CHECK(near(model.predict("rates", {"b", "y"}).value, 8.174688, 1e-6));
  CHECK(near(model.predict("trusts", {"a", "b"}).value, 0.963345, 1e-6));
}

}  // namespace relational_test
