#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sca/table/detail/column.hpp"

// Learns a table's schema from its cells. No label has a part in it.
namespace sca::detail {

/// Counts the rows that have each term.
class TermCounter {
 public:
  void add(std::string_view term, Index row) {
    Entry& entry = entries_[hash_of(term)];
    if (entry.rows == 0) entry.text = term;
    entry.rows += std::exchange(entry.last_row, row) != row;
  }

  Terms commonest(std::size_t most) const {
    std::vector<const Entry*> order;
    for (const auto& [hash, entry] : entries_) {
      if (entry.rows > 1) order.push_back(&entry);
    }
    std::ranges::sort(order, [](const Entry* a, const Entry* b) {
      return a->rows != b->rows ? a->rows > b->rows : a->text < b->text;
    });
    order.resize(std::min(order.size(), most));
    Terms terms;
    for (const Entry* entry : order) {
      terms.texts.push_back(entry->text);
      terms.rows.push_back(entry->rows);
    }
    return terms;
  }

 private:
  struct Entry {
    std::string text;
    double rows = 0;
    Index last_row = -1;
  };
  std::unordered_map<std::uint64_t, Entry> entries_;
};

/// Where a number lies on the scale on which its gaps are measured.
inline double position_of(double number, const Field& field) {
  return (field.pivot > 0 ? std::asinh(number / field.pivot) : number) / field.spread;
}

class Describer {
 public:
  explicit Describer(Excerpt table) : table_(std::move(table)) {
    std::vector<Index>& rows = table_.rows;
    if (std::ssize(rows) > enough_rows) {
      Random(0).shuffle(rows);
      rows.resize(enough_rows);
      std::ranges::sort(rows);
    }
    schema_.counted_rows = std::max<Index>(std::ssize(rows), 1);
  }

  Schema run() && {
    for (const Column* column : table_.columns) schema_.fields.push_back(column->field);
    for (Index at = 0; at < schema_.all_text(); ++at) describe(at);
    if (schema_.text_fields() > 0) describe_all_text();
    return std::move(schema_);
  }

 private:
  using enum FieldView::Kind;

  static constexpr Index enough_rows = 50000;
  static constexpr std::size_t most_terms = 30000;
  static constexpr std::size_t most_values = 256;
  /// What fewer than this share of the cells have gives nothing to learn from.
  static constexpr double too_few = 0.01;
  /// Longer texts differ in their words, and not by slips of the pen.
  static constexpr double longest_spelled = 40;

  /// What some texts have, on average.
  struct Texts {
    double count = 0, letters = 0, words = 0, with_numbers = 0, with_codes = 0;

    void add(std::string_view text) {
      if (text.empty()) return;
      bool code = false;
      ++count;
      letters += static_cast<double>(text.size());
      for_each_word(text, [&](auto) { ++words; });
      for_each_code(text, [&](std::string_view) { code = true; });
      with_codes += code;
      with_numbers += std::ranges::any_of(text, is_digit);
    }
    bool has_several_words() const { return words > 1.2 * count; }
    bool has_numbers() const { return has_several_words() && with_numbers > too_few * count; }
    bool has_codes() const { return has_several_words() && with_codes > too_few * count; }
  };

  void add_view(Index field, FieldView::Kind kind, bool wanted = true) {
    if (wanted) schema_.views.push_back({field, kind});
  }

  void describe(Index at) {
    Field& field = schema_.fields[at];
    const Column& column = *table_.columns[at];
    std::vector<Index> filled = table_.rows;
    std::erase_if(filled, [&](Index row) { return column.is_empty(row, field); });
    add_view(at, empty, double(filled.size()) < (1 - too_few) * double(table_.rows.size()));
    if (field.is_numeric()) return describe_numbers(at, filled);
    if (field.kind == FieldKind::text) return describe_text(at, filled);
    if (field.kind == FieldKind::vector) return describe_vectors(at, filled);
    TermCounter values;
    for (const Index row : filled) {
      column.for_each_value(row, field.kind,
                            [&](std::string_view value) { values.add(value, row); });
    }
    field.values = values.commonest(most_values).texts;
    add_view(at, differs);
    for (const auto kind : {words_within, rarity})
      add_view(at, kind, field.kind == FieldKind::tags);
  }

  void describe_numbers(Index at, const std::vector<Index>& filled) {
    Field& field = schema_.fields[at];
    std::vector<double> values;
    for (const Index row : filled) {
      const double value = table_.columns[at]->number(row, field);
      if (!std::isnan(value)) values.push_back(value);
    }
    std::ranges::sort(values);
    add_view(at, differs);
    if (values.empty()) return;
    field.knots = knots_of(values);
    if (field.kind == FieldKind::flag) return;

    const auto quantile = [&](double share) {
      return values[Index(share * double(values.size() - 1))];
    };
    const double low = quantile(too_few);
    const double middle = quantile(0.5);
    const double high = quantile(1 - too_few);
    // Prices and counts have a long tail, along which only ratios matter.
    constexpr double long_tail = 4;
    if (field.kind == FieldKind::number && low >= 0 && high - middle > long_tail * (middle - low)) {
      const auto positive = std::ranges::upper_bound(values, 0.0);
      field.pivot = positive[(values.end() - positive) / 10];
    }
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
      const double x = position_of(high > low ? std::clamp(value, low, high) : value, field) -
                       position_of(middle, field);
      sum += x / double(values.size());
      squares += x * x / double(values.size());
    }
    require(std::isfinite(squares), "the column \"", field.name, "\" is too large: rescale it");
    if (squares > sum * sum) field.spread = std::sqrt(2 * (squares - sum * sum));
    for (const auto kind : {gap, near}) add_view(at, kind);
    add_view(at, spelling,
             field.kind == FieldKind::date ||
                 (field.pivot == 0 && is_long_and_whole(middle) && is_long_and_whole(high)));
  }

  /// Quantiles, in which a value that is repeated counts as the root of its number. A column that
  /// is mostly zeros then still has knots among its other values.
  std::vector<double> knots_of(const std::vector<double>& sorted) const {
    constexpr Index ramps_in_all = 96;
    constexpr Index most_ramps = 16;
    constexpr Index rows_a_ramp = 100;
    const Index numeric = std::ranges::count_if(schema_.fields, &Field::is_numeric);
    const Index ramps = std::clamp<Index>(
        std::min(ramps_in_all / numeric, std::ssize(sorted) / rows_a_ramp), 1, most_ramps);
    std::vector<double> values;
    std::vector<double> below;
    double total = 0;
    for (auto run = sorted.begin(); run != sorted.end();) {
      const auto end = std::upper_bound(run, sorted.end(), *run);
      values.push_back(*run);
      below.push_back(total += std::sqrt(end - run));
      run = end;
    }
    std::vector<double> knots;
    for (Index knot = 0; knot <= ramps; ++knot) {
      const double share = std::clamp(double(knot) / double(ramps), too_few, 1 - too_few);
      const double value = values[std::ranges::lower_bound(below, share * total) - below.begin()];
      if (knots.empty() || value > knots.back()) knots.push_back(value);
    }
    return knots.size() == 1 && values.size() > 1 ? std::vector{values.front(), values.back()}
                                                  : knots;
  }

  void describe_vectors(Index at, const std::vector<Index>& filled) {
    const RowMatrix<float>& vectors = table_.columns[at]->vectors;
    Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(vectors.cols());
    for (const Index row : filled) mean += vectors.row(row).cast<double>() / filled.size();
    double squares = 0;
    for (const Index row : filled)
      squares += (vectors.row(row).cast<double>() - mean).squaredNorm();
    if (squares > 0) schema_.fields[at].spread = std::sqrt(2 * squares / double(filled.size()));
    add_view(at, gap);
  }

  void describe_text(Index at, const std::vector<Index>& filled) {
    Texts texts;
    for (const Index row : filled) texts.add(table_.columns[at]->folded(row));
    for (const auto kind : {differs, trigrams_within}) add_view(at, kind);
    add_view(at, spelling, texts.letters < longest_spelled * texts.count);
    add_view(at, words_within, texts.has_several_words());
    if (schema_.text_fields() > 1) add_shared_views(at, texts);
  }

  /// Whether the text holds one of a number field's values far more often where that field is
  /// empty.
  bool strays(Index at) const {
    constexpr Index enough = 2000;
    constexpr double far_more = 0.3;
    const Field& field = schema_.fields[at];
    if (field.kind != FieldKind::number) return false;
    const auto rows = std::span(table_.rows).first(std::min(std::ssize(table_.rows), enough));
    std::unordered_set<std::uint64_t> values;
    for (const Index row : rows) {
      const double value = table_.columns[at]->number(row, field);
      if (is_long_and_whole(value)) values.insert(hash_of(number_text(value)));
    }
    double count[] = {0, 0};
    double holding[] = {0, 0};
    for (const Index row : rows.first(values.empty() ? 0 : rows.size())) {
      bool holds = false;
      for_each_word(table_.all_text(schema_, row),
                    [&](auto word) { holds = holds || values.contains(hash_of(word)); });
      const bool lacks = table_.columns[at]->is_empty(row, field);
      ++count[lacks];
      holding[lacks] += holds;
    }
    return count[1] > too_few * count[0] &&
           holding[1] / count[1] > holding[0] / count[0] + far_more;
  }

  /// Comparing all the text together rescues a value that was typed in the wrong column.
  void describe_all_text() {
    for (Index at = 0; at < schema_.all_text(); ++at) schema_.fields[at].strays = strays(at);
    Texts texts;
    TermCounter words;
    TermCounter runs;
    for (const Index row : table_.rows) {
      const std::string text = table_.all_text(schema_, row);
      texts.add(text);
      for_each_word(text, [&](auto word) { words.add(word, row); });
      for_each_trigram(text, [&](auto run) { runs.add(run, row); });
    }
    schema_.words = words.commonest(most_terms);
    schema_.trigrams = runs.commonest(most_terms);
    add_shared_views(schema_.all_text(), texts);
    add_view(schema_.all_text(), code_inside, texts.has_codes());
  }

  void add_shared_views(Index field, const Texts& texts) {
    for (const auto kind : {trigrams, rarity}) add_view(field, kind);
    add_view(field, numbers_within, texts.has_numbers());
    add_view(field, codes_within, texts.has_codes());
  }

  Excerpt table_;
  Schema schema_;
};

}  // namespace sca::detail
