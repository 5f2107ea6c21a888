#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/columns/item_columns.hpp"

namespace sca::io::detail {

/// The columns of a file that make one field of a sca::Table.
struct FieldColumns {
  std::string name;
  std::vector<Index> columns;  ///< Several for a vector.
  std::optional<FieldKind> kind{};
};

/// Groups the features of a file into fields, with the kinds that the options give.
class FieldFinder {
 public:
  FieldFinder(const Table& table, const ItemColumns& columns) : table_(table) {
    const std::vector<std::string> names = columns.feature_names();
    for (std::size_t at = 0; const Index k : columns.features) {
      // A label or id column may be absent later, so these names count features only.
      fields_.push_back({names.empty() ? joined("feature ", at) : names[at], {k}});
      ++at;
    }
  }

  /// For a new model.
  std::vector<FieldColumns> infer(const KindList& kinds) && {
    for (const auto& [handle, kind] : kinds) {
      std::vector<Index> columns = columns_of(table_, handle);
      if (columns.empty()) columns = {table_.column(handle)};
      if (kind == FieldKind::vector) {
        require(!table_.find(handle), table_.name(), ": a vector is a range of numbered columns, ",
                "such as e0..e383, and ", Quoted{handle}, " is one column");
        merge(handle, columns);
        continue;
      }
      for (const Index k : columns) field_with(k).kind = kind;
    }
    find_vectors();
    return std::move(fields_);
  }

  /// For a model that has `wanted`. A vector that the file lacks may come from an array.
  std::vector<FieldColumns> select(const std::vector<Field>& wanted) && {
    std::vector<FieldColumns> found;
    std::size_t next = 0;
    for (const Field& field : wanted) {
      std::vector<Index> columns;
      if (table_.has_names()) {
        columns = columns_of(table_, field.name, false);
      } else if (field.kind != FieldKind::vector && next < fields_.size()) {
        columns = fields_[next++].columns;
      }
      if (columns.empty() && field.kind == FieldKind::vector && !field.name.contains(".."))
        continue;
      require(!columns.empty(), table_.name(), ": no column is named ", Quoted{field.name},
              ", which the model needs; add it, or correct the header");
      found.push_back({field.name, std::move(columns), field.kind});
    }
    require(table_.has_names() || next == fields_.size(), table_.name(), ": the items have ",
            fields_.size(), " features, but the model has ", next);
    return found;
  }

 private:
  FieldColumns& field_with(Index column) {
    const auto found = std::ranges::find(fields_, std::vector{column}, &FieldColumns::columns);
    require(found != fields_.end(), table_.name(), ": ", Column(table_, column).description(),
            " is given a kind, but it has another use");
    return *found;
  }

  void merge(std::string name, const std::vector<Index>& columns) {
    for (const Index k : columns) field_with(k).name.clear();
    field_with(columns[0]) = {std::move(name), columns, FieldKind::vector};
    std::erase_if(fields_, [](const FieldColumns& field) { return field.name.empty(); });
  }

  /// A long run of fractions under names that count up is an embedding.
  void find_vectors() {
    constexpr std::size_t shortest = 16;
    const auto could_be = [&](std::size_t at) {
      return !fields_[at].kind && Column(table_, fields_[at].columns[0]).mostly(is_fraction);
    };
    for (std::size_t first = 0; table_.has_names() && first < fields_.size(); ++first) {
      const auto start = numbered(fields_[first].name);
      std::vector<Index> run;
      for (std::size_t at = first; start && at < fields_.size() && could_be(at); ++at) {
        const Numbered due{start->stem, start->number + std::ssize(run)};
        if (numbered(fields_[at].name) != due) break;
        run.push_back(fields_[at].columns[0]);
      }
      if (run.size() < shortest) continue;
      // Without other fields to weigh it against, it is better left as numbers.
      if (run.size() == fields_.size()) return;
      merge(fields_[first].name + ".." + fields_[first + run.size() - 1].name, run);
    }
  }

  const Table& table_;
  std::vector<FieldColumns> fields_;
};

}  // namespace sca::io::detail
