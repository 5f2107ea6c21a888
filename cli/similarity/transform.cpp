#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct TransformCommand : CommonOptions {
  ItemFiles files;
  std::optional<int> component;

  void declare(const Command& command) {
    files.declare(command);
    command.whole("--component", component, 0, "Which one, from 0 (default: the only one)");
  }

  void run() const;
};

void TransformCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const Index count = saved.shape.components();
  require(component || count == 1, "the model has ", count,
          " components, each with vectors of its own: give --component from 0 to ", count - 1);
  const io::ItemTable items = files.read_items(saved, threads);
  const RowMatrix<double> vectors = saved.model.transform(view_of(items), component.value_or(0));

  std::string header = "item";
  for (Index column = 0; column < vectors.cols(); ++column) header += std::format(",v{}", column);
  CsvWriter csv(header);
  for (Index row = 0; row < vectors.rows(); ++row) {
    csv.add(items.id(row));
    for (Index column = 0; column < vectors.cols(); ++column) csv.add(vectors(row, column));
    csv.end_row();
  }
  csv.finish();
}

}  // namespace

void add_transform(CLI::App& program) {
  add_command<TransformCommand>(program, "transform",
                                "Give one component's vectors, for a vector store: item,v0,v1,...",
                                "--model model.json --items people.csv --component 0");
}

}  // namespace sca::cli
