// Our side of benchmarks/large.py. It reads a job's arrays from a folder, works on one thread, and
// prints what it measured as names and numbers.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "sca/hnsw.hpp"
#include "sca/index/item_index.hpp"
#include "sca/io/items.hpp"
#include "sca/io/model_file.hpp"
#include "sca/tasks/synthetic.hpp"
#include "stopwatch.hpp"

namespace {

namespace fs = std::filesystem;
using sca::Index;

sca::RowMatrix<double> array_at(const fs::path& path) {
  return std::get<0>(sca::io::read_items(path).values);
}

void show(const std::string& name, double value) { std::cout << name << ' ' << value << '\n'; }

/// Writes the model too.
void classify(const fs::path& folder) {
  const auto items = array_at(folder / "items.npy");
  const auto queries = array_at(folder / "queries.npy");
  const auto truth = array_at(folder / "truth.npy");
  const Eigen::VectorXi classes = array_at(folder / "labels.npy").cast<int>();
  const sca::Labels labels(classes);
  sca::RuntimeModel model(sca::SCAModel<>(), 1);
  show("fit", processor_seconds([&] { model.fit(items, labels, {.threads = 1}); }));
  sca::io::save_model(folder / "model.json", model.any());
  std::optional<sca::RuntimeClassifier> classifier;
  show("classifier", processor_seconds([&] { classifier = model.classifier(items, labels); }));
  std::vector<sca::Prediction> predictions;
  show("predict", processor_seconds([&] { predictions = classifier->predict(queries); }));
  double wrong = 0;
  for (Index i = 0; i < truth.rows(); ++i) wrong += std::stod(predictions[i].label) != truth(i);
  show("error", 100 * wrong / static_cast<double>(truth.rows()));
}

/// Writes the default's model of the paper's synthetic data, with two respects of six features.
void respects(const fs::path& folder) {
  const sca::SyntheticData data = sca::make_synthetic({.features = 12, .components = 2});
  sca::SCAModel<> model;
  model.fit(data.items, data.training, {.threads = 1});
  sca::io::save_model(folder / "model.json", model);
}

/// Writes the true hits and each component's vectors too, for the peer.
void search(const fs::path& folder) {
  constexpr Index sampled_items = 10000;
  const sca::RuntimeModel model(sca::io::load_model(folder / "model.json").model, 1);
  const auto items = array_at(folder / "items.npy");
  const auto queries = array_at(folder / "queries.npy");
  sca::SearchHits hits(queries.rows());
  const auto one_by_one = [&](const auto& index) {
    const double time = processor_seconds([&] {
      for (Index query = 0; query < queries.rows(); ++query) {
        hits[query] = index.search(queries.row(query))[0];
      }
    });
    return time / static_cast<double>(queries.rows());
  };
  show("exact", one_by_one(model.search_index(items)));
  const sca::SearchHits truth = hits;

  sca::ItemIndex index(model, sca::hnsw);
  show("build", processor_seconds([&] { index.add(items); }));
  show("graphs", static_cast<double>(index.graphs()));
  show("query", one_by_one(index));
  std::ofstream best(folder / "best.txt");
  double found = 0;
  for (Index query = 0; query < queries.rows(); ++query, best << '\n') {
    for (const sca::Hit& hit : truth[query]) {
      best << hit.item << ' ';
      found += std::ranges::contains(hits[query], hit.item, &sca::Hit::item);
    }
  }
  show("recall", found / static_cast<double>(truth.size() * truth[0].size()));

  std::vector<Index> some = index.numbers();
  some.resize(std::min(items.rows(), sampled_items));
  const double share = static_cast<double>(some.size()) / static_cast<double>(items.rows());
  show("neighbors", processor_seconds([&] { index.neighbors(some); }) / share);

  for (Index k = 0; k < model.shape().components(); ++k) {
    std::ofstream file(folder / ("vectors" + std::to_string(k)), std::ios::binary);
    for (const auto* rows : {&items, &queries}) {
      const sca::RowMatrix<float> vectors = model.transform(*rows, k).cast<float>();
      file.write(reinterpret_cast<const char*>(vectors.data()),
                 vectors.size() * Index{sizeof(float)});
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc == 3 ? argv[1] : "";
  const auto job = name == "classify"   ? classify
                   : name == "respects" ? respects
                   : name == "search"   ? search
                                        : nullptr;
  sca::detail::require(job != nullptr, "usage: large classify|respects|search FOLDER");
  job(argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
