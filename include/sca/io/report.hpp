#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/model_notes.hpp"
#include "sca/io/write_file.hpp"
#include "sca/runtime_model.hpp"

namespace sca::io {

struct ReportOptions {
  std::string title = "the model";
  std::vector<std::string> ids{};  ///< One an item, or none for row numbers.
  std::optional<Labels> groups{};  ///< They colour the maps, and show whom a component serves.
  bool held_out = false;           ///< Whether the model was not trained on the pairs.
};

/// For write_file, so that a report replaces nothing but a report.
inline constexpr FileKind report_kind{"a report", [](std::string_view content) {
                                        return content.starts_with("<!DOCTYPE html>") &&
                                               content.contains("<title>sca report: ");
                                      }};

/// One HTML page of what a model has learned, shown on some labelled pairs of the items. For other
/// evidence, pass its representative_pairs.
std::string report(const RuntimeModel& model, const ModelNotes& notes, const ItemView& items,
                   const Pairs& pairs, const ReportOptions& options = {});

}  // namespace sca::io

#ifndef SCA_PRECOMPILED
#include "sca/io/detail/report/page.hpp"
#endif
