#pragma once

#include <string>
#include <vector>

#include "loaded_model.hpp"
#include "sca/io/item_table.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"
#include "shared/command.hpp"

// Reads the files that the options name. An error says which options could put it right.
namespace sca::cli {

/// The items, and the other files that have a row for each item or feature.
struct ItemFiles {
  Input items, queries, labels;
  std::string id_column, label_column, feature_names;
  std::vector<std::string> ignored_columns;

  void declare(const Command& command);
  void declare_labels(const Command& command);
  void declare_feature_names(const Command& command);

  io::ItemTable read_items(int threads) const;

  /// These have the model's features, in its order.
  io::ItemTable read_items(const LoadedModel& model, int threads) const;
  io::ItemTable read_queries(const LoadedModel& model, int threads) const;

  /// From --feature-names, or else `known`.
  std::vector<std::string> read_feature_names(Index width,
                                              const std::vector<std::string>& known) const;

  bool has_labels(const io::ItemTable& table) const { return labels || !table.labels.empty(); }
  Labels read_labels(const io::ItemTable& table) const;
};

/// The items, and whichever file says which of them are similar.
struct EvidenceFiles : ItemFiles {
  Input pairs, links;

  /// Only a report has a use for labels beside one of the others.
  void declare(const Command& command, bool labels_beside = false);

  /// Refuses options that say nothing about which items are similar.
  void require_evidence(const io::ItemTable& table) const;

  Pairs read_pairs(const io::ItemTable& table) const;
  Links read_links(const io::ItemTable& table) const;

  std::vector<std::string> paths() const {
    return {items.path, pairs.path, links.path, labels.path, feature_names};
  }
};

std::vector<Edge> read_edges(const Input& file, const io::ItemTable& items);

ItemView view_of(const io::ItemTable& items);

}  // namespace sca::cli
