#pragma once

// Every reader, and the model file. Link sca::io.

#include "sca/io/comparisons.hpp"
#include "sca/io/features.hpp"
#include "sca/io/items.hpp"
#include "sca/io/join.hpp"
#include "sca/io/labels.hpp"
#include "sca/io/model_file.hpp"
#include "sca/io/pairs.hpp"
#include "sca/io/queries.hpp"
#include "sca/io/table.hpp"
#include "sca/io/tags.hpp"
#include "sca/io/write_file.hpp"
