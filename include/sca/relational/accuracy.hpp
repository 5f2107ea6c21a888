#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "sca/relational/ranker.hpp"

// How well a model does on cells that it was not fitted to.
namespace sca::relational {

/// Each measure is absent if no test cell is of its kind.
struct Accuracy {
  std::optional<double> rmse{};  ///< Over relations that are not networks.
  /// Of the top of each ranking of a last mode. The hits are the test cells that are not a no.
  std::optional<double> precision{}, ndcg{};
  /// Of those cells' filtered ranks: in the last mode, or in each mode if a type comes twice.
  std::optional<double> mean_reciprocal_rank{}, hits{};
};

struct AccuracyOptions {
  int top = 10;
  int threads = 0;
};

namespace detail {

/// A mean, which is absent until it has a term.
struct Mean {
  double sum = 0, weight = 0;

  void add(double value, double by = 1) { sum += by * value, weight += by; }
  std::optional<double> value() const {
    return weight > 0 ? std::optional(sum / weight) : std::nullopt;
  }
};

inline Ids ids_of(const Data& data, int r, Index e) {
  Ids ids;
  for (const int type : data.schema().relations()[r].types) {
    ids.emplace_back(data.schema().ids(type)[data.cells()[r][e][ids.size()]]);
  }
  return ids;
}

/// The cells of one relation of `test` that a ranking should find, as links.
inline Data wanted_cells(const Data& test, int r, const Relation& fitted) {
  const std::string& name = test.schema().relation_names()[r];
  const bool rated = fitted.loss == Loss::gaussian && fitted.unlisted == Unlisted::missing;
  const Cells& cells = test.cells()[r];
  Data wanted;
  wanted.add_relation(name, test.schema().types_of(r));
  for (Index e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] > 0 && (rated || cells.values[e] > 0))
      wanted.add(name, ids_of(test, r, e));
  }
  return wanted;
}

inline void add_tops(const Ranker& ranker, const Data& wanted, const AccuracyOptions& options,
                     Mean& precision, Mean& ndcg) {
  std::map<OpenIds, std::set<std::string_view>> answers;
  for (Index e = 0; e < wanted.cells()[0].size(); ++e) {
    const Ids ids = ids_of(wanted, 0, e);
    OpenIds query(ids.begin(), ids.end());
    query.back() = open_id;
    answers[query].insert(ids.back());
  }
  std::vector<OpenIds> queries;
  queries.reserve(answers.size());
  for (const auto& [query, some] : answers) queries.push_back(query);
  const auto tops = ranker.top_of_each(wanted.schema().relation_names()[0], queries, options.top,
                                       options.threads);
  for (std::size_t q = 0; const auto& [query, some] : answers) {
    const std::vector<Completion>& top = tops[q++];
    double hits = 0, gain = 0, best = 0;
    for (Index k = 0; k < std::min<Index>(options.top, std::max(top.size(), some.size())); ++k) {
      const bool hit = k < std::ssize(top) && some.contains(top[k].id);
      hits += hit;
      gain += hit / std::log2(k + 2);
      best += (k < std::ssize(some)) / std::log2(k + 2);
    }
    precision.add(hits / options.top);
    ndcg.add(gain / best);
  }
}

}  // namespace detail

/// Rankings leave out the `known` cells, which are those of training and any others that are true.
inline Accuracy accuracy(const Model& model, const Data& known, const Data& test,
                         const AccuracyOptions& options = {}) {
  detail::require(options.top >= 1, "top is ", options.top, ", but must be 1 or more");
  const std::vector<Cells> cells = detail::aligned(test, model.schema());
  detail::Mean squares, precision, ndcg, reciprocal, hits;
  Ranker ranker(model, known);
  for (int own = 0; own < test.schema().relation_names().size(); ++own) {
    const int r = model.schema().relation(test.schema().relation_names()[own]);
    const Relation& relation = model.schema().relations()[r];
    const std::vector<Prediction> predictions = model.predict(r, cells[r]);
    for (Index e = 0; e < cells[r].size() && !relation.is_links(); ++e) {
      squares.add(std::pow(predictions[e].value - cells[r].values[e], 2), cells[r].weights[e]);
    }
    const Data wanted = detail::wanted_cells(test, own, relation);
    if (wanted.cells()[0].size() == 0) continue;
    detail::add_tops(ranker, wanted, options, precision, ndcg);
    ranker.add(wanted);
    const std::vector<double> ranks = ranker.rank(wanted, options.threads).ranks;
    const int step = relation.repeats_a_type() ? 1 : relation.arity();
    for (std::size_t k = step - 1; k < ranks.size(); k += step) {
      reciprocal.add(1 / ranks[k]);
      hits.add(ranks[k] <= options.top);
    }
  }
  return {squares.value().transform([](double mean) { return std::sqrt(mean); }), precision.value(),
          ndcg.value(), reciprocal.value(), hits.value()};
}

/// The same for what needs no training: each relation's mean, and its most popular entities.
inline Accuracy baseline_accuracy(const Model& model, const Data& known, const Data& test,
                                  const AccuracyOptions& options = {}) {
  const Schema& schema = model.schema();
  detail::Fitted plain;
  plain.report.chosen = {.rank = 1, .method = Method::als, .core = Core::identity};
  plain.factors = detail::Factors(schema, plain.report.chosen);
  const std::vector<Cells> cells = detail::observed(detail::aligned(known, schema));
  for (int r = 0; r < std::ssize(cells); ++r) {
    const Relation& relation = schema.relations()[r];
    detail::Mean mean;
    for (Index e = 0; e < cells[r].size(); ++e) {
      mean.add(cells[r].values[e], cells[r].weights[e]);
      if (relation.loss != Loss::gaussian && cells[r].values[e] <= 0) continue;
      for (int mode = 0; mode < relation.arity(); ++mode)
        ++plain.factors.bias(r, mode)(cells[r][e][mode]);
    }
    // The counts rank, and a scale of one point makes every prediction the mean.
    detail::Readout& readout = plain.readouts.emplace_back(model.fitted().readouts[r]);
    readout.calibration = {};
    readout.least = readout.most = static_cast<float>(mean.value().value_or(0));
  }
  return accuracy(Model(schema, std::move(plain)), known, test, options);
}

}  // namespace sca::relational
