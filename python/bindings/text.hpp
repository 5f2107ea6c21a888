#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace sca::python {

/// A name on its way to Python. Files may hold names that are not UTF-8, whose odd bytes become
/// escapes.
struct Text {
  std::string bytes;
};

template <class Strings>
std::vector<Text> texts_of(const Strings& strings) {
  std::vector<Text> texts;
  texts.reserve(strings.size());
  for (const auto& one : strings) texts.push_back({std::string(one)});
  return texts;
}

}  // namespace sca::python

template <>
struct nanobind::detail::type_caster<sca::python::Text> {
  NB_TYPE_CASTER(sca::python::Text, const_name("str"))

  static handle from_cpp(const Value& text, rv_policy, cleanup_list*) noexcept {
    return PyUnicode_DecodeUTF8(text.bytes.data(), std::ssize(text.bytes), "backslashreplace");
  }
};
