#pragma once

#include <utility>
#include <vector>

#include "sca/similarity/scorer.hpp"

namespace sca {

/// What one component makes of a pair.
struct ComponentExplanation {
  double distance = 0;
  double probability = 0;  ///< The local similarity, before gates and reliability.
  double first_gate = 1;
  double second_gate = 1;
  double share = 0;                    ///< Its part in the pair's similarity. Shares sum to 1.
  double posterior_if_similar = 0;     ///< That it found them similar, were the label "similar".
  double posterior_if_dissimilar = 0;  ///< The same, were the label "dissimilar".
};

struct Explanation {
  double probability = 0;
  double log_odds = 0;
  std::vector<ComponentExplanation> components{};
};

/// Pairs, or a std::vector<Edge> where there are no labels.
template <class Type>
concept PairList = requires(const Type& list) {
  { list[0].first + list[0].second } -> std::integral;
  list.size();
};

/// Components joined by a noisy-OR: two items are similar if any component says so.
/// All members are const, so any number of threads may score at once.
template <Metric MetricType, LocalSimilarity<typename MetricType::Scalar> Local =
                                 LogisticSimilarity<typename MetricType::Scalar>>
class NoisyOr {
 public:
  using Scalar = typename MetricType::Scalar;
  using ComponentType = Component<MetricType, Local>;

  NoisyOr() = default;

  explicit NoisyOr(std::vector<ComponentType> components, Calibration calibration = {},
                   Encoder encoder = {})
      : components_(std::move(components)),
        calibration_(calibration),
        encoder_(std::move(encoder)) {
    using detail::require;
    require(fitted() && components_.size() <= max_components, "a model needs from 1 to ",
            max_components, " components, not ", components_.size());
    for (const ComponentType& component : components_) {
      require(component.features() == features(), "one component has ", features(),
              " features and another has ", component.features());
      require(component.gate().has_value() == gated(), "either all components have gates, or none");
      const Index views = std::ssize(component.view_weights());
      require(views == 0 || views == encoder_.views(), "a component has ", views,
              " weights for the encoder's ", encoder_.views(), " views");
    }
    require(calibration.slope > 0 && calibration.slope < 1e9 && std::abs(calibration.offset) < 1e9,
            "calibration needs a slope above 0, and both its numbers must be below 1e9");
    require(std::abs(calibration.floor.value_or(0)) < 1e9, "calibration's floor must be below 1e9");
    require(!encoder_ || encoder_.features() == features(), "the encoder has ", encoder_.features(),
            " weights for ", features(), " features");
  }

  bool fitted() const { return !components_.empty(); }

  const std::vector<ComponentType>& components() const {
    detail::require(fitted(), "the model is not fitted: call fit, or build it from components");
    return components_;
  }

  const ComponentType& component(Index index) const {
    detail::require(index >= 0 && index < std::ssize(components()), "there is no component ", index,
                    ": the model has ", components_.size());
    return components_[index];
  }

  Index features() const { return component(0).features(); }
  bool gated() const { return component(0).gate().has_value(); }
  const Calibration& calibration() const { return calibration_; }

  /// If set, it is applied to every item first, and the components see its output.
  const Encoder& encoder() const { return encoder_; }

  /// The encoder if it is tf-idf, and otherwise none.
  Encoder tfidf() const { return encoder_.kind() == Encoder::Kind::tfidf ? encoder_ : Encoder(); }

  /// One pair of vectors. This allocates nothing.
  template <EigenMatrix U, EigenMatrix V>
  Scalar log_odds(const U& u, const V& v) const {
    Block block(calibration_);
    infer(item(u, 0), item(v, 1), block);
    return block.log_odds()[0];
  }

  template <EigenMatrix U, EigenMatrix V>
  Scalar similarity(const U& u, const V& v) const {
    return probability_of(log_odds(u, v));
  }

  /// Listed pairs of rows.
  template <PairList List>
  Vector<Scalar> log_odds(const ItemView& items, const List& pairs, int threads = 0) const {
    Vector<Scalar> result(std::ssize(pairs));
    detail::score_pairs<MetricType, Local>(
        *this, items, pairs, threads, [&](const Block& block, Index begin, Index count) {
          result.segment(begin, count) = block.log_odds().head(count);
        });
    return result;
  }

  template <PairList List>
  Vector<Scalar> similarity(const ItemView& items, const List& pairs, int threads = 0) const {
    return log_odds(items, pairs, threads).unaryExpr(&probability_of);
  }

  /// Every row of `firsts` against every row of `seconds`.
  RowMatrix<Scalar> log_odds_matrix(const ItemView& firsts, const ItemView& seconds,
                                    int threads = 0) const {
    const Scorer scorer(*this, seconds, threads);
    const auto queries = scorer.prepare(firsts);
    RowMatrix<Scalar> result(firsts.rows(), seconds.rows());
    scorer.for_each_batch(firsts.rows(), [&](std::span<const Index> rows) {
      scorer.scan(queries, rows, 0, seconds.rows(),
                  [&](const Block& block, Index query, Index begin, Index count) {
                    result.row(rows[query]).segment(begin, count) = block.log_odds().head(count);
                  });
    });
    return result;
  }

  RowMatrix<Scalar> similarity_matrix(const ItemView& firsts, const ItemView& seconds,
                                      int threads = 0) const {
    RowMatrix<Scalar> result = log_odds_matrix(firsts, seconds, threads);
    result = result.unaryExpr(&probability_of);
    return result;
  }

  template <EigenMatrix U, EigenMatrix V>
  Explanation explain(const U& u, const V& v) const {
    const auto first = item(u, 0);
    const auto second = item(v, 1);
    Block block(calibration_);
    infer(first, second, block);
    const Scalar score = block.log_odds()[0];
    Explanation result{probability_of(score), score};
    for (Index k = 0; k < block.size(); ++k) {
      result.components.push_back({block[k].distance[0], block.probability(k)[0],
                                   components_[k].opening(first), components_[k].opening(second),
                                   block.share(k)[0], block.posterior_if_similar(k)[0],
                                   block.posterior_if_dissimilar(k)[0]});
    }
    return result;
  }

 private:
  using Scorer = detail::Scorer<MetricType, Local>;
  using Block = detail::Inference<Scalar, Local>;

  static Scalar probability_of(Scalar log_odds) {
    return static_cast<Scalar>(detail::sigmoid(static_cast<double>(log_odds)));
  }

  template <class U>
  detail::SingleItem<U> item(const U& vector, Index row) const {
    return {vector, features(), encoder_, row};
  }

  template <class U, class V>
  void infer(const detail::SingleItem<U>& u, const detail::SingleItem<V>& v, Block& block) const {
    for (Index k = 0; k < std::ssize(components_); ++k) {
      const ComponentType& component = components_[k];
      block.add(component.bias(), component.reliability());
      block[k].distance.setConstant(component.distance(u, v));
      block[k].gates.setConstant(component.opening(u) * component.opening(v));
    }
    block.presence.setConstant(static_cast<Scalar>(u.presence() * v.presence()));
    block.run();
  }

  std::vector<ComponentType> components_;
  Calibration calibration_;
  Encoder encoder_;
};

}  // namespace sca
