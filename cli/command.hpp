#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace sca::cli {

/// One command, and the groups of options that commands share.
class Command {
 public:
  Command(CLI::App& program, Arguments& arguments, const std::string& name,
          void (*action)(const Arguments&), const std::string& summary, const std::string& example)
      : app_(program.add_subcommand(name, summary)), arguments_(arguments) {
    app_->footer("Example:\n  sca " + name + " " + example + "\n");
    app_->callback([action, &arguments] { action(arguments); });
    text("--model", arguments.model, "FILE", "The model file")->required();
  }

  CLI::App* operator->() const { return app_; }

  CLI::Option* text(const std::string& flag, std::string& value, const std::string& type,
                    const std::string& help) const {
    return app_->add_option(flag, value, help)->type_name(type)->check(filled);
  }

  void header(const std::string& name, std::optional<bool>& value) const {
    const auto set = [&value](const std::string& given) { value = given == "yes"; };
    app_->add_option_function<std::string>("--" + name + "-header", set,
                                           "Whether its first row is a header (default: find out)")
        ->check(CLI::IsMember({"yes", "no"}).description(""))
        ->type_name("yes|no")
        ->group(tables);
  }

  CLI::Option* input(const std::string& name, Input& file, const std::string& help) const {
    header(name, file.header);
    return text("--" + name, file.path, "FILE", help);
  }

  /// CLI11's own conversion would read 010 as 8, and -1 as a large unsigned number.
  template <class Target, class Number>
  CLI::Option* whole(const std::string& flag, Target& target, Number least,
                     const std::string& help) const {
    const auto set = [&target, flag, least](const std::string& given) {
      Number value = 0;
      const char* const end = given.data() + given.size();
      const auto [stop, error] = std::from_chars(given.data(), end, value);
      if (error != std::errc() || stop != end || value < least) {
        throw CLI::ValidationError(flag, "expected a whole number from " + std::to_string(least) +
                                             " up, but found \"" + given + "\"");
      }
      target = value;
    };
    return app_->add_option_function<std::string>(flag, set, help)->type_name("N");
  }

  void choice(const std::string& flag, std::string& value, const std::vector<std::string>& names,
              const std::string& help) const {
    std::string listed;
    for (const std::string& name : names) listed += (listed.empty() ? "" : "|") + name;
    app_->add_option(flag, value, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name(listed);
  }

  void items() const {
    input("items", arguments_.items, "One item a row: CSV, TSV, .mtx, .npy, IDX or LIBSVM")
        ->required();
    text("--id-column", arguments_.id_column, "COLUMN", "Names the items, in place of row numbers")
        ->group(tables);
    text("--label-column", arguments_.label_column, "COLUMN",
         "Holds the labels: in the items, or in --labels if given")
        ->group(tables);
    app_->add_option("--ignore-column", arguments_.ignored_columns,
                     "Is no feature; may be repeated")
        ->type_name("COLUMN")
        ->allow_extra_args(false)
        ->group(tables);
    whole("--threads", arguments_.threads, 0, "Threads to use (default: all)")->group(tables);
  }

  /// Pairs, links or labels. Only a report has a use for labels beside one of the others.
  void evidence(bool labels_beside = false) const {
    auto* pairs = input("pairs", arguments_.pairs, "Rows of first, second, label[, weight]");
    auto* links = input("links", arguments_.links, "Rows of first, second: the similar pairs");
    auto* labels = input("labels", arguments_.labels, "One label an item");
    pairs->excludes(links);
    if (!labels_beside) labels->excludes(pairs)->excludes(links);
    whole("--seed", arguments_.seed, std::uint64_t{0}, "For the random numbers (default: 0)");
  }

  void feature_names() const {
    text("--feature-names", arguments_.feature_names, "FILE", "One name a line, for the features")
        ->group(tables);
  }

  void number(const std::string& flag, std::optional<double>& value, const std::string& type,
              const std::string& help) const {
    const auto set = [&value](double given) { value = given; };
    app_->add_option_function<double>(flag, set, help)->type_name(type)->check(filled);
  }

  /// Each is [NAME=]VALUE.
  void repeated(const std::string& flag, std::vector<std::string>& values, const std::string& type,
                const std::string& help) const {
    const auto has_value = [](const std::string& given) {
      return given.substr(given.find('=') + 1).empty() ? '"' + given + "\" has no value" : "";
    };
    app_->add_option(flag, values, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->check(has_value);
  }

 private:
  static std::string filled(const std::string& given) { return given.empty() ? "it is empty" : ""; }

  static constexpr const char* tables =
      "Reading files (a COLUMN is a name, or a position: 1 is the first, -1 the last)";

  CLI::App* app_;
  Arguments& arguments_;
};

void add_similarity_commands(CLI::App& program, Arguments& given);
void add_relational_commands(CLI::App& program, Arguments& given);

}  // namespace sca::cli
