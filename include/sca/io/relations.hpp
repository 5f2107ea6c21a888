#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/detail/decimals.hpp"
#include "sca/io/detail/table.hpp"
#include "sca/relational/data.hpp"

namespace sca::io {

/// The reader works out whatever is left unset: values that are absent or all 1 are links,
/// Bernoulli with unlisted zeros; zeros and ones are Bernoulli; anything else is Gaussian.
struct CellOptions {
  std::optional<relational::Loss> loss{};
  std::optional<relational::Unlisted> unlisted{};
  double weight = 1;
  std::optional<bool> header{};
};

/// The one entity type of a file of triples.
inline constexpr std::string_view triple_type = "entity";

namespace detail {

/// A table of ids, then an optional value.
class CellTable {
 public:
  /// `names` are what the columns of ids hold.
  CellTable(File file, const std::vector<std::string_view>& names, std::optional<bool> header)
      : file_(prepared(std::move(file))), table_(file_), ids_(std::ssize(names)) {
    require(table_.width() == ids_ || table_.width() == ids_ + 1, table_.place(table_.top()),
            "expected ", ids_, " ids and an optional value, but found ", table_.width(),
            table_.width() == 1 ? " column" : " columns");
    table_.set_header(header ? *header : has_header(names));
  }
  CellTable(const CellTable&) = delete;
  CellTable& operator=(const CellTable&) = delete;

  /// Calls visit(ids, value) on each row. The value is 1 if there are none, and empty if it is NA.
  /// An error from `visit` gets the line in front.
  template <class Visit>
  void for_each(const Visit& visit) const {
    Decimals decimals(table_.separator());
    relational::Ids ids(ids_);
    table_.for_each([&](const Row& row) {
      for (Index k = 0; k < ids_; ++k) {
        ids[k] = row[k];
        require(!ids[k].empty(), table_.place(row, k),
                "the id is empty; fill it in, or remove the row");
      }
      std::optional<double> value = 1;
      if (table_.width() > ids_) {
        value = decimals.read(row[ids_], table_.place(row, ids_));
        require(value || is_missing(row[ids_]), table_.place(row, ids_),
                "expected a finite number or NA, but found ", Quoted{row[ids_]});
      }
      try {
        visit(ids, value);
      } catch (const Error& error) {
        fail(table_.place(row), error.what());
      }
    });
    decimals.finish();
  }

  relational::RelationOptions describe(const CellOptions& options) const {
    using enum relational::Loss;
    using enum relational::Unlisted;
    bool ones = true;
    bool binary = true;
    for_each([&](const relational::Ids&, std::optional<double> value) {
      ones = ones && value.value_or(1) == 1;
      binary = binary && (value == 0 || value.value_or(1) == 1);
    });
    return {options.loss.value_or(binary ? bernoulli : gaussian),
            options.unlisted.value_or(ones ? zero : missing), options.weight};
  }

 private:
  static File prepared(File file) {
    prepare_text(file);
    return file;
  }

  /// Any word may be an id, so a header must be a word over numbers, or have the expected names.
  bool has_header(const std::vector<std::string_view>& names) const {
    const Row& top = table_.top();
    const auto is_word = [&](Index k) { return !to_decimal(top[k]) && !is_missing(top[k]); };
    bool words = true, named = true, over_numbers = false;
    for (Index k = 0; k < table_.width(); ++k) {
      words = words && is_word(k);
      const auto is_number = [k](const Row& row) { return to_decimal(row[k]).has_value(); };
      over_numbers = over_numbers || k == ids_ ||
                     (!table_.below().empty() && std::ranges::all_of(table_.below(), is_number));
      named = named && (k == ids_ || same_word(top[k], std::string(names[k]) + "_id") ||
                        is_one_of(top[k], {names[k], "subject", "predicate", "object", "source",
                                           "target", "from", "to", "first", "second"}));
    }
    const auto comes_again = [&](const Row& row) { return row[0] == top[0]; };
    return words && (over_numbers || (named && std::ranges::none_of(table_.below(), comes_again)));
  }

  File file_;
  Table table_;
  Index ids_;
};

inline const std::vector<std::string_view> triple_columns = {"head", "relation", "tail"};

inline void parse_relation(File file, relational::Data& data, std::string_view name,
                           const std::vector<std::string_view>& types, const CellOptions& options) {
  const CellTable table(std::move(file), types, options.header);
  if (!data.schema().relation_names().find(name)) {
    data.add_relation(name, types, table.describe(options));
  }
  table.for_each([&](const relational::Ids& ids, std::optional<double> value) {
    data.add(name, ids, value.value_or(0), value ? 1 : 0);
  });
}

inline void parse_triples(File file, relational::Data& data, const CellOptions& options) {
  const CellTable table(std::move(file), triple_columns, options.header);
  const relational::RelationOptions kind = table.describe(options);
  table.for_each([&](const relational::Ids& ids, std::optional<double> value) {
    if (!data.schema().relation_names().find(ids[1])) {
      data.add_relation(ids[1], {triple_type, triple_type}, kind);
    }
    data.add(ids[1], {ids[0], ids[2]}, value.value_or(0), value ? 1 : 0);
  });
}

}  // namespace detail

// Both add to `data`. A relation that is there already keeps its options. A value of NA holds the
// cell out. After an error, `data` has the rows above the faulty one.

/// Reads rows of one id for each of `types`, and an optional value.
inline void read_relation(const std::filesystem::path& path, relational::Data& data,
                          std::string_view name, const std::vector<std::string_view>& types,
                          const CellOptions& options = {}) {
  detail::parse_relation(detail::read_file(path), data, name, types, options);
}

/// Reads rows of head, relation, tail, and an optional value.
inline void read_triples(const std::filesystem::path& path, relational::Data& data,
                         const CellOptions& options = {}) {
  detail::parse_triples(detail::read_file(path), data, options);
}

}  // namespace sca::io
