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

/// Inference alone, on distances that are already in the first cache.
double seconds_for_inference(const sca::Parameters& parameters, Index pairs) {
  sca::detail::Inference<float, sca::LogisticSimilarity<float>> block({});
  parameters.configure(block);
  for (Index k = 0; k < block.size(); ++k) block[k].distance.setLinSpaced(0.1F, 6);
  return median_seconds([&] {
    for (Index at = 0; at < pairs; at += sca::lane_count) block.run();
  });
}

void measure(Index items, Index features, Index components, Index rank, Index count) {
  sca::Random random(2027);
  const Eigen::MatrixXd values = random.normal(items, features);
  const std::vector<sca::Edge> edges = sca::detail::sample_edges(items, count, {}, random);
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
  const auto at_peak = [&](Index operations) {
    return static_cast<double>(operations) / gigaflops / 1e9;
  };
  const double products = at_peak(4 * items * features * components * rank);
  const Index strips = components * sca::detail::divide_up(rank, sca::lane_count);
  const double visits = seconds_for_visits(edges, items) * static_cast<double>(strips);
  // Half of each Gram matrix on the way forward, and a whole product on the way back.
  const double gram = at_peak(3 * items * items * components * rank);
  std::cout << items << " items, " << count << " pairs: evaluation " << 1000 * time
            << " ms\n  the two products at the peak of " << gigaflops << " GFLOP/s "
            << 1000 * products << " ms\n  the visits to the cache " << 1000 * visits
            << " ms\n  share of that limit " << (products + visits) / time << "\n  inference alone "
            << 1000 * seconds_for_inference(parameters, count)
            << " ms\n  Gram matrices at the peak, in place of the visits " << 1000 * gram
            << " ms\n";
}

}  // namespace

int main() {
  measure(4200, 100, 10, 32, 300000);
  measure(500, 30, 5, 30, 74850);  // The size of the paper's synthetic data.
}
