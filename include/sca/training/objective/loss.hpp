#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <utility>
#include <variant>

#include "sca/support/exponentials.hpp"
#include "sca/training/objective/likelihood.hpp"
#include "sca/training/objective/pair_set.hpp"

// The policy between the way forward, which ends in log-odds, and the way back, which starts from
// the derivative in them. A new loss is a type that meets `Loss`, and an entry in `AnyLoss`.
namespace sca::detail {

/// The loss of 16 pairs, and its derivative.
template <class Scalar>
struct LossValue {
  Lanes<Scalar> value;
  Lanes<Scalar> by_log_odds;
};

/// Gives the loss of the 16 pairs of a PairSet that start at `begin`, from any thread.
template <class Scalar>
using BlockLoss = std::function<LossValue<Scalar>(Index begin, const Lanes<Scalar>& log_odds)>;

/// Finishes the way forward for all the pairs. A loss that treats each pair alone does not call it,
/// and then inference runs only once, fused with the way back.
template <class Scalar>
using AllLogOdds = std::function<Vector<Scalar>()>;

template <class Type, class Scalar>
concept Loss = requires(const Type& loss, const PairSet<Scalar>& pairs, AllLogOdds<Scalar> all) {
  { loss.blocks(pairs, all) } -> std::same_as<BlockLoss<Scalar>>;
};

/// Past log-odds this far on the wrong side, a loss levels off towards twice as much. Otherwise one
/// similar pair that is very far apart would outweigh all the rest. EM's losses are exact.
inline constexpr double gross_error = 16;

/// softplus(error) and its derivative, but see gross_error.
template <class Scalar>
SCA_KERNEL LossValue<Scalar> robust_softplus(const Lanes<Scalar>& error) {
  const auto gross = static_cast<Scalar>(gross_error);
  const Lanes<Scalar> odds = quick_exp<Scalar>(error.min(gross));
  const Lanes<Scalar> within = gross / error.max(gross);
  const Lanes<Scalar> wrong = odds / (odds + Scalar(1));
  return {quick_log<Scalar>(odds + Scalar(1)) + (Scalar(1) - within) * wrong * gross,
          wrong * within.square()};
}

/// The negative log-likelihood of labelled pairs. A graded pair is two of them.
template <class Scalar>
struct PairLoss {
  BlockLoss<Scalar> blocks(const PairSet<Scalar>& pairs, const AllLogOdds<Scalar>&) const {
    return [&pairs](Index begin, const Lanes<Scalar>& log_odds) SCA_FLATTEN {
      const Lanes<Scalar> weight = pairs.weights_at(begin);
      const Lanes<Scalar> sign = pairs.signs_at(begin);
      const auto [value, by_error] = robust_softplus<Scalar>(-sign * log_odds);
      return LossValue<Scalar>{sign * weight * value, -weight * by_error};
    };
  }
};

/// For each pair of some lists, its weighted loss (0 for a rival) and the derivative of their sum.
template <class Scalar>
struct ListValues {
  Vector<Scalar> values;
  Vector<Scalar> by_log_odds;
};

/// A friend's loss is softplus(log(sum over its rivals of weight * odds) - its own log-odds).
/// `log_odds` is padded to whole lanes.
template <class Scalar>
SCA_KERNEL ListValues<Scalar> rank_lists(const Lists& lists, const Vector<Scalar>& log_odds) {
  const Pairs& pairs = lists.pairs();
  const auto for_each_list = [&](const auto& visit) {
    for (Index list = 0; list < lists.size(); ++list)
      visit(lists.start(list), lists.start(list + 1));
  };
  const auto lanes = [](Vector<Scalar>& values, Index at) {
    return Eigen::Map<Lanes<Scalar>>(values.data() + at);
  };
  constexpr Scalar no_rival = -1e30F;

  // Odds are taken relative to the list's best rival, so that none overflows.
  Vector<Scalar> errors = log_odds;
  for_each_list([&](Index begin, Index end) {
    Scalar best = no_rival;
    for (Index i = begin; i < end; ++i) best = std::max(best, pairs[i].similar ? best : errors[i]);
    for (Index i = begin; i < end; ++i) errors[i] -= best;
  });
  Vector<Scalar> shares(errors.size());
  for (Index at = 0; at < errors.size(); at += lane_count) {
    lanes(shares, at) = quick_exp<Scalar>(lanes(errors, at).min(Scalar(0)));
  }
  for_each_list([&](Index begin, Index end) {
    Scalar total = std::numeric_limits<Scalar>::min();
    for (Index i = begin; i < end; ++i)
      total += shares[i] *= pairs[i].similar ? 0 : pairs[i].weight;
    const Scalar log_total = std::log(total);
    for (Index i = begin; i < end; ++i) {
      shares[i] *= 1 / total;
      errors[i] = log_total - errors[i];
    }
  });

  ListValues<Scalar> result{Vector<Scalar>(errors.size()), Vector<Scalar>(errors.size())};
  auto& [values, by_log_odds] = result;
  for (Index at = 0; at < errors.size(); at += lane_count) {
    const auto [value, by_error] = robust_softplus<Scalar>(lanes(errors, at));
    lanes(values, at) = value;
    lanes(by_log_odds, at) = by_error;
  }
  for_each_list([&](Index begin, Index end) {
    Scalar pull = 0;
    for (Index i = begin; i < end; ++i) {
      const Scalar weight = pairs[i].similar ? pairs[i].weight : 0;
      values[i] *= weight;
      pull -= by_log_odds[i] *= -weight;
    }
    for (Index i = begin; i < end; ++i) by_log_odds[i] += pull * shares[i];
  });
  return result;
}

/// Each friend ranked against its list of rivals. A triplet is a list with one rival.
template <class Scalar>
class ListLoss {
 public:
  explicit ListLoss(Lists lists) : lists_(std::move(lists)), total_(lists_.pairs().weight(true)) {}

  BlockLoss<Scalar> blocks(const PairSet<Scalar>& pairs, const AllLogOdds<Scalar>& all) const {
    const Vector<Scalar> by_slot = all();
    const Index count = lists_.pairs().size();
    Vector<Scalar> log_odds = Vector<Scalar>::Zero(padded(count));
    for (Index i = 0; i < count; ++i) log_odds[i] = by_slot[pairs.slots[i]];

    const ListValues<Scalar> listed = rank_lists(lists_, log_odds);
    const auto unit = static_cast<Scalar>(static_cast<double>(pairs.size()) / total_);
    std::vector<LossValue<Scalar>> sums(by_slot.size() / lane_count,
                                        {Lanes<Scalar>::Zero(), Lanes<Scalar>::Zero()});
    for (Index i = 0; i < count; ++i) {
      const std::size_t slot = pairs.slots[i];
      sums[slot / lane_count].value[slot % lane_count] += listed.values[i] * unit;
      sums[slot / lane_count].by_log_odds[slot % lane_count] += listed.by_log_odds[i] * unit;
    }
    return [sums = std::move(sums)](Index begin, const Lanes<Scalar>&) {
      return sums[begin / lane_count];
    };
  }

 private:
  Lists lists_;
  double total_;
};

template <class Scalar>
using AnyLoss = std::variant<PairLoss<Scalar>, ListLoss<Scalar>>;

template <class Scalar>
AnyLoss<Scalar> loss_of(const Pairs&) {
  return PairLoss<Scalar>();
}

template <class Scalar>
AnyLoss<Scalar> loss_of(const Lists& lists) {
  return ListLoss<Scalar>(lists);
}

}  // namespace sca::detail
