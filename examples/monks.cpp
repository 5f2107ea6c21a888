// Sampson's monks: ten relations among 18 novices, as one tensor. RESCAL finds their factions.

#include <iostream>
#include <sca/io/relations.hpp>
#include <sca/relational.hpp>

int main(int count, char** words) try {
  using namespace sca::relational;
  if (count != 2) throw sca::Error("usage: monks FOLDER, which holds sampson/triples.tsv");
  // Each monk named three others for each relation, with 3 for his first choice.
  Data data;
  sca::io::read_triples(std::filesystem::path(words[1]) / "sampson/triples.tsv", data,
                        {.unlisted = Unlisted::zero});
  // The aim is to describe these ties, not to predict others, so nothing is held out.
  Model model({.rank = 3, .ridge = 1});
  std::cout << model.fit(data, {.holdout = false});

  // Monks with the same ties have embeddings that point the same way.
  const Names& monks = model.ids("entity");
  const sca::RowMatrix<float> directions = model.embeddings("entity").rowwise().normalized();
  const Ranker ranker(model, data);
  for (int i = 0; i < monks.size(); ++i) {
    std::cout << monks[i] << " is like";
    for (int j = 0; j < monks.size(); ++j) {
      if (j != i && directions.row(i).dot(directions.row(j)) > 0.8) std::cout << ' ' << monks[j];
    }
    const std::vector<Completion> next = ranker.top("SAMPES", {monks[i], open_id}, 2);
    std::cout << ", and would next esteem " << next[next[0].id == monks[i]].id << ".\n";
  }
} catch (const sca::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
