#pragma once

// The report's words and layout. sca/io/report.hpp includes this, unless sca::precompiled is
// linked.

#include <algorithm>
#include <format>
#include <string>
#include <vector>

#include "sca/explain/sentences.hpp"
#include "sca/explain/side_by_side.hpp"
#include "sca/io/detail/report/cases.hpp"
#include "sca/io/detail/report/charts.hpp"
#include "sca/io/detail/report/item_map.hpp"
#include "sca/io/detail/report/style.hpp"
#include "sca/io/explain.hpp"
#include "sca/io/report.hpp"
#include "sca/support/shared.hpp"

namespace sca::io {
namespace detail {

/// Every part has a bounded size, however large the model and the data are.
class ReportPage {
 public:
  ReportPage(const RuntimeModel& model, const ModelNotes& notes, const ItemView& items,
             const Pairs& pairs, const ReportOptions& options)
      : model_(model),
        notes_(notes),
        items_(items),
        pairs_(pairs),
        options_(options),
        threshold_(model.shape().threshold),
        explainer_(io::explainer(model, notes, items)),
        sentences_(sentences(explainer_, items, pairs)),
        cases_(cases_of(model, items, pairs)),
        rated_(2 * std::ranges::count_if(
                       cases_, [](const Case& one) { return one.truth > 0 && one.truth < 1; }) >
               std::ssize(cases_)) {}

  std::string html() const {
    return std::format(
        R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sca report: {0}</title><style>{1}</style></head>
<body><h1>What {0} has learned</h1>{2}{3}{4}{5}{6}</body></html>
)",
        escaped(options_.title), report_style, summary(), scores(), components(), mistakes(),
        calibration());
  }

 private:
  static constexpr Index most_cards = 12;
  static constexpr Index most_letters = 600;

  static std::string card(const std::string& html) {
    return R"(<div class="card">)" + html + "</div>\n";
  }
  static std::string row(const std::string& html) {
    return R"(<div class="row">)" + html + "</div>";
  }
  static std::string section(std::string_view title, std::string_view text, std::string_view html) {
    return html.empty()
               ? ""
               : std::format("<section><h2>{}</h2><p>{}</p>\n{}</section>\n", title, text, html);
  }

  static std::string said(const Sentence& sentence) {
    // A field's name keeps its case.
    std::string text = escaped(sentence.text, most_letters);
    const auto starts = [&](const FieldShare& field) {
      return sentence.text.starts_with(field.name);
    };
    if (std::ranges::none_of(sentence.fields, starts) && text[0] >= 'a' && text[0] <= 'z')
      text[0] -= 'a' - 'A';
    return text + ".";
  }

  std::string summary() const {
    std::string rules;
    for (const Sentence& sentence : sentences_.components) {
      rules += std::format(R"(<span>{}{:.0f}%</span><p class="say">{}</p>)",
                           swatch(sentence.component), 100 * sentence.share, said(sentence));
    }
    const char* const lead =
        sentences_.averaged
            ? "Its components predict well only as an average, so none is a respect of its own. "
              "Taken together, they find two items similar when they are:"
        : sentences_.components.size() == 1
            ? "It has one component, which finds two items similar in this way:"
            : "Two items are similar if any one of these components finds them so. Beside each is "
              "its share of the similar pairs.";
    return std::format("<p>{}</p>{}", lead, card(R"(<div class="rules">)" + rules + "</div>"));
  }

  static std::string score_card(std::string_view title, bool held_out, const Gain& gain,
                                std::string_view text) {
    return card(std::format(
        R"(<h3>{} <span class="tag {}">{}</span></h3><dl><div><dt>The model's {}</dt><dd>{:.3f}</dd></div>)"
        "<div><dt>Plain distance's</dt><dd>{:.3f}</dd></div></dl><small>{}{}</small>",
        title, held_out ? "unseen" : "seen", held_out ? "Held out" : "May have been trained on",
        to_string(gain.measure), gain.model, gain.plain,
        gain.model > gain.plain ? ""
                                : "<b>By this measure it is no better than plain distance.</b> ",
        text));
  }

  std::string scores() const {
    const bool new_items = notes_.held_out && notes_.held_out->holdout != Holdout::pairs;
    std::string cards =
        notes_.gain ? score_card(new_items ? "On new items" : "On new pairs of known items", true,
                                 *notes_.gain,
                                 "Measured during fitting. These pairs also helped to choose the "
                                 "model, so the figure is a little optimistic.")
                    : card(
                          "<h3>During fitting</h3><small>The model file has no held-out figures. "
                          "To get some, report on pairs that the model has not seen.</small>");
    if (pairs_.has_both_labels()) {
      const Gain gain{rated_ ? Measure::rank_correlation : Measure::average_precision,
                      measured(model_), measured(model_.plain_model(items_))};
      cards += score_card(
          "On the given evidence", options_.held_out, gain,
          options_.held_out
              ? "It was declared unseen, which the report cannot check."
              : "If the model was trained on it, this overstates how it will do on new data.");
    }
    return section("How good is it?",
                   "1 is perfect. Plain distance is what you would get with no training.",
                   row(cards));
  }

  double measured(const RuntimeModel& scorer) const {
    if (!rated_) return Evaluation(scorer.log_odds(items_, pairs_), pairs_).average_precision();
    GradedPairs graded;
    for (const Case& one : cases_) graded.add(one.pair.first, one.pair.second, one.truth);
    return rank_correlation(scorer.log_odds(items_, graded), graded);
  }

  int group(Index item) const { return options_.groups ? options_.groups->classes()[item] : -1; }

  std::string id(Index item) const {
    const std::string name =
        options_.ids.empty() ? "row " + std::to_string(item) : options_.ids[item];
    return group(item) < 0 ? name : name + " (" + options_.groups->names()[group(item)] + ")";
  }

  /// On a map an item goes by its value in the component's leading field, or by its first text.
  std::string label(Index item, const Sentence& sentence) const {
    const sca::detail::FieldMap& map = explainer_.fields();
    if (!map.schema()) return options_.ids.empty() ? "" : options_.ids[item];
    const sca::detail::Cells cells(map, items_);
    std::string text;
    for (Index field = 0; field < map.schema()->all_text(); ++field) {
      if (map.kind(field) == FieldKind::text) return cells.text(item, field);
      if (std::ranges::contains(sentence.fields, map.name(field), &FieldShare::name)) {
        text += (text.empty() ? "" : ", ") + cells.text(item, field);
      }
    }
    return text;
  }

  std::string worked(const Case& one) const {
    constexpr Index letters = 110;
    const std::string truth = rated_            ? std::format("rated {:.2f}", one.truth)
                              : one.truth > 0.5 ? "labelled similar"
                                                : "labelled not similar";
    const auto [why, lines] = side_by_side(explainer_, items_, one.pair);
    std::string html = std::format(
        "<table><caption>{}Probability <b>{:.2f}</b>, {}</caption><tr><th><th>{}<th>{}<th>",
        swatch(sentences_.averaged ? 0 : why.components[0].component), one.probability, truth,
        escaped(id(one.pair.first)), escaped(id(one.pair.second)));
    for (const FieldLine& line : lines) {
      html += std::format(
          R"(<tr><td>{}<td>{}<td>{}<td><span class="tag {}" title="evidence {:+.2f}">{}</span>)",
          escaped(line.name), escaped(line.first, letters), escaped(line.second, letters),
          to_string(line.verdict), line.evidence, to_string(line.verdict));
    }
    return html + "</table>";
  }

  std::string worked(std::string_view title, const std::vector<Case>& cases) const {
    std::string html;
    for (const Case& one : cases) html += worked(one);
    return cases.empty() ? "" : std::format("<div><h4>{}</h4>{}</div>", title, html);
  }

  bool leads(const Sentence& sentence, const Case& one) const {
    return one.truth > (rated_ ? threshold_ : 0.5) &&
           (sentences_.averaged || one.leader == sentence.component);
  }

  std::string map_of(const Sentence& sentence) const {
    constexpr std::size_t most_links = 50;
    std::vector<Edge> matches;
    for (const Case& one : cases_) {
      if (leads(sentence, one) && one.probability > threshold_) matches.push_back(one.pair);
    }
    const ItemMap map = map_items(explainer_, items_, sentence.component, matches);
    if (map.rows.empty()) return "";
    const bool grouped = options_.groups && std::ssize(options_.groups->names()) <= colour_count;
    std::vector<Dot> dots;
    dots.reserve(map.rows.size());
    for (Index at = 0; at < std::ssize(map.rows); ++at) {
      dots.push_back({map.places(at, 0), map.places(at, 1),
                      grouped ? group(map.rows[at]) : sentence.component,
                      label(map.rows[at], sentence)});
    }
    const auto place = [&](Index item) {
      return std::ranges::find(map.rows, item) - map.rows.begin();
    };
    std::vector<Edge> links;
    for (std::size_t at = 0; !grouped && at < std::min(matches.size(), most_links); ++at) {
      links.push_back(sca::detail::edge_of(place(matches[at].first), place(matches[at].second)));
    }
    std::string legend;
    for (Index at = 0; grouped && at < std::ssize(options_.groups->names()); ++at) {
      legend += std::format("<span>{}{}</span>", swatch(at), escaped(options_.groups->names()[at]));
    }
    return std::format(
        R"(<h4>Map of the items</h4><figure>{}<p class="legend">{}</p><figcaption>Items that this component finds close lie together.{}</figcaption></figure>)",
        scatter_map(dots, links), legend, links.empty() ? "" : " Lines join some of its matches.");
  }

  /// The groups that hold most of a component's matches, as in the paper's Figure 3(a).
  std::string groups_of(const Sentence& sentence) const {
    constexpr double worth_naming = 0.1;
    if (!options_.groups || sentences_.components.size() == 1) return "";
    Eigen::VectorXd counts = Eigen::VectorXd::Zero(std::ssize(options_.groups->names()));
    double total = 0;
    for (const Case& one : cases_) {
      if (!leads(sentence, one)) continue;
      total += 2;
      for (const Index item : {one.pair.first, one.pair.second}) {
        if (group(item) >= 0) ++counts[group(item)];
      }
    }
    std::vector<std::string> names;
    for (Index at = 0;
         total > 0 && counts.size() > 0 && counts.maxCoeff(&at) > worth_naming * total;
         counts[at] = 0) {
      names.push_back(std::format("{} ({:.0f}%)", escaped(options_.groups->names()[at]),
                                  100 * counts[at] / total));
    }
    return names.empty() ? ""
                         : "<p>Its matches are mostly in " + sca::detail::in_words(names) + ".</p>";
  }

  std::string component(const Sentence& sentence) const {
    std::string bars;
    for (const auto& [name, share] : sentence.fields)
      bars += bar(name, share / sentence.fields[0].share, share, sentence.component);
    const auto typical = [&](const Case& one) {
      return leads(sentence, one) ? one.lead * one.probability : 0;
    };
    const std::string title =
        sentences_.averaged
            ? "All the components"
            : std::format("Component {}: {}", sentence.component, escaped(sentence.title));
    return card(
        std::format(R"(<h3>{}{}</h3><p class="say">{}</p>{})", swatch(sentence.component), title,
                    said(sentence), groups_of(sentence)) +
        row(std::format(
            R"(<div><h4>Share of its evidence</h4><div class="bars">{}</div>{}</div>{})", bars,
            map_of(sentence), worked("Typical matches", best_cases(cases_, 2, typical)))));
  }

  std::string components() const {
    std::string cards;
    for (Index at = 0; at < std::min(std::ssize(sentences_.components), most_cards); ++at)
      cards += component(sentences_.components[at]);
    return section(
        "What does each component look at?",
        "A field agrees when two items are much closer in it than two items drawn at random.",
        cards);
  }

  std::string mistakes() const {
    constexpr Index count = 2;
    constexpr double far_off = 0.1;  // For a rating.
    const auto missed = [&](const Case& one) {
      return rated_            ? one.truth - one.probability - far_off
             : one.truth > 0.5 ? threshold_ - one.probability
                               : 0;
    };
    const auto invented = [&](const Case& one) {
      return rated_            ? one.probability - one.truth - far_off
             : one.truth < 0.5 ? one.probability - threshold_
                               : 0;
    };
    const auto nearly = [&](const Case& one) {
      return one.truth < std::min(threshold_, 0.5) && one.probability <= threshold_
                 ? one.probability
                 : 0;
    };
    std::string near;
    for (const Case& one : best_cases(cases_, count, nearly)) near += worked(one);
    const std::string errors = worked("Scored too high", best_cases(cases_, count, invented)) +
                               worked("Scored too low", best_cases(cases_, count, missed));
    return section("Near misses",
                   std::format("These pairs are rightly left just under the threshold of {:.2f}.",
                               threshold_),
                   near.empty() ? "" : card(row(near))) +
           section("The worst errors",
                   "The model and the label disagree most on these pairs. Either may be wrong.",
                   errors.empty() ? "" : card(row(errors)));
  }

  std::string calibration() const {
    const bool given = options_.held_out && pairs_.has_both_labels();
    if (!given && !notes_.held_out) return "";
    const Quality quality =
        given ? Quality::of({model_.log_odds(items_, pairs_), pairs_}) : notes_.held_out->quality;
    return section("Can its probabilities be trusted?",
                   std::format("They can be taken at their word where the curve follows the "
                               "diagonal. On held-out pairs they are off by {:.3f} on average.",
                               quality.calibration_error),
                   card(calibration_chart(quality.calibration_curve)));
  }

  const RuntimeModel& model_;
  const ModelNotes& notes_;
  const ItemView& items_;
  const Pairs& pairs_;
  const ReportOptions& options_;
  double threshold_;
  Explainer explainer_;
  Sentences sentences_;
  std::vector<Case> cases_;
  bool rated_;
};

}  // namespace detail

// NOLINTNEXTLINE(misc-definitions-in-headers)
SCA_SHARED std::string report(const RuntimeModel& model, const ModelNotes& notes,
                              const ItemView& items, const Pairs& pairs,
                              const ReportOptions& options) {
  sca::detail::require(options.ids.empty() || std::ssize(options.ids) == items.rows(), "there are ",
                       options.ids.size(), " ids for ", items.rows(), " items");
  if (options.groups) options.groups->check(items.rows());
  return detail::ReportPage(model, notes, items, pairs, options).html();
}

}  // namespace sca::io
