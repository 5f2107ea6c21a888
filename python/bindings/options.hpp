#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "arrays.hpp"
#include "sca/support/error.hpp"

namespace sca::python {

using ChoiceNames = std::span<const std::string_view>;

/// Reads options from a dictionary, with errors that name them. None leaves one at its default.
class Options {
 public:
  explicit Options(nb::dict given) : given_(std::move(given)) {}

  template <class Value>
  std::optional<Value> get(const char* name) const {
    const nb::object given = given_[name];
    if (given.is_none()) return {};
    Value value{};
    if (nb::try_cast(given, value)) return value;
    refuse(name, std::same_as<Value, bool>          ? "True or False"
                 : std::unsigned_integral<Value>    ? "a whole number, 0 or more"
                 : std::integral<Value>             ? "a whole number, and not a huge one"
                 : std::same_as<Value, std::string> ? "text"
                                                    : "a number");
  }

  template <class Value>
  void read(const char* name, Value& value) const {
    value = get<Value>(name).value_or(value);
  }

  /// The enumerator whose position in `names` has this option's text.
  template <class Enum>
  std::optional<Enum> choice(const char* name, ChoiceNames names) const {
    const auto text = get<std::string>(name);
    if (!text) return {};
    const auto found = std::ranges::find(names, *text);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    std::string all;
    for (const std::string_view one : names) all.append(all.empty() ? "one of " : ", ").append(one);
    refuse(name, all);
  }

 private:
  [[noreturn]] void refuse(const char* name, const std::string& wanted) const {
    detail::fail(name, " is ", nb::repr(given_[name]).c_str(), ", but must be ", wanted);
  }

  nb::dict given_;
};

template <class Enum>
std::string name_of(Enum value, ChoiceNames names) {
  return std::string(names[std::to_underlying(value)]);
}

template <class Enum>
std::optional<std::string> name_of(std::optional<Enum> value, ChoiceNames names) {
  return value.transform([&](Enum given) { return name_of(given, names); });
}

inline constexpr std::string_view stop_names[] = {"converged", "validation", "iteration_limit",
                                                  "cancelled"};

}  // namespace sca::python
