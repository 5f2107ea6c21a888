#include "similarity/inputs.hpp"

#include <algorithm>
#include <initializer_list>
#include <iostream>
#include <map>
#include <string_view>
#include <utility>
#include <variant>

#include "sca/io/features.hpp"
#include "sca/io/items.hpp"
#include "sca/io/labels.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"

namespace sca::cli {
namespace {

/// The readers advise in the library's terms. This adds the program's, for the file `role`.
template <class Read>
auto with_hints(const std::string& role, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    const std::string header = "--" + role + "-header yes|no";
    const std::pair<std::string_view, std::string_view> hints[] = {
        {"id column", "--id-column COLUMN"},
        {"id or label column", "--id-column COLUMN, --label-column COLUMN"},
        {"which holds the labels", "--label-column COLUMN"},
        {"ignore it", "--ignore-column COLUMN"},
        {"header option", header},
        {"file as links", "--links FILE"},
        {"file as pairs", "--pairs FILE"}};
    const std::string_view message = error.what();
    std::string options;
    for (const auto& [phrase, option] : hints) {
      if (message.find(phrase) == std::string_view::npos) continue;
      options.append(options.empty() ? " (see " : ", ").append(option);
    }
    fail(message, options, options.empty() ? "" : ")");
  }
}

io::ItemOptions item_options(const ItemFiles& files, const Input& file, int threads) {
  return {.id_column = files.id_column,
          .label_column = files.labels ? "" : files.label_column,
          .ignored_columns = files.ignored_columns,
          .header = file.header,
          .threads = threads};
}

io::ItemTable read_for(const LoadedModel& model, io::ItemOptions options, const Input& file,
                       const std::string& role) {
  options.features = model.notes.features;
  // Otherwise a forgotten --id-column would turn numeric ids into row numbers.
  if (options.id_column.empty()) options.id_column = model.notes.id_column;
  return with_hints(role, [&] { return io::read_queries(file.path, model.features, options); });
}

/// Labels are taken as written, so a slip of the keyboard makes a class. This points out the signs.
Labels checked_labels(const std::vector<std::string>& texts) {
  using io::detail::Quoted;
  Labels labels(texts);
  std::vector<Index> sizes(labels.names().size());
  for (const int label : labels.classes()) {
    if (label >= 0) ++sizes[label];
  }
  if (const auto lone = std::ranges::find(sizes, 1); lone != sizes.end()) {
    std::cerr << "sca: warning: only one item has the label "
              << Quoted{labels.names()[lone - sizes.begin()]}
              << " (such labels: " << std::ranges::count(sizes, 1) << ")\n";
  }
  std::map<std::string, std::string_view> spellings;
  for (const std::string& name : labels.names()) {
    const std::string plain = io::detail::lowered(name.substr(0, name.find_last_not_of('.') + 1));
    const auto [earlier, fresh] = spellings.emplace(plain, name);
    if (fresh) continue;
    std::cerr << "sca: warning: " << Quoted{earlier->second} << " and " << Quoted{name}
              << " are taken as different labels\n";
    break;
  }
  return labels;
}

}  // namespace

void ItemFiles::declare(const Command& command) {
  command.input("items", items, "One item a row: CSV, TSV, .mtx, .npy, IDX or LIBSVM")->required();
  command.text("--id-column", id_column, "COLUMN", "Names the items, in place of row numbers")
      ->group(Command::reading);
  command
      .text("--label-column", label_column, "COLUMN",
            "Holds the labels: in the items, or in --labels if given")
      ->group(Command::reading);
  command->add_option("--ignore-column", ignored_columns, "Is no feature; may be repeated")
      ->type_name("COLUMN")
      ->allow_extra_args(false)
      ->group(Command::reading);
}

void ItemFiles::declare_labels(const Command& command) {
  command.input("labels", labels, "One label an item");
}

void ItemFiles::declare_feature_names(const Command& command) {
  command.text("--feature-names", feature_names, "FILE", "One name a line, for the features")
      ->group(Command::reading);
}

io::ItemTable ItemFiles::read_items(int threads) const {
  const io::ItemOptions options = item_options(*this, items, threads);
  return with_hints("items", [&] { return io::read_items(items.path, options); });
}

io::ItemTable ItemFiles::read_items(const LoadedModel& model, int threads) const {
  io::ItemTable table = read_for(model, item_options(*this, items, threads), items, "items");
  const auto check = [&](const std::string& column, const std::vector<std::string>& values) {
    require(column.empty() || !values.empty(), table.source, ": there is no column \"", column,
            "\" beside the model's ", model.features, " features");
  };
  check(id_column, table.ids);
  if (!labels) check(label_column, table.labels);
  return table;
}

io::ItemTable ItemFiles::read_queries(const LoadedModel& model, int threads) const {
  return read_for(model, item_options(*this, queries, threads), queries, "queries");
}

std::vector<std::string> ItemFiles::read_feature_names(
    Index width, const std::vector<std::string>& known) const {
  return feature_names.empty() ? known : io::read_feature_names(feature_names, width);
}

Labels ItemFiles::read_labels(const io::ItemTable& table) const {
  require(has_labels(table), "the items need labels: give --labels or --label-column");
  if (!labels) return checked_labels(table.labels);
  const io::LabelOptions options{label_column, labels.header};
  return checked_labels(
      with_hints("labels", [&] { return io::read_labels(labels.path, table, options); }));
}

void EvidenceFiles::declare(const Command& command, bool labels_beside) {
  ItemFiles::declare(command);
  command.input("pairs", pairs, "Rows of first, second, label[, weight]");
  command.input("links", links, "Rows of first, second: the similar pairs")->excludes("--pairs");
  declare_labels(command);
  if (!labels_beside) command->get_option("--labels")->excludes("--pairs", "--links");
}

void EvidenceFiles::require_evidence(const io::ItemTable& table) const {
  require(pairs || links || has_labels(table),
          "say which items are similar: give --pairs, --labels, --label-column or --links");
}

Pairs EvidenceFiles::read_pairs(const io::ItemTable& table) const {
  return with_hints("pairs", [&] { return io::read_pairs(pairs.path, table, {pairs.header}); });
}

Links EvidenceFiles::read_links(const io::ItemTable& table) const {
  return Links(
      with_hints("links", [&] { return io::read_links(links.path, table, {links.header}); }));
}

std::vector<Edge> read_edges(const Input& file, const io::ItemTable& items) {
  return with_hints("pairs", [&] { return io::read_edges(file.path, items, {file.header}); });
}

ItemView view_of(const io::ItemTable& items) {
  return std::visit([](const auto& values) { return ItemView(values); }, items.values);
}

}  // namespace sca::cli
