#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sca/io/detail/relational/write_model.hpp"

namespace sca::io::detail {

/// The reverse of ModelWriter. No room is made for an array before the file is seen to hold it.
class ModelReader {
 public:
  ModelReader(const JsonValue& root, const ArrayReader& arrays) : root_(root), arrays_(arrays) {}

  relational::Model model() {
    relational::ModelOptions& chosen = fitted_.report.chosen = read_chosen(root_);
    const JsonValue types = root_.at("types"), relations = root_.at("relations");
    for (int type = 0; type < types.size(); ++type) {
      const JsonValue name = types[type].at("name");
      name.expect(schema_.add_type(name.text()) == type, "distinct");
    }
    read_relations(relations, schema_);
    bare_ = schema_;
    for (int type = 0; type < types.size(); ++type) read_ids(types[type], type);
    fitted_.factors = factors(chosen, root_.at("runs").count(),
                              Factors::Biases{root_.at("biases").choice(biases_names)}, "");
    for (int r = 0; r < relations.size(); ++r) read_readout(relations[r], r);
    if (const auto field = root_.nullable("uncertainty")) {
      fitted_.uncertainty = read_noise(*field, fitted_.factors);
      read_blocks(fitted_.factors, fitted_.uncertainty.variances, "variances_", 0,
                  greatest_variance);
    }
    fitted_.side_maps = side_maps(root_.at("side_maps"), fitted_.factors, "");
    if (chosen.method == relational::Method::implicit || root_.nullable("choices"))
      read_choices(root_.at("choices"));
    chosen.choices = fitted_.has_choice_factors();
    return {std::move(schema_), std::move(fitted_)};
  }

 private:
  using Dense = RowMatrix<float>;
  using Factors = relational::detail::Factors;

  static int position(const JsonValue& field, Index count) {
    field.expect(field.number() >= 0 && field.number() < static_cast<double>(count),
                 "a position in its list");
    return static_cast<int>(field.number());
  }

  void fill(const std::string& name, Dense& array, float least = -greatest_factor,
            float most = greatest_factor) const {
    arrays_.fill(name, array.data(), array.rows(), array.cols(), [&](std::span<const float> part) {
      const auto numbers = Eigen::ArrayXf::Map(part.data(), std::ssize(part));
      require(
          numbers.minCoeff() >= least && numbers.maxCoeff() <= most && !std::isnan(numbers.sum()),
          name, " must be of a size that a fit can give");
    });
  }

  Dense array(const std::string& name, Index rows, Index columns,
              float most = greatest_factor) const {
    arrays_.expect<float>(name, rows, columns);
    Dense result(rows, columns);
    fill(name, result, -most, most);
    return result;
  }

  void read_ids(const JsonValue& field, int type) {
    const std::string name = "ids_" + std::to_string(type),
                      ends_name = "id_ends_" + std::to_string(type);
    const int count = field.at("count").count();
    arrays_.expect<std::int64_t>(ends_name, count, 1);
    std::vector<std::int64_t> ends(count + std::size_t{1});
    arrays_.fill(ends_name, ends.data() + 1, count, 1, [](auto) {});
    require(std::ranges::is_sorted(ends), ends_name, " must not fall");
    arrays_.expect<char>(name, ends.back(), 1);
    std::string bytes(ends.back(), '\0');
    arrays_.fill(name, bytes.data(), ends.back(), 1, [](auto) {});
    schema_.reserve(type, count);
    for (int i = 0; i < count; ++i) {
      const std::string_view id(bytes.data() + ends[i], bytes.data() + ends[i + 1]);
      require(schema_.add_entity(type, id) == i, name, " must be distinct");
    }
  }

  void read_blocks(const Factors& shape, std::vector<Dense>& blocks, const std::string& prefix,
                   float least, float most) const {
    const std::vector<std::string> names = block_names(shape, prefix);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      if (blocks[b].size() > 0) fill(names[b], blocks[b], least, most);
    }
  }

  Factors factors(const relational::ModelOptions& chosen, Index runs, Factors::Biases biases,
                  const std::string& prefix) const {
    Factors result(bare_, chosen, biases);
    if (runs > 1) result.set_runs(runs);
    // These are the large blocks, which it would take a third of the time to zero first.
    const std::vector<std::string> names = block_names(result, prefix);
    const auto make_room = [&](Index block, int type) {
      arrays_.expect<float>(names[block], schema_.ids(type).size(), result.blocks[block].cols());
      result.blocks[block].resize(schema_.ids(type).size(), Eigen::NoChange);
    };
    for (int type = 0; type < result.types(); ++type) make_room(type, type);
    for (int r = 0; r < result.relations() && result.has_biases(); ++r) {
      for (int mode = 0; const int type : result.relation(r).types)
        make_room(result.bias_block(r, mode++), type);
    }
    read_blocks(result, result.blocks, prefix, -greatest_factor, greatest_factor);
    return result;
  }

  static std::vector<float> floats(const JsonValue& field, Index count, double least) {
    field.expect_size(count);
    std::vector<float> result(count);
    for (Index k = 0; k < count; ++k) result[k] = read_float(field[k], least);
    return result;
  }

  void read_readout(const JsonValue& field, int r) {
    constexpr double any = std::numeric_limits<float>::max();
    fitted_.factors.scale(r) = read_float(field.at("scale"), 0, any);
    fitted_.factors.loop(r) = read_float(field.at("loop"));
    const JsonValue knots = field.at("knot_scores");
    const float least = read_float(field.at("least"), -any, any);
    const auto& readout = fitted_.readouts.emplace_back(
        least, read_float(field.at("most"), least, any),
        relational::detail::Calibration{floats(knots, knots.size(), -any),
                                        floats(field.at("knot_log_odds"), knots.size(), -any)},
        field.at("literal_objects").flag(), field.at("other_objects").flag());
    const std::vector<float>& scores = readout.calibration.scores;
    knots.expect(scores.size() != 1 &&
                     std::ranges::adjacent_find(scores, std::greater_equal()) == scores.end(),
                 "two or more that rise, or none");
  }

  std::vector<relational::detail::SideMap> side_maps(const JsonValue& field, const Factors& shape,
                                                     const std::string& prefix) const {
    const Index width = shape.width() + lane_count;
    std::vector<relational::detail::SideMap> maps(field.size());
    for (Index k = 0; k < field.size(); ++k) {
      auto& [mode, intercept, parts] = maps[k];
      mode = position(field[k].at("mode"), shape.relation(0).arity());
      intercept = array(prefix + "intercept_" + std::to_string(mode), 1, width);
      const JsonValue listed = field[k].at("sides");
      for (Index j = 0; j < listed.size(); ++j) {
        auto& side = parts.emplace_back(position(listed[j].at("relation"), shape.relations()),
                                        position(listed[j].at("mode"), 2));
        const int partners = listed[j].at("partners").count();
        side.units = array(side_name(prefix, mode, side) + "_units", partners, 2);
        side.weights = array(side_name(prefix, mode, side) + "_weights", partners, width);
        listed[j].expect(side.units.col(1).minCoeff() > 0, "a side whose spreads are above 0");
      }
    }
    return maps;
  }

  void read_choices(const JsonValue& field) {
    auto& [settings, preferences, mean_cells, grams, typical, own, maps] =
        fitted_.choices.emplace();
    settings = {read_float(field.at("ridge"), 0, 1e18), read_float(field.at("confidence"), 0)};
    mean_cells = floats(field.at("mean_cells"), fitted_.factors.types(), 0);
    const JsonValue listed = field.at("preferences");
    listed.expect_size(fitted_.factors.relations());
    for (int r = 0; r < listed.size(); ++r) {
      const JsonValue one = listed[r];
      preferences.push_back({read_float(one.at("weight"), 0,
                                        schema_.relations()[r].arity() == 2 ? greatest_factor : 0),
                             read_float(one.at("typical_logarithm"), 0),
                             read_float(one.at("bar"), relational::detail::Preference::no_bar)});
    }
    if (fitted_.report.chosen.method != relational::Method::implicit) {
      own = factors({.rank = field.at("rank").count(), .core = relational::Core::identity}, 1,
                    Factors::Biases::none, "choices_");
      maps = side_maps(field.at("side_maps"), own, "choices_");
    }
    const Index width = (own.blocks.empty() ? fitted_.factors : own).width();
    typical = array("typical", fitted_.factors.types(), width);
    for (int type = 0; type < fitted_.factors.types(); ++type) {
      grams.push_back(array("gram_" + std::to_string(type), width, width, greatest_variance));
    }
  }

  const JsonValue& root_;
  const ArrayReader& arrays_;
  relational::Schema schema_, bare_;  ///< With and without the ids.
  relational::detail::Fitted fitted_;
};

}  // namespace sca::io::detail
