#include "commands.hpp"
#include "sca/io/index_file.hpp"
#include "similarity/graphs.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct IndexCommand : CommonOptions {
  ItemFiles files;
  std::string path;
  std::vector<std::string> removed;
  bool approximate = false;

  void declare(const Command& command) {
    command.text("--index", path, "FILE", "The index to make, or to change if it exists")
        ->required();
    files.declare(command);
    command->add_option("--remove", removed, "The ids of items to take out")->type_name("ID");
    command->add_flag("--approximate", approximate, "Make it with graphs, for many items");
  }

  void run() const;
};

void IndexCommand::run() const {
  io::check_writable(path, io::index_kind);
  const ModelFile saved = read_model(model, threads);
  const bool exists = io::would_replace(path);
  require(exists || removed.empty(), path, ": there is no such index to remove items from");
  io::NamedIndex named = exists ? io::load_index(path, saved.model, built_in_graphs)
                                : io::NamedIndex{ItemIndex(saved.model, graphs_if(approximate))};
  require(!approximate || named.index.approximate(), path,
          ": the index was made without --approximate; make a new one");
  named.remove(removed);
  if (files.items || removed.empty()) {
    const io::ItemTable items = files.read_items(saved, threads);
    named.add(view_of(items), items.ids);
  }
  io::save_index(path, named.index, named.ids);
}

}  // namespace

void add_index(CLI::App& program) {
  add_command<IndexCommand>(program, "index", "Keep items for neighbors: add, replace or remove",
                            "--model model.json --index people.index --items people.csv");
}

}  // namespace sca::cli
