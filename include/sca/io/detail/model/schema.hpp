#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "sca/data/schema.hpp"
#include "sca/io/detail/model/json.hpp"

// A table's schema in a model file.
namespace sca::io::detail {

inline std::vector<double> read_list(const JsonValue& list) {
  const Eigen::VectorXd numbers = list.numbers(list.size());
  return {numbers.begin(), numbers.end()};
}

inline std::vector<std::string> read_texts(const JsonValue& list) {
  std::vector<std::string> texts(list.size());
  for (Index at = 0; at < list.size(); ++at) texts[at] = list[at].text();
  return texts;
}

inline Index read_below(const JsonValue& field, Index limit) {
  const Index value = field.number() == 0 ? 0 : field.count();
  field.expect(value < limit, "within its range");
  return value;
}

inline std::string write_terms(const Terms& terms) {
  const std::vector<Index> rows(terms.rows.begin(), terms.rows.end());
  return json_object({{"texts", json_value(terms.texts)}, {"rows", json_value(rows)}});
}

inline Terms read_terms(const JsonValue& field) {
  Terms terms{read_texts(field.at("texts")), read_list(field.at("rows"))};
  field.at("rows").expect_size(std::ssize(terms.texts));
  field.at("rows").expect(std::ranges::all_of(terms.rows, [](double rows) { return rows >= 1; }),
                          "1 or more each");
  return terms;
}

inline std::string write_field(const Field& field) {
  return json_object({{"name", json_text(field.name)},
                      {"kind", json_text(to_string(field.kind))},
                      {"values", json_value(field.values)},
                      {"knots", json_value(field.knots)},
                      {"pivot", json_value(field.pivot)},
                      {"spread", json_value(field.spread)},
                      {"width", json_value(field.width)},
                      {"day_first", json_value(field.day_first)},
                      {"strays", json_value(field.strays)}});
}

inline Field read_field(const JsonValue& from) {
  Field field{from.at("name").text(),
              static_cast<FieldKind>(from.at("kind").choice(field_kind_names)),
              read_texts(from.at("values")),
              read_list(from.at("knots")),
              from.at("pivot").number(),
              from.at("spread").number(),
              read_below(from.at("width"), std::numeric_limits<int>::max()),
              from.at("day_first").flag(),
              from.at("strays").flag()};
  from.at("knots").expect(
      std::ranges::adjacent_find(field.knots, std::greater_equal()) == field.knots.end(), "rising");
  from.at("spread").expect(field.spread > 0, "above 0");
  from.at("width").expect((field.width > 0) == (field.kind == FieldKind::vector),
                          "above 0 for a vector, and only then");
  return field;
}

inline std::string write_schema(const Schema& schema) {
  std::vector<std::string> fields(schema.fields.size());
  std::ranges::transform(schema.fields, fields.begin(), write_field);
  std::vector<std::string> views;
  views.reserve(schema.views.size());
  for (const auto& [field, kind] : schema.views) {
    views.push_back(
        Json{{"field", field}, {"kind", FieldView::kind_names[std::to_underlying(kind)]}}.dump());
  }
  return json_object({{"fields", json_list(fields)},
                      {"views", json_list(views)},
                      {"counted_rows", json_value(schema.counted_rows)},
                      {"words", write_terms(schema.words)},
                      {"trigrams", write_terms(schema.trigrams)}});
}

inline Schema read_schema(const JsonValue& from) {
  Schema schema{.words = read_terms(from.at("words")),
                .trigrams = read_terms(from.at("trigrams")),
                .counted_rows = from.at("counted_rows").count()};
  const JsonValue fields = from.at("fields");
  for (Index at = 0; at < fields.size(); ++at) schema.fields.push_back(read_field(fields[at]));
  const JsonValue views = from.at("views");
  for (Index at = 0; at < views.size(); ++at) {
    const FieldView view{
        read_below(views[at].at("field"), schema.all_text() + 1),
        static_cast<FieldView::Kind>(views[at].at("kind").choice(FieldView::kind_names))};
    views[at].expect(view.suits(schema.kind(view.field)), "of a kind that suits its field");
    schema.views.push_back(view);
  }
  return schema;
}

}  // namespace sca::io::detail
