#include "shared/messages.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <iostream>
#include <map>
#include <string_view>

#include "sca/io/item_table.hpp"

namespace sca::cli {
namespace {

bool summaries_wanted = true;

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-=,:.").contains(c);
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

std::string spell(const std::string& name, const std::string& prefix, std::string_view option,
                  std::string_view value) {
  if (option == "reader") {
    if (value == "graded_pairs") return "--pairs FILE --scale LOW HIGH";
    return std::format("--{} FILE{}", value, value == "tags" ? " or --tag-column COLUMN" : "");
  }
  if (value == io::ids_from_zero) return "--count-from 0";
  if (value == io::ids_from_one) return "--count-from 1";
  const std::map<std::string_view, std::string_view> flags = {
      {"id_column", "id-column"},
      {"label_column", "label-column"},
      {"column", name == "tags" ? "tag-column" : "label-column"},
      {"ignored_columns", "ignore-column"},
      {"feature_columns", "feature-column"},
      {"kinds", "kind"},
      {"loss", "loss"},
      {"unlisted", "unlisted"}};
  const auto found = flags.find(option);
  return std::format(
      "--{} {}",
      found != flags.end() ? std::string(found->second) : std::format("{}-{}", name, option),
      for_shell(prefix + std::string(value)));
}

}  // namespace

void be_quiet() { summaries_wanted = false; }

io::Messages messages_for(const std::string& name, const std::string& prefix) {
  const auto summary = [](const std::string& line) {
    if (summaries_wanted) std::cerr << line << '\n';
  };
  return {summary, [](const std::string& line) { std::cerr << "sca: warning: " << line << '\n'; },
          [=](std::string_view option, std::string_view value) {
            return spell(name, prefix, option, value);
          }};
}

}  // namespace sca::cli
