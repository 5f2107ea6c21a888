// The report's words and layout.

#include <algorithm>
#include <filesystem>
#include <format>
#include <string>

#include "commands.hpp"
#include "report/charts.hpp"
#include "report/style.hpp"
#include "sca/io/write_file.hpp"
#include "shared/output.hpp"

namespace sca::cli {
namespace {

constexpr io::FileKind report_kind{"a report", [](std::string_view content) {
                                     return content.starts_with("<!DOCTYPE html>") &&
                                            content.contains("<title>sca report: ");
                                   }};

struct ReportCommand : CommonOptions {
  EvidenceFiles files;
  std::uint64_t seed = 0;
  std::string output;
  bool held_out = false;

  void declare(const Command& command) {
    files.declare(command, true);
    command.seed(seed);
    files.declare_feature_names(command);
    command.text("--output", output, "FILE", "The page (default: standard output)");
    command->add_flag("--held-out", held_out, "The model was not trained on these pairs");
  }

  void run() const;
};

/// The name alone, so that a shared page does not show the user's folders.
std::string file_name(const std::string& path) {
  return escaped(std::filesystem::path(path).filename().string());
}

std::string counted(Index count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return std::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string card(const std::string& html) { return R"(<div class="card">)" + html + "</div>\n"; }
std::string side_by_side(const std::string& html) {
  return R"(<div class="row">)" + html + "</div>";
}
std::string bars(const std::string& html) { return R"(<div class="bars">)" + html + "</div>"; }

std::string section(std::string_view id, std::string_view title, std::string_view text,
                    std::string_view html) {
  return std::format("<section id=\"{}\"><h2>{}</h2><p>{}</p>\n{}</section>\n", id, title, text,
                     html);
}

// In the order of Encoder::Kind.
constexpr std::string_view encoded[] = {"", ", in rows of unit length", ", scaled by tf-idf",
                                        " of a table"};

std::string introduction(const ModelFile& saved, const io::ItemTable& items,
                         const ReportCommand& given) {
  return std::format(
      "<h1>What {} has learned</h1><p>It has {}, each one a way for two items to be similar, with "
      "{}{} over {}{}. It is shown here on {} from {}.</p>\n"
      R"(<nav><a href="#quality">Quality</a> <a href="#shares">Shares</a> )"
      R"(<a href="#groups">Groups</a> <a href="#map">Map of pairs</a> )"
      R"(<a href="#components">Components</a></nav>)",
      file_name(given.model), counted(saved.shape.components(), "component"),
      saved.shape.gated ? "a gate and " : "",
      saved.shape.rank == 0 ? "a diagonal metric"
                            : std::format("a metric of rank {}", saved.shape.rank),
      counted(saved.shape.features, "feature"), encoded[std::to_underlying(saved.shape.encoder)],
      counted(items.rows(), "item"), file_name(given.files.items.path));
}

std::string quality_card(std::string_view title, bool held_out, std::string_view text,
                         const io::Quality& quality) {
  std::string figures;
  const auto add = [&](std::string_view name, double value) {
    figures += std::format("<div><dt>{}</dt><dd>{:.3f}</dd></div>", name, value);
  };
  add("AUC", quality.auc);
  add("Average precision", quality.average_precision);
  add("Accuracy at 0.5", quality.accuracy);
  add("Log-loss", quality.log_loss);
  add("Base rate's log-loss", quality.base_log_loss);
  add("Calibration error", quality.calibration_error);
  return card(std::format(R"(<h3>{} <span class="tag {}">{}</span></h3><dl>{}</dl>{}<p>{}</p>)",
                          title, held_out ? "unseen" : "seen",
                          held_out ? "Held out" : "May have been trained on", figures,
                          calibration_chart(quality.calibration_curve), text));
}

std::string fit_quality(const std::optional<io::HeldOut>& held_out) {
  if (!held_out) {
    return card(
        "<h3>During fitting</h3><p>The model file has no held-out figures. A fit records none with "
        "the paper's recipe, with no holdout, or with too few pairs. To get some, report on pairs "
        "that the model has not seen, and add <code>--held-out</code>.</p>");
  }
  const bool items = held_out->holdout != Holdout::pairs;
  return quality_card(
      items ? "On new items" : "On new pairs of known items", true,
      std::format("Measured during fitting, on {} before the model was trained on them too. They "
                  "also chose and calibrated the model, so the figures are a little optimistic.{}",
                  items ? "pairs with items that were set aside," : "pairs that were set aside,",
                  items ? "" : " New items may do much worse."),
      held_out->quality);
}

std::string quality_section(const ModelFile& saved, const TestPairs& test, const ReportFacts& facts,
                            const ReportCommand& given) {
  std::string cards = fit_quality(saved.notes.held_out);
  if (facts.quality) {
    const std::string text = std::format(
        "Measured on {}{}, {:.3g}% similar by weight. {}", counted(test.pairs.size(), "pair"),
        test.sampled ? " that stand for all pairs of the items" : "", 100 * test.pairs.base_rate(),
        given.held_out ? "They were declared unseen with <code>--held-out</code>, which the "
                         "report cannot check."
                       : "If the model was trained on them, these figures overstate how it "
                         "will do on new data.");
    const char* const source = given.files.pairs ? "pairs" : given.files.links ? "links" : "labels";
    cards +=
        quality_card(std::format("On the given {}", source), given.held_out, text, *facts.quality);
  }
  return section("quality", "How good is it?",
                 "An AUC of 0.5 is chance and 1 is perfect. The other figures depend on the share "
                 "of similar pairs, so compare only AUC between two sets of pairs. Where the curve "
                 "follows the diagonal, the probabilities can be taken at their word.",
                 side_by_side(cards));
}

std::string shares_section(const ReportFacts& facts) {
  double largest = 1e-300;
  for (const ComponentFacts& component : facts.components)
    largest = std::max(largest, component.share);
  std::string rows;
  for (Index k = 0; k < std::ssize(facts.components); ++k) {
    const ComponentFacts& component = facts.components[k];
    std::string name = std::to_string(k);
    for (Index i = 0; i < std::min<Index>(3, std::ssize(component.features)); ++i) {
      name += (i == 0 ? ": " : ", ") + component.features[i].name;
    }
    rows += bar(name, component.share / largest, component.share, k);
  }
  std::string html = card("<h3>Share of the similar pairs</h3>" + bars(rows));
  if (facts.importance.values.size() > 0) {
    html += card("<h3>Importance of the leading features, in percent</h3>" +
                 shaded_table(facts.importance, "Component", 100, 1));
  }
  return section(
      "shares", "Which components matter?",
      "A pair is similar if any one component finds it so. A feature's importance is its "
      "weight in a component's metric times its variance, so units do not matter.",
      html);
}

std::string groups_section(const ReportFacts& facts) {
  const std::string_view title = "Which component serves which group?";
  if (facts.groups.rows.empty()) {
    return section("groups", title,
                   "To see this, put the items in groups of two or more with <code>--labels</code> "
                   "or <code>--label-column</code>.",
                   "");
  }
  return section(
      "groups", title,
      std::format("How strongly each component finds two items of the same group "
                  "similar, on average, from 0 to 1. Shown for {}, from the largest down.",
                  counted(std::ssize(facts.groups.rows), "group")),
      card(shaded_table(facts.groups, "Component", 1, 2)));
}

std::string map_section(const ReportFacts& facts) {
  std::string cards = card("<h3>By strongest component</h3>" +
                           scatter_map(facts.map, &MapPoint::component, facts.importance.columns));
  if (std::vector<std::string> names = facts.groups.rows; !names.empty()) {
    names.resize(std::min(colour_count, std::ssize(names)));
    cards += card("<h3>By the group of both items</h3>" +
                  scatter_map(facts.map, &MapPoint::group, names));
  }
  return section(
      "map", "How do similar pairs differ?",
      std::format(
          "Each dot is one of {}, placed by its signature: how strongly each component "
          "finds it similar. {}",
          counted(std::ssize(facts.map), "similar pair"),
          facts.components.size() > 1
              ? "The axes are the signatures' first two principal components, so pairs that "
                "are similar for the same reason lie together."
              : "With one component there is one axis, and the height is random."),
      side_by_side(cards));
}

std::string component_card(const ComponentFacts& component, Index k, double reliability) {
  std::string rows;
  for (const auto& [name, share] : component.features) {
    rows += bar(name, share / component.features[0].share, share, k);
  }
  const std::string features =
      "<h4>Top features</h4>" +
      (rows.empty() ? "<p>It uses no feature that varies.</p>" : bars(rows));
  std::string pairs;
  for (const auto& [first, second, probability] : component.pairs) {
    pairs +=
        std::format("<tr><td>{}<td>{}<td>{:.3f}", escaped(first), escaped(second), probability);
  }
  pairs = "<h4>Typical pairs</h4>" +
          (pairs.empty() ? "<p>It is the strongest component for none of the pairs.</p>"
                         : R"(<table class="pairs"><tr><th>First<th>Second<th>Probability)" +
                               pairs + "</table>");
  const bool matrix = !component.metric.rows.empty();
  return card(
      std::format("<h3>{}Component {} <small>share {:.1f}%, reliability {:.2f}</small></h3>",
                  swatch(k), k, 100 * component.share, reliability) +
      side_by_side(std::format("<div>{}</div><div>{}</div>", matrix ? features + pairs : features,
                               matrix ? "<h4>Metric</h4>" + heat_map(component.metric) : pairs)));
}

std::string components_section(const ModelFile& saved, const ReportFacts& facts) {
  std::string cards;
  for (Index k = 0; k < saved.shape.components(); ++k) {
    cards += component_card(facts.components[k], k, saved.shape.reliabilities[k]);
  }
  return section(
      "components", "What does each component look at?",
      std::format(
          "A component finds two items similar when they agree on its top features. Its "
          "typical pairs are the similar pairs in which it leads the others by most. {}",
          saved.shape.rank == 0
              ? "The metrics are diagonal, so the table of importance above is their heat map."
              : "The heat map is its metric among its leading features, in standard units: "
                "differences in two features add up where it is blue, and cancel where it is red."),
      cards);
}

void ReportCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  if (!output.empty()) {
    std::error_code absent;
    require(!std::filesystem::equivalent(output, model, absent), "cannot write ", output,
            ": it is the model");
    check_output(output, files.paths(), report_kind);
  }
  const io::ItemTable items = files.read_items(saved, threads);
  const TestPairs test = test_pairs(files, items, files.read_evidence(items), seed);
  const ReportFacts facts = gather_facts(saved, items, test, files, seed);

  const std::string page = std::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sca report: {}</title><style>{}</style></head>
<body>{}{}{}{}{}{}</body></html>
)",
      file_name(model), report_style, introduction(saved, items, *this),
      quality_section(saved, test, facts, *this), shares_section(facts), groups_section(facts),
      map_section(facts), components_section(saved, facts));
  if (output.empty()) return write_output(page);
  io::write_file(output, page, report_kind);
}

}  // namespace

void add_report(CLI::App& program) {
  add_command<ReportCommand>(
      program, "report", "Write an HTML page of what a model has learned",
      "--model model.json --items people.csv --pairs pairs.csv --output report.html");
}

}  // namespace sca::cli
