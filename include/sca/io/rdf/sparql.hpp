#pragma once

#include <serd-0/serd/serd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <tao/pegtl/contrib/unescape.hpp>
#include <utility>
#include <vector>

#include "sca/io/rdf/sparql_errors.hpp"
#include "sca/io/rdf/sparql_grammar.hpp"
#include "sca/io/rdf/terms.hpp"
#include "sca/relational/query.hpp"

namespace sca::io {
namespace detail::sparql {

/// The grammar has checked the form of each escape.
inline std::string unescaped(std::string_view text) {
  constexpr std::string_view letters = "tbnrf", codes = "\t\b\n\r\f";
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\') {
      result += text[at];
    } else if (const char c = text[++at]; c == 'u' || c == 'U') {
      const std::string_view digits = text.substr(at + 1, c == 'u' ? 4 : 8);
      unsigned code = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
      detail::require(unescape::utf8_append_utf32(result, code), '\\', c, digits,
                      " is no character");
      at += digits.size();
    } else {
      result += letters.find(c) == std::string_view::npos ? c : codes[letters.find(c)];
    }
  }
  return result;
}

/// By RFC 3986. With no base, an IRI stays as it is written, as a plain id must.
inline std::string resolved(const std::string& iri, const std::string& base) {
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<const std::uint8_t*>(text.c_str());
  };
  if (base.empty()) return iri;
  SerdURI parsed;
  serd_uri_parse(bytes(base), &parsed);
  SerdNode node = serd_node_new_uri_from_string(bytes(iri), &parsed, nullptr);
  std::string result(reinterpret_cast<const char*>(node.buf), node.n_bytes);
  serd_node_free(&node);
  return result;
}

/// Makes a query from the rules that match, each of which has an overload of `on`.
class Builder {
 public:
  using Text = std::string_view;

  explicit Builder(Text text) : text_(text), rest_(text) {}

  /// Notes where the latest rule began, for an error.
  void reach(const char* position) { rest_ = text_.substr(position - text_.data()); }

  Place place(Text name) const {
    const Text before = text_.substr(0, text_.size() - rest_.size());
    const auto starts_character = [](unsigned char c) { return (c & 0xC0U) != 0x80; };
    return {name, 1 + std::ranges::count(before, '\n'),
            1 + std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character)};
  }

  relational::GraphQuery finish() {
    if (query_.select.empty() && !query_.ask) query_.select = {named_.begin(), named_.end()};
    return std::move(query_);
  }

  template <Wanted wanted>
  void on(Refuse<wanted>, Text) {
    fail(complaint(wanted, rest_));
  }

  void on(DeclaredPrefix, Text text) { declared_ = text; }
  void on(DeclaredIri, Text text) { prefixes_[declared_] = resolved(inside(text, 1), base_); }
  void on(BaseIri, Text text) { base_ = resolved(inside(text, 1), base_); }
  void on(Ask, Text) { query_.ask = true; }
  void on(Distinct, Text) { query_.distinct = true; }
  void on(Selected, Text text) { query_.select.emplace_back(text.substr(1)); }
  void on(Count, Text text) { query_.limit = count_of(text); }
  void on(Skipped, Text text) { query_.offset = count_of(text); }

  // A term goes on the stack, which holds a subject and a predicate for each open bracket.

  void on(FullIri, Text text) { push(resolved(inside(text, 1), base_)); }
  void on(TypeWord, Text) { push(std::string(rdf_type)); }
  void on(PrefixedName, Text text) {
    const Text prefix = text.substr(0, text.find(':') + 1);
    const auto found = prefixes_.find(prefix);
    detail::require(found != prefixes_.end(), "the prefix ", prefix,
                    " is not declared; add PREFIX ", prefix, " <...>");
    push(found->second + unescaped(text.substr(prefix.size())));
  }
  void on(Variable, Text text) {
    if (std::ranges::count(named_, text.substr(1)) == 0) named_.push_back(text.substr(1));
    push(std::string(text.substr(1)), true);
  }
  void on(Blank, Text text) { push(std::string(text), true); }
  void on(Anonymous, Text) { push(std::to_string(anonymous_++) + "[]", true); }

  void on(String, Text text) {
    push(inside(text, text.size() >= 6 && text[1] == text[0] ? 3 : 1));
    language_ = {};
    datatype_.clear();
  }
  void on(Language, Text text) { language_ = text; }
  void on(Datatype, Text) { datatype_ = pop().text; }
  void on(Literal, Text) { push(literal_id(pop().text, language_, datatype_)); }
  void on(Boolean, Text text) { push(literal_id(lowered(std::string(text)), {}, xsd("boolean"))); }
  void on(Number, Text text) {
    const auto has = [&](Text marks) { return text.find_first_of(marks) != Text::npos; };
    push(literal_id(text, {}, xsd(has("eE") ? "double" : has(".") ? "decimal" : "integer")));
  }

  void on(Object, Text) {
    check_size(query_.patterns.size() + 1);
    relational::Term object = pop();
    query_.patterns.push_back({stack_[stack_.size() - 2], stack_.back(), std::move(object)});
  }
  void on(Property, Text) { pop(); }
  void on(Triples, Text) { pop(); }
  void on(Operator, Text text) { equal_ = text == "="; }
  void on(Comparison, Text) {
    check_size(query_.filters.size() + 1);
    relational::Term right = pop();
    query_.filters.push_back({pop(), std::move(right), equal_});
  }

 private:
  /// A count that overflows gives the greatest.
  static std::size_t count_of(Text text) {
    std::size_t count = std::numeric_limits<std::size_t>::max();
    std::from_chars(text.data(), text.data() + text.size(), count);
    return count;
  }

  static std::string inside(Text text, std::size_t marks) {
    return unescaped(text.substr(marks, text.size() - 2 * marks));
  }

  static void check_size(std::size_t patterns) {
    constexpr std::size_t limit = relational::GraphQuery::max_patterns;
    detail::require(patterns <= limit, "the query is past the limit of ", limit, " patterns");
  }

  void push(std::string text, bool variable = false) {
    check_size(stack_.size() / 2);  // This bounds the parser's recursion too.
    stack_.push_back({std::move(text), variable});
  }

  relational::Term pop() {
    relational::Term top = std::move(stack_.back());
    stack_.pop_back();
    return top;
  }

  Text text_, rest_;
  relational::GraphQuery query_;
  std::map<Text, std::string> prefixes_{{":", ""}};  ///< Until it is declared, :id is a plain id.
  std::vector<relational::Term> stack_;
  std::vector<Text> named_;
  Text declared_, language_;
  std::string datatype_, base_;
  bool equal_ = true;
  int anonymous_ = 0;
};

/// Exact, so that no overload is taken for a rule's base.
template <class Rule>
concept Built = requires { static_cast<void (Builder::*)(Rule, Builder::Text)>(&Builder::on); };

template <class Rule>
struct Action : nothing<Rule> {};

template <Built Rule>
struct Action<Rule> {
  static void apply(const auto& input, Builder& builder) {
    builder.reach(input.begin());
    builder.on(Rule(), input.string_view());
  }
};

}  // namespace detail::sparql

/// Reads a SELECT or an ASK. An error gives `name`, the line and the column.
inline relational::GraphQuery parse_sparql(std::string_view text, std::string_view name = "query") {
  namespace sparql = detail::sparql;
  sparql::Builder builder(text);
  sparql::memory_input<sparql::tracking_mode::lazy> input(text.data(), text.size(), "");
  try {
    sparql::parse<sparql::Query, sparql::Action>(input, builder);
  } catch (const Error& error) {
    detail::fail(builder.place(name), error.what());
  }
  return builder.finish();
}

}  // namespace sca::io
