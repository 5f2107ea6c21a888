#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "relational/relation_files.hpp"
#include "sca/io/relational_file.hpp"
#include "shared/output.hpp"

namespace sca::cli {
namespace {

struct ScoreCommand : CommonOptions {
  CellFiles given;
  bool variance = false;

  void declare(const Command& command) {
    given.declare(command);
    command->add_flag("--variance", variance, "Add the column variance, from vb or gibbs");
  }

  void run() const;
};

/// Queries in the order of their files. All are read before any is printed, so that a faulty line
/// leaves no half of an answer.
class Answers {
 public:
  explicit Answers(const relational::Model& model) : model_(model) {}

  void add(std::string_view relation, const relational::Ids& ids) {
    const relational::Schema& schema = model_.schema();
    const int r = schema.relation(relation);
    if (!queries_.schema().relation_names().find(relation)) {
      queries_.add_relation(relation, schema.types_of(r));
    }
    queries_.add(relation, ids);
    order_.push_back(queries_.schema().relation(relation));
  }

  /// Calls visit(relation, ids, prediction) on each query.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const relational::Schema& schema = queries_.schema();
    const std::vector<relational::Prediction> predictions = model_.predict(queries_);
    std::vector<Index> first{0}, done(queries_.cells().size());
    for (const relational::Cells& cells : queries_.cells()) {
      first.push_back(first.back() + cells.size());
    }
    for (const int r : order_) {
      relational::Ids ids;
      for (const int type : schema.relations()[r].types) {
        ids.emplace_back(schema.ids(type)[queries_.cells()[r][done[r]][ids.size()]]);
      }
      visit(schema.relation_names()[r], ids, predictions[first[r] + done[r]++]);
    }
  }

 private:
  const relational::Model& model_;
  relational::Data queries_;
  std::vector<int> order_;
};

void ScoreCommand::run() const {
  const std::vector<RelationFile> files = given.relation_files();
  const relational::Model loaded = io::load_relational_model(model);
  require(!variance || !loaded.uncertainty().variances.empty(),
          "--variance needs a model from --method vb or gibbs");
  Answers answers(loaded);
  std::size_t width = 2;
  for (const RelationFile& file : files) {
    require(loaded.schema().types_of(loaded.schema().relation(file.name)) == file.type_names(),
            "the model's relation \"", file.name, "\" is on other types");
    width = std::max(width, file.types.size());
  }
  given.for_each_cell(loaded.schema(),
                      [&](auto relation, const auto& ids) { answers.add(relation, ids); });

  // One file keeps its own columns. Several share one table, which names each row's relation.
  const bool mixed = files.size() + static_cast<bool>(given.triples) > 1;
  std::string header = mixed ? "relation," : files.empty() ? "head,relation,tail," : "";
  for (std::size_t k = 0; k < width && !files.empty(); ++k) {
    const std::string& type = files[0].types[mixed ? 0 : k];
    const bool plain = type.find_first_of(",;\"\t\r\n") == std::string::npos;
    const bool once = std::ranges::count(files[0].types, type) == 1;
    header += (plain && !mixed ? type : "id") +
              (mixed || !plain || !once ? '_' + std::to_string(k + 1) : "") + ',';
  }
  CsvWriter csv(header + "unseen,prediction" + (variance ? ",variance" : ""), true);
  answers.for_each([&](std::string_view relation, relational::Ids ids, const auto& prediction) {
    ids.resize(width);
    if (mixed || files.empty()) ids.insert(ids.begin() + !mixed, relation);
    for (const std::string_view id : ids) csv.add(id);
    variance ? csv.row(prediction.unseen, prediction.value, prediction.variance.value_or(0))
             : csv.row(prediction.unseen, prediction.value);
  });
  csv.finish();
}

}  // namespace

void add_score(CLI::App& program) {
  add_command<ScoreCommand>(program, "score",
                            "Predict cells from a factorization: ids,unseen,prediction",
                            "--model films.npz --relation user:film=queries.csv");
}

}  // namespace sca::cli
