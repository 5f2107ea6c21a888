// sca::relational. Python changes no Data, Model or Ranker once it is made, so threads may share
// them.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <charconv>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "module.hpp"
#include "options.hpp"
#include "sca/io/relational_file.hpp"
#include "sca/relational/accuracy.hpp"
#include "text.hpp"
#include "work.hpp"

namespace sca::python::relational {
namespace {

namespace rel = sca::relational;
using Texts = std::vector<std::string_view>;

/// The ids at one place of many cells. A number stands for its digits.
using IdColumn = std::variant<VectorIn<std::int64_t>, Texts>;

/// Calls visit(row, ids) for each row. The ids last until the next call.
template <class Visit>
void for_each_cell(const std::vector<IdColumn>& columns, const Visit& visit) {
  const std::size_t rows = std::visit([](const auto& ids) { return ids.size(); }, columns.at(0));
  std::vector<std::array<char, 20>> digits(columns.size());
  rel::Ids ids(columns.size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t place = 0; place < ids.size(); ++place) {
      if (const auto* texts = std::get_if<Texts>(&columns[place])) {
        ids[place] = (*texts)[row];
      } else {
        auto& text = digits[place];
        const std::int64_t number = std::get<0>(columns[place])(row);
        ids[place] = {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
      }
    }
    visit(row, ids);
  }
}

void add_relation(rel::Data& data, std::string_view name, const Texts& types,
                  const nb::dict& dictionary) {
  const Options given(dictionary);
  rel::RelationOptions options;
  options.loss = given.choice<rel::Loss>("loss", rel::loss_names).value_or(options.loss);
  options.unlisted =
      given.choice<rel::Unlisted>("unlisted", rel::unlisted_names).value_or(options.unlisted);
  given.read("weight", options.weight);
  given.read("biases", options.biases);
  data.add_relation(name, types, options);
}

void add_entities(rel::Data& data, std::string_view type, const IdColumn& ids) {
  for_each_cell({ids}, [&](std::size_t, const rel::Ids& one) { data.add_entity(type, one[0]); });
}

void add_cells(rel::Data& data, std::string_view name, const std::vector<IdColumn>& columns,
               const VectorIn<double>& values, const VectorIn<double>& weights) {
  without_gil([&] {
    for_each_cell(columns, [&](std::size_t row, const rel::Ids& ids) {
      data.add(name, ids, values(row), weights(row));
    });
  });
}

rel::ModelOptions model_options(const Options& given) {
  return {.rank = given.get<int>("rank"),
          .private_rank = given.get<int>("private_rank").value_or(0),
          .method = given.choice<rel::Method>("method", rel::method_names),
          .core = given.choice<rel::Core>("core", rel::core_names),
          .ridge = given.get<double>("ridge"),
          .choices = given.get<bool>("choices")};
}

nb::dict chosen_options(const rel::Model& model) {
  const rel::ModelOptions& chosen = model.chosen();
  nb::dict result;
  result["rank"] = chosen.rank;
  result["private_rank"] = chosen.private_rank;
  result["method"] = name_of(chosen.method, rel::method_names);
  result["core"] = name_of(chosen.core, rel::core_names);
  result["ridge"] = chosen.ridge;
  result["choices"] = chosen.choices;
  return result;
}

nb::dict report_of(const rel::FitReport& report) {
  nb::dict result;
  result["summary"] = (std::ostringstream() << report).str();
  result["stop"] = name_of(report.stop, stop_names);
  result["history"] = report.history;
  result["validation_loss"] = report.validation_loss;
  result["gap"] = report.certificate.transform(&rel::Certificate::gap);
  result["seconds"] = report.seconds;
  return result;
}

/// With a `start`, the fit goes on from a copy of it.
std::pair<rel::Model, nb::dict> fit(const rel::Data& data, const rel::Data& validation,
                                    const rel::Model* start, const nb::dict& dictionary,
                                    const std::optional<nb::callable>& listener) {
  const Options given(dictionary);
  rel::FitOptions options{.validation = validation,
                          .max_iterations = given.get<int>("max_iterations"),
                          .progress = progress_for(listener),
                          .warm_start = start != nullptr};
  given.read("seed", options.seed);
  given.read("threads", options.threads);
  given.read("holdout", options.holdout);
  rel::Model model = start ? *start : rel::Model(model_options(given));
  const rel::FitReport report = without_gil([&] { return model.fit(data, options); });
  return {std::move(model), report_of(report)};
}

rel::Model folded_in(const rel::Model& model, const rel::Data& data, int threads) {
  return without_gil([&] {
    rel::Model grown = model;
    grown.fold_in(data, threads);
    return grown;
  });
}

/// It matches PREDICTION in relational.py.
struct Predicted {
  double value, score, variance;
  bool unseen;

  static Predicted of(const rel::Prediction& prediction) {
    return {prediction.value, prediction.score,
            prediction.variance.value_or(std::numeric_limits<double>::quiet_NaN()),
            prediction.unseen};
  }
};

Array<std::uint8_t> predict(const rel::Model& model, std::string_view name,
                            const std::vector<IdColumn>& columns) {
  return to_records(without_gil([&] {
    const int relation = model.schema().relation(name);
    rel::Cells cells{static_cast<int>(columns.size())};
    for_each_cell(columns, [&](std::size_t, const rel::Ids& ids) {
      cells.add(model.schema().locate(relation, ids).data(), 0, 1);
    });
    std::vector<Predicted> result;
    for (const auto& one : model.predict(relation, cells)) result.push_back(Predicted::of(one));
    return result;
  }));
}

/// For each completion: the position of its query, its id, and its prediction.
std::tuple<Array<Index>, std::vector<Text>, Array<std::uint8_t>> top(
    const rel::Ranker& ranker, std::string_view name, const std::vector<IdColumn>& columns,
    Index open, Index count, int threads) {
  std::vector<Index> asked;
  std::vector<Text> ids;
  std::vector<Predicted> predictions;
  without_gil([&] {
    std::vector<std::vector<std::string>> texts;
    for_each_cell(columns, [&](std::size_t, const rel::Ids& given) {
      texts.emplace_back(given.begin(), given.end());
    });
    std::vector<rel::OpenIds> queries;
    for (const auto& given : texts) {
      rel::OpenIds& query = queries.emplace_back(given.begin(), given.end());
      query.insert(query.begin() + open, rel::open_id);
    }
    for (Index query = 0; auto& found : ranker.top_of_each(name, queries, count, threads)) {
      asked.insert(asked.end(), found.size(), query++);
      for (rel::Completion& completion : found) {
        ids.push_back({std::move(completion.id)});
        predictions.push_back(Predicted::of(completion));
      }
    }
  });
  return {to_array(std::move(asked)), std::move(ids), to_records(std::move(predictions))};
}

std::pair<std::vector<Text>, std::vector<double>> similar(const rel::Model& model,
                                                          std::string_view type,
                                                          std::string_view id, Index count) {
  std::pair<std::vector<Text>, std::vector<double>> result;
  for (const auto& [other, cosine] : without_gil([&] { return model.similar(type, id, count); })) {
    result.first.push_back({other});
    result.second.push_back(cosine);
  }
  return result;
}

std::map<std::string, std::optional<double>> accuracy_of(const rel::Model& model,
                                                         const rel::Data& known,
                                                         const rel::Data& test, bool baseline,
                                                         int count, int threads) {
  const auto measure = baseline ? rel::baseline_accuracy : rel::accuracy;
  const auto found = without_gil([&] { return measure(model, known, test, {count, threads}); });
  return {{"rmse", found.rmse},
          {"precision", found.precision},
          {"ndcg", found.ndcg},
          {"mean_reciprocal_rank", found.mean_reciprocal_rank},
          {"hits", found.hits}};
}

std::pair<float, std::vector<Array<float>>> offsets(const rel::Model& model,
                                                    std::string_view name) {
  const int relation = model.schema().relation(name);
  const auto& factors = model.factors();
  detail::require(factors.has_biases(), "this model keeps no bias for each entity");
  std::vector<Array<float>> biases;
  for (int mode = 0; mode < factors.relation(relation).arity(); ++mode) {
    const auto& bias = factors.bias(relation, mode);
    biases.push_back(to_array(std::vector(bias.data(), bias.data() + bias.size())));
  }
  return {factors.mean(relation), std::move(biases)};
}

void bind_files(nb::class_<rel::Model>& model) {
  model
      .def_static("load",
                  [](const std::filesystem::path& path) {
                    return without_gil([&] { return io::load_relational_model(path); });
                  })
      .def("save",
           [](const rel::Model& self, const std::filesystem::path& path) {
             without_gil([&] { io::save_relational_model(path, self); });
           })
      .def("__getstate__",
           [](const rel::Model& self) {
             const std::string bytes = io::detail::write_relational(self);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](rel::Model* self, const nb::bytes& bytes) {
        new (self)
            rel::Model(io::detail::parse_relational({"the pickle", {bytes.c_str(), bytes.size()}}));
      });
}

}  // namespace
}  // namespace sca::python::relational

void sca::python::bind_relational(nb::module_& module) {
  using namespace sca::python::relational;
  nb::class_<rel::Data>(module, "Data")
      .def(nb::init<>())
      .def("add_relation", add_relation)
      .def("add_entities", add_entities)
      .def("add_cells", add_cells);

  nb::class_<rel::Model> model(module, "RelationalModel");
  bind_files(model);
  model
      .def_static("fit", fit, nb::arg("data"), nb::arg("validation"), nb::arg("start").none(),
                  nb::arg("options"), nb::arg("listener").none())
      .def_prop_ro("chosen", relational::chosen_options)
      .def("folded_in", folded_in)
      .def("predict", predict)
      .def("similar", similar)
      .def("accuracy", accuracy_of)
      .def("offsets", offsets)
      .def("types",
           [](const rel::Model& self, std::string_view relation) {
             return self.schema().types_of(self.schema().relation(relation));
           })
      .def("ids",
           [](const rel::Model& self, std::string_view type) { return texts_of(self.ids(type)); })
      .def("embeddings", [](const rel::Model& self, std::string_view type) {
        return to_array(self.embeddings(type));
      });

  nb::class_<rel::Ranker>(module, "Ranker")
      .def(nb::init<const rel::Model&, const rel::Data&>(), nb::keep_alive<1, 2>(),
           nb::call_guard<nb::gil_scoped_release>())
      .def("top", top);
}
