// Feeds one input to every reader. docs/files.md gives the commands.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "sca/io/comparisons.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"
#include "sca/io/rdf.hpp"
#include "sca/io/table.hpp"
#include "sca/io/tags.hpp"

namespace {

using namespace sca::io;

/// A reader may refuse its input with sca::Error, or return something that `read` finds sound.
template <class Read>
void attempt(const Read& read) {
  try {
    if (!read()) std::abort();
  } catch (const sca::Error&) {
    return;
  }
}

bool sound(const ItemTable& items) {
  const auto fits = [](const auto& list, sca::Index size) {
    return list.empty() || std::ssize(list) == size;
  };
  return fits(items.ids, items.rows()) && fits(items.labels, items.rows()) &&
         fits(items.features, items.cols());
}

/// The one pass over numbers, in stretches of a few bytes, must agree with the cells as text.
bool numbers_agree(detail::File file) {
  detail::Table table(file, {});
  table.set_header(detail::has_item_header(table, {}));
  const detail::ItemColumns columns(table, {}, {});
  sca::RowMatrix<double> values;
  const auto parts = detail::read_stretches(table, columns, 16, 1, &values);
  const auto is_bad = [](const auto& part) { return !part.problems.columns().empty(); };
  if (parts.empty() || std::ranges::any_of(parts, is_bad)) return true;
  const TextTable text = detail::text_cells(table);
  if (std::ssize(text.lines) != values.rows()) return false;
  for (sca::Index row = 0; row < values.rows(); ++row) {
    for (sca::Index k = 0; k < values.cols(); ++k) {
      const std::string& cell = text.columns[columns.features[k]][row];
      if (table.number(cell) != values(row, k) && !detail::to_boolean(cell)) return false;
    }
  }
  return true;
}

void read_tables(const detail::File& file) {
  for (const auto& options : {ItemOptions{.threads = 1},
                              ItemOptions{.id_column = "1", .label_column = "-1", .threads = 1}}) {
    attempt([&] { return sound(detail::parse_items(file, options)); });
    attempt([&] { return detail::parse_queries(file, 3, options).cols() == 3; });
  }
  attempt([&] { return numbers_agree(file); });
}

void read_classes(const detail::File& file, const ItemTable& items) {
  attempt([&] { return detail::parse_names(file, 4, "item").size() == 4; });
  attempt([&] { return detail::parse_labels(file, items, {}).size() == 4; });
  attempt([&] { return detail::parse_tags(file, items, {}).size() == 4; });
}

void read_evidence(const detail::File& file, const ItemIds& ids) {
  const auto known = [&](const auto& pairs) {
    return !ids.items() ||
           std::ranges::all_of(pairs, [](auto pair) { return pair.first < 4 && pair.second < 4; });
  };
  attempt([&] { return known(detail::parse_pairs(file, ids, {})); });
  attempt([&] { return known(detail::parse_edges(file, ids, {})); });
  attempt([&] { return known(detail::parse_links(file, ids, {})); });
  attempt([&] { return known(detail::parse_graded_pairs(file, ids, {0, 9}, {})); });
  attempt([&] { return known(detail::parse_triplets(file, ids, {}).lists().pairs()); });
  attempt([&] { return known(detail::parse_odd_one_out(file, ids, {}).lists().pairs()); });
  attempt([&] { return known(detail::parse_quadruplets(file, ids, {}).lists().pairs()); });
}

void read_graphs(const detail::File& file) {
  sca::relational::Data data;
  const auto survives = [](const auto& read) {
    attempt([&] {
      read();
      return true;
    });
  };
  for (const char* columns : {"", "matrix", "lists", "a=2,weight=-1"}) {
    survives(
        [&] { detail::parse_relation(file, data, columns, {"a", "b"}, {.columns = columns}); });
  }
  survives([&] { detail::parse_triples(file, data, {}); });
  survives([&] { detail::parse_ntriples(file, data, {}); });
  survives([&] { parse_sparql(file.bytes); });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ItemTable numbered = detail::parse_items({"items", "5\n6\n7\n8\n"}, {});
  static const ItemTable named = detail::parse_items({"items", ",x\na,5\nb,6\n7,7\n07,8\n"}, {});
  detail::File file{"input", {data, data + size}};
  attempt([&] {
    if (detail::is_gzip(file.bytes)) file.bytes = detail::gunzip(file.name, file.bytes);
    return true;
  });

  // Each input goes to one group of readers, which is several times quicker.
  std::vector<std::string> found;
  switch (size % 6) {
    case 0:
      read_tables(file);
      break;
    case 1:
      read_classes(file, numbered);
      read_classes(file, named);
      break;
    case 2:
      read_evidence(file, numbered);
      break;
    case 3:
      read_evidence(file, named);
      break;
    case 4:
      read_evidence(file, found);
      break;
    default:
      read_graphs(file);
  }
  return 0;
}
