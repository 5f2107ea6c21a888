#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/data/item_view.hpp"
#include "sca/match/keys.hpp"

namespace sca::detail::matching {

/// Cuts the rows of a table into tokens. A word is the same token in any field, so that one typed
/// in the wrong column still counts.
class Tokenizer {
 public:
  /// Numbers and vectors are put on a grid, which is laid over the rows of `items`.
  Tokenizer(const std::vector<Field>& fields, const ItemView& items) {
    for (const Field& field : fields) {
      Grid& grid = grids_.emplace_back(field);
      const Index column = items.table()->find(field);
      if (field.is_numeric()) grid.sample_numbers(items, column);
      if (field.kind == FieldKind::vector) grid.draw_planes(items, column);
    }
  }

  /// It refers to the tokenizer, and to `view`.
  TokenReader reader(const ItemView& view) const {
    std::vector<Index> columns;
    columns.reserve(grids_.size());
    for (const Grid& grid : grids_) columns.push_back(view.table()->find(grid.field));
    return [this, &view, columns](Index row, std::vector<Token>& tokens) {
      const Index source = view.source_row(row);
      tokens.clear();
      for (std::size_t k = 0; k < grids_.size(); ++k) {
        Writer{tokens, static_cast<std::uint16_t>(k)}.cell(*view.table(), source, columns[k],
                                                           grids_[k]);
      }
    };
  }

 private:
  /// A vector's tokens are its sides of random planes, some few at a time.
  static constexpr int bands = 32, planes_a_band = 10;

  struct Grid {
    static constexpr Index sample = 4096;

    Field field;
    std::vector<double> numbers{};  ///< A sorted sample.
    RowMatrix<float> planes{};
    Vector<float> offsets{};

    void sample_numbers(const ItemView& items, Index column) {
      for (Index row = 0; row < items.rows(); row += divide_up(items.rows(), sample)) {
        const double number = items.table()->number(items.source_row(row), column, field);
        if (!std::isnan(number)) numbers.push_back(number);
      }
      std::ranges::sort(numbers);
    }

    /// The planes pass through the mean.
    void draw_planes(const ItemView& items, Index column) {
      planes = Random(0).normal(Index{bands} * planes_a_band, field.width).cast<float>();
      offsets.setZero(planes.rows());
      float count = 0;
      for (Index row = 0; row < items.rows(); row += divide_up(items.rows(), sample)) {
        const std::span<const float> vector = items.table()->vector(items.source_row(row), column);
        if (vector.empty()) continue;
        ++count;
        for (Index k = 0; k < planes.rows(); ++k)
          offsets[k] += (along(k, vector) - offsets[k]) / count;
      }
    }

    float along(Index plane, std::span<const float> vector) const {
      return planes.row(plane).dot(Vector<float>::Map(vector.data(), field.width));
    }
  };

  struct Writer {
    std::vector<Token>& tokens;
    std::uint16_t field;

    void cell(const Columns& table, Index row, Index column, const Grid& grid) const {
      if (grid.field.kind == FieldKind::vector) return vector(table.vector(row, column), grid);
      if (grid.field.is_numeric()) {
        const double value = table.number(row, column, grid.field);
        if (!std::isnan(value)) return number(value, grid);
        if (grid.field.kind != FieldKind::date) return;
      }
      const std::string folded = table.folded(row, column);
      if (grid.field.kind != FieldKind::category) return text(folded);
      if (!folded.empty()) add(hash(folded, field));
    }

    void add(std::uint64_t bits, bool partial = false) const {
      tokens.push_back({static_cast<std::uint32_t>(scramble(bits)), field, partial});
    }

    /// Its ranges lie on two scales, each with a second set of bounds between the first.
    void number(double value, const Grid& grid) const {
      add(std::bit_cast<std::uint64_t>(value + 0.0) ^ field);
      if (grid.field.kind == FieldKind::flag || grid.numbers.empty()) return;
      const Index rank = std::ranges::lower_bound(grid.numbers, value) - grid.numbers.begin();
      for (const Index ranges : {16, 256}) {
        const Index halves = 2 * ranges * rank / std::ssize(grid.numbers);
        for (const Index half : {halves, halves + 1})
          add(scramble(ranges + (Index{field} << 16)) + half, true);
      }
    }

    void vector(std::span<const float> values, const Grid& grid) const {
      for (Index band = 0; band < bands && !values.empty(); ++band) {
        std::uint64_t sides = band;
        for (Index k = band * planes_a_band; k < (band + 1) * planes_a_band; ++k) {
          sides = 2 * sides + (grid.along(k, values) > grid.offsets[k]);
        }
        add(sides + (std::uint64_t{field} << 32U));
      }
    }

    /// Each word and its two ends, and all of the words run together. The text's own ends come
    /// first and last.
    void text(std::string_view folded) const {
      constexpr std::size_t end_size = 4;
      constexpr std::uint64_t head = 1, tail = 2;
      std::uint64_t whole = 0;
      Index words = 0;
      for (const char* at = folded.begin(); at < folded.end(); ++words) {
        const auto is_mark = [](char c) { return c == ' ' || c == '.' || c == '-'; };
        const std::string_view word(at, std::find_if(at, folded.end(), is_mark));
        const bool has_ends = word.size() > end_size;
        if (has_ends) add(hash(word.substr(0, end_size), head), true);
        add(hash(word, 0));
        if (has_ends) add(hash(word.substr(word.size() - end_size), tail), true);
        whole = hash(word, whole);
        at = word.end() + (word.end() < folded.end());
      }
      if (words < 2) return;
      add(whole);
      std::swap(tokens.end()[-1], tokens.end()[-2]);
    }

    static std::uint64_t hash(std::string_view text, std::uint64_t start) {
      for (const char c : text) start = (start ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
      return start;
    }
  };

  std::vector<Grid> grids_;
};

}  // namespace sca::detail::matching
