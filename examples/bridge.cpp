// SCA needs features, and a network has none. Factorization makes them: here, embeddings of
// Lazega's lawyers, on which SCA then learns the ways in which two of them come to be friends.

#include <iostream>
#include <sca/io/relations.hpp>
#include <sca/relational.hpp>
#include <sca/sca.hpp>
#include <set>

namespace rel = sca::relational;

int main(int count, char** words) try {
  if (count < 2) throw sca::Error("usage: bridge FOLDER [SEED], with FOLDER/lazega/triples.tsv");
  const std::uint64_t seed = count > 2 ? std::stoul(words[2]) : 0;
  rel::Data ties;
  sca::io::read_triples(std::filesystem::path(words[1]) / "lazega/triples.tsv", ties);
  const rel::Names& lawyers = ties.schema().ids(0);

  // Similarity has no direction, so two are friends if either names the other.
  rel::Data others;
  std::set<std::pair<int, int>> friends;
  for (const std::string& name : ties.schema().relation_names()) {
    if (name != "friendship") others.add_relation(name, {"lawyer", "lawyer"}, rel::links);
  }
  for (const std::string& id : lawyers) others.add_entity("lawyer", id);
  for (const std::string& name : ties.schema().relation_names()) {
    const rel::Cells& cells = ties.cells()[ties.schema().relation(name)];
    for (sca::Index e = 0; e < cells.size(); ++e) {
      if (name == "friendship") {
        friends.insert(std::minmax(cells[e][0], cells[e][1]));
      } else {
        others.add(name, {lawyers[cells[e][0]], lawyers[cells[e][1]]});
      }
    }
  }

  // A fifth of the pairs are hidden from both models.
  rel::Data all = others;
  all.add_relation("friends", {"lawyer", "lawyer"}, {.loss = rel::Loss::bernoulli});
  // The default holdout could hide a cell and train on its mirror image, so give it whole pairs.
  rel::FitOptions options;
  options.validation.add_relation("friends", {"lawyer", "lawyer"});
  sca::Pairs train, test;
  sca::Random random(seed);
  for (int i = 0; i < lawyers.size(); ++i) {
    for (int j = i + 1; j < lawyers.size(); ++j) {
      const bool linked = friends.contains({i, j}), hidden = random.uniform() < 0.2;
      (hidden ? test : train).add(i, j, linked);
      if (hidden) continue;
      rel::Data& part = random.uniform() < 0.1 ? options.validation : all;
      part.add("friends", {lawyers[i], lawyers[j]}, linked);
      part.add("friends", {lawyers[j], lawyers[i]}, linked);
    }
  }
  const auto show = [&](const char* name, const Eigen::VectorXd& log_odds) {
    const sca::Evaluation result(log_odds, test);
    std::cout << name << ": AUC " << result.auc() << ", average precision "
              << result.average_precision() << '\n';
    return result.auc();
  };
  std::cout.precision(3);

  rel::Model joint;
  joint.fit(all, options);
  Eigen::VectorXd scores(test.size());
  for (sca::Index k = 0; k < test.size(); ++k) {
    const std::string &a = lawyers[test[k].first], &b = lawyers[test[k].second];
    scores[k] =
        (joint.predict("friends", {a, b}).score + joint.predict("friends", {b, a}).score) / 2;
  }
  show("Factorization of all three relations", scores);

  rel::Model embedding({.rank = 16});
  embedding.fit(others);
  const sca::RowMatrix<float> features = embedding.embeddings("lawyer");
  sca::SCAModel model;
  std::cout << model.fit(features, train, {.holdout = sca::Holdout::pairs});
  const double auc =
      show("SCA on embeddings from the other two", model.log_odds(features, test).cast<double>());
  for (sca::Index k = 0; k < test.size(); ++k) {
    scores[k] = -(features.row(test[k].first) - features.row(test[k].second)).norm();
  }
  return auc > show("Distance between those embeddings", scores) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
