#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sca/io/detail/relational/arrays.hpp"
#include "sca/io/detail/relational/fields.hpp"

namespace sca::io {

/// The format that save_relational_model writes, and the newest that load_relational_model reads.
inline constexpr int relational_format_version = 3;

namespace detail {

inline constexpr std::string_view biases_names[] = {"kept", "embedded", "none"};

/// The names in a file of the blocks of some factors.
inline std::vector<std::string> block_names(const relational::detail::Factors& factors,
                                            const std::string& prefix) {
  std::vector<std::string> names;
  names.reserve(factors.blocks.size());
  for (int type = 0; type < factors.types(); ++type)
    names.push_back(prefix + "embeddings_" + std::to_string(type));
  for (int r = 0; r < factors.relations(); ++r) {
    names.push_back(prefix + "core_" + std::to_string(r));
    names.push_back(prefix + "mean_" + std::to_string(r));
    for (int mode = 0; mode < factors.relation(r).arity(); ++mode) {
      names.push_back(prefix + "biases_" + std::to_string(r) + '_' + std::to_string(mode));
    }
  }
  return names;
}

inline std::string side_name(const std::string& prefix, int mode,
                             const relational::detail::SideMap::Side& side) {
  return prefix + "side_" + std::to_string(mode) + '_' + std::to_string(side.r) + '_' +
         std::to_string(side.mode);
}

/// Each member that describes a part in JSON also notes that part's arrays.
class ModelWriter {
 public:
  explicit ModelWriter(const relational::Model& model)
      : schema_(model.schema()), fitted_(model.fitted()) {}

  std::string bytes() {
    const relational::ModelOptions& chosen = fitted_.report.chosen;
    std::vector<std::string> types(fitted_.factors.types()), relations(fitted_.factors.relations());
    for (int type = 0; type < std::ssize(types); ++type)
      types[type] = json_object({{"name", json_text(schema_.type_names()[type])},
                                 {"count", json_value(schema_.ids(type).size())}});
    for (int r = 0; r < std::ssize(relations); ++r) relations[r] = relation(r);
    note_blocks(fitted_.factors.blocks, "");
    const Members members{{"format", json_text(relational_format)},
                          {"version", json_value(relational_format_version)},
                          {"method", choice(relational::method_names, *chosen.method)},
                          {"core", choice(relational::core_names, *chosen.core)},
                          {"rank", json_value(chosen.rank)},
                          {"private_rank", json_value(chosen.private_rank)},
                          {"runs", json_value(fitted_.factors.runs())},
                          {"ridge", json_value(chosen.ridge.value_or(0))},
                          {"biases", choice(biases_names, fitted_.factors.biases())},
                          {"types", json_list(types)},
                          {"relations", json_list(relations)},
                          {"uncertainty", uncertainty()},
                          {"side_maps", side_maps(fitted_.side_maps, "")},
                          {"choices", choices()}};
    ArrayWriter archive;
    archive.add_text("model.json", json_object(members) + '\n');
    for (const auto& [name, array] : arrays_)
      archive.add(name, array->data(), array->rows(), array->cols());
    std::vector<std::string> ids(types.size());
    std::vector<std::vector<std::int64_t>> ends(types.size());
    for (int type = 0; type < std::ssize(types); ++type) {
      for (const std::string& id : schema_.ids(type))
        ends[type].push_back(std::ssize(ids[type] += id));
      archive.add("ids_" + std::to_string(type), ids[type].data(), std::ssize(ids[type]), 1);
      archive.add("id_ends_" + std::to_string(type), ends[type].data(), std::ssize(ends[type]), 1);
    }
    return archive.finish();
  }

 private:
  using Dense = RowMatrix<float>;

  static std::string choice(std::span<const std::string_view> names, auto member) {
    return json_text(names[static_cast<int>(member)]);
  }

  void note_blocks(const std::vector<Dense>& blocks, const std::string& prefix) {
    const std::vector<std::string> names = block_names(fitted_.factors, prefix);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      if (blocks[b].size() > 0) arrays_.emplace_back(names[b], &blocks[b]);
    }
  }

  std::string relation(int r) const {
    const relational::Relation& about = schema_.relations()[r];
    const relational::detail::Readout& readout = fitted_.readouts[r];
    std::vector<std::string> types;
    for (const std::string_view type : schema_.types_of(r)) types.push_back(json_text(type));
    return json_object({{"name", json_text(schema_.relation_names()[r])},
                        {"types", json_list(types)},
                        {"loss", choice(relational::loss_names, about.loss)},
                        {"unlisted", choice(relational::unlisted_names, about.unlisted)},
                        {"weight", json_value(about.weight)},
                        {"biased", json_value(about.biases)},
                        {"scale", json_value(fitted_.factors.scale(r))},
                        {"loop", json_value(fitted_.factors.loop(r))},
                        {"least", json_value(readout.least)},
                        {"most", json_value(readout.most)},
                        {"knot_scores", json_value(readout.calibration.scores)},
                        {"knot_log_odds", json_value(readout.calibration.log_odds)},
                        {"literal_objects", json_value(readout.literal_objects)},
                        {"other_objects", json_value(readout.other_objects)}});
  }

  std::string uncertainty() {
    const auto& [variances, noise, corrections] = fitted_.uncertainty;
    if (variances.empty()) return "null";
    note_blocks(variances, "variances_");
    return json_object({{"noise", json_value(noise)}, {"corrections", json_value(corrections)}});
  }

  std::string side_maps(const std::vector<relational::detail::SideMap>& maps,
                        const std::string& prefix) {
    std::vector<std::string> all;
    for (const auto& [mode, intercept, parts] : maps) {
      arrays_.emplace_back(prefix + "intercept_" + std::to_string(mode), &intercept);
      std::vector<std::string> listed;
      for (const auto& side : parts) {
        listed.push_back(json_object({{"relation", json_value(side.r)},
                                      {"mode", json_value(side.mode)},
                                      {"partners", json_value(side.units.rows())}}));
        arrays_.emplace_back(side_name(prefix, mode, side) + "_units", &side.units);
        arrays_.emplace_back(side_name(prefix, mode, side) + "_weights", &side.weights);
      }
      all.push_back(json_object({{"mode", json_value(mode)}, {"sides", json_list(listed)}}));
    }
    return json_list(all);
  }

  std::string choices() {
    if (!fitted_.choices) return "null";
    const auto& [settings, preferences, mean_cells, grams, typical_rows, factors, maps] =
        *fitted_.choices;
    note_blocks(factors.blocks, "choices_");
    arrays_.emplace_back("typical", &typical_rows);
    for (std::size_t type = 0; type < grams.size(); ++type)
      arrays_.emplace_back("gram_" + std::to_string(type), &grams[type]);
    std::vector<std::string> listed;
    listed.reserve(preferences.size());
    for (const auto& [weight, typical, bar] : preferences) {
      listed.push_back(json_object({{"weight", json_value(weight)},
                                    {"typical_logarithm", json_value(typical)},
                                    {"bar", json_value(bar)}}));
    }
    return json_object(
        {{"rank", fitted_.has_choice_factors() ? json_value(factors.rank()) : "null"},
         {"ridge", json_value(settings.ridge)},
         {"confidence", json_value(settings.confidence)},
         {"mean_cells", json_value(mean_cells)},
         {"preferences", json_list(listed)},
         {"side_maps", side_maps(maps, "choices_")}});
  }

  const relational::Schema& schema_;
  const relational::detail::Fitted& fitted_;
  std::vector<std::pair<std::string, const Dense*>> arrays_;
};

}  // namespace detail
}  // namespace sca::io
