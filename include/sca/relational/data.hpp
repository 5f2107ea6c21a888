#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "sca/relational/schema.hpp"

namespace sca::relational {

/// The listed cells of one relation, as positions among their types' ids.
struct Cells {
  using Size = std::ptrdiff_t;

  int arity = 2;
  std::vector<std::int32_t> positions{};  ///< `arity` for each cell.
  std::vector<float> values{};
  std::vector<float> weights{};

  Size size() const { return std::ssize(values); }
  const std::int32_t* operator[](Size cell) const { return positions.data() + cell * arity; }

  void add(const std::int32_t* cell, float value, float weight) {
    positions.insert(positions.end(), cell, cell + arity);
    values.push_back(value);
    weights.push_back(weight);
  }
  void add(const Cells& other, Size cell) {
    add(other[cell], other.values[cell], other.weights[cell]);
  }
};

/// A schema and the cells of its relations.
class Data {
 public:
  void add_relation(std::string_view name, const std::vector<std::string_view>& types,
                    const RelationOptions& options = {}) {
    schema_.add_relation(name, types, options);
    cells_.push_back({static_cast<int>(types.size())});
  }

  /// Only an entity that is in no listed cell needs this.
  void add_entity(std::string_view type, std::string_view id) {
    schema_.add_entity(schema_.type(type), id);
  }

  /// Lists a cell. Each listing is an observation, so the weights of a repeated cell add up.
  /// A cell whose weight is 0 is held out: it is missing, even where unlisted cells are zero.
  void add(std::string_view relation, const Ids& ids, double value = 1, double weight = 1) {
    const int index = schema_.relation(relation);
    const Relation& about = schema_.relations()[index];
    schema_.check_arity(index, ids.size());
    const auto check = [&](bool valid, const char* what, double given, const char* range) {
      if (valid) return;
      std::string cell;
      for (const std::string_view id : ids) cell.append(cell.empty() ? "" : ", ").append(id);
      detail::fail("cell (", cell, ") of \"", relation, "\" has ", what, given, ", but ", range);
    };
    check(weight == 0 || (weight >= 1e-12 && weight <= 1e12), "weight ", weight,
          "a weight must be 0 or from 1e-12 to 1e12");
    check(std::abs(value) <= 1e12, "value ", value, "a value must be from -1e12 to 1e12");
    if (weight == 0) value = 0;
    check(about.loss != Loss::bernoulli || (value >= 0 && value <= 1), "value ", value,
          "a Bernoulli value must be from 0 to 1");
    check(about.loss != Loss::poisson || value >= 0, "value ", value, "a count must be 0 or more");

    std::int32_t cell[Schema::max_arity];
    for (int m = 0; m < about.arity(); ++m) cell[m] = schema_.add_entity(about.types[m], ids[m]);
    cells_[index].add(cell, static_cast<float>(value), static_cast<float>(weight));
  }

  const Schema& schema() const { return schema_; }
  const std::vector<Cells>& cells() const { return cells_; }

 private:
  Schema schema_;
  std::vector<Cells> cells_;
};

}  // namespace sca::relational
