# Checks that SOURCE, whose first line is `// error: WORDS`, does not compile, that the first error
# contains WORDS, and that the compiler's whole output is short enough to read.
cmake_minimum_required(VERSION 3.22...4.1)

set(most_lines 40)

file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// error: ([^\r\n]+)")
  message(FATAL_ERROR "${SOURCE} must begin with `// error: WORDS`")
endif()
set(words "${CMAKE_MATCH_1}")

list(REMOVE_ITEM INCLUDES "")
list(REMOVE_ITEM DEFINITIONS "")
list(TRANSFORM INCLUDES PREPEND -I)
list(TRANSFORM DEFINITIONS PREPEND -D)
set(ENV{LC_ALL} C)
execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only ${INCLUDES} ${DEFINITIONS} "${SOURCE}"
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

string(REGEX MATCH "error: [^\n]*" first_error "${output}")
string(FIND "${first_error}" "${words}" position)
string(REGEX REPLACE "[^\n]" "" newlines "${output}")
string(LENGTH "${newlines}" lines)

if(status EQUAL 0)
  message(FATAL_ERROR "The program compiles, but must not")
elseif(position EQUAL -1)
  message(FATAL_ERROR "The first error does not say \"${words}\"")
elseif(lines GREATER most_lines)
  message(FATAL_ERROR "The compiler prints ${lines} lines, but may print ${most_lines}")
endif()
