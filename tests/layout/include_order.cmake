# Checks the includes of every header under `root`.
cmake_minimum_required(VERSION 4.4)

# Each may include itself and those before it.
set(layers support data table evaluation similarity training model.hpp fit.hpp any_model.hpp tasks
  explain runtime_model.hpp runtime index hnsw.hpp match.hpp match evaluate.hpp sca.hpp mpi.hpp relational
  relational.hpp io)
set(definitions "model.hpp fit.hpp" "runtime_model.hpp runtime/members.hpp"
  "match.hpp match/steps.hpp")
list(FIND layers training first_with_optimiser)

function(find_layer header result)
  string(REGEX MATCH "^[^/]+" name "${header}")
  list(FIND layers "${name}" index)
  if(index EQUAL -1)
    message(SEND_ERROR "${header} is in none of the layers: ${layers}")
  endif()
  set(${result} ${index} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers RELATIVE "${root}" "${root}/*.hpp")
if(NOT headers)
  message(FATAL_ERROR "${root} holds no headers")
endif()
foreach(header IN LISTS headers)
  find_layer(${header} layer)
  file(STRINGS "${root}/${header}" lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    if(line MATCHES "[<\"]sca/([^>\"]+)")
      find_layer(${CMAKE_MATCH_1} included)
      # Unless it is precompiled, a header may end by including its own definitions.
      if(included GREATER layer AND NOT "${header} ${CMAKE_MATCH_1}" IN_LIST definitions)
        message(SEND_ERROR "${header} includes a later layer: ${line}")
      elseif(header MATCHES "^relational" AND NOT line MATCHES "sca/(support|data|evaluation|relational)/")
        message(SEND_ERROR "${header} makes factorization depend on SCA: ${line}")
      endif()
    elseif(line MATCHES "include *\"")
      message(SEND_ERROR "${header} must give the path from sca/: ${line}")
    endif()
    if(line MATCHES "<LBFGS|support/lbfgs.hpp" AND layer LESS first_with_optimiser
       AND NOT header STREQUAL "support/lbfgs.hpp")
      message(SEND_ERROR "${header} makes scoring depend on the optimiser: ${line}")
    endif()
  endforeach()
endforeach()
