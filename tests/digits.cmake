# Runs the digits example on real data, and checks that it beats Euclidean distance.
if(NOT IS_DIRECTORY "$ENV{SCA_DATA_DIR}/mnist")
  message("Skipped: set SCA_DATA_DIR to a folder with MNIST in mnist/")
  return()
endif()
execute_process(COMMAND "${program}" "$ENV{SCA_DATA_DIR}/mnist" OUTPUT_VARIABLE output
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SCA ([0-9.]+)%, Euclidean ([0-9.]+)%" errors "${output}")
if(NOT errors OR NOT CMAKE_MATCH_1 LESS CMAKE_MATCH_2)
  message(FATAL_ERROR "SCA must have the lower error: ${output}")
endif()
