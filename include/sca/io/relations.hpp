#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/columns/cell_values.hpp"
#include "sca/io/detail/columns/records.hpp"
#include "sca/relational/data.hpp"

namespace sca::io {

/// The reader works out whatever is left unset: values that are absent or all the same are links,
/// Bernoulli with unlisted zeros; yes and no are Bernoulli; anything else is Gaussian.
struct CellOptions {
  std::optional<relational::Loss> loss{};
  std::optional<relational::Unlisted> unlisted{};
  double weight = 1;

  // As in TableOptions. The roles are the types, or head, relation and tail; then value and weight.
  std::optional<bool> header{};
  std::string separator{};
  std::string columns{};
  Messages messages{};

  TableOptions table() const { return {header, separator, columns, messages}; }
};

/// The one entity type of a file of triples.
inline constexpr std::string_view triple_type = "entity";

namespace detail {

inline relational::RelationOptions kind_of(const CellValues& values, const CellOptions& options) {
  using enum relational::Loss;
  using enum relational::Unlisted;
  const bool links = values.are_links() && (values.usual() == 1 || options.unlisted != missing);
  return {options.loss.value_or(links || values.are_yes_and_no() ? bernoulli : gaussian),
          options.unlisted.value_or(links ? zero : missing), options.weight};
}

/// Whether the first statement is like "<a> <b> <c> ."
inline bool is_ntriples(File& file) {
  prepare_text(file);
  const std::string_view line = first_statement(file.bytes, "#");
  require(
      !line.starts_with("@prefix ") && !line.starts_with("@base ") && !line.starts_with("<?xml"),
      file.name, ": the only RDF syntax that is read is N-Triples; convert the file to .nt");
  return (line.starts_with('<') || line.starts_with("_:")) && line.contains('>') &&
         (line.ends_with('.') || line.contains(" . #"));
}

/// The cells of one relation, or of all those in a table of triples.
class CellRecords : public Records {
 public:
  using Visit = std::function<void(std::string_view relation, const relational::Ids&)>;

  /// Triples have no `relation` and no `types`.
  CellRecords(File file, std::string_view relation, const relational::Ids& types,
              const TableOptions& options, bool ids_only = false)
      : Records(std::move(file), options, shape_of(types, ids_only)),
        relation_(relation),
        triples_(types.empty()),
        types_(triples_ ? relational::Ids{triple_type, triple_type} : types) {}

  const relational::Ids& types() const { return types_; }
  std::size_t value_role() const { return types_.size() + triples_; }

  /// An id is "1" or "1.0", whichever `known` has, as pandas writes either.
  void for_each(const relational::Schema& known, const Visit& visit) {
    relational::Ids ids(types_.size());
    std::vector<std::string> spellings(ids.size());
    std::vector<bool> numbered;  // Among words, "NA" is an id like any other.
    numbered.reserve(value_role());
    for (std::size_t role = 0; role < value_role(); ++role) {
      numbered.push_back(column(role) && column(role)->nearly_all(is_whole));
    }
    Records::for_each([&] {
      bool filled = true;
      for (std::size_t role = 0; role < value_role(); ++role) {
        const std::string_view id = (*this)[role];
        if (!id.empty() && !(numbered[role] && is_missing(id))) continue;
        refuse(role, "the id is ", id.empty() ? "empty" : "missing",
               "; fill it in, or remove the row");
        filled = false;
      }
      for (std::size_t k = 0; k < ids.size(); ++k) {
        ids[k] = (*this)[triples_ ? 2 * k : k];
        const auto type = known.type_names().find(types_[k]);
        if (!type || !is_whole(ids[k]) || known.ids(*type).find(ids[k])) continue;
        spellings[k] = ids[k].contains('.') ? plain_spelling(ids[k]) : std::string(ids[k]) + ".0";
        if (known.ids(*type).find(spellings[k])) ids[k] = spellings[k];
      }
      if (filled) visit(triples_ ? (*this)[1] : relation_, ids);
    });
  }

  /// It is 1 if there are none, and empty if it is NA.
  std::optional<double> value() {
    if (!has(value_role())) return 1;
    return is_missing((*this)[value_role()]) ? std::nullopt : number(value_role());
  }

 private:
  static Shape shape_of(const relational::Ids& types, bool ids_only) {
    require(types.size() != 1, "a relation needs two types or more");
    Shape shape{{}, "", types.size() == 2, ids_only};
    if (types.empty()) {
      const Role relation{"relation", Role::id,
                          "predicate rel property edgetype relationship type layer label"};
      shape = {{{"head"}, relation, {"tail"}}, "h r t,s p o", 2, ids_only};
    }
    for (const std::string_view type : types) {
      const bool once = std::ranges::count(types, type) == 1 && type != "value" && type != "weight";
      const std::string name = once ? std::string(type) : joined(type, '_', shape.roles.size() + 1);
      shape.roles.push_back({name, Role::id, once ? plain_name(type) + "id" : ""});
    }
    shape.roles.push_back(
        {"value", Role::value, "rating ratings score stars vote count prediction"});
    shape.roles.push_back({"weight", Role::named, "weights confidence"});
    return shape;
  }

  std::string_view relation_;
  bool triples_;
  relational::Ids types_;
};

inline void add_cells(CellRecords& records, relational::Data& data, const CellOptions& options) {
  std::map<std::string, CellValues, std::less<>> seen;
  records.for_each({}, [&](std::string_view name, const relational::Ids&) {
    CellValues& values = seen[std::string(name)];
    if (const auto value = records.value()) values.add(*value);
  });
  records.for_each(data.schema(), [&](std::string_view name, const relational::Ids& ids) {
    const CellValues& values = seen.find(name)->second;
    if (!data.schema().relation_names().find(name)) {
      const relational::RelationOptions kind = kind_of(values, options);
      data.add_relation(name, records.types(), kind);
      if (!options.loss && !options.unlisted && values.are_links() &&
          values.ones() < values.count()) {
        warn(options.messages, records.name(), ": nearly every value of ", Quoted{name}, " is ",
             values.usual(),
             ", so its rows are taken as links, and unlisted cells as zeros; to fit the values, "
             "give ",
             records.advice("loss", "gaussian"), " and ", records.advice("unlisted", "missing"));
      }
    }
    const relational::Relation& relation = data.schema().relations()[data.schema().relation(name)];
    std::optional<double> value = records.value();
    if (value && relation.loss == relational::Loss::bernoulli) {
      const bool links = values.are_links() && relation.unlisted == relational::Unlisted::zero;
      if (links || (value == -1 && values.are_yes_and_no())) value = *value > 0;
      if (*value < 0 || *value > 1) {
        return records.refuse(
            records.value_role(), Quoted{records[records.value_role()]},
            " is not yes, no or from 0 to 1, as the Bernoulli loss needs; correct it, or give ",
            records.advice("loss", "gaussian"));
      }
    }
    data.add(name, ids, value.value_or(0), value ? records.weight(records.value_role() + 1) : 0);
  });
}

inline void parse_relation(File file, relational::Data& data, std::string_view name,
                           const relational::Ids& types, const CellOptions& options) {
  require(!types.empty(), "a relation needs two types or more");
  CellRecords records(std::move(file), name, types, options.table());
  add_cells(records, data, options);
}

inline void parse_triples(File file, relational::Data& data, const CellOptions& options) {
  require(!is_ntriples(file), file.name, ": this is N-Triples; read it with read_ntriples");
  CellRecords records(std::move(file), {}, {}, options.table());
  add_cells(records, data, options);
}

}  // namespace detail

// Both add to `data`. A relation that is there already keeps its options. A value of NA holds the
// cell out. After an error, `data` may have some of the rows.

/// Reads rows of one id for each of `types`, and an optional value and weight.
inline void read_relation(const std::filesystem::path& path, relational::Data& data,
                          std::string_view name, const std::vector<std::string_view>& types,
                          const CellOptions& options = {}) {
  detail::parse_relation(detail::read_file(path), data, name, types, options);
}

/// Reads rows of head, relation, tail, and an optional value and weight.
inline void read_triples(const std::filesystem::path& path, relational::Data& data,
                         const CellOptions& options = {}) {
  detail::parse_triples(detail::read_file(path), data, options);
}

}  // namespace sca::io
