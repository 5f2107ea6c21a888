#pragma once

#include <cmath>
#include <string_view>

#include "sca/io/detail/model/json.hpp"
#include "sca/relational/model.hpp"

// The JSON that every version of a relational model has.
namespace sca::io::detail {

inline constexpr std::string_view relational_format = "sca-relational";

/// Any greater, and a score could overflow.
inline constexpr float greatest_factor = 1e15F, greatest_variance = 1e30F;

inline float read_float(const JsonValue& field, double least = -greatest_factor,
                        double most = greatest_factor) {
  field.expect(field.number() >= least && field.number() <= most, "of a size that a fit can give");
  return static_cast<float>(field.number());
}

inline relational::ModelOptions read_chosen(const JsonValue& root) {
  const JsonValue own = root.at("private_rank");
  const relational::ModelOptions chosen{
      root.at("rank").count(),
      own.number() == 0 ? 0 : own.count(),
      relational::Method{root.at("method").choice(relational::method_names)},
      relational::Core{root.at("core").choice(relational::core_names)},
      root.at("ridge").number(),
      root.find("choices").has_value()};
  relational::detail::check(chosen);
  return chosen;
}

/// `schema` has the types already.
inline void read_relations(const JsonValue& relations, relational::Schema& schema) {
  relations.expect(relations.size() > 0, "a list of one or more");
  for (Index r = 0; r < relations.size(); ++r) {
    const JsonValue field = relations[r], listed = field.at("types");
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
}

/// With its variances still zero.
inline relational::detail::Uncertainty read_noise(const JsonValue& field,
                                                  const relational::detail::Factors& shape) {
  relational::detail::Uncertainty result(shape);
  const auto read_list = [&](const char* key, std::vector<double>& values) {
    std::ranges::copy(field.at(key).numbers(shape.relations()), values.begin());
    field.at(key).expect(std::ranges::min(values) >= 0, "0 or more");
  };
  read_list("noise", result.noise);
  read_list("corrections", result.corrections);
  return result;
}

}  // namespace sca::io::detail
