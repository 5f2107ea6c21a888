#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>
#include <vector>

#include "sca/data/item_view.hpp"
#include "sca/support/parallel.hpp"
#include "sca/table/detail/column.hpp"
#include "sca/table/detail/rarities.hpp"

namespace sca::detail {

/// A table's rows as features, laid out as Schema says. In each field, unrelated cells are a
/// squared distance of about 1 apart. Rows are worked out when they are first read, as a model that
/// only weighs views never reads them.
class TableFeatures {
 public:
  TableFeatures(Excerpt table, std::shared_ptr<const Schema> schema)
      : table_(std::move(table)),
        schema_(std::move(schema)),
        words_(schema_->words, schema_->counted_rows),
        chunks_(divide_up(std::ssize(table_.rows), chunk_rows)) {
    for (const Field& field : schema_->fields) values_.emplace_back(field.values);
  }

  void read(Index row, ItemView::Row& cells) {
    Chunk& chunk = chunks_[row / chunk_rows];
    const std::scoped_lock lock(chunk.mutex);
    if (chunk.starts.empty()) fill(chunk, row - row % chunk_rows);
    cells.clear();
    for (auto at = chunk.starts[row % chunk_rows]; at < chunk.starts[row % chunk_rows + 1]; ++at) {
      cells.push_back({chunk.cells[at].first, chunk.cells[at].second});
    }
  }

 private:
  static constexpr Index chunk_rows = 256;
  static constexpr double half_apart = std::numbers::sqrt2 / 2;

  struct Chunk {
    std::mutex mutex;
    std::vector<std::pair<std::int32_t, float>> cells;
    std::vector<std::size_t> starts;
  };

  void fill(Chunk& chunk, Index begin) const {
    std::vector<std::size_t> starts{0};
    chunk.cells.clear();
    ItemView::Row cells;
    for (Index at = begin; at < std::min(begin + chunk_rows, std::ssize(table_.rows)); ++at) {
      cells.clear();
      add_row(table_.rows[at], cells);
      for (const auto& [column, value] : cells) {
        if (value != 0) chunk.cells.emplace_back(column, value);
      }
      starts.push_back(chunk.cells.size());
    }
    chunk.starts = std::move(starts);
  }

  void add_row(Index row, ItemView::Row& cells) const {
    Index first = 0;
    for (Index at = 0; at < schema_->all_text(); ++at) {
      const Field& field = schema_->fields[at];
      const Column& column = *table_.columns[at];
      if (column.is_empty(row, field)) cells.push_back({first, half_apart});
      if (field.is_numeric()) add_ramps(column.number(row, field), field.knots, first + 1, cells);
      if (field.kind == FieldKind::category || field.kind == FieldKind::tags) {
        add_values(at, row, first + 1, cells);
      }
      for (Index j = 0; j < field.width; ++j) {
        cells.push_back({first + 1 + j, column.vectors(row, j) / field.spread});
      }
      first += field.features();
    }
    if (schema_->text_fields() > 0) add_words(table_.all_text(*schema_, row), first, cells);
  }

  /// Ramps count from the middle one, where an empty cell lies too. The outer ones go on a little.
  static void add_ramps(double number, const std::vector<double>& knots, Index first,
                        ItemView::Row& cells) {
    if (std::isnan(number)) return;
    const Index ramps = std::ssize(knots) - 1;
    for (Index at = 0; at < ramps; ++at) {
      const double rise = std::clamp((number - knots[at]) / (knots[at + 1] - knots[at]),
                                     at == 0 ? -0.5 : 0.0, at == ramps - 1 ? 1.5 : 1.0);
      const double middle = std::clamp(double(ramps) / 2 - double(at), 0.0, 1.0);
      cells.push_back({first + at, (rise - middle) * std::sqrt(2 / double(ramps))});
    }
  }

  void add_values(Index at, Index row, Index first, ItemView::Row& cells) const {
    const Field& field = schema_->fields[at];
    ItemView::Row found;
    table_.columns[at]->for_each_value(row, field.kind, [&](std::string_view value) {
      const std::uint64_t hash = hash_of(value);
      if (const Index listed = values_[at](hash); listed >= 0) return found.push_back({listed, 1});
      for (Index other = 0; other < Field::other_values; ++other) {
        const double lean = static_cast<double>(scramble(hash + other)) * 0x1p-63 - 1;
        found.push_back({std::ssize(field.values) + other, lean});
      }
    });
    add_at_length(std::move(found), half_apart, first, cells);
  }

  void add_words(std::string_view text, Index first, ItemView::Row& cells) const {
    std::vector<std::uint64_t> hashes;
    for_each_word(text, [&](std::string_view word) { hashes.push_back(hash_of(word)); });
    std::ranges::sort(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    const Index listed = schema_->listed_words();
    ItemView::Row found;
    for (const std::uint64_t hash : hashes) {
      const Index at = words_.position(hash);
      const Index other = listed + static_cast<Index>(hash % Schema::other_words);
      found.push_back({at >= 0 && at < listed ? at : other, rarity_of(words_.token(hash))});
    }
    add_at_length(std::move(found), std::sqrt(schema_->text_fields()), first, cells);
  }

  /// Sums the cells of `found` that share a column, and scales them to that length.
  static void add_at_length(ItemView::Row found, double length, Index first, ItemView::Row& cells) {
    std::ranges::stable_sort(found, {}, &ItemView::Cell::column);
    double squares = 0;
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (at + 1 < found.size() && found[at + 1].column == found[at].column) {
        found[at + 1].value += std::exchange(found[at].value, 0);
      }
      squares += found[at].value * found[at].value;
    }
    for (const auto& [column, value] : found) {
      if (value != 0) cells.push_back({first + column, value * length / std::sqrt(squares)});
    }
  }

  Excerpt table_;
  std::shared_ptr<const Schema> schema_;
  Rarities words_;
  std::vector<Positions> values_;
  std::vector<Chunk> chunks_;
};

}  // namespace sca::detail
