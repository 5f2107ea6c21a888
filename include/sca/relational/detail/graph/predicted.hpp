#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <vector>

#include "sca/relational/detail/graph/listed.hpp"
#include "sca/relational/model.hpp"

namespace sca::relational::detail {

/// A model's matrices, seen as triples of terms.
class PredictedTriples {
 public:
  /// Adds the model's names to `terms`.
  PredictedTriples(const Model& model, Names& terms) : model_(&model) {
    const Schema& schema = model.schema();
    for (const std::string& name : schema.relation_names()) relations_.add(terms.add(name));
    types_.resize(schema.type_names().size());
    for (int type = 0; type < std::ssize(types_); ++type) {
      for (const std::string& id : schema.ids(type)) {
        types_[type].add(terms.add(id));
        literal_.resize(terms.size());
        literal_[types_[type].terms.back()] = is_literal(id);
      }
    }
  }

  /// Refuses a predicate, or any_term for all, whose predictions are not probabilities.
  void check(std::int32_t predicate) const {
    const auto [begin, end] = relations_.range(predicate);
    for (int r = begin; r < end; ++r) {
      const Relation& relation = model_->schema().relations()[r];
      if (relation.arity() != 2) continue;
      if (!model_->fitted().readouts[r].calibration.empty()) continue;
      constexpr const char* or_else = ", or ask for known answers only, with min-probability 1";
      require(model_->chosen().method != Method::softmax,
              "this softmax model is from a version that gave no probabilities: fit it again",
              or_else);
      require(relation.loss == Loss::bernoulli, '"', model_->schema().relation_names()[r],
              "\" was fitted with the ", loss_names[static_cast<int>(relation.loss)],
              " loss, which gives no probabilities: rank it with recommend, or fit it with the "
              "bernoulli loss",
              or_else);
    }
  }

  /// How many triples for_each would predict, at most.
  std::int64_t count(const Triple& wanted, bool loops) const {
    std::int64_t total = 0;
    for_each_block(wanted, [&](int, const Members&, Range heads, const Members&, Range tails) {
      total += heads.size() * (loops ? 1 : tails.size());
    });
    return total;
  }

  /// Visits the triples that match, listed or not. With `loops`, the object is the subject.
  void for_each(const Triple& wanted, bool loops, std::invocable<Fact> auto visit) const {
    for_each_block(wanted, [&](int r, const Members& subjects, Range heads, const Members& objects,
                               Range tails) {
      const Readout& readout = model_->fitted().readouts[r];
      Cells cells;
      const auto flush = [&] {
        cells.values.resize(cells.positions.size() / 2);
        cells.weights.resize(cells.size(), 1);
        const std::vector<Prediction> predictions = model_->predict(r, cells);
        for (Index e = 0; e < cells.size(); ++e) {
          visit(Fact{{subjects.terms[cells[e][0]], relations_.terms[r], objects.terms[cells[e][1]]},
                     std::min(static_cast<float>(predictions[e].value), nearly_certain)});
        }
        cells.positions.clear();
      };
      for (std::int32_t head = heads.begin; head < heads.end; ++head) {
        if (literal_[subjects.terms[head]]) continue;
        const Range row = loops ? objects.range(subjects.terms[head]) : tails;
        for (std::int32_t tail = row.begin; tail < row.end; ++tail) {
          if (!readout.admits(1, literal_[objects.terms[tail]])) continue;
          cells.positions.push_back(head);
          cells.positions.push_back(tail);
          if (cells.positions.size() == 2 * cells_at_once) flush();
        }
      }
      if (!cells.positions.empty()) flush();
    });
  }

 private:
  /// A sigmoid may round to 1, which is kept for what is known.
  static constexpr float nearly_certain = 1 - std::numeric_limits<float>::epsilon() / 2;
  /// Few enough for their embeddings to stay in the cache.
  static constexpr std::size_t cells_at_once = 128;

  struct Range {
    std::int32_t begin = 0, end = 0;

    std::int64_t size() const { return end - begin; }
  };

  /// The model's relations, or the entities of one type: their terms, and the way back.
  struct Members {
    std::vector<std::int32_t> terms, positions;

    void add(std::int32_t term) {
      if (term >= std::ssize(positions)) positions.resize(term + 1, unseen);
      positions[term] = static_cast<std::int32_t>(terms.size());
      terms.push_back(term);
    }

    Range range(std::int32_t term) const {
      if (term == any_term) return {0, static_cast<std::int32_t>(terms.size())};
      if (term >= std::ssize(positions) || positions[term] == unseen) return {};
      return {positions[term], positions[term] + 1};
    }
  };

  void for_each_block(
      const Triple& wanted,
      std::invocable<int, const Members&, Range, const Members&, Range> auto visit) const {
    const auto [begin, end] = relations_.range(wanted[1]);
    for (int r = begin; r < end; ++r) {
      const std::vector<int>& types = model_->schema().relations()[r].types;
      if (types.size() != 2) continue;
      const Members &subjects = types_[types[0]], &objects = types_[types[1]];
      const Range tails = objects.range(wanted[2]);
      if (tails.size() > 0) visit(r, subjects, subjects.range(wanted[0]), objects, tails);
    }
  }

  const Model* model_;
  Members relations_;
  std::vector<Members> types_;
  std::vector<bool> literal_;  ///< By term. RDF has no literal as a subject.
};

}  // namespace sca::relational::detail
