#include "similarity/inputs.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "sca/io/comparisons.hpp"
#include "sca/io/join.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"
#include "sca/io/tags.hpp"

namespace sca::cli {
namespace {

io::ItemOptions item_options(const ItemFiles& files, const Input& file, int threads) {
  const std::string_view counted = files.count_from == "1" ? io::ids_from_one : io::ids_from_zero;
  const bool own_tags = !files.tags && !files.tag_column.empty();
  return {.id_column = files.count_from.empty() ? files.id_column : std::string(counted),
          .label_column = own_tags       ? files.tag_column
                          : files.labels ? ""
                                         : files.label_column,
          .ignored_columns = files.ignored_columns,
          .header = file.header,
          .threads = threads,
          .feature_columns = files.feature_columns,
          .separator = file.separator,
          .messages = messages_for(file.name),
          .kinds = files.kinds};
}

/// Each entry is COLUMN=KIND, and commas may part several.
void add_kinds(const std::string& list, io::KindList& kinds) {
  std::string column;
  for (const auto part : std::views::split(list, ',')) {
    column.append(column.empty() ? "" : ",").append_range(part);
    const std::size_t sign = column.rfind('=');
    if (sign == column.npos) continue;
    const auto* const kind = std::ranges::find(field_kind_names, column.substr(sign + 1));
    if (kind == std::end(field_kind_names)) break;
    kinds.emplace_back(column.substr(0, sign), static_cast<FieldKind>(kind - field_kind_names));
    column.clear();
  }
  if (column.empty()) return;
  throw CLI::ValidationError("--kind",
                             "expected COLUMN=KIND, with a kind of number, flag, category, date, "
                             "text, tags or vector, but found \"" +
                                 column + '"');
}

/// The other files that have a row for each of a table's.
void add_beside(io::ItemTable& table, const std::string& ids,
                const std::vector<std::string>& vectors) {
  if (!ids.empty()) io::read_ids(ids, table);
  for (const std::string& given : vectors) {
    const std::size_t sign = given.find('=');
    io::add_vectors(table, sign == given.npos ? "vectors" : given.substr(0, sign),
                    given.substr(sign + 1));
  }
}

io::LabelOptions label_options(const Input& file, const std::string& column) {
  return {column, file.header, file.separator, messages_for(file.name)};
}

io::ItemTable read_for(const ModelFile& saved, const ItemFiles& files, bool queries, int threads) {
  const Input& file = queries ? files.queries : files.items;
  io::ItemOptions options = item_options(files, file, threads);
  options.features = saved.notes.features;
  // Otherwise a forgotten --id-column would turn numeric ids into row numbers.
  if (options.id_column.empty()) options.id_column = saved.notes.id_column;
  const Encoder encoder = saved.model.encoder();
  const Schema* const schema = encoder.schema();
  io::ItemTable table = schema ? io::read_queries(file.path, *schema, options)
                               : io::read_queries(file.path, saved.shape.features, options);
  add_beside(table, queries ? files.query_ids : files.ids,
             queries ? files.query_vectors : files.vectors);
  if (!schema) return table;
  for (const Field& field : schema->fields) {
    require(std::ranges::contains(table.features, field.name), "the model has the vectors \"",
            field.name, "\", so give ", queries ? "--query-vectors " : "--vectors ", field.name,
            "=FILE");
  }
  return table;
}

GivenEvidence read_judgements(const EvidenceFiles& files, const io::ItemIds& ids) {
  const std::string& path = files.judgements()->path;
  const io::TableOptions options = files.judgements()->options();
  if (files.links) return Links(io::read_links(path, ids, options));
  if (files.triplets) return io::read_triplets(path, ids, options);
  if (files.odd_one_out) return io::read_odd_one_out(path, ids, options);
  if (files.quadruplets) return io::read_quadruplets(path, ids, options);
  if (files.scale.empty()) return io::read_pairs(path, ids, options);
  return io::read_graded_pairs(path, ids, {files.scale[0], files.scale[1]}, options);
}

std::optional<Pairs> read_validation(const EvidenceFiles& files, const io::ItemIds& ids) {
  const Input& file = files.validation;
  if (!file) return {};
  if (files.scale.empty()) return io::read_pairs(file.path, ids, file.options());
  return io::read_graded_pairs(file.path, ids, {files.scale[0], files.scale[1]}, file.options())
      .labelled();
}

}  // namespace

void ItemFiles::declare(const Command& command) {
  command.input("items", items, "One item a row: a table, .npy, .npz, .mtx, LIBSVM and others",
                false);
  const auto column = [&](const std::string& flag, std::string& value, const std::string& help) {
    return command.text(flag, value, "COLUMN", help)->group(Command::reading);
  };
  column("--id-column", id_column, "Names the items, in place of row numbers");
  column("--label-column", label_column, "Holds the labels: in the items, or in --labels if given");
  const auto list = [&](const std::string& flag, std::vector<std::string>& values,
                        const std::string& help) {
    command->add_option(flag, values, help)->type_name("COLUMN")->group(Command::reading);
  };
  list("--ignore-column", ignored_columns, "Are no features");
  list("--feature-column", feature_columns, "Are features, though they look like ids or times");
  const auto set_kinds = [this](const std::vector<std::string>& lists) {
    for (const std::string& given : lists) add_kinds(given, kinds);
  };
  command
      ->add_option_function<std::vector<std::string>>(
          "--kind", set_kinds,
          "Reads a column as number, flag, category, date, text or tags, or a range such as "
          "e0..e383 as a vector")
      ->type_name("COLUMN=KIND")
      ->group(Command::reading);
  command
      .repeated("--vectors", vectors, "[NAME=]FILE",
                "An array with a row for each item, as one more field")
      ->group(Command::reading);
  command.text("--ids", ids, "FILE", "One id a line, for items with no id column")
      ->group(Command::reading)
      ->excludes("--id-column");
  command
      .choice("--count-from", count_from, {"0", "1"}, "The number of the first item (default: 0)")
      ->group(Command::reading)
      ->excludes("--id-column", "--ids");
}

void ItemFiles::declare_labels(const Command& command) {
  command.input("labels", labels, "One label an item", false);
}

CLI::Option* ItemFiles::declare_queries(const Command& command, const std::string& help) {
  CLI::Option* const option = command.input("queries", queries, help, false);
  command.text("--query-ids", query_ids, "FILE", "As --ids, for the queries")
      ->group(Command::reading)
      ->needs(option);
  command
      .repeated("--query-vectors", query_vectors, "[NAME=]FILE", "As --vectors, for the queries")
      ->group(Command::reading)
      ->needs(option);
  return option;
}

void ItemFiles::declare_second_table(const Command& command) {
  declare_queries(command, "A second table with the same columns, which pairs join to the items")
      ->needs("--items");
  joins = true;
}

void ItemFiles::declare_feature_names(const Command& command) {
  command.text("--feature-names", feature_names, "FILE", "One name a line, for the features")
      ->group(Command::reading);
}

io::ItemTable ItemFiles::read_items(int threads) const {
  io::ItemTable table = io::read_items(items.path, item_options(*this, items, threads));
  add_beside(table, ids, vectors);
  if (!queries) return table;
  io::ItemOptions options = item_options(*this, queries, threads);
  options.features = table.features;
  if (options.id_column.empty() && table.id_column != io::ids_from_file)
    options.id_column = table.id_column;
  io::ItemTable second = io::read_items(queries.path, options);
  add_beside(second, query_ids, query_vectors);
  return io::join(std::move(table), std::move(second));
}

io::ItemTable ItemFiles::read_items(const ModelFile& saved, int threads) const {
  if (!items) {
    require(saved.notes.id_column == io::ids_from_features,
            "the model was fitted on features, so give --items");
    return io::featureless_items(saved.notes.features, "the model");
  }
  io::ItemTable table = read_for(saved, *this, false, threads);
  require(saved.notes.id_column != io::ids_from_file || !table.ids.empty() || !count_from.empty(),
          "the model was fitted with --ids; give that again, or --count-from 0 for row numbers");
  const auto check = [&](const std::string& column, const std::vector<std::string>& values) {
    require(column.empty() || !values.empty(), table.source, ": there is no column \"", column,
            "\" beside the model's ", table.cols(), " features");
  };
  check(id_column, table.ids);
  check(item_options(*this, items, threads).label_column, table.labels);
  if (joins && queries) return io::join(std::move(table), read_queries(saved, threads));
  return table;
}

io::ItemTable ItemFiles::read_queries(const ModelFile& saved, int threads) const {
  return read_for(saved, *this, true, threads);
}

std::vector<std::string> ItemFiles::read_feature_names(
    Index width, const std::vector<std::string>& known) const {
  return feature_names.empty() ? known : io::read_feature_names(feature_names, width);
}

std::vector<std::string> ItemFiles::names_for(const ModelFile& saved,
                                              const io::ItemTable& table) const {
  return read_feature_names(saved.shape.features,
                            saved.notes.features.empty() ? table.features : saved.notes.features);
}

Explainer ItemFiles::explainer(const ModelFile& saved, const io::ItemTable& table) const {
  return saved.model.explainer(view_of(table), names_for(saved, table), saved.notes.usual);
}

Labels ItemFiles::read_labels(const io::ItemTable& table) const {
  require(has_labels(table), "the items need one label each: give --labels or --label-column");
  const std::vector<std::string> texts =
      labels ? io::read_labels(labels.path, table, label_options(labels, label_column))
             : table.labels;
  io::warn_of_odd_labels(texts, messages_for(labels.name));
  return Labels(texts);
}

void EvidenceFiles::declare(const Command& command, bool labels_beside) {
  ItemFiles::declare(command);
  declare_second_table(command);
  std::vector<CLI::Option*> sorts = {
      command.input("pairs", pairs, "Rows of first, second, label[, weight]"),
      command.input("links", links, "Rows of first, second: the similar pairs"),
      command.input("triplets", triplets, "Rows of anchor, closer, farther[, votes[, against]]"),
      command.input("odd-one-out", odd_one_out, "Rows of first, second, odd[, votes]"),
      command.input("quadruplets", quadruplets, "Rows of a closer pair, a farther pair[, votes]"),
      command.input("tags", tags, "Any number of tags an item, as in a|b", false)};
  declare_labels(command);
  if (!labels_beside) sorts.push_back(command->get_option("--labels"));
  for (std::size_t k = 0; k < sorts.size(); ++k) {
    sorts[k]->option_text("FILE");  // The help would list all that each excludes.
    for (std::size_t other = 0; other < k; ++other) sorts[k]->excludes(sorts[other]);
  }
  command->add_option("--scale", scale, "The pairs are rated, from least to most alike")
      ->type_size(2)
      ->expected(1)
      ->type_name("LOW HIGH")
      ->check(CLI::Number.description(""))
      ->needs("--pairs");
  command
      .text("--tag-column", tag_column, "COLUMN",
            "Holds the tags: in the items, or in --tags if given")
      ->group(Command::reading)
      ->excludes("--label-column", "--labels");
}

void EvidenceFiles::declare_validation(const Command& command) {
  command.input("validation", validation, "Labelled pairs to validate on, in place of a holdout");
}

const Input* EvidenceFiles::judgements() const {
  for (const Input* file : {&pairs, &links, &triplets, &odd_one_out, &quadruplets}) {
    if (*file) return file;
  }
  return nullptr;
}

GivenEvidence EvidenceFiles::read_evidence(const io::ItemTable& table) const {
  if (judgements()) return read_judgements(*this, table);
  if (tags) return Tags(io::read_tags(tags.path, table, label_options(tags, tag_column)));
  if (has_tags(table)) return Tags(io::split_tags(table.labels));
  require(has_labels(table),
          "say which items are similar: give --pairs, --labels, --label-column, --links, --tags, "
          "--triplets, --odd-one-out or --quadruplets");
  return read_labels(table);
}

TrainingInputs EvidenceFiles::read_training(int threads) const {
  if (items) {
    io::ItemTable table = read_items(threads);
    GivenEvidence evidence = read_evidence(table);
    std::optional<Pairs> held_out = validation ? read_validation(*this, table) : std::nullopt;
    return {std::move(table), std::move(evidence), std::move(held_out)};
  }
  require(judgements(),
          "give --items, or for items with no features, a file whose rows name them, such as "
          "--triplets or --pairs");
  std::vector<std::string> found;
  GivenEvidence evidence = read_judgements(*this, found);
  std::optional<Pairs> held_out = read_validation(*this, found);
  return {io::featureless_items(found, judgements()->path), std::move(evidence),
          std::move(held_out)};
}

Pairs pairs_for(const GivenEvidence& evidence, const io::ItemTable& items, std::uint64_t seed) {
  return std::visit(
      [&](const auto& kind) { return representative_pairs(kind, items.rows(), seed); }, evidence);
}

std::vector<Edge> read_edges(const Input& file, const io::ItemTable& items) {
  return io::read_edges(file.path, items, file.options());
}

ItemView view_of(const io::ItemTable& items) { return items.view(); }

}  // namespace sca::cli
