// How time and memory grow. Each job runs in its own process, so that its peak memory is its own.
// Times are processor times, so set OMP_NUM_THREADS to 1.

#include <sys/resource.h>

#include <iostream>
#include <string>

#include "sca/sca.hpp"
#include "stopwatch.hpp"

namespace {

using sca::Index;
using Metric = sca::FullMetric<float>;
constexpr Index features = 64;
constexpr int components = 8;
constexpr Index batch_size = 20000;

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// Normal items, and an endless supply of pairs that the synthetic generator's metrics label.
struct World {
  explicit World(Index count) : items(count, features) {
    for (Index i = 0; i < items.size(); ++i) items(i) = static_cast<float>(random.normal());
  }

  sca::Pairs draw(Index count) {
    sca::Pairs pairs;
    pairs.reserve(count);
    while (pairs.size() < count) {
      const auto edges = sca::detail::sample_edges(
          items.rows(), std::min(batch_size, count - pairs.size()), {}, random);
      const Eigen::VectorXd log_odds = truth.log_odds(items, edges);
      for (Index i = 0; i < log_odds.size(); ++i)
        pairs.add(edges[i].first, edges[i].second, log_odds[i] > 0);
    }
    return pairs;
  }

  sca::Random random{2027};
  sca::RowMatrix<float> items;
  sca::NoisyOr<sca::FullMetric<double>> truth =
      sca::make_synthetic({.features = features, .components = components, .pairs = 20000}).truth;
};

void evaluation(World& world, Index count) {
  const sca::Pairs pairs = world.draw(count);
  const double before = peak_megabytes();
  const auto coordinates = sca::detail::training_coordinates(world.items, sca::Scaling::standardize,
                                                             std::numeric_limits<float>::max());
  sca::detail::KernelLikelihood<Metric, sca::LogisticSimilarity<float>> likelihood(
      world.items, coordinates, pairs, 1);
  const auto parameters = sca::detail::random_start(likelihood, {components, 16}, world.random);
  auto gradient = parameters;
  std::cout << median_seconds([&] { likelihood(parameters, gradient); }) << " s an evaluation, "
            << peak_megabytes() - before << " MB more\n";
}

void show_accuracy(World& world, const sca::SCAModel<Metric>& model, double time) {
  const sca::Pairs test = world.draw(100000);
  std::cout << "accuracy " << sca::Evaluation(model.log_odds(world.items, test), test).accuracy()
            << " in " << time << " s\n";
}

void full_batch(World& world, Index count) {
  const sca::Pairs pairs = world.draw(count);
  const double before = peak_megabytes();
  sca::SCAModel<Metric> model({.components = components, .rank = 16});
  const double time = processor_seconds([&] { model.fit(world.items, pairs); });
  std::cout << peak_megabytes() - before << " MB more, ";
  show_accuracy(world, model, time);
}

/// The default, and then one run of training with nothing left to choose.
void by_default(World& world, Index count) {
  const sca::Pairs pairs = world.draw(count);
  sca::SCAModel<Metric> model;
  show_accuracy(world, model, processor_seconds([&] { model.fit(world.items, pairs); }));
  sca::SCAModel<Metric> once(model.chosen());
  const double time =
      processor_seconds([&] { once.fit(world.items, pairs, {.holdout = sca::Holdout::none}); });
  std::cout << "once, with " << *model.chosen().components << " components of rank "
            << *model.chosen().rank << ": ";
  show_accuracy(world, once, time);
}

/// Links join items that are near in their first three features, or in the next three.
void links(World& world, Index count) {
  constexpr float near = 0.3;
  std::vector<sca::Edge> edges;
  while (std::ssize(edges) < count) {
    const Index u = world.random.below(world.items.rows());
    const Index v = world.random.below(world.items.rows());
    const auto gap = world.items.row(u) - world.items.row(v);
    if (std::min(gap.head(3).squaredNorm(), gap.segment(3, 3).squaredNorm()) < near) {
      edges.push_back(sca::detail::edge_of(u, v));
    }
  }
  sca::SCAModel<Metric> model;
  std::cout << processor_seconds([&] { model.fit(world.items, sca::Links(edges)); }) << " s, "
            << model.components().size() << " components\n";
}

/// Each pair is used once. The time leaves out drawing them.
void stream(World& world, Index count) {
  constexpr Index first = 200000;
  sca::SCAModel<Metric> model({.components = components, .rank = 16});
  const sca::Pairs sample = world.draw(first);
  double time = processor_seconds([&] { model.fit(world.items, sample); });
  std::cout << "after the first " << first << " pairs, ";
  show_accuracy(world, model, time);
  sca::StreamTrainer trainer(model, world.items);
  for (Index seen = first; seen < count; seen += batch_size) {
    const sca::Pairs batch = world.draw(batch_size);
    time += processor_seconds([&] { trainer.step(batch); });
  }
  show_accuracy(world, trainer.model(), time);
}

void labels(World& world, Index count) {
  std::vector<Index> classes(world.items.rows());
  for (Index& label : classes) label = world.random.below(100);
  const sca::Labels known(classes);
  std::cout << processor_seconds([&] { known.tags().sample(count); }) << " s to sample, "
            << processor_seconds([&] { known.mine(world.items); }) << " s to mine\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc == 4 ? argv[1] : "";
  const auto job = name == "evaluation" ? evaluation
                   : name == "fit"      ? full_batch
                   : name == "default"  ? by_default
                   : name == "links"    ? links
                   : name == "stream"   ? stream
                   : name == "labels"   ? labels
                                        : nullptr;
  if (!job) {
    std::cerr << "usage: scale evaluation|default|links|fit|stream|labels ITEMS PAIRS\n";
    return 2;
  }
  World world(std::stol(argv[2]));
  job(world, std::stol(argv[3]));
  std::cout << "peak " << peak_megabytes() << " MB\n";
}
