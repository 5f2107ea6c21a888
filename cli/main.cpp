// The command line: which command is asked for, and what a failure prints.

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <new>
#include <string>

#include "commands.hpp"

namespace sca::cli {
namespace {

int run(int count, char** words) {
  CLI::App program("Similarity Component Analysis: learn the ways in which items are similar.",
                   "sca");
  program.set_version_flag("--version", "sca " SCA_VERSION);
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(32);
  program.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "sca: " + std::string(error.what()) + "\nRun with --help for the options.\n";
  });
  for (const auto add : {add_fit, add_predict, add_classify, add_neighbors, add_match, add_index,
                         add_transform, add_evaluate, add_explain, add_report, add_factorize,
                         add_score, add_recommend, add_similar, add_embeddings, add_query}) {
    add(program);
  }
  std::string examples = "Examples:\n";
  for (const CLI::App* command : program.get_subcommands({})) {
    const std::string footer = command->get_footer();
    examples += footer.substr(footer.find("  sca "));
  }
  program.footer(examples + "\nsca COMMAND --help lists a command's options.\n");

  constexpr int misuse = 2;
  const auto is_asked = [&](const CLI::App* command) { return command->get_name() == words[1]; };
  if (count > 1 && words[1][0] != '-' && program.get_subcommands(is_asked).empty()) {
    std::cerr << "sca: there is no command \"" << words[1]
              << "\"\nRun with --help for the commands.\n";
    return misuse;
  }
  try {
    program.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : misuse;
  }
  if (!program.get_subcommands().empty()) return 0;
  std::cerr << program.help();
  return misuse;
}

}  // namespace
}  // namespace sca::cli

int main(int count, char** words) {
  try {
    return sca::cli::run(count, words);
  } catch (const std::bad_alloc&) {
    std::cerr << "sca: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "sca: " << error.what() << '\n';
  }
  return 1;
}
