// The default against standardised Euclidean distance and cosine, on varied problems. The real ones
// are read from SCA_DATA_DIR, if that is set. It fails if the default is clearly behind on any.

#include "model/floor.hpp"

#include <cstdlib>
#include <filesystem>
#include <format>
#include <functional>
#include <iostream>

#include "sca/io/io.hpp"

namespace {

using floors::Examples;
using sca::Index;

constexpr std::uint64_t first_seed = 2027;
constexpr int draws = 5;
constexpr Index queries = 400;

const std::vector<floors::Design> generated{
    {.name = "8 items", .classes = 2, .items = 8},
    {.name = "30 items", .items = 30, .spread = 1.5},
    {.name = "2 features", .classes = 6, .features = 2, .spread = 0.4},
    {.name = "Classes far apart", .classes = 5, .spread = 0.3},
    {.name = "Classes barely apart", .classes = 2, .spread = 6},
    {.name = "60 items of 2,000 features", .items = 60, .features = 2000, .spread = 7},
    {.name = "300 items of 400 features", .classes = 10, .features = 400, .spread = 4},
    {.name = "100 columns of noise", .classes = 4, .features = 5, .spread = 0.7, .noise = 100},
    {.name = "Columns in mixed units", .spread = 1.5, .noise = 5, .units = true},
    {.name = "Rows of any length", .classes = 8, .features = 16, .lengths = true},
    {.name = "Rows of any length, 4 features",
     .classes = 6,
     .features = 4,
     .spread = 0.4,
     .lengths = true},
    {.name = "Heavy tails", .classes = 4, .heavy = true},
    {.name = "Heavy tails, 100 features",
     .classes = 6,
     .features = 100,
     .spread = 2,
     .heavy = true},
    {.name = "One class has 90%", .classes = 2, .items = 400, .spread = 2, .imbalance = 0.8},
    {.name = "One of 20 classes has 80%", .classes = 20, .items = 600, .imbalance = 0.8},
    {.name = "200 overlapping classes of 3", .classes = 200, .items = 600, .spread = 0.8},
    {.name = "The same with noise", .classes = 200, .items = 600, .spread = 0.8, .noise = 20},
    {.name = "2,000 classes of 2", .classes = 2000, .items = 4000, .features = 24, .spread = 0.7},
    {.name = "New identities",
     .classes = 150,
     .items = 600,
     .features = 128,
     .spread = 1.8,
     .unseen = true},
    {.name = "New identities of any length",
     .classes = 100,
     .items = 500,
     .features = 32,
     .lengths = true,
     .unseen = true},
    {.name = "Short texts", .classes = 6, .features = 2000, .words = 12},
    {.name = "Long texts", .classes = 20, .features = 1000, .spread = 2, .words = 200},
    {.name = "Texts by 100 new authors",
     .classes = 100,
     .features = 1000,
     .spread = 0.5,
     .words = 100,
     .unseen = true},
    {.name = "40 pairs", .classes = 5, .spread = 1.5, .pairs = 40},
    {.name = "300 pairs of 200 features",
     .classes = 30,
     .features = 200,
     .spread = 2.5,
     .pairs = 300},
    {.name = "Pairs with heavy tails", .classes = 10, .heavy = true, .pairs = 2000},
    {.name = "Pairs of texts", .classes = 30, .features = 1000, .words = 60, .pairs = 1000}};

/// With no file of `labels`, they are in the last column.
Examples examples(const std::filesystem::path& items, const std::filesystem::path& labels = {},
                  const std::string& column = {}) {
  const auto table = sca::io::read_items(
      items, {.label_column = labels.empty() ? "-1" : "",
              .ignored_columns = std::vector<std::string>(labels.empty(), "1")});
  const auto* const sparse = std::get_if<sca::SparseRows<double>>(&table.values);
  return {sparse ? Eigen::MatrixXd(*sparse)
                 : Eigen::MatrixXd(std::get<sca::RowMatrix<double>>(table.values)),
          sca::Labels(labels.empty() ? table.labels
                                     : sca::io::read_labels(labels, table, {.column = column}))
              .classes()};
}

/// Trains on `count` rows drawn at random, and tests on others.
floors::Outcome split(const Examples& all, Index count, Index pairs, std::uint64_t seed) {
  const std::vector<Index> order = sca::Random(seed).permutation(all.items.rows());
  const auto part = [&](Index begin, Index size) {
    Examples result{Eigen::MatrixXd(size, all.items.cols()), {}};
    for (Index i = 0; i < size; ++i) {
      result.items.row(i) = all.items.row(order[begin + i]);
      result.classes.push_back(all.classes[order[begin + i]]);
    }
    return result;
  };
  const Examples known = part(0, count);
  return compare(floors::fit(known, pairs, seed), known,
                 part(count, std::min(queries, all.items.rows() - count)), pairs > 0);
}

/// Prints the mean of the draws, and returns whether it is clearly behind.
bool report(const std::string& name, const std::function<floors::Outcome(std::uint64_t)>& run) {
  floors::Outcome mean;
  for (std::uint64_t seed = first_seed; seed < first_seed + draws; ++seed) {
    const floors::Outcome one = run(seed);
    mean = {mean.model + one.model / draws, mean.euclidean + one.euclidean / draws,
            mean.cosine + one.cosine / draws, std::hypot(mean.error, one.error / draws)};
  }
  std::cout << std::format("| {} | {:.1f} | {:.1f} | {:.1f} | {:+.1f} ± {:.1f}{} |\n", name,
                           100 * mean.euclidean, 100 * mean.cosine, 100 * mean.model,
                           100 * mean.lead(), 100 * mean.error,
                           mean.clearly_behind() ? ", behind" : "")
            << std::flush;
  return mean.clearly_behind();
}

int report_real(const std::filesystem::path& data) {
  const std::filesystem::path nips = data / "nips0-12/network";
  const Examples digits =
      examples(data / "mnist/t10k-images-idx3-ubyte.gz", data / "mnist/t10k-labels-idx1-ubyte.gz");
  const Examples intents =
      examples(data / "banking77/minilm.npy", data / "banking77/queries.csv", "intent");
  const Examples words = examples(nips / "words.mtx.gz", nips / "papers.csv", "section");
  const Examples topics = examples(nips / "topics.csv", nips / "papers.csv", "section");
  const Examples cora = examples(data / "cora/cora.content.gz");

  int behind = 0;
  const auto add = [&](const std::string& name, const Examples& all, Index count, Index pairs = 0) {
    behind += report(name, [&](std::uint64_t seed) { return split(all, count, pairs, seed); });
  };
  add("MNIST pixels, 50 images", digits, 50);
  add("MNIST pixels, 600 images", digits, 600);
  add("Banking77 embeddings, 300 queries", intents, 300);
  add("Banking77 embeddings, 300 pairs", intents, 1000, 300);
  add("NIPS words, 400 papers", words, 400);
  add("NIPS topics, 100 papers", topics, 100);
  add("Cora words, 140 papers", cora, 140);
  add("Cora words, 1,000 pairs", cora, 1000, 1000);
  return behind;
}

}  // namespace

int main() {
  std::cout << "| Problem | Euclidean | Cosine | Default | Lead |\n|---|---|---|---|---|\n";
  int behind = 0;
  for (const floors::Design& design : generated) {
    behind += report(design.name, [&](std::uint64_t seed) { return run(design, queries, seed); });
  }
  if (const char* data = std::getenv("SCA_DATA_DIR")) behind += report_real(data);
  return behind > 0;
}
