# Runs the cases of the Catch2 program PROGRAM that match TAGS, which need data, or says why it cannot.

if("$ENV{CONJUGATE_DATA_DIR}" STREQUAL "")
  message(STATUS "Skipped: CONJUGATE_DATA_DIR does not name the folder of reference data")
else()
  execute_process(COMMAND "${PROGRAM}" "${TAGS}" COMMAND_ERROR_IS_FATAL ANY)
endif()
