#include "sca/io/report.hpp"

#include <filesystem>
#include <string>

#include "commands.hpp"
#include "shared/output.hpp"
#include "similarity/inputs.hpp"

namespace sca::cli {
namespace {

struct ReportCommand : CommonOptions {
  EvidenceFiles files;
  std::uint64_t seed = 0;
  std::string output;
  bool held_out = false;

  void declare(const Command& command) {
    files.declare(command, true);
    command.seed(seed);
    files.declare_feature_names(command);
    command.text("--output", output, "FILE", "The page (default: standard output)");
    command->add_flag("--held-out", held_out, "The model was not trained on these pairs");
  }

  void run() const;
};

void ReportCommand::run() const {
  const ModelFile saved = read_model(model, threads);
  if (!output.empty()) {
    std::error_code absent;
    require(!std::filesystem::equivalent(output, model, absent), "cannot write ", output,
            ": it is the model");
    check_output(output, files.paths(), io::report_kind);
  }
  const io::ItemTable items = files.read_items(saved, threads);
  const GivenEvidence evidence = files.read_evidence(items);
  io::ModelNotes notes = saved.notes;
  notes.features = files.names_for(saved, items);
  // The name alone, so that a shared page does not show the user's folders.
  io::ReportOptions options{
      std::filesystem::path(model).filename().string(), items.ids, {}, held_out};
  if (const auto* labels = std::get_if<Labels>(&evidence)) {
    options.groups = *labels;
  } else if (files.has_labels(items)) {
    options.groups = files.read_labels(items);
  }
  const std::string page =
      io::report(saved.model, notes, view_of(items), pairs_for(evidence, items, seed), options);
  if (output.empty()) return write_output(page);
  io::write_file(output, page, io::report_kind);
}

}  // namespace

void add_report(CLI::App& program) {
  add_command<ReportCommand>(
      program, "report", "Write an HTML page of what a model has learned",
      "--model model.json --items people.csv --pairs pairs.csv --output report.html");
}

}  // namespace sca::cli
