#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "loaded_model.hpp"
#include "sca/io/item_table.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/links.hpp"

// Reads the files that the arguments name. An error says which options could put it right.
namespace sca::cli {

using sca::detail::fail;
using sca::detail::require;

io::ItemTable training_items(const Arguments& arguments);

/// These have the model's features, in its order.
io::ItemTable items_for(const LoadedModel& model, const Arguments& arguments);
io::ItemTable queries_for(const LoadedModel& model, const Arguments& arguments);

/// From --feature-names, or else `known`.
std::vector<std::string> feature_names(const Arguments& arguments, Index width,
                                       const std::vector<std::string>& known);

Pairs given_pairs(const Arguments& arguments, const io::ItemTable& items);
std::vector<Edge> given_edges(const Arguments& arguments, const io::ItemTable& items);
Links given_links(const Arguments& arguments, const io::ItemTable& items);
Labels given_labels(const Arguments& arguments, const io::ItemTable& items);

/// Refuses arguments that say nothing about which items are similar.
void require_evidence(const Arguments& arguments, const io::ItemTable& items);

/// Refuses a path that cannot be written, or that is one of the files to read.
void check_output(const std::string& path, const Arguments& arguments);

ItemView view_of(const io::ItemTable& items);

}  // namespace sca::cli
