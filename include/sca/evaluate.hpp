#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sca/runtime_model.hpp"

namespace sca {

struct Figure {
  std::string name;
  double value = 0;
};

namespace detail {

/// Lists the measures of a model, and the leading ones of plain distance after its own.
struct Scorecard {
  const RuntimeModel& model;
  const ItemView& items;
  RuntimeModel plain = model.plain_model(items);
  std::vector<Figure> figures{};

  void note(std::string name, double value) { figures.push_back({std::move(name), value}); }

  void beside_plain(const std::string& name, double of_model, double of_plain) {
    note(name, of_model);
    note("plain_" + name, of_plain);
  }

  void add(const Pairs& pairs) {
    require(pairs.has_both_labels(), "evaluation needs both similar and dissimilar pairs");
    const Evaluation evaluation(model.log_odds(items, pairs), pairs);
    const Evaluation floor(plain.log_odds(items, pairs), pairs);
    const double threshold = model.shape().threshold;
    const Threshold stored = evaluation.at_threshold(threshold);
    const Threshold for_accuracy = evaluation.threshold_for_accuracy();
    const Threshold for_f1 = evaluation.threshold_for_f1();
    note("pairs", pairs.size());
    note("base_rate", pairs.base_rate());
    note("accuracy", evaluation.accuracy());
    note("auc", evaluation.auc());
    note("average_precision", evaluation.average_precision());
    note("log_loss", evaluation.log_loss());
    note("base_log_loss", evaluation.base_log_loss());
    note("calibration_error", evaluation.calibration_error());
    note("best_accuracy", for_accuracy.accuracy);
    note("best_accuracy_threshold", for_accuracy.probability());
    note("best_f1", for_f1.f1());
    note("best_f1_threshold", for_f1.probability());
    note("best_f1_precision", for_f1.precision);
    note("best_f1_recall", for_f1.recall);
    note("threshold", threshold);
    note("f1", stored.f1());
    note("precision", stored.precision);
    note("recall", stored.recall);
    note("plain_auc", floor.auc());
    note("plain_average_precision", floor.average_precision());
  }

  void add(const Labels& labels) {
    const Retrieval found = model.measure_retrieval(items, labels);
    const Retrieval floor = plain.measure_retrieval(items, labels);
    beside_plain("class_accuracy", found.class_accuracy, floor.class_accuracy);
    for (std::size_t k = 0; k < Retrieval::ks.size(); ++k) {
      beside_plain("recall_at_" + std::to_string(Retrieval::ks[k]), found.recall_at[k],
                   floor.recall_at[k]);
    }
    beside_plain("map_at_r", found.map_at_r, floor.map_at_r);
  }

  void add(const GradedPairs& pairs) {
    note("pairs", pairs.size());
    beside_plain("rank_correlation", rank_correlation(model.log_odds(items, pairs), pairs),
                 rank_correlation(plain.log_odds(items, pairs), pairs));
  }

  void add(const Comparisons& comparisons) {
    const auto share = [&](const RuntimeModel& scorer) {
      return share_in_order(scorer.log_odds(items, comparisons.lists().pairs()), comparisons);
    };
    note("comparisons", comparisons.size());
    beside_plain("in_order", share(model), share(plain));
  }
};

}  // namespace detail

/// Every measure that suits the evidence, by name. Those of plain distance start with "plain_".
/// `seed` draws the pairs that stand for labels, tags or links.
template <Supervision Source>
std::vector<Figure> evaluate(const RuntimeModel& model, const ItemView& items, const Source& source,
                             std::uint64_t seed = 0) {
  detail::Scorecard card{model, items};
  if constexpr (std::same_as<Source, Labels> || std::same_as<Source, Tags> ||
                std::same_as<Source, Links>) {
    card.add(representative_pairs(source, items.rows(), seed));
  }
  if constexpr (requires { card.add(source); }) card.add(source);
  return std::move(card.figures);
}

}  // namespace sca
