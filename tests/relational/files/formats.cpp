#include "io/scratch.hpp"
#include "relational/cinema.hpp"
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
    sca::io::detail::ArrayReader arrays(folder / "model");
    std::string json = arrays.text("model.json");
    return sca::io::detail::read_relational(
        {"model", json.replace(json.find(from), from.size(), to)},
        [&](const auto& root) { return sca::io::detail::ModelReader(root, arrays).model(); });
  };
  CHECK(same_bits(model, load(text)));
  CHECK_ERROR(load(text.substr(0, text.size() / 2)), "cut short");
  std::string flipped = text;
  flipped[text.find("embeddings_0.npy") + 200] ^= 1;
  CHECK_ERROR(load(flipped), "embeddings_0 fails its checksum");
  CHECK_ERROR(load("{\"format\": \"sca-model\"}"), "not a relational model");
  CHECK_ERROR(changed("\"version\": 3", "\"version\": 4"),
              "version 4, but this sca reads up to version 3");
  CHECK_ERROR(changed("\"rank\": 2", "\"rank\": 4000"), "by 4016 numbers");
  CHECK_ERROR(changed("\"count\": 7", "\"count\": 2000000000"), "id_ends_0 must have");
  CHECK_ERROR(changed("\"loop\"", "\"other\""), "loop is missing");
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
}

TEST_CASE("a saved model ranks and folds in as it did") {
  const int kind = GENERATE(0, 1, 2);
  Data data = Cinema::data(kind == 0 ? RelationOptions{} : links);
  data.add_relation("genre", {"film", "genre"}, links);
  for (Index film = 4; film < Cinema::films; ++film) data.add("genre", {id(film), id(film % 4)});
  Model model({.rank = 4, .method = kind == 2 ? std::optional(Method::softmax) : std::nullopt});
  model.fit(data);
  const std::string text = sca::io::detail::write_relational(model);
  const Model loaded = sca::io::detail::parse_relational({"model", text});
  CHECK(sca::io::detail::write_relational(loaded) == text);
  CHECK(loaded.chosen() == model.chosen());
  data.add("y", {"new", "5"});
  data.add("genre", {"late", "2"});
  const auto all_of = [](const Completion& c) { return std::tuple(c.id, c.score, c.value); };
  for (const OpenIds& query :
       {OpenIds{"3", open_id}, {"new", open_id}, {"nobody", open_id}, {open_id, "late"}}) {
    CHECK(std::ranges::equal(Ranker(model, data).top("y", query, 9),
                             Ranker(loaded, data).top("y", query, 9), {}, all_of, all_of));
  }
}

TEST_CASE(
    "factorizations of format version 2 still give their predictions, also when saved again") {
  const auto load = [again = GENERATE(false, true)](const std::string& name) {
    const Model model = sca::io::load_relational_model(SCA_TEST_DIR "/io/fixtures/" + name);
    return again
               ? sca::io::detail::parse_relational({name, sca::io::detail::write_relational(model)})
               : model;
  };
  const Model sampled = load("relational_v2_gibbs.json");
  CHECK(near(sampled.predict("rates", {"b", "y"}).value, 1.7084363, 1e-6));
  CHECK(near(*sampled.predict("rates", {"new", "x"}).variance, 1.8595961, 1e-6));
  CHECK(near(load("relational_v2_softmax.json").predict("q", {"c", "a"}).value, 2.4866366, 1e-6));
}

TEST_CASE("a factorization of format version 1 still gives its predictions") {
  const Model model =
      sca::io::load_relational_model(SCA_TEST_DIR "/io/fixtures/relational_v1.json");
  CHECK(near(model.predict("rates", {"b", "y"}).value, 8.174688, 1e-6));
  CHECK(near(model.predict("trusts", {"a", "b"}).value, 0.963345, 1e-6));
}

}  // namespace relational_test
