#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "sca/relational/detail/scoring/calibration.hpp"
#include "sca/relational/detail/tuning/held_links.hpp"

// The chance that an unlisted cell of some score is a link, by isotonic regression on held links.
namespace sca::relational::detail {

/// Cells of like score.
struct ScoreBand {
  double score = 0;  ///< The mean of the links'.
  double links = 0, cells = 0;

  double rate() const { return links / cells; }

  void add(const ScoreBand& other) {
    if (other.links > 0) score += (other.score - score) * other.links / (links + other.links);
    links += other.links;
    cells += other.cells;
  }
};

/// From the highest score down: the held answers, their hardest rivals, and a sample of the rest.
inline std::vector<ScoreBand> scored_cells(const HeldLinks& held, const Factors& factors,
                                           Questions questions, int threads) {
  constexpr Index hardest = 50, sampled = 50;
  std::vector<std::vector<ScoreBand>> found(questions.size());
  held.for_each(factors, questions, threads, [&](Index k, const auto& answers, ScoreRow rivals) {
    for (const float score : answers) found[k].push_back({score, 1, 1});
    for (const std::int32_t entity : best_of(rivals, hardest)) {
      found[k].push_back({std::exchange(rivals[entity], left_out), 0, 1});
    }
    const Index stride = divide_up(rivals.size(), sampled);
    for (Index j = k % stride; j < rivals.size(); j += stride) {
      if (rivals[j] != left_out) found[k].push_back({rivals[j], 0, static_cast<double>(stride)});
    }
  });
  auto all = found | std::views::join | std::ranges::to<std::vector>();
  std::ranges::stable_sort(all, std::greater(), &ScoreBand::score);
  return all;
}

/// Links that the data lack pass for rivals, so held links are only a share of the true ones. That
/// share is their rate among the surest cells (Elkan and Noto). A rate too low to be explained so
/// is taken at its word.
inline double held_share(double surest_rate) {
  constexpr double believed = 0.2, doubted = 0.08;
  const double belief = std::clamp((surest_rate - doubted) / (believed - doubted), 0.0, 1.0);
  return std::lerp(1.0, std::max(surest_rate, believed), belief);
}

SCA_ONCE inline Calibration calibrate(const HeldLinks& held, const Factors& factors,
                                      Questions questions, int threads) {
  constexpr double most_bands = 25, fewest_links = 10, surest_share = 0.15, most_certain = 0.98;
  const std::vector<ScoreBand> cells = scored_cells(held, factors, questions, threads);
  double links = 0;
  for (const ScoreBand& cell : cells) links += cell.links;
  const double full = std::max(links / most_bands, fewest_links);

  std::vector<ScoreBand> bands(1);
  const auto pool = [&] {
    for (; bands.size() > 1; bands.pop_back()) {
      ScoreBand &above = bands[bands.size() - 2], &last = bands.back();
      if (last.links >= full && last.rate() < above.rate() &&
          static_cast<float>(last.score) < static_cast<float>(above.score)) {
        return;
      }
      above.add(last);
    }
  };
  ScoreBand surest;
  for (const ScoreBand& cell : cells) {
    if (surest.links < std::max(surest_share * links, 2 * fewest_links)) surest.add(cell);
    if (bands.back().links >= full) {
      pool();
      bands.emplace_back();
    }
    bands.back().add(cell);
  }
  pool();

  // Log-odds rise at least this much from knot to knot, so that probabilities rank as scores do.
  constexpr float least_rise = 0.01F;
  Calibration result;
  for (const ScoreBand& band : bands | std::views::reverse) {
    const double chance = std::min(band.rate() / held_share(surest.rate()), most_certain);
    const auto log_odds = static_cast<float>(std::log(chance / (1 - chance)));
    result.log_odds.push_back(
        result.empty() ? log_odds : std::max(log_odds, result.log_odds.back() + least_rise));
    result.scores.push_back(static_cast<float>(band.score));
  }
  // Nothing speaks for more certainty past the last band.
  result.scores.push_back(result.scores.back() + 1 + std::abs(result.scores.back()));
  result.log_odds.push_back(result.log_odds.back() + 10 * least_rise);
  // Below the first band the line falls this much further, and then levels off, short of 0.
  constexpr float deepest_fall = 10;
  std::vector<float>&scores = result.scores, &log_odds = result.log_odds;
  const float foot =
      scores[0] - std::max(deepest_fall * (scores[1] - scores[0]) / (log_odds[1] - log_odds[0]),
                           1e-3F * std::abs(scores[0]));
  scores.insert(scores.begin(), {foot - 1 - std::abs(foot), foot});
  log_odds.insert(log_odds.begin(),
                  {log_odds[0] - deepest_fall - 10 * least_rise, log_odds[0] - deepest_fall});
  return result;
}

}  // namespace sca::relational::detail
