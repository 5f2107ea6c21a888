#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/model/json.hpp"
#include "sca/io/write_file.hpp"
#include "sca/relational/model.hpp"

namespace sca::io {

/// The format that save_relational_model writes, and the newest that load_relational_model reads.
inline constexpr int relational_format_version = 2;

namespace detail {

inline constexpr std::string_view relational_format = "sca-relational";

template <class Choice>
std::string json_choice(std::span<const std::string_view> names, Choice choice) {
  return json_text(names[static_cast<int>(choice)]);
}

/// With the fewest digits that give each float back.
inline std::string write_floats(const float* values, Index count) {
  std::string text = "[";
  for (Index k = 0; k < count; ++k) {
    char digits[24];
    // "-0" would be read as the integer, which has no sign.
    text.append(k > 0 ? "," : "")
        .append(digits, std::to_chars(digits, digits + 24, values[k] + 0.0F).ptr);
  }
  return text + ']';
}

/// The top left of a block, one row a line. The rest is padding.
inline std::string write_block(const RowMatrix<float>& block, Index rows, Index columns) {
  std::vector<std::string> lines(rows);
  for (Index i = 0; i < rows; ++i) lines[i] = write_floats(&block(i, 0), columns);
  return json_list(lines);
}

inline void read_floats(const Field& field, Index count, float* to, double most = 1e15) {
  const Eigen::VectorXd values = field.numbers(count);
  // Any greater, and a score could overflow.
  field.expect((values.array().abs() <= most).all(), "of a size that a fit can give");
  std::copy(values.begin(), values.end(), to);
}

inline void read_block(const Field& field, Index rows, Index columns, RowMatrix<float>& block) {
  field.expect_size(rows);
  for (Index i = 0; i < rows; ++i) read_floats(field[i], columns, &block(i, 0));
}

inline std::string write_relation(const relational::Model& model, int r) {
  const relational::detail::Factors& factors = model.factors();
  const relational::Relation& relation = factors.relation(r);
  std::vector<std::string> types, biases;
  for (int mode = 0; mode < relation.arity(); ++mode) {
    types.push_back(json_text(model.schema().type_names()[relation.types[mode]]));
    biases.push_back(write_floats(factors.bias(r, mode).data(), factors.entities(r, mode)));
  }
  const Index columns = factors.columns();
  return json_object(
      {{"name", json_text(model.schema().relation_names()[r])},
       {"types", json_list(types)},
       {"loss", json_choice(relational::loss_names, relation.loss)},
       {"unlisted", json_choice(relational::unlisted_names, relation.unlisted)},
       {"weight", json_value(relation.weight)},
       {"biased", json_value(relation.biases)},
       {"mean", json_value(double{factors.mean(r)})},
       {"scale", json_value(double{factors.scale(r)})},
       {"biases", json_list(biases)},
       {"core", write_block(factors.core(r), std::min(factors.core(r).rows(), columns), columns)}});
}

/// Null, or the noise and correction of each relation, and the variances of each block of the
/// factors.
inline std::string write_uncertainty(const relational::Model& model) {
  const auto& [variances, noise, corrections] = model.uncertainty();
  if (variances.empty()) return "null";
  std::vector<std::string> blocks;
  blocks.reserve(variances.size());
  for (const RowMatrix<float>& block : variances) {
    blocks.push_back(block.cols() == 1
                         ? write_floats(block.data(), block.rows())
                         : write_block(block, block.rows(), model.factors().columns()));
  }
  return json_object({{"noise", json_value(noise)},
                      {"corrections", json_value(corrections)},
                      {"variances", json_list(blocks)}});
}

inline relational::detail::Uncertainty read_uncertainty(const Field& field,
                                                        const relational::detail::Factors& shape) {
  relational::detail::Uncertainty result(shape);
  const auto read_list = [&](const char* key, std::vector<double>& values) {
    std::ranges::copy(field.at(key).numbers(shape.relations()), values.begin());
    field.at(key).expect(std::ranges::min(values) >= 0, "0 or more");
  };
  read_list("noise", result.noise);
  read_list("corrections", result.corrections);
  const Field blocks = field.at("variances");
  blocks.expect_size(std::ssize(result.variances));
  for (Index b = 0; b < blocks.size(); ++b) {
    RowMatrix<float>& block = result.variances[b];
    block.cols() == 1 ? read_floats(blocks[b], block.rows(), block.data(), 1e30)
                      : read_block(blocks[b], block.rows(), shape.columns(), block);
    blocks[b].expect(block.minCoeff() >= 0, "0 or more");
  }
  return result;
}

inline std::string write_relational(const relational::Model& model) {
  const relational::Schema& schema = model.schema();
  const relational::detail::Factors& factors = model.factors();
  std::vector<std::string> types(factors.types()), relations(factors.relations());
  for (int type = 0; type < factors.types(); ++type) {
    std::vector<std::string> ids;
    for (const std::string& id : schema.ids(type)) ids.push_back(json_text(id));
    types[type] = json_object(
        {{"name", json_text(schema.type_names()[type])},
         {"ids", json_list(ids)},
         {"embeddings", write_block(factors.blocks[type], std::ssize(ids), factors.columns())}});
  }
  for (int r = 0; r < factors.relations(); ++r) relations[r] = write_relation(model, r);
  const relational::ModelOptions& chosen = model.chosen();
  return json_object({{"format", json_text(relational_format)},
                      {"version", json_value(relational_format_version)},
                      {"method", json_choice(relational::method_names, *chosen.method)},
                      {"core", json_choice(relational::core_names, *chosen.core)},
                      {"rank", json_value(chosen.rank)},
                      {"private_rank", json_value(chosen.private_rank)},
                      {"runs", json_value(factors.runs())},
                      {"ridge", json_value(chosen.ridge)},
                      {"types", json_list(types)},
                      {"relations", json_list(relations)},
                      {"uncertainty", write_uncertainty(model)}}) +
         '\n';
}

inline relational::Schema read_schema(const Field& types, const Field& relations) {
  relational::Schema schema;
  for (int type = 0; type < types.size(); ++type) {
    const Field name = types[type].at("name"), ids = types[type].at("ids");
    name.expect(schema.add_type(name.text()) == type, "distinct");
    for (Index i = 0; i < ids.size(); ++i) {
      ids.expect(schema.add_entity(type, ids[i].text()) == i, "distinct");
    }
    ids.expect(ids.size() > 0, "a list of one or more");
  }
  relations.expect(relations.size() > 0, "a list of one or more");
  for (Index r = 0; r < relations.size(); ++r) {
    const Field field = relations[r], listed = field.at("types");
    relational::Ids names;
    for (Index mode = 0; mode < listed.size(); ++mode) {
      names.emplace_back(schema.type_names()[schema.type(listed[mode].text())]);
    }
    schema.add_relation(
        field.at("name").text(), names,
        {relational::Loss{field.at("loss").choice(relational::loss_names)},
         relational::Unlisted{field.at("unlisted").choice(relational::unlisted_names)},
         field.at("weight").number(), field.at("biased").flag()});
  }
  return schema;
}

inline relational::Model read_relational(const Field& root) {
  const Field types = root.at("types"), relations = root.at("relations");
  const Field own = root.at("private_rank");
  const relational::ModelOptions chosen{
      root.at("rank").count(), own.number() == 0 ? 0 : own.count(),
      relational::Method{root.at("method").choice(relational::method_names)},
      relational::Core{root.at("core").choice(relational::core_names)}, root.at("ridge").number()};
  relational::detail::check(chosen);
  relational::Schema schema = read_schema(types, relations);
  // A damaged rank must be caught before it sets the size of every block.
  // Version 1 has one run, no scales and no uncertainty.
  const bool first_version = root.at("version").count() == 1;
  const Index runs = first_version ? 1 : root.at("runs").count();
  const Index columns = runs * (*chosen.rank + chosen.private_rank * relations.size());
  const Field first = types[0].at("embeddings");
  first.expect_size(schema.ids(0).size());
  first[0].expect_size(columns);

  relational::detail::Factors factors(schema, chosen);
  if (runs > 1) factors.set_runs(runs);
  for (int type = 0; type < factors.types(); ++type) {
    read_block(types[type].at("embeddings"), schema.ids(type).size(), columns,
               factors.blocks[type]);
  }
  for (int r = 0; r < factors.relations(); ++r) {
    const Field field = relations[r], biases = field.at("biases"), mean = field.at("mean");
    mean.expect(std::abs(mean.number()) <= 1e15, "from -1e15 to 1e15");
    factors.mean(r) = static_cast<float>(mean.number());
    if (!first_version) {
      const Field scale = field.at("scale");
      scale.expect(scale.number() >= 0 && scale.number() <= 1e38, "from 0 to 1e38");
      factors.scale(r) = static_cast<float>(scale.number());
    }
    biases.expect_size(factors.relation(r).arity());
    for (int mode = 0; mode < biases.size(); ++mode) {
      read_floats(biases[mode], factors.entities(r, mode), factors.bias(r, mode).data());
    }
    read_block(field.at("core"), std::min(factors.core(r).rows(), columns), columns,
               factors.core(r));
  }
  relational::detail::Uncertainty uncertainty;
  if (const auto field = first_version ? std::nullopt : root.nullable("uncertainty")) {
    uncertainty = read_uncertainty(*field, factors);
  }
  return {std::move(schema), chosen, std::move(factors), std::move(uncertainty)};
}

inline relational::Model parse_relational(const File& file) {
  return read_versioned(file, relational_format, relational_format_version, "a relational model",
                        read_relational);
}

}  // namespace detail

/// Writes a fitted model. If this throws, a file that was at `path` is unchanged.
inline void save_relational_model(const std::filesystem::path& path,
                                  const relational::Model& model) {
  write_file(path, detail::write_relational(model), model_kind);
}

/// The file may be gzipped.
inline relational::Model load_relational_model(const std::filesystem::path& path) {
  return detail::parse_relational(detail::read_file(path));
}

}  // namespace sca::io
