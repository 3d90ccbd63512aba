// Runs every C++ block of the README and the manual, as cmake/manual.cmake extracts them, and
// checks the values in their comments. The
// check of the public interface uses the same templates, so it is compiled here too.

#include <cmath>
#include <fstream>
#include <iostream>
#include <numbers>
#include <random>
#include <sstream>

#include <conjugate/conjugate.hpp>
#include <conjugate/interop/json.hpp>
#include <conjugate/testing.hpp>

#include "builds/interface.hpp"
#include "interop/comments.hpp"

using namespace conjugate;

#include "pages/all.inc"

int main() {
  run_pages();
  spellings::check_all();
}
