#pragma once

#include "shared/command.hpp"

// Each is defined in the file of its name, with its options.
namespace sca::cli {

void add_fit(CLI::App& program);
void add_predict(CLI::App& program);
void add_classify(CLI::App& program);
void add_neighbors(CLI::App& program);
void add_index(CLI::App& program);
void add_transform(CLI::App& program);
void add_match(CLI::App& program);
void add_evaluate(CLI::App& program);
void add_explain(CLI::App& program);
void add_report(CLI::App& program);
void add_factorize(CLI::App& program);
void add_score(CLI::App& program);
void add_recommend(CLI::App& program);
void add_similar(CLI::App& program);
void add_embeddings(CLI::App& program);
void add_query(CLI::App& program);

}  // namespace sca::cli
