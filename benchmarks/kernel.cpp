// One evaluation on one thread, against this machine's limits of arithmetic and of the cache.

#include <iostream>

#include "sca/data/sampling.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/training/objective/kernel_likelihood.hpp"
#include "sca/training/starts.hpp"
#include "stopwatch.hpp"

namespace {

using sca::Index;

/// Multiply-adds on registers alone, in enough chains to keep every unit busy.
SCA_FLATTEN double peak_gigaflops() {
  using Packet = Eigen::Array<float, sca::detail::Tile<float>::width, 1>;
  constexpr int chains = 12;
  constexpr int steps = 10000000;
  volatile float opaque = 0.5F;
  const double time = median_seconds([&]() SCA_FLATTEN {
    const Packet half = Packet::Constant(static_cast<float>(opaque));
    std::array<Packet, chains> sums;
    sca::detail::unrolled<chains>([&](int i) { sums[i].setConstant(static_cast<float>(i)); });
    for (int step = 0; step < steps; ++step) {
      sca::detail::unrolled<chains>([&](int i) { sums[i] = sums[i] * half + half; });
    }
    sca::detail::unrolled<chains>([&](int i) { opaque = std::min(sums[i].sum(), 0.5F); });
  });
  return 2.0 * chains * sca::detail::Tile<float>::width * steps / time / 1e9;
}

/// The kernel's visits to an item's strip, bare: one read for the distance, and on the way back
/// a read and an update.
SCA_FLATTEN double seconds_for_visits(const std::vector<sca::Edge>& edges, Index items) {
  using Line = sca::Lanes<float>;
  const std::vector<Line> projected(items, Line::Ones());
  std::vector<Line> collected(items, Line::Zero());
  return median_seconds([&]() SCA_FLATTEN {
    const Line* from = projected.data();
    Line* to = collected.data();
    for (std::size_t i = 0; i + 4 <= edges.size(); i += 4) {
      to[i % 8] = from[edges[i].second] + from[edges[i + 1].second] + from[edges[i + 2].second] +
                  from[edges[i + 3].second];
    }
    for (const sca::Edge& edge : edges) to[edge.second] -= from[edge.second];
  });
}

}  // namespace

int main() {
  constexpr Index items = 4200;
  constexpr Index features = 100;
  constexpr Index components = 10;
  constexpr Index rank = 32;
  sca::Random random(2027);
  const Eigen::MatrixXd values = random.normal(items, features);
  const std::vector<sca::Edge> edges = sca::detail::sample_edges(items, 300000, {}, random);
  sca::Pairs pairs;
  for (const sca::Edge& edge : edges) pairs.add(edge.first, edge.second, random.uniform() < 0.2);

  sca::detail::KernelLikelihood<sca::FullMetric<float>, sca::LogisticSimilarity<float>> likelihood(
      values,
      sca::detail::training_coordinates(values, sca::Scaling::standardize,
                                        std::numeric_limits<float>::max()),
      pairs, 1);
  const auto parameters = sca::detail::random_start(likelihood, {components, rank}, random);
  auto gradient = parameters;
  const double time = median_seconds([&] { likelihood(parameters, gradient); });

  const double gigaflops = peak_gigaflops();
  const double products = 4.0 * items * features * components * rank / gigaflops / 1e9;
  const double visits = seconds_for_visits(edges, items) * components * rank / sca::lane_count;
  std::cout << "evaluation " << 1000 * time << " ms\nthe two products at the peak of " << gigaflops
            << " GFLOP/s " << 1000 * products << " ms\nthe visits to the cache " << 1000 * visits
            << " ms\nshare of the limit " << (products + visits) / time << '\n';
}
