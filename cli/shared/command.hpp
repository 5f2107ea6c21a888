#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sca/support/error.hpp"
#include "sca/support/parallel.hpp"
#include "shared/messages.hpp"

namespace sca::cli {

using sca::detail::fail;
using sca::detail::require;

/// A file to read, which is absent if it has no path.
struct Input {
  std::string name;  ///< Of its option.
  std::string path;
  std::optional<bool> header;
  std::string separator, columns;

  explicit operator bool() const { return !path.empty(); }
  io::TableOptions options() const { return {header, separator, columns, messages_for(name)}; }
};

/// The options of every command.
struct CommonOptions {
  std::string model;
  int threads = 0;
};

/// Declares a command's options, and binds each to the variable that takes its value.
class Command {
 public:
  /// The heading in the help for options that say how to read a file.
  static constexpr const char* reading =
      "Reading files (a COLUMN is a name, or a position: 1 is the first, -1 the last)";

  /// Stands in the help for the options that `input` hides.
  static constexpr const char* table_options =
      "Each table --X also takes --X-header yes|no and --X-separator TEXT. If its rows name\n"
      "several ids, it takes --X-columns ROLE=COLUMN,... too.\n\n";

  explicit Command(CLI::App* app) : app_(app) {}

  CLI::App* operator->() const { return app_; }

  CLI::Option* text(const std::string& flag, std::string& value, const std::string& type,
                    const std::string& help) const {
    return app_->add_option(flag, value, help)->type_name(type)->check(filled);
  }

  CLI::Option* input(const std::string& name, Input& file, const std::string& help,
                     bool has_roles = true) const {
    file.name = name;
    const auto set = [&file](const std::string& given) { file.header = given == "yes"; };
    app_->add_option_function<std::string>("--" + name + "-header", set)
        ->check(CLI::IsMember({"yes", "no"}))
        ->group("");
    text("--" + name + "-separator", file.separator, "TEXT", "")->group("");
    if (has_roles) text("--" + name + "-columns", file.columns, "ROLES", "")->group("");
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

  CLI::Option* choice(const std::string& flag, std::string& value,
                      const std::vector<std::string>& names, const std::string& help) const {
    std::string listed;
    for (const std::string& name : names) listed += (listed.empty() ? "" : "|") + name;
    return app_->add_option(flag, value, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name(listed);
  }

  void seed(std::uint64_t& value) const {
    whole("--seed", value, std::uint64_t{0}, "For the random numbers (default: 0)");
  }

  template <class Target>
  void number(const std::string& flag, Target& value, const std::string& type,
              const std::string& help) const {
    const auto set = [&value](double given) { value = given; };
    app_->add_option_function<double>(flag, set, help)->type_name(type)->check(filled);
  }

  /// Each is [NAME=]VALUE.
  CLI::Option* repeated(const std::string& flag, std::vector<std::string>& values,
                        const std::string& type, const std::string& help) const {
    const auto has_value = [](const std::string& given) {
      return given.substr(given.find('=') + 1).empty() ? '"' + given + "\" has no value" : "";
    };
    return app_->add_option(flag, values, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->check(has_value);
  }

 private:
  static std::string filled(const std::string& given) { return given.empty() ? "it is empty" : ""; }

  CLI::App* app_;
};

/// A command is a struct of its options, which it declares and then runs with.
template <class Options>
concept CommandOptions =
    std::derived_from<Options, CommonOptions> && requires(Options options, Command command) {
      options.declare(command);
      options.run();
    };

template <CommandOptions Options>
void add_command(CLI::App& program, const std::string& name, const std::string& summary,
                 const std::string& example) {
  const auto options = std::make_shared<Options>();
  const Command command(program.add_subcommand(name, summary));
  command->footer(Command::table_options + ("Example:\n  sca " + name) + " " + example + "\n");
  command->callback([options, command] {
    if (command->count("--quiet") > 0) be_quiet();
    [[maybe_unused]] const int threads = sca::detail::thread_count(options->threads);
#ifdef _OPENMP
    omp_set_num_threads(threads);
#endif
    options->run();
  });
  command.text("--model", options->model, "FILE", "The model file")->required();
  options->declare(command);
  command.whole("--threads", options->threads, 0, "Threads to use (default: all)");
  if (!command->get_option_no_throw("--quiet"))
    command->add_flag("--quiet")->description("Print no summary of the files");
}

}  // namespace sca::cli
