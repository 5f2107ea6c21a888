// The two commands that show one type's embeddings: as numbers, and as each entity's nearest.

#include <string>
#include <vector>

#include "commands.hpp"
#include "relational/asked_ids.hpp"
#include "sca/io/relational_file.hpp"
#include "shared/output.hpp"

namespace sca::cli {
namespace {

struct TypeOptions : CommonOptions {
  std::string type;
  AskedIds asked;

  void declare_type(const Command& command) {
    command.text("--type", type, "TYPE",
                 "Of the entities (default: the last of the first relation)");
    asked.declare(command);
  }

  std::string type_in(const relational::Model& loaded) const {
    return type.empty() ? std::string(loaded.schema().types_of(0).back()) : type;
  }

  std::vector<std::string> ids_in(const relational::Model& loaded) const {
    const relational::Names& all = loaded.ids(type_in(loaded));
    if (!asked) return {all.begin(), all.end()};
    std::vector<std::string> ids = asked.read();
    for (const std::string& id : ids) {
      require(all.find(id).has_value(), "the model has no ", type_in(loaded), " \"", id,
              "\"; give --type if it is of another type");
    }
    return ids;
  }
};

struct EmbeddingsCommand : TypeOptions {
  void declare(const Command& command) { declare_type(command); }

  void run() const {
    const relational::Model loaded = io::load_relational_model(model);
    const std::string name = type_in(loaded);
    const std::vector<std::string> ids = ids_in(loaded);
    const RowMatrix<float> rows = loaded.embeddings(name);
    std::string header = "id";
    for (Index k = 1; k <= rows.cols(); ++k) header += ",factor_" + std::to_string(k);
    CsvWriter csv(header, true);
    for (const std::string& id : ids) {
      csv.add(id);
      for (const float number : rows.row(*loaded.ids(name).find(id))) csv.add(number);
      csv.end_row();
    }
    csv.finish();
  }
};

struct SimilarCommand : TypeOptions {
  Index top = 10;

  void declare(const Command& command) {
    declare_type(command);
    command.whole("--top", top, Index{1}, "How many for each query (default: 10)");
  }

  void run() const {
    const relational::Model loaded = io::load_relational_model(model);
    const std::string name = type_in(loaded);
    const std::vector<std::string> ids = ids_in(loaded);
    std::vector<std::vector<relational::Neighbor>> found(ids.size());
    sca::detail::parallel_for(std::ssize(ids), threads,
                              [&](Index k) { found[k] = loaded.similar(name, ids[k], top); });
    CsvWriter csv("query,rank,item,similarity", true);
    for (std::size_t k = 0; k < ids.size(); ++k) {
      for (Index rank = 0; const auto& [id, similarity] : found[k])
        csv.row(ids[k], ++rank, id, similarity);
    }
    csv.finish();
  }
};

}  // namespace

void add_similar(CLI::App& program) {
  add_command<SimilarCommand>(program, "similar",
                              "List the entities most like each: query,rank,item,similarity",
                              "--model films.npz --type film --for Alien");
}

void add_embeddings(CLI::App& program) {
  add_command<EmbeddingsCommand>(program, "embeddings",
                                 "Export a factorization's embeddings: id,factor_1,...",
                                 "--model films.npz --type film");
}

}  // namespace sca::cli
