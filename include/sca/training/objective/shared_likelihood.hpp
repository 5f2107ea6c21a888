#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <variant>

#include "sca/support/team.hpp"
#include "sca/training/objective/likelihood.hpp"
#include "sca/training/objective/packing.hpp"

namespace sca::detail {

/// The loss of a whole team, from each member's own and its share of the weight.
class SharedLoss final : public Objective {
 public:
  /// `own` may be null if the share is 0.
  SharedLoss(Objective* own, double share, Team& team) : own_(own), share_(share), team_(team) {}

  double operator()(const Parameters& parameters, Parameters& gradient) override {
    const Index size = flatten(parameters, Moving::everything).size();
    Eigen::VectorXd values = Eigen::VectorXd::Zero(size + 1);
    if (share_ > 0) {
      values[size] = share_ * (*own_)(parameters, gradient);
      values.head(size) = share_ * flatten(gradient, Moving::everything);
    }
    team_.sum(cells_of(values));
    unflatten(values, Moving::everything, gradient);
    return values[size];
  }

 private:
  Objective* own_;
  double share_;
  Team& team_;
};

/// A likelihood whose judgements are divided among a team. What only a start asks of it, each
/// member works out alone.
class SharedLikelihood final : public Likelihood {
 public:
  using Maker = std::function<std::unique_ptr<Likelihood>(const Judgements&)>;

  /// Fewer pairs than this for each member cost more in messages than they save.
  static constexpr Index least_pairs = 1024;

  SharedLikelihood(Judgements all, Maker make, Team& team)
      : all_(std::move(all)), make_(std::move(make)), team_(team) {
    Fingerprint print;
    for (const Pair& pair : pairs_of(all_)) {
      print.add(pair.first, pair.similar ? pair.weight : -pair.weight);
      print.add(pair.second, 0);
    }
    require(print.is_shared_by(team), "the ranks must all have the same evidence and options");
    std::visit(
        [&](const auto& kind) {
          auto own = own_part(kind);
          share_ = weight_of(own) / weight_of(kind);
          const Judgements part(std::move(own));
          if (!pairs_of(part).empty()) own_ = make_(part);
        },
        all_);
  }

  double operator()(const Parameters& parameters, Parameters& gradient) override {
    return SharedLoss(own_.get(), share_, team_)(parameters, gradient);
  }

  Eigen::VectorXd log_odds(const Parameters& parameters) override {
    const Eigen::VectorXd own = own_ ? own_->log_odds(parameters) : Eigen::VectorXd();
    const std::vector<double> all = team_.join(cells_of(own));
    return Eigen::VectorXd::Map(all.data(), std::ssize(all));
  }

  Index features() const override { return own_ ? own_->features() : whole().features(); }
  Expectation expect(const Parameters& at) override { return whole().expect(at); }
  Eigen::VectorXd median_distances(const Parameters& at) override {
    return whole().median_distances(at);
  }
  Eigen::VectorXd own_shares(const Parameters& at) override { return whole().own_shares(at); }
  Eigen::MatrixXd agreement(const Eigen::MatrixXd& directions) override {
    return whole().agreement(directions);
  }
  Eigen::MatrixXd project(const Eigen::MatrixXd& directions) override {
    return whole().project(directions);
  }

 private:
  /// What each kind's loss is a mean over.
  static double weight_of(const Pairs& pairs) { return pairs.weight(true) + pairs.weight(false); }
  static double weight_of(const Lists& lists) { return lists.pairs().weight(true); }

  Pairs own_part(const Pairs& pairs) const {
    Pairs part;
    for (Index at = 0; at < pairs.size(); ++at) {
      if (team_.owns(at, pairs.size())) part.add(pairs[at]);
    }
    return part;
  }
  Lists own_part(const Lists& lists) const {
    return lists.select([&](Index list) { return team_.owns(list, lists.size()); });
  }

  Likelihood& whole() const {
    if (!whole_) whole_ = make_(all_);
    return *whole_;
  }

  Judgements all_;
  Maker make_;
  Team& team_;
  double share_ = 0;
  std::unique_ptr<Likelihood> own_;
  mutable std::unique_ptr<Likelihood> whole_;
};

/// Adds the lists of all the members, in the order of their ranks.
inline void join_lists(Team& team, const Lists& own, Lists& all) {
  std::vector<double> message;
  for (Index list = 0; list < own.size(); ++list) {
    message.push_back(static_cast<double>(own.start(list + 1) - own.start(list)));
    for (Index at = own.start(list); at < own.start(list + 1); ++at) {
      const Pair& pair = own.pairs()[at];
      message.insert(message.end(),
                     {1.0 * pair.first, 1.0 * pair.second, 1.0 * pair.similar, pair.weight});
    }
  }
  message = team.join(message);
  for (auto next = message.begin(); next != message.end(); all.end_list()) {
    for (auto left = static_cast<Index>(*next++); left > 0; --left, next += 4) {
      all.add(static_cast<Index>(next[0]), static_cast<Index>(next[1]), next[2] != 0, next[3]);
    }
  }
}

}  // namespace sca::detail
