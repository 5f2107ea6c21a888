#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/text/lines.hpp"
#include "sca/io/write_file.hpp"

namespace sca::io::detail {

using Json = nlohmann::json;

/// A value in a JSON document, read with checks whose messages say where it is.
class JsonValue {
 public:
  explicit JsonValue(const Json& value, std::string path = {})
      : value_(&value), path_(std::move(path)) {}

  /// A member that may be absent or null.
  std::optional<JsonValue> find(const char* key) const {
    expect(value_->is_object(), "an object");
    const auto found = value_->find(key);
    if (found == value_->end() || found->is_null()) return {};
    return JsonValue(*found, path_to(key));
  }

  JsonValue at(const char* key) const {
    auto member = find(key);
    if (!member) fail(path_to(key), " is missing");
    return std::move(*member);
  }

  /// A member that may be null, but whose loss must not pass unnoticed.
  std::optional<JsonValue> nullable(const char* key) const {
    auto member = find(key);
    require(value_->contains(key), path_to(key), " is missing");
    return member;
  }

  Index size() const {
    expect(value_->is_array(), "a list");
    return static_cast<Index>(value_->size());
  }

  JsonValue operator[](Index position) const {
    return JsonValue((*value_)[position], path_ + "[" + std::to_string(position) + "]");
  }

  bool is_object() const { return value_->is_object(); }

  bool flag() const {
    expect(value_->is_boolean(), "true or false");
    return value_->get<bool>();
  }

  double number() const {
    expect(value_->is_number(), "a number");
    return value_->get<double>();
  }

  int count() const {
    const double value = number();
    expect(value >= 1 && value <= std::numeric_limits<int>::max() && value == std::trunc(value),
           "a whole number from 1 up");
    return static_cast<int>(value);
  }

  void expect_size(Index wanted) const {
    require(size() == wanted, path_, " has ", size(), " entries, but must have ", wanted);
  }

  Eigen::VectorXd numbers(Index wanted) const {
    expect_size(wanted);
    Eigen::VectorXd values(wanted);
    for (Index i = 0; i < wanted; ++i) {
      const Json& entry = (*value_)[i];
      values[i] = entry.is_number() ? entry.get<double>() : (*this)[i].number();
    }
    return values;
  }

  /// The reverse of json_text.
  std::string text() const {
    if (value_->is_string()) return value_->get<std::string>();
    const auto is_byte = [](const Json& entry) {
      return entry.is_number_unsigned() && entry.get<double>() < 256;
    };
    expect(value_->is_array() && std::all_of(value_->begin(), value_->end(), is_byte), "text");
    std::string bytes;
    for (const Json& byte : *value_) bytes += static_cast<char>(byte.get<int>());
    return bytes;
  }

  /// The position of this text in `names`.
  int choice(std::span<const std::string_view> names) const {
    const std::string name = text();
    const auto found = std::find(names.begin(), names.end(), name);
    require(found != names.end(), path_, " has the unknown value ", Quoted{name});
    return static_cast<int>(found - names.begin());
  }

  void expect(bool condition, const char* what) const {
    require(condition, path_, " must be ", what);
  }

 private:
  std::string path_to(const char* key) const { return path_.empty() ? key : path_ + "." + key; }

  const Json* value_;
  std::string path_;
};

/// What to add for a model that was given to the wrong loader. Only relational models are zipped.
inline const char* other_kind(const File& file, const Json& document) {
  const auto is = [&](const char* format) {
    return document.contains("format") && document["format"] == format;
  };
  if (is("sca-model")) {
    return ", but a model of similarity from sca fit; predict, explain, classify, neighbors, "
           "evaluate and report take it";
  }
  const bool zipped = file.bytes.starts_with("PK") && model_kind.matches(file.bytes);
  return zipped || is("sca-relational")
             ? ", but a relational model from sca factorize; score, recommend and query take it"
             : "";
}

/// Returns read(root) of a model file that has this `format`, and no version past `newest`.
template <class Read>
auto read_versioned(const File& file, std::string_view format, int newest, const char* what,
                    const Read& read) {
  const Json document = Json::parse(file.bytes, nullptr, false);
  const bool recognised = document.is_discarded()
                              ? file.bytes.find(format) != std::string::npos
                              : document.contains("format") && document["format"] == format.data();
  if (!recognised) fail(file.name, ": this is not ", what, " file", other_kind(file, document));
  require(!document.is_discarded(), file.name,
          ": the model file is cut short or damaged, as it is not valid JSON");
  const JsonValue root(document);
  int version = 0;
  try {
    version = root.at("version").count();
    if (version <= newest) return read(root);
  } catch (const Error& error) {
    fail(file.name, ": the model file is damaged: ", error.what());
  }
  fail(file.name, ": the model file has format version ", version, ", but this sca reads up to ",
       "version ", newest, "; use a newer sca");
}

// Documents are put together as text, which keeps the members in order and a matrix one row a line.

template <class Value>
std::string json_value(const Value& value) {
  return Json(value).dump();
}

template <class Value>
std::string json_value(const std::optional<Value>& value) {
  return value ? json_value(*value) : "null";
}

inline std::string json_numbers(const Eigen::VectorXd& values) {
  return json_value(std::vector<double>(values.begin(), values.end()));
}

/// A JSON string must be UTF-8, so any other text becomes the list of its bytes.
inline std::string json_text(std::string_view text) {
  try {
    return json_value(std::string(text));
  } catch (const Json::type_error&) {
    return json_value(std::vector<unsigned char>(text.begin(), text.end()));
  }
}

inline std::string json_list(const std::vector<std::string>& entries, char open = '[',
                             char close = ']') {
  std::string text(1, open);
  for (const std::string& entry : entries) {
    if (text.size() > 1) text += ',';
    for (Lines lines{entry}; !lines.done();) text.append("\n  ").append(lines.take());
  }
  return text + '\n' + close;
}

using Members = std::vector<std::pair<std::string_view, std::string>>;

/// A member whose text is empty is left out.
inline std::string json_object(const Members& members) {
  std::vector<std::string> entries;
  entries.reserve(members.size());
  for (const auto& [key, value] : members) {
    if (!value.empty()) entries.push_back(json_text(key) + ": " + value);
  }
  return json_list(entries, '{', '}');
}

}  // namespace sca::io::detail
