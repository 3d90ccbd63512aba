#include "distributions/members.hpp"

TEST_CASE("The members of each double distribution agree") {
  check_every_scalar_distribution<double>(1e-12);
}

TEST_CASE("The members of each float distribution agree") {
  check_every_scalar_distribution<float>(2e-6);
}
