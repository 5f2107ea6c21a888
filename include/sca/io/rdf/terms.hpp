#pragma once

#include <string>
#include <string_view>

#include "sca/io/detail/text/words.hpp"

// How RDF terms are spelled as ids, for files and queries alike.
namespace sca::io::detail {

inline constexpr std::string_view rdf_type = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";

inline std::string xsd(std::string_view name) {
  return std::string("http://www.w3.org/2001/XMLSchema#").append(name);
}

/// As in canonical N-Triples, so that one literal has one id.
inline std::string literal_id(std::string_view text, std::string_view language,
                              std::string_view datatype) {
  std::string id(1, '"');
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\r') id += '\\';
    id += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  id += '"';
  if (!language.empty()) return id.append(1, '@').append(lowered(language));
  if (datatype.empty() || datatype == xsd("string")) return id;
  return id.append("^^<").append(datatype).append(1, '>');
}

}  // namespace sca::io::detail
