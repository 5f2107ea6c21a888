#include "report/facts.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "sca/tasks/pca.hpp"

namespace sca::cli {
namespace {

constexpr Index most_similar_pairs = 50000;
constexpr Index most_map_points = 2000;
constexpr Index most_groups = 40;
constexpr Index most_heat_features = 30;
constexpr Index listed_features = 10;
constexpr Index listed_pairs = 5;

/// A random sample of the similar pairs, in random order.
Pairs similar_sample(const Pairs& pairs, std::uint64_t seed) {
  Pairs sample;
  for (const Index i : Random(seed).permutation(pairs.size())) {
    if (pairs[i].similar && pairs[i].weight > 0) sample.add(pairs[i]);
    if (sample.size() == most_similar_pairs) break;
  }
  require(!sample.empty(), "a report needs at least one similar pair");
  return sample;
}

class Gatherer {
 public:
  Gatherer(const ModelFile& saved, const io::ItemTable& items, const TestPairs& test,
           const ItemFiles& files, std::uint64_t seed)
      : saved_(saved),
        items_(items),
        test_(test),
        seed_(seed),
        view_(view_of(items)),
        names_(files.read_feature_names(saved.shape.features, saved.notes.features.empty()
                                                                  ? items.features
                                                                  : saved.notes.features)),
        similar_(similar_sample(test.pairs, seed_)),
        log_odds_(saved.model.log_odds(view_, similar_)),
        signatures_(saved.model.signatures(view_, similar_)) {}

  ReportFacts gather() const {
    ReportFacts facts;
    if (test_.pairs.has_both_labels()) {
      facts.quality = io::Quality::of({saved_.model.log_odds(view_, test_.pairs), test_.pairs});
    }
    const Eigen::VectorXd shares = saved_.model.component_shares(view_, similar_);
    const auto ranked =
        saved_.model.top_features(view_, std::min<Index>(saved_.shape.features, 1000));
    for (Index k = 0; k < saved_.shape.components(); ++k) {
      facts.components.push_back({shares[k], {}, metric(k, ranked[k]), typical_pairs(k)});
      for (const auto& [feature, importance] : leading(ranked[k], listed_features)) {
        facts.components[k].features.push_back({feature_name(feature), importance});
      }
    }
    facts.importance = importance(ranked);
    const std::vector<int> groups = largest_groups();
    if (!groups.empty()) facts.groups = group_means(groups);
    facts.map = map(groups);
    return facts;
  }

 private:
  using Ranking = std::vector<FeatureImportance>;

  static Ranking leading(const Ranking& ranking, Index count) {
    return {ranking.begin(), ranking.begin() + std::min(count, std::ssize(ranking))};
  }

  std::string feature_name(Index feature) const {
    return names_.empty() ? "feature " + std::to_string(feature) : names_[feature];
  }

  std::string item_name(Index row) const {
    const std::string name = items_.ids.empty() ? "row " + items_.id(row) : items_.id(row);
    const int group = test_.labels ? test_.labels->classes()[row] : -1;
    return group < 0 ? name : name + " (" + test_.labels->names()[group] + ")";
  }

  Grid by_component(Index rows) const {
    Grid grid{Eigen::MatrixXd::Zero(rows, saved_.shape.components())};
    for (Index k = 0; k < saved_.shape.components(); ++k) grid.columns.push_back(std::to_string(k));
    return grid;
  }

  /// M among the leading features, in their own order, scaled to have importance on its diagonal.
  Grid metric(Index component, const Ranking& ranking) const {
    if (saved_.shape.rank == 0) return {};
    Ranking shown = leading(ranking, most_heat_features);
    std::ranges::sort(shown, {}, &FeatureImportance::feature);
    Grid grid;
    std::vector<Index> columns;
    for (const FeatureImportance& entry : shown) {
      columns.push_back(entry.feature);
      grid.rows.push_back(feature_name(entry.feature));
    }
    grid.values = saved_.model.matrix(component, columns);
    for (Index j = 0; j < grid.values.cols(); ++j) {
      const double scale = std::sqrt(shown[j].importance / grid.values(j, j));
      grid.values.col(j) *= scale;
      grid.values.row(j) *= scale;
    }
    grid.columns = grid.rows;
    return grid;
  }

  /// Each component's leading features, against all the components.
  Grid importance(const std::vector<Ranking>& ranked) const {
    const Index each =
        std::clamp<Index>(most_heat_features / saved_.shape.components(), 1, listed_features);
    std::vector<Index> shown;
    for (const Ranking& ranking : ranked) {
      for (const FeatureImportance& entry : leading(ranking, each)) {
        if (std::ranges::count(shown, entry.feature) == 0) shown.push_back(entry.feature);
      }
    }
    Grid grid = by_component(std::ssize(shown));
    for (Index row = 0; row < std::ssize(shown); ++row) {
      grid.rows.push_back(feature_name(shown[row]));
      for (Index k = 0; k < saved_.shape.components(); ++k) {
        const auto found = std::ranges::find(ranked[k], shown[row], &FeatureImportance::feature);
        if (found != ranked[k].end()) grid.values(row, k) = found->importance;
      }
    }
    return grid;
  }

  /// The pairs in which this component leads the others by most. No item comes twice.
  std::vector<TypicalPair> typical_pairs(Index component) const {
    std::vector<std::pair<double, Index>> leads;
    for (Index i = 0; i < similar_.size(); ++i) {
      double rival = 0;
      for (Index k = 0; k < saved_.shape.components(); ++k) {
        if (k != component) rival = std::max(rival, signatures_(i, k));
      }
      if (signatures_(i, component) > rival)
        leads.emplace_back(rival - signatures_(i, component), i);
    }
    std::sort(leads.begin(), leads.end());
    std::vector<TypicalPair> pairs;
    std::set<Index> used;
    for (const auto& [lead, i] : leads) {
      const Pair& pair = similar_[i];
      if (pair.first == pair.second || used.contains(pair.first) || used.contains(pair.second))
        continue;
      used.insert({pair.first, pair.second});
      pairs.push_back(
          {item_name(pair.first), item_name(pair.second), probability_of(log_odds_[i])});
      if (std::ssize(pairs) == listed_pairs) break;
    }
    return pairs;
  }

  /// The classes that have a pair, largest first, and then by name.
  std::vector<int> largest_groups() const {
    if (!test_.labels) return {};
    const std::vector<std::string>& names = test_.labels->names();
    std::vector<Index> sizes(names.size());
    for (const int group : test_.labels->classes()) {
      if (group >= 0) ++sizes[group];
    }
    std::vector<int> groups(sizes.size());
    std::iota(groups.begin(), groups.end(), 0);
    std::erase_if(groups, [&](int group) { return sizes[group] < 2; });
    std::sort(groups.begin(), groups.end(), [&](int a, int b) {
      return sizes[a] != sizes[b] ? sizes[a] > sizes[b] : names[a] < names[b];
    });
    groups.resize(std::min(most_groups, std::ssize(groups)));
    return groups;
  }

  /// Pairs are drawn from each group apart, so that a small group is measured as well as a large.
  Grid group_means(const std::vector<int>& groups) const {
    constexpr Index pairs_each = 2000;
    Random random(seed_);
    std::vector<Edge> edges;
    for (const int group : groups) {
      std::vector<std::int32_t> members;
      for (std::int32_t row = 0; row < items_.rows(); ++row) {
        if (test_.labels->classes()[row] == group) members.push_back(row);
      }
      for (const Edge& edge :
           sca::detail::sample_edges(std::ssize(members), pairs_each, {}, random)) {
        edges.push_back({members[edge.first], members[edge.second]});
      }
    }
    const Eigen::MatrixXd means =
        mean_signatures(saved_.model.signatures(view_, edges), edges, *test_.labels);
    Grid grid = by_component(std::ssize(groups));
    for (Index row = 0; row < std::ssize(groups); ++row) {
      grid.rows.push_back(test_.labels->names()[groups[row]]);
      grid.values.row(row) = means.row(groups[row]);
    }
    return grid;
  }

  std::vector<MapPoint> map(const std::vector<int>& groups) const {
    const Eigen::MatrixXd shown = signatures_.topRows(std::min(most_map_points, similar_.size()));
    const Eigen::MatrixXd places = Pca(shown, std::min<Index>(shown.cols(), 2)).transform(shown);
    Random jitter(seed_);
    std::vector<MapPoint> points(shown.rows());
    for (Index i = 0; i < shown.rows(); ++i) {
      points[i] = {places(i, 0), places.cols() > 1 ? places(i, 1) : jitter.uniform()};
      shown.row(i).maxCoeff(&points[i].component);
      if (groups.empty()) continue;
      const std::vector<int>& classes = test_.labels->classes();
      const auto found = std::ranges::find(groups, classes[similar_[i].first]);
      if (found != groups.end() && *found == classes[similar_[i].second]) {
        points[i].group = found - groups.begin();
      }
    }
    return points;
  }

  const ModelFile& saved_;
  const io::ItemTable& items_;
  const TestPairs& test_;
  std::uint64_t seed_;
  ItemView view_;
  std::vector<std::string> names_;
  Pairs similar_;
  Eigen::VectorXd log_odds_;
  Eigen::MatrixXd signatures_;
};

}  // namespace

ReportFacts gather_facts(const ModelFile& saved, const io::ItemTable& items, const TestPairs& test,
                         const ItemFiles& files, std::uint64_t seed) {
  return Gatherer(saved, items, test, files, seed).gather();
}

}  // namespace sca::cli
