// Feeds one input to every reader. docs/files.md gives the commands.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "sca/io/features.hpp"
#include "sca/io/items.hpp"
#include "sca/io/labels.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"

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

bool sound(ItemTable items) {
  const auto fits = [](const auto& list, sca::Index size) {
    return list.empty() || std::ssize(list) == size;
  };
  if (!fits(items.ids, items.rows()) || !fits(items.labels, items.rows()) ||
      !fits(items.features, items.cols())) {
    return false;
  }
  match_features(items, 3, {"z", "x", "y"});
  return items.cols() == 3;
}

/// Whatever the fast path accepts, the general reader must read the same.
bool paths_agree(detail::File file, const ItemOptions& options) {
  detail::prepare_text(file);
  detail::Table table(file);
  table.set_header(detail::has_item_header(table, options));
  const auto columns = detail::item_columns(table, options);
  const auto fast = detail::read_plain_rows(file, table, columns, 1);
  if (!fast) return true;
  try {
    const ItemTable general = detail::read_item_rows(file, table, columns);
    return fast->ids == general.ids && fast->labels == general.labels &&
           fast->rows() == general.rows() &&
           std::get<0>(fast->values) == std::get<0>(general.values);
  } catch (const sca::Error&) {
    return false;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ItemTable numbered = detail::parse_items({"items", "5\n6\n7\n8\n"}, {});
  static const ItemTable named = detail::parse_items({"items", ",x\na,5\nb,6\n7,7\n07,8\n"}, {});
  const detail::File file{"input", {data, data + size}};

  for (const auto& options : {ItemOptions{}, ItemOptions{.id_column = "1", .label_column = "-1"}}) {
    attempt([&] { return sound(detail::parse_items(file, options)); });
    attempt([&] { return detail::parse_queries(file, 3, options).cols() == 3; });
    attempt([&] { return paths_agree(file, options); });
  }
  for (const ItemTable* items : {&numbered, &named}) {
    attempt([&] { return !detail::parse_pairs(file, *items, {}).empty(); });
    attempt([&] { return detail::parse_edges(file, *items, {}).at(0).second < 4; });
    attempt([&] { return detail::parse_links(file, *items, {}).at(0).second < 4; });
    attempt([&] { return detail::parse_labels(file, *items, {}).size() == 4; });
  }
  return 0;
}
