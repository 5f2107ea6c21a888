#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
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

/// What the values of a relation say of its kind.
struct SeenValues {
  bool ones = true;
  bool binary = true;

  void add(std::optional<double> value) {
    ones = ones && value.value_or(1) == 1;
    binary = binary && (value == 0 || value.value_or(1) == 1);
  }

  relational::RelationOptions kind(const CellOptions& options) const {
    using enum relational::Loss;
    using enum relational::Unlisted;
    return {options.loss.value_or(binary ? bernoulli : gaussian),
            options.unlisted.value_or(ones ? zero : missing), options.weight};
  }
};

/// A table of ids, then an optional value.
class CellTable {
 public:
  /// `names` are what the columns of ids hold.
  CellTable(File file, const std::vector<std::string_view>& names, std::optional<bool> header)
      : file_(prepared(std::move(file))), table_(file_), ids_(std::ssize(names)) {
    require(table_.width() == ids_ || table_.width() == ids_ + 1, table_.place(table_.top()),
            "expected ", ids_, " ids and an optional value, but found ", table_.width(),
            table_.width() == 1 ? " column" : " columns");
    const bool headed = header ? *header : has_header(names);
    table_.set_header(headed);
    for (Index k = 0; k < ids_ && headed; ++k) {
      const auto is_named = [&](std::string_view name) { return same_word(table_.top()[k], name); };
      require(is_named(names[k]) || std::ranges::none_of(names, is_named),
              table_.place(table_.top(), k), "the column is named ", Quoted{table_.top()[k]},
              ", but must hold ", Quoted{names[k]},
              "; put the columns and the types in the same order");
    }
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

 private:
  static File prepared(File file) {
    prepare_text(file);
    return file;
  }

  /// Any word may be an id, so a header is words that never come again, and that either have the
  /// expected names or stand over numbers.
  bool has_header(const std::vector<std::string_view>& names) const {
    const Row& top = table_.top();
    const auto over_numbers = [&](Index k) {
      const auto is_number = [&](const Row& row) { return to_decimal(row[k]).has_value(); };
      return !table_.below().empty() && std::ranges::all_of(table_.below(), is_number);
    };
    bool named = true;
    Index numeric = 0;
    for (Index k = 0; k < table_.width(); ++k) {
      const auto comes_again = [&](const Row& row) { return row[k] == top[k]; };
      const bool word = !is_missing(top[k]) && !to_decimal(top[k]) &&
                        !std::isdigit(static_cast<unsigned char>(top[k][0]));
      if (!word || std::ranges::any_of(table_.below(), comes_again)) return false;
      if (k == ids_) return true;
      const auto is_named = [&](std::string_view name) {
        const std::string type(name);
        return is_one_of(top[k], {name, type + "_id", type + "id", "subject", "predicate", "object",
                                  "source", "target", "from", "to", "first", "second"});
      };
      named = named && std::ranges::any_of(names, is_named);
      numeric += over_numbers(k);
    }
    require(named || numeric == 0 || numeric == ids_, table_.place(top),
            "this row may be a header or a cell; say which with the header option");
    return named || numeric == ids_;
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
    SeenValues seen;
    table.for_each([&](const relational::Ids&, std::optional<double> value) { seen.add(value); });
    data.add_relation(name, types, seen.kind(options));
  }
  table.for_each([&](const relational::Ids& ids, std::optional<double> value) {
    data.add(name, ids, value.value_or(0), value ? 1 : 0);
  });
}

inline void parse_triples(File file, relational::Data& data, const CellOptions& options) {
  const CellTable table(std::move(file), triple_columns, options.header);
  std::map<std::string, SeenValues> seen;
  table.for_each([&](const relational::Ids& ids, std::optional<double> value) {
    seen[std::string(ids[1])].add(value);
  });
  table.for_each([&](const relational::Ids& ids, std::optional<double> value) {
    if (!data.schema().relation_names().find(ids[1])) {
      data.add_relation(ids[1], {triple_type, triple_type},
                        seen[std::string(ids[1])].kind(options));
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
