#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sca/training/report.hpp"

namespace sca::io {

/// The figures of an Evaluation, without its pairs.
struct Quality {
  double accuracy = 0;
  double auc = 0;
  double average_precision = 0;
  double log_loss = 0;
  double base_log_loss = 0;
  double calibration_error = 0;
  std::vector<Evaluation::Bin> calibration_curve{};

  static Quality of(const Evaluation& evaluation) {
    return {evaluation.accuracy(),          evaluation.auc(),
            evaluation.average_precision(), evaluation.log_loss(),
            evaluation.base_log_loss(),     evaluation.calibration_error(),
            evaluation.calibration_curve()};
  }
};

/// How a fit did on what it set aside.
struct HeldOut {
  Holdout holdout = Holdout::items;
  Quality quality{};

  static std::optional<HeldOut> of(const FitReport& report) {
    if (!report.validation) return {};
    return HeldOut{report.holdout, Quality::of(*report.validation)};
  }
};

/// What a model file holds beside the model. None of it affects a score.
struct ModelNotes {
  std::vector<std::string> features{};  ///< One name a feature, or none.
  std::string id_column{};              ///< The column that named the training items, if any.
  std::optional<HeldOut> held_out{};
  std::optional<Gain> gain{};
  std::string sentences{};  ///< What the components mean, one a line.
  Eigen::MatrixXd usual{};  ///< Explainer::usual() on the training items.
};

}  // namespace sca::io
