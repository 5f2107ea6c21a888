#include "relational/test_cells.hpp"

#include <optional>
#include <string>

#include "sca/io/relational_file.hpp"
#include "sca/relational/accuracy.hpp"
#include "shared/output.hpp"

namespace sca::cli {
namespace {

/// The first of the files, read in the same way from another path.
CellFiles first_from(CellFiles files, const std::string& path) {
  if (files.triples) {
    CellFiles alone;
    (alone.triples = files.triples).path = path;
    return alone;
  }
  const RelationFile first = files.relation_files()[0];
  std::string& given = files.relations[0];
  given.replace(given.size() - first.path.size(), first.path.size(), path);
  return files;
}

/// Of `data`, only the first relation.
relational::Data first_relation(const relational::Data& data) {
  const std::string& name = data.schema().relation_names()[0];
  const relational::Cells& cells = data.cells()[0];
  relational::Data result;
  result.add_relation(name, data.schema().types_of(0));
  for (Index e = 0; e < cells.size(); ++e)
    result.add(name, relational::detail::ids_of(data, 0, e), cells.values[e], cells.weights[e]);
  return result;
}

}  // namespace

void TestCells::declare(const Command& command) {
  known.declare(command);
  command.text("--test", test, "FILE",
               "For a factorization: held-out rows of the triples, or of the first --relation");
  command.whole("--top", top, 1, "How many of each ranking count (default: 10)");
}

void TestCells::evaluate(const CommonOptions& options) const {
  require(!test.empty() && (known.triples || !known.relations.empty()),
          "to evaluate a factorization, give the files that it was fitted on, and --test FILE");
  relational::Model loaded = io::load_relational_model(options.model);
  const relational::Data training = known.read(), read = first_from(known, test).read();
  const relational::Data held = known.triples ? read : first_relation(read);
  loaded.fold_in(training, options.threads);
  const relational::AccuracyOptions wanted{top, options.threads};
  const relational::Accuracy ours = accuracy(loaded, training, held, wanted);
  const relational::Accuracy plain = baseline_accuracy(loaded, training, held, wanted);

  CsvWriter csv("measure,value,baseline");
  const auto print = [&](const std::string& name,
                         std::optional<double> relational::Accuracy::* measure) {
    if (ours.*measure) csv.row(name, *(ours.*measure), *(plain.*measure));
  };
  const std::string at = "_at_" + std::to_string(top);
  print("rmse", &relational::Accuracy::rmse);
  print("precision" + at, &relational::Accuracy::precision);
  print("ndcg" + at, &relational::Accuracy::ndcg);
  print("mrr", &relational::Accuracy::mean_reciprocal_rank);
  print("hits" + at, &relational::Accuracy::hits);
  csv.finish();
}

}  // namespace sca::cli
