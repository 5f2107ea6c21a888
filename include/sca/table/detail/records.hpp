#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "sca/data/columns.hpp"
#include "sca/support/parallel.hpp"
#include "sca/table/detail/distances.hpp"
#include "sca/table/detail/record_writer.hpp"

namespace sca::detail {

/// Each row is one run of memory, in just the forms that the needed views read.
class TableRecords final : public Records {
 public:
  TableRecords(const Excerpt& table, const Schema& schema, const std::vector<bool>& needed,
               int threads)
      : slots_(slots_for(schema, needed)),
        chunks_(divide_up(std::ssize(table.rows), chunk_rows)),
        records_(table.rows.size()),
        blank_(table.rows.size()) {
    const Rarities words(schema.words, schema.counted_rows);
    const Rarities runs(schema.trigrams, schema.counted_rows);
    parallel_ranges(std::ssize(table.rows), chunk_rows, threads, [&](Index begin, Index count) {
      std::vector<Token>& chunk = chunks_[begin / chunk_rows];
      chunk.reserve(count * 16 * slots_.size());
      RecordWriter writer(table, schema, words, runs, chunk);
      std::vector<std::size_t> starts;
      for (Index at = begin; at < begin + count; ++at) {
        starts.push_back(chunk.size());
        blank_[at] = writer.write(table.rows[at], slots_);
      }
      chunk.shrink_to_fit();
      for (Index at = 0; at < count; ++at) records_[begin + at] = chunk.data() + starts[at];
    });
  }

  bool is_blank(Index row) const override { return blank_[row] != 0; }

  void prefetch(Index row) const override {
    constexpr int lines = 8, tokens_a_line = 16;
    const auto start = reinterpret_cast<std::uintptr_t>(records_[row]);
    for (std::size_t line = 0; line < lines; ++line)
      __builtin_prefetch(std::bit_cast<const void*>(start + line * tokens_a_line * sizeof(Token)));
  }

  void compare(Index first, const Records& seconds, Index second, float* out) const override {
    const Token* a = records_[first];
    const Token* b = static_cast<const TableRecords&>(seconds).records_[second];
    for (std::size_t at = 0; at < slots_.size(); ++at) {
      compare(slots_[at], {a + a[at], a + a[at + 1]}, {b + b[at], b + b[at + 1]}, out);
    }
  }

 private:
  using Cell = std::span<const Token>;
  using enum FieldView::Kind;

  static constexpr Index chunk_rows = 512;
  /// One stray number must not outweigh all the other fields.
  static constexpr double widest_gap = 4;
  /// `near` is two thirds of the way up at this share of the usual gap.
  static constexpr double near_gap = 0.15;
  /// `code_inside` is two thirds of the way down at this many letters.
  static constexpr float telling_letters = 4;

  static double position(Cell cell) {
    return std::bit_cast<double>(cell[0] | std::uint64_t{cell[1]} << 32U);
  }
  static std::string_view letters(Cell cell) {
    return {reinterpret_cast<const char*>(cell.data() + 1), cell[0]};
  }

  static std::size_t longest_code_inside(std::string_view of, std::string_view in) {
    std::size_t longest = 0;
    in.remove_prefix(in.find('\n'));
    const auto parts = [](char c) { return c == ' '; };
    for_each_part(of.substr(0, of.find('\n')), parts, [&](std::string_view code) {
      if (code.size() > longest && in.contains(code)) longest = code.size();
    });
    return longest;
  }

  static void compare(const Slot& slot, Cell a, Cell b, float* out) {
    const auto set = [&](auto value) {
      for (const auto& [view, kind] : slot.views) out[view] = static_cast<float>(value);
    };
    if (a.empty() || b.empty()) return set(slot.if_empty);
    switch (slot.form) {
      case Form::filled:
        return set(0);
      case Form::value:
        return set(a[0] != b[0] || a[1] != b[1]);
      case Form::vector: {
        const auto values = [](Cell cell) {
          return Eigen::VectorXf::Map(reinterpret_cast<const float*>(cell.data()),
                                      std::ssize(cell));
        };
        return set(std::min<double>((values(a) - values(b)).squaredNorm(), widest_gap));
      }
      case Form::position: {
        const double found = std::abs(position(a) - position(b));
        const double apart = std::isnan(found) ? 1 : found;  // A date that does not exist.
        for (const auto& [view, kind] : slot.views) {
          out[view] = kind == gap ? float(std::min(apart * apart, widest_gap))
                                  : 1 - std::exp(float(-apart / near_gap));
        }
        return;
      }
      case Form::letters:
        return set(float(edit_distance(letters(a), letters(b))) /
                   float(std::clamp<std::size_t>(std::max(a[0], b[0]), 1, most_edited_letters)));
      case Form::code_texts:
        return set(std::exp(-float(std::max(longest_code_inside(letters(a), letters(b)),
                                            longest_code_inside(letters(b), letters(a)))) /
                            telling_letters));
      default:
        return compare_bags(slot, a, b, out);
    }
  }

  /// A text with no number or no code contradicts none.
  static void compare_bags(const Slot& slot, Cell a, Cell b, float* out) {
    const float shared = shared_mass(a.subspan(1), b.subspan(1));
    const auto [less, more] = std::minmax({std::bit_cast<float>(a[0]), std::bit_cast<float>(b[0])});
    for (const auto& [view, kind] : slot.views) {
      out[view] =
          kind == rarity ? 1 / (1 + shared)
          : less == 0
              ? 0
              : std::max(1 - shared / (kind == trigrams ? std::sqrt(less * more) : less), 0.0F);
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::vector<Token>> chunks_;
  std::vector<const Token*> records_;
  std::vector<char> blank_;
};

}  // namespace sca::detail
