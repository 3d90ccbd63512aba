#include "distributions/members.hpp"

TEST_CASE("The members of each double law agree") { check_every_scalar_law<double>(1e-12); }

TEST_CASE("The members of each float law agree") { check_every_scalar_law<float>(2e-6); }
