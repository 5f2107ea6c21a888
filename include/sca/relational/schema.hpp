#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/support/error.hpp"

namespace sca::relational {
namespace detail {

using namespace sca::detail;

/// The position of an id that is not known.
inline constexpr std::int32_t unseen = -1;

}  // namespace detail

/// The ids of one cell, one for each of its relation's types.
using Ids = std::vector<std::string_view>;

/// Distinct names, numbered in the order in which they first came.
class Names {
 public:
  std::int32_t add(std::string_view name) {
    if (2 * names_.size() >= slots_.size()) reserve(names_.size());
    std::int32_t& position = slots_[slot_of(name)];
    if (position != detail::unseen) return position;
    names_.emplace_back(name);
    return position = size() - 1;
  }

  std::optional<std::int32_t> find(std::string_view name) const {
    const std::int32_t position = slots_.empty() ? detail::unseen : slots_[slot_of(name)];
    return position == detail::unseen ? std::nullopt : std::optional(position);
  }

  void reserve(std::size_t count) {
    if (2 * count < slots_.size()) return;
    slots_.assign(std::bit_ceil(2 * count + 2), detail::unseen);
    for (std::int32_t k = 0; k < size(); ++k) slots_[slot_of(names_[k])] = k;
  }

  std::int32_t size() const { return static_cast<std::int32_t>(names_.size()); }
  const std::string& operator[](std::int32_t position) const { return names_[position]; }
  auto begin() const { return names_.begin(); }
  auto end() const { return names_.end(); }

 private:
  /// The slot that holds this name's position, or the free one that would.
  std::size_t slot_of(std::string_view name) const {
    for (std::size_t slot = std::hash<std::string_view>()(name);; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot] == detail::unseen || names_[slots_[slot]] == name) return slot;
    }
  }

  std::vector<std::string> names_;
  /// An open hash table, at most half full. A node for each name would make loading a model slow.
  std::vector<std::int32_t> slots_;
};

enum class Loss {
  gaussian,   ///< Any number. The prediction is the score.
  bernoulli,  ///< From 0 to 1. The prediction is sigmoid(score).
  poisson,    ///< A count. The prediction is softplus(score).
};

/// What a cell that is not listed means.
enum class Unlisted { missing, zero };

struct RelationOptions {
  Loss loss = Loss::gaussian;
  Unlisted unlisted = Unlisted::missing;
  double weight = 1;   ///< Multiplies the loss of every cell, listed or not.
  bool biases = true;  ///< Whether scores have a mean, and a bias for each entity.
};

/// A network: listed cells are links, and the rest are not.
inline constexpr RelationOptions links{.loss = Loss::bernoulli, .unlisted = Unlisted::zero};

struct Relation : RelationOptions {
  std::vector<int> types;  ///< One for each mode. A type may come more than once.

  int arity() const { return static_cast<int>(types.size()); }

  bool is_links() const { return loss == Loss::bernoulli && unlisted == Unlisted::zero; }

  bool repeats_a_type() const {
    return std::ranges::any_of(types,
                               [&](int type) { return std::ranges::count(types, type) > 1; });
  }
};

/// Entity types with their ids, and the relations among them.
class Schema {
 public:
  static constexpr int max_arity = 8;

  /// Types are made as they are first named.
  void add_relation(std::string_view name, const std::vector<std::string_view>& types,
                    const RelationOptions& options = {}) {
    detail::require(!relation_names_.find(name), "there is already a relation \"", name, '"');
    detail::require(types.size() >= 2 && types.size() <= max_arity, "relation \"", name, "\" has ",
                    types.size(), " types, but must have from 2 to ", max_arity);
    detail::require(options.weight >= 1e-12 && options.weight <= 1e12, "relation \"", name,
                    "\" has weight ", options.weight, ", but it must be from 1e-12 to 1e12");
    Relation relation{options, {}};
    for (const std::string_view type : types) relation.types.push_back(add_type(type));
    relation_names_.add(name);
    relations_.push_back(std::move(relation));
  }

  int add_type(std::string_view name) {
    const int type = type_names_.add(name);
    ids_.resize(type_names_.size());
    return type;
  }

  void reserve(int type, std::size_t entities) { ids_.at(type).reserve(entities); }
  std::int32_t add_entity(int type, std::string_view id) { return ids_.at(type).add(id); }

  const Names& type_names() const { return type_names_; }
  const Names& relation_names() const { return relation_names_; }
  const std::vector<Relation>& relations() const { return relations_; }
  const Names& ids(int type) const { return ids_.at(type); }

  int type(std::string_view name) const {
    const auto found = type_names_.find(name);
    detail::require(found.has_value(), "there is no entity type \"", name, '"');
    return *found;
  }

  int relation(std::string_view name) const {
    const auto found = relation_names_.find(name);
    detail::require(found.has_value(), "there is no relation \"", name, '"');
    return *found;
  }

  /// The names of a relation's types.
  std::vector<std::string_view> types_of(int relation) const {
    std::vector<std::string_view> names;
    for (const int type : relations_[relation].types) names.emplace_back(type_names_[type]);
    return names;
  }

  void check_arity(int relation, std::size_t count) const {
    detail::require(count == relations_[relation].types.size(), "a cell of \"",
                    relation_names_[relation], "\" has ", relations_[relation].arity(),
                    " ids, not ", count);
  }

  /// The positions of a cell's ids, with detail::unseen for those that are not known.
  std::vector<std::int32_t> locate(int relation, const Ids& cell) const {
    check_arity(relation, cell.size());
    std::vector<std::int32_t> positions;
    for (const int type : relations_[relation].types) {
      positions.push_back(ids_[type].find(cell[positions.size()]).value_or(detail::unseen));
    }
    return positions;
  }

 private:
  Names type_names_;
  Names relation_names_;
  std::vector<Names> ids_;
  std::vector<Relation> relations_;
};

}  // namespace sca::relational
