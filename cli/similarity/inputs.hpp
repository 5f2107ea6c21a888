#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sca/data/comparisons.hpp"
#include "sca/data/graded_pairs.hpp"
#include "sca/io/item_table.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"
#include "shared/command.hpp"
#include "similarity/model_file.hpp"

// Reads the files that the options name.
namespace sca::cli {

/// The items, and the other files that have a row for each item or feature.
struct ItemFiles {
  Input items, queries, labels, tags;
  std::string id_column, label_column, tag_column, ids, query_ids, feature_names, count_from;
  std::vector<std::string> ignored_columns, feature_columns, vectors, query_vectors;
  io::KindList kinds;
  bool joins = false;  ///< Whether the queries are a second table of items.

  void declare(const Command& command);
  void declare_labels(const Command& command);
  CLI::Option* declare_queries(const Command& command, const std::string& help);
  void declare_second_table(const Command& command);
  void declare_feature_names(const Command& command);

  /// For a new model.
  io::ItemTable read_items(int threads) const;

  /// These have the model's features, in its order. Without --items, the items are those of a
  /// model that was fitted without.
  io::ItemTable read_items(const ModelFile& model, int threads) const;
  io::ItemTable read_queries(const ModelFile& model, int threads) const;

  /// From --feature-names, or else `known`.
  std::vector<std::string> read_feature_names(Index width,
                                              const std::vector<std::string>& known) const;

  /// It calls the features by the names that the model, the table or --feature-names gives.
  Explainer explainer(const ModelFile& model, const io::ItemTable& table) const;
  std::vector<std::string> names_for(const ModelFile& model, const io::ItemTable& table) const;

  bool has_tags(const io::ItemTable& table) const {
    return tags || !tag_column.empty() || (table.multi_label && !labels);
  }
  bool has_labels(const io::ItemTable& table) const {
    return labels || (!table.labels.empty() && !has_tags(table));
  }
  Labels read_labels(const io::ItemTable& table) const;
};

/// What a user can say of which items are similar.
using GivenEvidence =
    std::variant<Pairs, GradedPairs, Links, Labels, Tags, Triplets, OddOneOut, Quadruplets>;

/// All that a fit reads.
struct TrainingInputs {
  io::ItemTable items;  ///< Without --items, they are the ids that the other files name.
  GivenEvidence evidence;
  std::optional<Pairs> validation;
};

/// The items, and whichever file says which of them are similar.
struct EvidenceFiles : ItemFiles {
  Input pairs, links, triplets, odd_one_out, quadruplets, validation;
  std::vector<double> scale;

  /// Only a report has a use for labels beside one of the others.
  void declare(const Command& command, bool labels_beside = false);
  void declare_validation(const Command& command);

  TrainingInputs read_training(int threads) const;
  GivenEvidence read_evidence(const io::ItemTable& table) const;

  /// The one file whose rows name items, or null if the evidence is labels or tags.
  const Input* judgements() const;

  std::vector<std::string> paths() const {
    return {items.path,  queries.path, judgements() ? judgements()->path : "",
            labels.path, tags.path,    validation.path,
            ids,         query_ids,    feature_names};
  }
};

/// Labelled pairs that stand for the evidence.
Pairs pairs_for(const GivenEvidence& evidence, const io::ItemTable& items, std::uint64_t seed);

std::vector<Edge> read_edges(const Input& file, const io::ItemTable& items);

ItemView view_of(const io::ItemTable& items);

}  // namespace sca::cli
