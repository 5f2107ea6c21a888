#pragma once

// Everything for Similarity Component Analysis. Files are in sca/io, which is opt-in.

#include "sca/data/split.hpp"
#include "sca/evaluation/evaluation.hpp"
#include "sca/evaluation/ranking.hpp"
#include "sca/explain/sentences.hpp"
#include "sca/model.hpp"
#include "sca/tasks/analysis.hpp"
#include "sca/tasks/classifier.hpp"
#include "sca/tasks/labels.hpp"
#include "sca/tasks/link_predictor.hpp"
#include "sca/tasks/links.hpp"
#include "sca/tasks/measures.hpp"
#include "sca/tasks/pca.hpp"
#include "sca/tasks/search.hpp"
#include "sca/tasks/stream_trainer.hpp"
#include "sca/tasks/synthetic.hpp"
#include "sca/tasks/tags.hpp"
#include "sca/tasks/transform.hpp"
#include "sca/training/em_trainer.hpp"
#include "sca/training/projected_gradient.hpp"
