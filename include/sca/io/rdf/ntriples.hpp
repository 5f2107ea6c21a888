#pragma once

#include <serd-0/serd/serd.h>

#include <array>
#include <concepts>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/rdf/terms.hpp"
#include "sca/io/relations.hpp"

namespace sca::io {
namespace detail {

/// Serd, given a line at a time so that every error has its line.
class NTriplesParser {
 public:
  using Statement = std::array<std::string, 3>;

  NTriplesParser() {
    serd_reader_set_strict(reader_.get(), true);
    serd_reader_set_error_sink(reader_.get(), on_error, this);
  }
  NTriplesParser(const NTriplesParser&) = delete;
  NTriplesParser& operator=(const NTriplesParser&) = delete;

  const std::vector<Statement>& parse(std::string_view line) {
    statements_.clear();
    line_.assign(line).push_back('\n');
    const SerdStatus status =
        serd_reader_read_string(reader_.get(), reinterpret_cast<const uint8_t*>(line_.c_str()));
    if (thrown_) std::rethrow_exception(thrown_);
    const std::string_view reason = reason_.data();
    // Serd stops without a word at some lines that start no statement.
    const bool blank = trim(line).empty() || trim(line).starts_with('#');
    require(status <= SERD_FAILURE && reason.empty() && (blank || !statements_.empty()),
            "expected a triple in N-Triples, but found ", Quoted{line}, reason.empty() ? "" : ": ",
            reason.substr(0, reason.find('\n')));
    return statements_;
  }

 private:
  static std::string_view text_of(const SerdNode* node) {
    if (!node || !node->buf) return {};
    require(node->type != SERD_CURIE, "N-Triples has no prefixed names; write the whole IRI");
    return {reinterpret_cast<const char*>(node->buf), node->n_bytes};
  }

  static std::string id_of(const SerdNode* node) {
    return std::string(node->type == SERD_BLANK ? "_:" : "").append(text_of(node));
  }

  /// No exception may pass through serd, which is C.
  static SerdStatus on_statement(void* handle, SerdStatementFlags flags, const SerdNode*,
                                 const SerdNode* subject, const SerdNode* predicate,
                                 const SerdNode* object, const SerdNode* datatype,
                                 const SerdNode* language) {
    auto& self = *static_cast<NTriplesParser*>(handle);
    try {
      // Serd would take Turtle's [], and give it a name such as _:b1 that the file may use too.
      require(flags == 0, "N-Triples has no [] and no lists; name the blank node, as in _:a");
      self.statements_.push_back(
          {id_of(subject), id_of(predicate),
           object->type == SERD_LITERAL
               ? literal_id(text_of(object), text_of(language), text_of(datatype))
               : id_of(object)});
      return SERD_SUCCESS;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return SERD_ERR_UNKNOWN;
    }
  }

  static SerdStatus on_error(void* handle, const SerdError* error) {
    auto& reason = static_cast<NTriplesParser*>(handle)->reason_;
    if (reason[0] == '\0') std::vsnprintf(reason.data(), reason.size(), error->fmt, *error->args);
    return SERD_SUCCESS;
  }

  std::unique_ptr<SerdReader, void (*)(SerdReader*)> reader_{
      serd_reader_new(SERD_NTRIPLES, this, nullptr, nullptr, nullptr, on_statement, nullptr),
      serd_reader_free};
  std::string line_;
  std::vector<Statement> statements_;
  std::array<char, 160> reason_{};
  std::exception_ptr thrown_;
};

/// Calls visit(subject, predicate, object) on each triple. An error gets the line in front.
void for_each_ntriple(
    File file, std::invocable<std::string_view, std::string_view, std::string_view> auto visit) {
  prepare_text(file);
  NTriplesParser parser;
  bool any = false;
  for (Lines lines{file.bytes}; !lines.done();) {
    try {
      for (const auto& [subject, predicate, object] : parser.parse(lines.take())) {
        visit(subject, predicate, object);
        any = true;
      }
    } catch (const Error& error) {
      fail(Place{file.name, lines.number}, error.what());
    }
  }
  require(any, file.name, ": there are no triples");
}

inline void parse_ntriples(File file, relational::Data& data, const CellOptions& options) {
  const auto add = [&](std::string_view subject, std::string_view name, std::string_view object) {
    if (!data.schema().relation_names().find(name)) {
      data.add_relation(name, {triple_type, triple_type}, kind_of({}, options));
    }
    data.add(name, {subject, object});
  };
  for_each_ntriple(std::move(file), add);
}

}  // namespace detail

/// Adds to `data`, as read_triples does. An IRI's id is its text without the angle brackets. Blank
/// nodes and literals are spelled as in N-Triples. The file may be gzipped.
inline void read_ntriples(const std::filesystem::path& path, relational::Data& data,
                          const CellOptions& options = {}) {
  detail::parse_ntriples(detail::read_file(path), data, options);
}

}  // namespace sca::io
