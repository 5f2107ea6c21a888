#include <unistd.h>

#include <format>
#include <string>

#include "commands.hpp"
#include "sca/explain/side_by_side.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct ExplainCommand : CommonOptions {
  ItemFiles files;
  Input pairs;
  bool reasons = false;

  void declare(const Command& command) {
    files.declare(command);
    files.declare_second_table(command);
    command.input("pairs", pairs, "Rows of first, second")->required();
    files.declare_feature_names(command);
    command->add_flag("--reasons", reasons,
                      "Print first,second,component,share,field,evidence. A terminal gets the two "
                      "items side by side");
  }

  void run() const;
};

/// A component with a smaller share has no part in a pair worth reading.
constexpr double least_share = 0.05;

void print_reasons(const Explainer& explainer, const io::ItemTable& items,
                   const std::vector<Edge>& edges) {
  constexpr std::size_t at_once = 4096;
  CsvWriter csv("first,second,component,share,field,evidence", true);
  for (std::size_t begin = 0; begin < edges.size(); begin += at_once) {
    const std::vector some(edges.begin() + begin,
                           edges.begin() + std::min(begin + at_once, edges.size()));
    const std::vector<Reasons> all = explainer.reasons(view_of(items), some);
    for (std::size_t at = 0; at < some.size(); ++at) {
      for (const ComponentReasons& part : all[at].components) {
        if (part.share < std::min(least_share, all[at].components[0].share)) break;
        for (const FieldReason& field : part.fields) {
          csv.row(items.id(some[at].first), items.id(some[at].second), part.component, part.share,
                  field.name, field.evidence());
        }
      }
    }
  }
  csv.finish();
}

/// Cut to a column's width, and with no character that a terminal would obey.
std::string cell(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  const std::string cut = std::format("{:.29}", text);
  return std::format("{:30}", cut == text ? text : cut + "…");
}

void show_pair(const Explainer& explainer, const io::ItemTable& items, Edge edge) {
  const auto [why, lines] = side_by_side(explainer, view_of(items), edge);
  const ComponentReasons& leader = why.components[0];
  std::string text = std::format("{:22.22}  {}  {}\n", "", cell(items.id(edge.first)),
                                 cell(items.id(edge.second)));
  for (const FieldLine& line : lines) {
    text += std::format("{:22.22}  {}  {}  {:7} {:+.1f}\n", cell(line.name), cell(line.first),
                        cell(line.second), to_string(line.verdict), line.evidence);
  }
  write_output(text +
               std::format("Probability {:.3f}, {:.0f}% of it from component {}. Log-odds {:.2f} = "
                           "distances {:.2f} + gates {:.2f} + calibration {:.2f}{}.\n\n",
                           why.probability, 100 * leader.share, leader.component, why.log_odds,
                           why.from_distances, why.from_gates, why.from_calibration,
                           why.from_absence == 0
                               ? ""
                               : std::format(" + blankness {:.2f}", why.from_absence)));
}

void ExplainCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  const io::ItemTable items = files.read_items(saved, threads);
  const std::vector<Edge> edges = read_edges(pairs, items);
  if (reasons) {
    const Explainer explainer = files.explainer(saved, items);
    if (isatty(STDOUT_FILENO) == 0) return print_reasons(explainer, items, edges);
    for (const Edge edge : edges) show_pair(explainer, items, edge);
    return;
  }
  const Eigen::VectorXd log_odds = saved.model.log_odds(view_of(items), edges);
  const Eigen::MatrixXd signatures = saved.model.signatures(view_of(items), edges);

  std::string header = "first,second,probability";
  for (Index k = 0; k < saved.shape.components(); ++k) header += std::format(",component_{}", k);
  CsvWriter csv(header, saved.shape.single_precision);
  for (Index i = 0; i < log_odds.size(); ++i) {
    csv.add(items.id(edges[i].first));
    csv.add(items.id(edges[i].second));
    csv.add(probability_of(log_odds[i]));
    for (const double strength : signatures.row(i)) csv.add(strength);
    csv.end_row();
  }
  csv.finish();
}

}  // namespace

void add_explain(CLI::App& program) {
  add_command<ExplainCommand>(
      program, "explain", "Show why pairs are similar: first,second,probability,component_0,...",
      "--model model.json --items people.csv --pairs new_pairs.csv");
}

}  // namespace sca::cli
