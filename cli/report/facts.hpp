#pragma once

#include <optional>
#include <string>
#include <vector>

#include "similarity/test_pairs.hpp"

// What a report shows. Every part has a bounded size, however large the model and the data are.
namespace sca::cli {

/// A matrix with named rows and columns.
struct Grid {
  Eigen::MatrixXd values{};
  std::vector<std::string> rows{};
  std::vector<std::string> columns{};
};

struct NamedShare {
  std::string name;
  double share = 0;
};

struct TypicalPair {
  std::string first;
  std::string second;
  double probability = 0;
};

struct ComponentFacts {
  double share = 0;
  std::vector<NamedShare> features{};
  Grid metric{};  ///< Empty for a diagonal metric.
  std::vector<TypicalPair> pairs{};
};

/// A similar pair on the map of signatures.
struct MapPoint {
  double x = 0;
  double y = 0;
  Index component = 0;  ///< The strongest.
  Index group = -1;     ///< The row of ReportFacts::groups that has both items, if any.
};

struct ReportFacts {
  std::optional<io::Quality> quality;  ///< On the test pairs, if they have both labels.
  std::vector<ComponentFacts> components;
  Grid importance;  ///< Features by components.
  Grid groups;      ///< Groups by components, largest group first. Empty without labels.
  std::vector<MapPoint> map;
};

ReportFacts gather_facts(const ModelFile& saved, const io::ItemTable& items, const TestPairs& test,
                         const ItemFiles& files, std::uint64_t seed);

}  // namespace sca::cli
