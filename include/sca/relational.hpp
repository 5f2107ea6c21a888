#pragma once

// Factorization of relations among entities that have no features. sca.hpp does not include it.

#include "sca/evaluation/evaluation.hpp"
#include "sca/relational/accuracy.hpp"
#include "sca/relational/graph.hpp"
#include "sca/relational/model.hpp"
#include "sca/relational/ranker.hpp"
#include "sca/relational/sign_rank.hpp"
#include "sca/relational/svd.hpp"
