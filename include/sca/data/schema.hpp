#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/support/eigen.hpp"

// What a model remembers of the table that it was fitted on.
namespace sca {

enum class FieldKind { number, flag, category, date, text, tags, vector };

inline constexpr std::string_view field_kind_names[] = {"number", "flag", "category", "date",
                                                        "text",   "tags", "vector"};

inline std::string_view to_string(FieldKind kind) {
  return field_kind_names[std::to_underlying(kind)];
}

/// A column as the user sees it.
struct Field {
  /// Values that have no feature of their own each get a direction among this many.
  static constexpr Index other_values = 3;

  std::string name;
  FieldKind kind = FieldKind::number;
  std::vector<std::string> values{};  ///< The categories or tags that have a feature each.
  std::vector<double> knots{};        ///< Each feature of a number rises between two of these.
  double pivot = 0;        ///< If above 0, the number is skewed, and gaps are in asinh(x / pivot).
  double spread = 1;       ///< The usual gap between two numbers, or between two vectors.
  Index width = 0;         ///< Of a vector.
  bool day_first = false;  ///< Whether 1/2/2003 is in February.
  bool strays =
      false;  ///< Whether the number is often typed in the text, and so is a part of all text.

  bool is_numeric() const {
    return kind == FieldKind::number || kind == FieldKind::flag || kind == FieldKind::date;
  }

  /// The first says that the cell is empty. The words of text have features of their own.
  Index features() const {
    const bool listed = kind == FieldKind::category || kind == FieldKind::tags;
    return 1 + width + std::max<Index>(std::ssize(knots) - 1, 0) +
           (listed ? std::ssize(values) + other_values : 0);
  }
};

/// A plain distance between two cells of a field, which training does not change. It is about 1 for
/// cells that have nothing in common. Terms count by their rarity.
struct FieldView {
  enum class Kind {
    empty,            ///< 1 if either is empty. The field's other views are then 0.
    differs,          ///< 1 unless they are equal, apart from case, accents and punctuation.
    gap,              ///< The squared gap between numbers or vectors.
    near,             ///< It rises quickly with the gap, and levels off.
    spelling,         ///< The share of the letters that must be edited.
    trigrams,         ///< 1 less the cosine of the runs of three letters.
    trigrams_within,  ///< How much of the shorter text's trigrams the longer lacks.
    words_within,     ///< The same for words, or for tags.
    numbers_within,   ///< The same for the numbers in a text.
    codes_within,     ///< The same for words such as KX-200.
    code_inside,      ///< It falls with the longest code of one that the other holds anywhere.
    rarity,           ///< It falls with the number and the rarity of the words that they share.
  };
  static constexpr std::string_view kind_names[] = {
      "empty",       "differs",         "gap",          "near",           "spelling",
      "trigrams",    "trigrams_within", "words_within", "numbers_within", "codes_within",
      "code_inside", "rarity"};

  Index field = 0;  ///< One past the last field stands for all of a row's text together.
  Kind kind = Kind::differs;

  bool suits(FieldKind cells) const {
    using enum FieldKind;
    if (kind == Kind::empty) return true;
    if (cells == vector) return kind == Kind::gap;
    if (cells == text) return kind != Kind::gap && kind != Kind::near;
    if (cells == number || cells == date) return kind <= Kind::spelling;
    return kind == Kind::differs ||
           (cells == tags && (kind == Kind::words_within || kind == Kind::rarity));
  }
};

/// Words or trigrams that were in more than one row, from the commonest down.
struct Terms {
  std::vector<std::string> texts{};
  std::vector<double> rows{};  ///< How many rows had each.
};

/// A table's features are those of each field in turn, and then the tf-idf of all of its text.
struct Schema {
  /// So many words have a feature each. The rest, and any new word, share the others by a hash.
  static constexpr Index most_listed_words = 4096;
  static constexpr Index other_words = 512;

  std::vector<Field> fields{};
  std::vector<FieldView> views{};
  Terms words{};
  Terms trigrams{};
  Index counted_rows = 1;  ///< The rows over which the terms were counted.

  Index all_text() const { return std::ssize(fields); }
  FieldKind kind(Index field) const {
    return field == all_text() ? FieldKind::text : fields[field].kind;
  }
  Index text_fields() const { return std::ranges::count(fields, FieldKind::text, &Field::kind); }

  /// The field that a user would hold to account for all of the text: the only one, if so it is.
  Index owner(Index field) const {
    if (field != all_text() || text_fields() != 1) return field;
    return std::ranges::find(fields, FieldKind::text, &Field::kind) - fields.begin();
  }

  Index listed_words() const { return std::min(std::ssize(words.texts), most_listed_words); }

  Index first_feature(Index field) const {
    Index count = 0;
    for (Index before = 0; before < field; ++before) count += fields[before].features();
    return count;
  }

  Index features() const {
    return first_feature(all_text()) + (text_fields() > 0 ? listed_words() + other_words : 0);
  }

  /// The weight of each view in plain distance: one for each field, but for text, which is compared
  /// all together. An empty cell counts half. They sum to 1.
  std::vector<double> plain_weights() const {
    using enum FieldView::Kind;
    // Text tells far more items apart than one number does.
    constexpr double text_weight = 8;
    std::vector<double> weights;
    for (const auto& [field, kind] : views) {
      if (field == all_text()) {
        weights.push_back(kind == trigrams ? text_weight * static_cast<double>(text_fields()) : 0);
        continue;
      }
      const Field& own = fields[field];
      const FieldView::Kind usual = own.kind == FieldKind::tags ? words_within
                                    : own.kind == FieldKind::category || own.kind == FieldKind::flag
                                        ? differs
                                        : gap;
      weights.push_back(own.kind == FieldKind::text ? 0
                        : kind == usual             ? 1
                        : kind == empty             ? 0.5
                                                    : 0);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 1e-300);
    for (double& weight : weights) weight /= total;
    return weights;
  }
};

}  // namespace sca
