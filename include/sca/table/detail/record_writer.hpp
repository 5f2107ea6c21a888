#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "sca/support/parallel.hpp"
#include "sca/table/detail/describe.hpp"
#include "sca/table/detail/distances.hpp"

// How a row of a table is laid out for comparison.
namespace sca::detail {

/// A form in which cells are held. Several views may read one.
enum class Form {
  filled,
  value,
  position,
  vector,
  letters,
  trigrams,
  words,
  numbers,
  codes,
  code_texts
};

inline Form form_for(FieldView::Kind view, FieldKind kind) {
  using enum FieldView::Kind;
  switch (view) {
    case empty:
      return Form::filled;
    case differs:
      return Form::value;
    case gap:
    case near:
      return kind == FieldKind::vector ? Form::vector : Form::position;
    case spelling:
      return Form::letters;
    case trigrams:
    case trigrams_within:
      return Form::trigrams;
    case numbers_within:
      return Form::numbers;
    case codes_within:
      return Form::codes;
    case code_inside:
      return Form::code_texts;
    default:
      return Form::words;
  }
}

/// One form of one field, and the views that read it.
struct Slot {
  Index field;
  Form form;
  float if_empty;
  std::vector<std::pair<Index, FieldView::Kind>> views{};
};

/// Where training met too few empty cells to learn from, one counts as a difference.
inline std::vector<Slot> slots_for(const Schema& schema, const std::vector<bool>& needed) {
  std::vector<Slot> slots;
  for (Index at = 0; at < std::ssize(needed); ++at) {
    if (!needed[at]) continue;
    const auto [field, kind] = schema.views[at];
    const Form form = form_for(kind, schema.kind(field));
    auto slot =
        std::ranges::find_if(slots, [&](auto& s) { return s.field == field && s.form == form; });
    if (slot == slots.end()) {
      const bool learned = std::ranges::any_of(schema.views, [&](const FieldView& view) {
        return view.field == field && view.kind == FieldView::Kind::empty;
      });
      slot = slots.insert(slot, {field, form, learned && form != Form::filled ? 0.0F : 1.0F});
    }
    slot->views.emplace_back(at, kind);
  }
  return slots;
}

/// Writes the forms of a row's cells. An empty cell takes no room.
class RecordWriter {
 public:
  RecordWriter(const Excerpt& table, const Schema& schema, const Rarities& words,
               const Rarities& trigrams, std::vector<Token>& out)
      : table_(table),
        schema_(schema),
        words_(words),
        trigrams_(trigrams),
        out_(out),
        texts_(schema.fields.size() + 1),
        empty_(texts_.size()) {}

  /// A record is where each slot starts and the last ends, and then the slots. Returns whether the
  /// row is blank.
  bool write(Index row, const std::vector<Slot>& slots) {
    texts_.back().clear();
    for (Index field = 0; field <= schema_.all_text(); ++field) {
      if (field < schema_.all_text() && (is_text(field) || schema_.fields[field].strays)) {
        texts_[field] = table_.columns[field]->as_text(row, schema_.fields[field]);
        if (!texts_[field].empty() && !texts_.back().empty()) texts_.back() += ' ';
        texts_.back() += texts_[field];
      }
      empty_[field] = is_text(field) ? texts_[field].empty()
                                     : table_.columns[field]->is_empty(row, schema_.fields[field]);
    }
    const std::size_t start = out_.size();
    out_.resize(start + slots.size() + 1);
    for (std::size_t at = 0; at <= slots.size(); ++at) {
      out_[start + at] = static_cast<Token>(out_.size() - start);
      if (at < slots.size() && !empty_[slots[at].field]) write(row, slots[at]);
    }
    return !std::ranges::contains(empty_, 0);
  }

 private:
  bool is_text(Index field) const { return schema_.kind(field) == FieldKind::text; }

  void write(Index row, const Slot& slot) {
    if (slot.form == Form::filled) return out_.push_back(1);
    if (is_text(slot.field)) return write_text(texts_[slot.field], slot.form);
    const Field& field = schema_.fields[slot.field];
    const Column& column = *table_.columns[slot.field];
    if (field.kind == FieldKind::vector) {
      for (const float x : column.vectors.row(row))
        out_.push_back(std::bit_cast<Token>(float(x / field.spread)));
      return;
    }
    if (!field.is_numeric()) {
      std::uint64_t sum = 0;
      const auto values = [&](auto&& visit) { column.for_each_value(row, field.kind, visit); };
      if (slot.form != Form::value) return write_bag(words_, values);
      values([&](std::string_view value) { sum += hash_of(value); });
      return write_bits(sum);
    }
    const double number = column.number(row, field) + 0.0;  // It makes -0 equal to 0.
    if (slot.form == Form::position)
      return write_bits(std::bit_cast<std::uint64_t>(position_of(number, field)));
    if (std::isnan(number)) return write_text(column.folded(row), slot.form);
    if (slot.form == Form::value) return write_bits(std::bit_cast<std::uint64_t>(number));
    write_text(field.kind == FieldKind::date ? date_text(number) : number_text(number), slot.form);
  }

  void write_text(const std::string& text, Form form) {
    switch (form) {
      case Form::value:
        return write_bits(hash_of(letters_of(text)));
      case Form::letters:
        return write_letters(one_byte_each(letters_of(text)));
      case Form::trigrams:
        return write_bag(trigrams_, [&](auto&& to) { for_each_trigram(text, to); });
      case Form::words:
        return write_bag(words_, [&](auto&& to) { for_each_word(text, to); });
      case Form::numbers:
        return write_bag(words_, [&](auto&& to) { for_each_number(text, to); });
      case Form::codes:
        return write_bag(words_, [&](auto&& to) { for_each_code(text, to); });
      default:
        break;
    }
    // A search for every code in a very long text would take the square of its length.
    constexpr int most_codes = 32;
    std::string codes;
    int count = 0;
    for_each_code(text, [&](std::string_view code) {
      if (count++ < most_codes) codes.append(code) += ' ';
    });
    write_letters(codes.append("\n").append(letters_of(text)));
  }

  /// Letters outside ASCII share the other bytes by a hash.
  static std::string one_byte_each(std::string letters) {
    if (is_ascii(letters)) return letters;
    std::string bytes;
    for (const char c : letters) {
      if (starts_character(c)) {
        bytes += c;
      } else {
        bytes.back() = static_cast<char>(0x80U | (31U * Token(bytes.back()) + Token(c)));
      }
    }
    return bytes;
  }

  void write_bits(std::uint64_t bits) {
    out_.insert(out_.end(), {Token(bits), Token(bits >> 32U)});
  }

  void write_letters(std::string_view letters) {
    out_.push_back(static_cast<Token>(letters.size()));
    const std::size_t start = out_.size();
    out_.resize(start + divide_up(std::ssize(letters), sizeof(Token)));
    std::memcpy(out_.data() + start, letters.data(), letters.size());
  }

  /// A bag is its own mass, and then its tokens in order.
  void write_bag(const Rarities& rarities, const auto& for_each_term) {
    bag_.clear();
    for_each_term([&](std::string_view term) { bag_.push_back(rarities.token(hash_of(term))); });
    bag_.resize(sort_distinct(bag_));
    std::uint64_t sum = 0;
    for (const Token token : bag_) sum += squared_level(token);
    out_.push_back(std::bit_cast<Token>(mass_of(sum)));
    out_.append_range(bag_);
  }

  const Excerpt& table_;
  const Schema& schema_;
  const Rarities& words_;
  const Rarities& trigrams_;
  std::vector<Token>& out_;
  std::vector<std::string> texts_;
  std::vector<char> empty_;
  std::vector<Token> bag_;
};

}  // namespace sca::detail
