#pragma once

#include <algorithm>
#include <utility>

#include "sca/io/detail/relational/fields.hpp"

// Versions 1 and 2 of a relational model, which are JSON throughout.
namespace sca::io::detail {

inline void read_floats(const JsonValue& field, Index count, float* to,
                        double most = greatest_factor) {
  const Eigen::VectorXd values = field.numbers(count);
  field.expect((values.array().abs() <= most).all(), "of a size that a fit can give");
  std::copy(values.begin(), values.end(), to);
}

inline void read_block(const JsonValue& field, Index rows, Index columns, RowMatrix<float>& block) {
  field.expect_size(rows);
  for (Index i = 0; i < rows; ++i) read_floats(field[i], columns, &block(i, 0));
}

inline relational::detail::Uncertainty read_json_uncertainty(
    const JsonValue& field, const relational::detail::Factors& shape) {
  relational::detail::Uncertainty result = read_noise(field, shape);
  const JsonValue blocks = field.at("variances");
  blocks.expect_size(std::ssize(result.variances));
  for (Index b = 0; b < blocks.size(); ++b) {
    RowMatrix<float>& block = result.variances[b];
    block.cols() == 1 ? read_floats(blocks[b], block.rows(), block.data(), greatest_variance)
                      : read_block(blocks[b], block.rows(), shape.columns(), block);
    blocks[b].expect(block.minCoeff() >= 0, "0 or more");
  }
  return result;
}

inline relational::Model read_json_version(const JsonValue& root) {
  const JsonValue types = root.at("types"), relations = root.at("relations");
  const relational::ModelOptions chosen = read_chosen(root);
  root.at("method").expect(chosen.method != relational::Method::implicit,
                           "one that this version had");
  relational::Schema schema;
  for (int type = 0; type < types.size(); ++type) {
    const JsonValue name = types[type].at("name"), ids = types[type].at("ids");
    name.expect(schema.add_type(name.text()) == type, "distinct");
    for (Index i = 0; i < ids.size(); ++i) {
      ids.expect(schema.add_entity(type, ids[i].text()) == i, "distinct");
    }
    ids.expect(ids.size() > 0, "a list of one or more");
  }
  read_relations(relations, schema);
  // Version 1 has one run, no scales and no uncertainty.
  const bool first_version = root.at("version").count() == 1;
  const Index runs = first_version ? 1 : root.at("runs").count();
  // A damaged rank must be caught before it sets the size of every block.
  const Index columns = runs * (*chosen.rank + chosen.private_rank * relations.size());
  const JsonValue first = types[0].at("embeddings");
  first.expect_size(schema.ids(0).size());
  first[0].expect_size(columns);

  relational::detail::Factors factors(schema, chosen);
  if (runs > 1) factors.set_runs(runs);
  for (int type = 0; type < factors.types(); ++type) {
    read_block(types[type].at("embeddings"), schema.ids(type).size(), columns,
               factors.blocks[type]);
  }
  for (int r = 0; r < factors.relations(); ++r) {
    const JsonValue field = relations[r], biases = field.at("biases");
    factors.mean(r) = read_float(field.at("mean"));
    if (!first_version) factors.scale(r) = read_float(field.at("scale"), 0, 1e38);
    biases.expect_size(factors.relation(r).arity());
    for (int mode = 0; mode < biases.size(); ++mode) {
      read_floats(biases[mode], factors.entities(r, mode), factors.bias(r, mode).data());
    }
    read_block(field.at("core"), std::min(factors.core(r).rows(), columns), columns,
               factors.core(r));
  }
  relational::detail::Uncertainty uncertainty;
  if (const auto field = first_version ? std::nullopt : root.nullable("uncertainty")) {
    uncertainty = read_json_uncertainty(*field, factors);
  }
  return {std::move(schema), chosen, std::move(factors), std::move(uncertainty)};
}

}  // namespace sca::io::detail
