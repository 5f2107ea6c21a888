#pragma once

// N-Triples and SPARQL. Link sca::rdf.

#include "sca/io/rdf/ntriples.hpp"
#include "sca/io/rdf/sparql.hpp"
#include "sca/relational/graph.hpp"
