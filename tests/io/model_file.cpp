#include "sca/io/model_file.hpp"

#include <cmath>
#include <limits>
#include <string>

#include "files.hpp"
#include "sca/io/detail/model/format.hpp"
#include "sca/support/random.hpp"
#include "sca/table/table.hpp"
#include "scratch.hpp"

namespace model_file_test {

using namespace sca;
using FullDouble = SCAModel<FullMetric<double>>;

std::string version_1() { return content_of(io_test::fixture("model_v1.json")); }

io::SavedModel<> parsed(const std::string& text) {
  return io::detail::parse_model({"model", text});
}

io::SavedModel<> with(const std::string& old_text, const std::string& new_text) {
  std::string text = version_1();
  return parsed(text.replace(text.find(old_text), old_text.size(), new_text));
}

TEMPLATE_TEST_CASE("A saved model comes back bit for bit", "", FullMetric<float>,
                   FullMetric<double>, DiagonalMetric<float>, DiagonalMetric<double>) {
  using Scalar = typename TestType::Scalar;
  const bool extras = GENERATE(false, true);
  Random random(1);
  std::vector<Component<TestType>> components;
  for (int k = 0; k < 3; ++k) {
    Matrix<Scalar> factor =
        random.normal(TestType::has_rank ? k + 1 : 1, 4).template cast<Scalar>();
    factor(0, 0) =
        k == 0 ? std::numeric_limits<Scalar>::denorm_min() : std::numeric_limits<Scalar>::max();
    std::optional<Gate> gate;
    if (extras) gate = Gate{random.normal(4, 1), random.normal()};
    TestType metric(factor);
    if constexpr (ScaledMetric<TestType>) {
      if (extras) metric = TestType(factor.topRows(k), random.normal(4, 1).template cast<Scalar>());
    }
    components.emplace_back(metric, random.normal(), random.uniform(), gate);
  }
  const auto model = SCAModel<TestType>::from_parameters(
      NoisyOr<TestType>(
          components, {random.uniform(), random.normal()},
          extras ? Encoder(Encoder::Kind::cosine, random.normal(4, 1), 2.5) : Encoder()),
      extras ? ModelOptions{3, 1, true, Scaling::tfidf, 0.1, 0.2, 0.3, false} : paper_recipe(3),
      random.uniform());
  const io::ModelNotes notes{{"a\"b\\\n", "größe", "gr\xF6\xDF", std::string("\0", 1)}, "\xFF"};

  const Scratch folder;
  io::save_model(folder / "model", model, notes);
  CHECK(folder.files() == 1);
  CHECK(std::holds_alternative<SCAModel<TestType>>(io::load_model(folder / "model").model));
  const auto [back, back_notes] = io::load_model<SCAModel<TestType>>(folder / "model");
  CHECK(back_notes.features == notes.features);
  CHECK(back_notes.id_column == notes.id_column);
  CHECK(!back_notes.held_out);
  CHECK(back.chosen() == model.chosen());
  CHECK(back.calibration().slope == model.calibration().slope);
  CHECK(back.calibration().offset == model.calibration().offset);
  CHECK(back.threshold() == model.threshold());
  CHECK(back.encoder().kind() == model.encoder().kind());
  CHECK(back.encoder().whole_row() == model.encoder().whole_row());
  CHECK(back.encoder().weights() == model.encoder().weights());
  REQUIRE(back.components().size() == 3);
  REQUIRE(back.gated() == extras);
  for (int k = 0; k < 3; ++k) {
    CHECK(back.component(k).projection() == components[k].projection());
    CHECK(back.component(k).bias() == components[k].bias());
    CHECK(back.component(k).reliability() == components[k].reliability());
    if (!extras) continue;
    CHECK(back.component(k).gate()->weights == components[k].gate()->weights);
    CHECK(back.component(k).gate()->offset == components[k].gate()->offset);
  }
}

TEST_CASE("A model's file grows with the columns in use") {
  Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(2, 100000);
  factor.col(7) << 1.5, -2;
  factor(1, 99999) = 3;
  const Eigen::VectorXd weights = factor.row(1).array() + 4;
  std::string text = io::detail::model_text(
      FullDouble::from_parameters(NoisyOr<FullMetric<double>>(
          {Component(FullMetric<double>(factor, factor.row(0)), 0, 1, Gate{weights})}, {},
          Encoder(Encoder::Kind::tfidf, weights))),
      {});
  CHECK(text.size() < 2000);
  const auto back = std::get<FullDouble>(parsed(text).model);
  CHECK((back.component(0).metric().factor() == factor));
  CHECK(back.component(0).metric().scales()[7] == 1.5);
  CHECK((back.encoder().weights() == weights));
  CHECK_ERROR(parsed(std::string(text).replace(text.find("100000"), 6, "2000000000")),
              "past the limit");
  CHECK_ERROR(parsed(text.replace(text.find("99999"), 5, "100000")),
              "below the number of features");
}

TEST_CASE("A version 1 file keeps its meaning") {
  const auto [model, notes] = io::load_model<FullDouble>(io_test::fixture("model_v1.json"));
  // Worked out from the formulas, apart from the library.
  CHECK(std::abs(model.similarity(Eigen::Vector2d(4, 1), Eigen::Vector2d(1, 4)) - 0.4994622) <
        1e-5);
  CHECK(notes.features == io_test::Strings{"height", "gr\xF6\xDF\x65"});
  REQUIRE(notes.held_out);
  CHECK(notes.held_out->quality.auc == 0.875);
  CHECK(notes.held_out->quality.calibration_curve.at(1).observed == 0.25);
  CHECK(model.threshold() == 0.5);
  const std::string migrated = io::detail::write_model(model, notes);
  CHECK(std::get<FullDouble>(parsed(migrated).model)
            .log_odds(Eigen::Vector2d(4, 1), Eigen::Vector2d(1, 4)) ==
        model.log_odds(Eigen::Vector2d(4, 1), Eigen::Vector2d(1, 4)));
}

TEST_CASE("A version 2 file keeps its meaning") {
  const auto [model, notes] = io::load_model<FullDouble>(io_test::fixture("model_v2.json"));
  // The rows become (0.6, 0.8) and (1, 0). The second has one cell where a whole row has two.
  const double distance =
      std::pow(0.4 * 1 - 0.8 * 0.5, 2) + std::pow(0.4 * 2, 2) + std::pow(0.8 * 1, 2);
  const double fires = 0.75 * 2 / (std::exp(distance) + 1);
  const double log_odds = 0.25 * std::log(fires / (1 - fires)) + 0.75 * -12;
  CHECK(std::abs(model.log_odds(Eigen::Vector2d(3, 2), Eigen::Vector2d(7, 0)) - log_odds) < 1e-5);
  CHECK(model.threshold() == 0.125);
  REQUIRE(notes.gain);
  CHECK(notes.gain->measure == Measure::class_accuracy);
  CHECK(io::detail::write_model(model, notes) == content_of(io_test::fixture("model_v2.json")));
}

TEST_CASE("A reloaded model scores the same, and trains on from the saved loss") {
  Random random(2);
  const Eigen::MatrixXd items = random.normal(40, 3);
  Pairs pairs;
  for (Index i = 0; i < 40; ++i) {
    for (Index j = 0; j < i; ++j)
      pairs.add(i, j, std::abs(items(i, 0) - items(j, 0)) + random.uniform() < 1);
  }
  FullDouble model(GENERATE(ModelOptions{.components = 2, .gates = true}, paper_recipe(2)));
  const FitReport first = model.fit(items, pairs, {.holdout = Holdout::none, .max_iterations = 5});
  const Scratch folder;
  io::save_model(folder / "model", model);
  FullDouble back = io::load_model<FullDouble>(folder / "model").model;
  CHECK(back.log_odds(items, pairs) == model.log_odds(items, pairs));

  const FitOptions further{.max_iterations = 3, .warm_start = true};
  const FitReport second = back.fit(items, pairs, further);
  CHECK(std::abs(second.history.front().loss - first.history.back().loss) < 1e-6);
  model.fit(items, pairs, further);
  CHECK(back.log_odds(items, pairs) == model.log_odds(items, pairs));
}

TEST_CASE("A model file that is cut short anywhere is refused") {
  const std::string text = version_1();
  for (std::size_t size = 30; size + 1 < text.size(); size += 7) {
    CHECK_ERROR(parsed(text.substr(0, size)), "model: the model file is cut short");
  }
}

TEST_CASE("A wrong or damaged model file gets a message that names the fault") {
  CHECK_ERROR(parsed("a,b\n1,2\n"), "not an sca model file");
  CHECK_ERROR(parsed(R"({"format": "other"})"), "not an sca model file");
  CHECK_ERROR(parsed(std::string(100000, '[') + std::string(100000, ']')), "not an sca model");
  CHECK_ERROR(with("\"version\": 1", "\"version\": 7"),
              "version 7, but this sca reads up to version 2");
  CHECK_ERROR(with("\"full\"", "\"banded\""), "metric has the unknown value \"banded\"");
  CHECK_ERROR(with("\"full\"", "\"diagonal\""), "factor is one row");
  CHECK_ERROR(with("\"features\": 2", "\"features\": 2000000000"), "must have 2000000000");
  CHECK_ERROR(with("\"features\": 2", "\"features\": -2"), "features must be a whole number");
  CHECK_ERROR(with("[0.0,3.0]", "[0.0]"), "components[0].factor[1] has 1 entries");
  CHECK_ERROR(with("[0.0,3.0]", "[0.0,null]"), "components[0].factor[1][1] must be a number");
  CHECK_ERROR(with("[0.0,3.0]", "[0.0,1e999]"), "damaged");
  CHECK_ERROR(with("\"bias\"", "\"bais\""), "components[0].bias is missing");
  CHECK_ERROR(with("\"gate\"", "\"gaet\""), "components[0].gate is missing");
  CHECK_ERROR(with("\"tfidf\":", "\"tfdif\":"), "tfidf is missing");
  CHECK_ERROR(with("0.9,", "1.9,"), "a reliability is 1.9");
  CHECK_ERROR(with("246", "256"), "feature_names[1] must be text");
  CHECK_ERROR(io::load_model<SCAModel<DiagonalMetric<float>>>(io_test::fixture("model_v1.json")),
              "a full metric in double, but a diagonal metric in float was asked for");
}

TEST_CASE("A save that fails leaves the old file, and nothing else") {
  const Scratch folder;
  folder.write("model", "old");
  const io::AnyModel model = parsed(version_1()).model;
  CHECK_ERROR(io::save_model(folder / "model", FullDouble()), "not fitted");
  CHECK_ERROR(io::save_model(folder / "model", model, {.features = {"one"}}), "1 names for 2");
  CHECK_ERROR(io::save_model(folder / "absent/model", model), "cannot write");
  CHECK_ERROR(io::check_writable(folder.path()), "give the name of a file");
  io::check_writable(folder / "model");
  CHECK(folder.read("model") == "old");
  CHECK(folder.files() == 1);
}

TEST_CASE("Replacing a file keeps its permissions, and a link to it") {
  namespace fs = std::filesystem;
  const Scratch folder;
  folder.write("file", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "file", owner_only);
  fs::create_symlink("file", folder / "link");
  io::write_file(folder / "link", "new");
  CHECK(folder.read("file") == "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "file").permissions() == owner_only);
}

TEST_CASE("A model of a table comes back with its schema, and a damaged one is refused") {
  Table table;
  table.add("name", std::vector<std::string>{"Émile Roy", "emile roy", "Ann Roy", "ann roi", ""});
  table.add("born", std::vector<std::string>{"31/1/1990", "31/1/1990", "2/3/1985", "", "4/4/2000"});
  table.add("tags", std::vector<std::string>{"a|b", "a", "c|b", "c", "d"});
  table.add("place", Random(0).normal(5, 3));
  Pairs pairs;
  for (Index row = 0; row < 4; ++row) pairs.add(row, row + 1, row % 2 == 0);
  SCAModel model;
  model.fit(table, pairs);
  std::string text = io::detail::model_text(model, {.sentences = "Same name.\n"});
  const auto [loaded, notes] = parsed(text);
  CHECK(std::get<SCAModel<>>(loaded).log_odds(table, pairs) == model.log_odds(table, pairs));
  CHECK(notes.sentences == "Same name.\n");
  text.replace(text.find("\"differs\""), 9, "\"gap\"");
  CHECK_ERROR(parsed(text), "suits its field");
}

}  // namespace model_file_test
