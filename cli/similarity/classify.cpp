#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct ClassifyCommand : CommonOptions {
  ItemFiles files;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_labels(command);
    files.declare_queries(command, "The items to label")->required();
  }

  void run() const;
};

void ClassifyCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const Labels labels = files.read_labels(items);
  const io::ItemTable queries = files.read_queries(saved, threads);
  const auto predictions = saved.model.classify(view_of(items), labels, view_of(queries));

  CsvWriter csv("query,label,score");
  for (Index query = 0; query < queries.rows(); ++query) {
    csv.row(queries.id(query), predictions[query].label, predictions[query].score);
  }
  csv.finish();
}

}  // namespace

void add_classify(CLI::App& program) {
  add_command<ClassifyCommand>(
      program, "classify", "Label new items: query,label,score",
      "--model model.json --items known.csv --labels labels.txt --queries new.csv");
}

}  // namespace sca::cli
