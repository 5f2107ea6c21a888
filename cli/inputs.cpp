#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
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
#include "sca/io/write_file.hpp"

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

io::ItemOptions item_options(const Arguments& arguments, const Input& file) {
  return {.id_column = arguments.id_column,
          .label_column = arguments.labels ? "" : arguments.label_column,
          .ignored_columns = arguments.ignored_columns,
          .header = file.header,
          .threads = arguments.threads};
}

io::ItemTable read_for(const LoadedModel& model, const Arguments& arguments, const Input& file,
                       const std::string& role) {
  io::ItemOptions options = item_options(arguments, file);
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

io::ItemTable training_items(const Arguments& arguments) {
  const io::ItemOptions options = item_options(arguments, arguments.items);
  return with_hints("items", [&] { return io::read_items(arguments.items.path, options); });
}

io::ItemTable items_for(const LoadedModel& model, const Arguments& arguments) {
  io::ItemTable items = read_for(model, arguments, arguments.items, "items");
  const auto check = [&](const std::string& column, const std::vector<std::string>& values) {
    require(column.empty() || !values.empty(), items.source, ": there is no column \"", column,
            "\" beside the model's ", model.features, " features");
  };
  check(arguments.id_column, items.ids);
  if (!arguments.labels) check(arguments.label_column, items.labels);
  return items;
}

io::ItemTable queries_for(const LoadedModel& model, const Arguments& arguments) {
  return read_for(model, arguments, arguments.queries, "queries");
}

std::vector<std::string> feature_names(const Arguments& arguments, Index width,
                                       const std::vector<std::string>& known) {
  if (arguments.feature_names.empty()) return known;
  return io::read_feature_names(arguments.feature_names, width);
}

Pairs given_pairs(const Arguments& arguments, const io::ItemTable& items) {
  const Input& file = arguments.pairs;
  return with_hints("pairs", [&] { return io::read_pairs(file.path, items, {file.header}); });
}

std::vector<Edge> given_edges(const Arguments& arguments, const io::ItemTable& items) {
  const Input& file = arguments.pairs;
  return with_hints("pairs", [&] { return io::read_edges(file.path, items, {file.header}); });
}

Links given_links(const Arguments& arguments, const io::ItemTable& items) {
  const Input& file = arguments.links;
  return Links(
      with_hints("links", [&] { return io::read_links(file.path, items, {file.header}); }));
}

Labels given_labels(const Arguments& arguments, const io::ItemTable& items) {
  const Input& file = arguments.labels;
  require(file || !items.labels.empty(), "the items need labels: give --labels or --label-column");
  if (!file) return checked_labels(items.labels);
  const io::LabelOptions options{arguments.label_column, file.header};
  return checked_labels(
      with_hints("labels", [&] { return io::read_labels(file.path, items, options); }));
}

void require_evidence(const Arguments& arguments, const io::ItemTable& items) {
  require(arguments.pairs || arguments.links || arguments.labels || !items.labels.empty(),
          "say which items are similar: give --pairs, --labels, --label-column or --links");
}

void check_output(const std::string& path, const Arguments& arguments) {
  for (const std::string& input : {arguments.items.path, arguments.pairs.path, arguments.links.path,
                                   arguments.labels.path, arguments.feature_names}) {
    std::error_code absent;
    require(!std::filesystem::equivalent(path, input, absent), "cannot write ", path,
            ": it is one of the files to read");
  }
  io::check_writable(path);
}

ItemView view_of(const io::ItemTable& items) {
  return std::visit([](const auto& values) { return ItemView(values); }, items.values);
}

}  // namespace sca::cli
