#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "sca/relational/detail/convex/path.hpp"
#include "sca/relational/detail/engines/alternation.hpp"
#include "sca/relational/detail/engines/descent.hpp"
#include "sca/relational/detail/engines/minibatches.hpp"
#include "sca/relational/detail/engines/rescal.hpp"
#include "sca/relational/detail/objective/start.hpp"
#include "sca/relational/detail/tuning/held_cells.hpp"
#include "sca/relational/detail/tuning/ridge_run.hpp"

namespace sca::relational::detail {

/// One fit: chooses the ridge and the number of iterations on held-out cells, then trains on all.
class RidgeSearch {
 public:
  /// `cells` are merged. `earlier` is null but for a warm start, which holds nothing out.
  RidgeSearch(const Schema& schema, const std::vector<Cells>& cells, const ModelOptions& chosen,
              const FitOptions& options, Monitor& monitor, const Earlier* earlier)
      : schema_(schema),
        cells_(cells),
        options_(options),
        monitor_(monitor),
        earlier_(earlier),
        chosen_(chosen.method == Method::convex ? convex_defaults(chosen, schema) : chosen),
        shape_(schema, chosen_) {}

  Fitted run() {
    const bool given = !options_.validation.cells().empty();
    const bool convex = chosen_.method == Method::convex;
    std::optional<HeldCells> holdout;
    Random random(options_.seed + 1);
    if (given) {
      holdout.emplace(shape_, cells_, validation_cells(options_.validation, schema_), random);
      require(!holdout->empty(), "no cell of the validation set has a weight and only known ids");
    } else if (options_.holdout && !earlier_ && !(convex && chosen_.ridge)) {
      holdout.emplace(shape_, cells_, draw_held(schema_.relations(), judged(), most_held, random),
                      random);
      if (holdout->empty()) holdout.reset();
    }
    scale_ = score_scale(shape_, given ? holdout->training() : cells_);
    // Data too small for a holdout would keep no factors under the usual ridge.
    const double usual = 3 * scale_ / (options_.holdout && !holdout ? 10 : 1);
    const double ridge = chosen_.ridge.value_or(usual);

    RidgeRun best = convex ? ConvexPath(schema_, chosen_, options_, monitor_, report_)
                                 .run(given ? holdout->training() : cells_, holdout, ridge)
                           : tune(holdout, given, ridge);
    if (holdout) report_.validation_loss = best.validation_loss;
    report_.stop = best.stop;
    report_.chosen = chosen_;
    report_.chosen.ridge = best.ridge;
    if (convex) report_.chosen.rank = static_cast<int>(best.factors.columns());
    report_.history = std::move(best.history);
    return {std::move(best.factors), {}, std::move(report_)};
  }

 private:
  /// A smaller share of the held-out loss is noise, and of the objective is rounding.
  static constexpr double least_gain = 1e-4, settled = 1e-6;
  /// The held-out loss is flat enough near its least for steps this long.
  static constexpr double ridge_step = 3;
  static constexpr double most_held = 1e5;  ///< Enough to choose by.
  static constexpr int warm_divisor = 5;    ///< A warm start needs only a part of the iterations.

  struct Schedule {
    int iterations;
    int patience;       ///< The iterations over which a gain, in training or validation, must show.
    double least_gain;  ///< In validation, as a share. Long iterations must gain more.
  };

  Schedule schedule() const {
    constexpr Schedule by_method[] = {
        {100, 4, 1e-3}, {1000, 20, 1e-4}, {500, 25, 1e-4}, {100, 8, 1e-4}};
    return by_method[static_cast<int>(*chosen_.method)];
  }

  /// The cells of the relations that treat unlisted cells as the first does. Ratings and networks
  /// want different ridges, and a network's many zeros would outvote the ratings.
  std::vector<Cells> judged() const {
    const std::vector<Relation>& relations = schema_.relations();
    std::vector<Cells> cells;
    cells.reserve(relations.size());
    for (std::size_t r = 0; r < relations.size(); ++r) {
      cells.push_back(relations[r].unlisted == relations[0].unlisted ? cells_[r]
                                                                     : Cells{cells_[r].arity});
    }
    return cells;
  }

  /// Searches on the holdout, and then trains on all cells unless the user has `given` it.
  RidgeRun tune(const std::optional<HeldCells>& holdout, bool given, double ridge) {
    const int limit =
        options_.max_iterations.value_or(schedule().iterations / (earlier_ ? warm_divisor : 1));
    RidgeRun best = holdout ? search(*holdout, ridge, limit) : RidgeRun{{ridge, limit}};
    if (given || monitor_.cancelled()) return best;
    begin_last_run(monitor_);
    RidgeRun all = train(cells_, nullptr, best.ridge, best.iterations);
    if (!holdout) return all;
    if (monitor_.cancelled()) return best;
    all.stop = best.stop;
    all.validation_loss = best.validation_loss;
    return all;
  }

  /// Walks the ridge in steps while that helps, then tries between the best and the better
  /// of its neighbours.
  RidgeRun search(const HeldCells& holdout, double ridge, int limit) {
    constexpr int longest_walk = 8;
    std::optional<RidgeRun> best;
    const auto attempt = [&](double value) {
      if (monitor_.cancelled()) return std::numeric_limits<double>::infinity();
      begin_run(monitor_, value, report_);
      RidgeRun result = train(holdout.training(), &holdout, value, limit);
      const double loss = report_.candidates.emplace_back(result).validation_loss;
      if (!best || loss < best->validation_loss) best = std::move(result);
      return loss;
    };
    double here = attempt(ridge);
    if (chosen_.ridge) return std::move(*best);

    double factor = ridge_step, ahead = attempt(ridge * factor), behind = here;
    // A ridge that leaves no factors gives a plateau, which only a smaller one gets off.
    const auto gains = [&] {
      return ahead < here * (factor > 1 ? 1 - least_gain : 1 + least_gain);
    };
    if (!gains()) {
      factor = 1 / factor;
      behind = std::exchange(ahead, attempt(ridge * factor));
    }
    for (int steps = 0; gains() && steps < longest_walk; ++steps) {
      ridge *= factor;
      behind = std::exchange(here, std::exchange(ahead, attempt(ridge * factor)));
    }
    report_.ridge_at_limit = gains();
    attempt(ridge * std::pow(factor, ahead < behind ? 0.5 : -0.5));
    return std::move(*best);
  }

  /// One run from the seed's start. With a holdout, it keeps the factors that did best there.
  RidgeRun train(const std::vector<Cells>& cells, const HeldCells* holdout, double ridge,
                 int limit) {
    const Method method = *chosen_.method;
    const RidgeProblem problem{cells, ridge, options_.threads};
    const int patience = schedule().patience;
    const auto unit = static_cast<float>(std::sqrt(scale_));
    Random random(options_.seed);
    Factors factors = shape_;
    randomize(factors, cells, start_size(factors, chosen_, ridge / scale_) * unit, random);
    if (earlier_) carry_over(earlier_->schema, earlier_->fitted.factors, schema_, factors);

    RidgeRun result{{ridge, 1, std::numeric_limits<double>::infinity()}};
    int last_gain = 0;
    const Watcher watcher = [&](const Factors& now, double value) {
      std::vector<double>& history = result.history;
      history.push_back(value);
      const int done = static_cast<int>(history.size());
      if (const double loss = holdout ? holdout->loss(now) : 0;
          holdout && loss < result.validation_loss) {
        if (loss < result.validation_loss * (1 - schedule().least_gain)) last_gain = done;
        result.validation_loss = loss;
        result.iterations = done;
        result.factors = now;
      }
      monitor_.count_evaluation();
      const bool noisy = method == Method::sgd;
      if (!monitor_.proceed(value)) {
        result.stop = StopReason::cancelled;
      } else if (holdout && done >= last_gain + patience) {
        result.stop = StopReason::validation;
      } else if (done >= limit) {
        result.stop = StopReason::iteration_limit;
      } else {
        return noisy || done <= patience || history[done - 1 - patience] - value > settled * value;
      }
      return false;
    };
    if (method == Method::lbfgs) {
      descend(problem, factors, watcher);
    } else if (method == Method::als && Rescal::suits(problem, factors)) {
      Rescal engine(problem, factors);
      if (!earlier_) engine.start();
      engine.run(watcher);
    } else if (method == Method::als || method == Method::em) {
      Alternation(problem, factors, method == Method::em ? Sweeps::filled : Sweeps::plain)
          .run(watcher);
    } else {
      Minibatches(problem, factors, unit, random).run(watcher);
    }
    if (result.factors.blocks.empty()) result.factors = std::move(factors);
    return result;
  }

  const Schema& schema_;
  const std::vector<Cells>& cells_;
  const FitOptions& options_;
  Monitor& monitor_;
  const Earlier* earlier_;
  ModelOptions chosen_;
  Factors shape_;
  double scale_ = 1;
  FitReport report_;
};

}  // namespace sca::relational::detail
