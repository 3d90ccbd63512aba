// After an allocation fails inside any call that changes an object, the object is as it was.

#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/failing_allocations.hpp"

using namespace conjugate;

TEST_CASE("Both kinds of allocation can be made to fail") {
  const auto untouched = [](const auto& values) { CHECK(values.size() == 0); };
  CHECK(fail_each_allocation(
            std::vector<int>{}, [](auto& values) { values.resize(9); }, untouched) == 1);
  CHECK(fail_each_allocation(
            Eigen::VectorXd{}, [](auto& values) { values.resize(9); }, untouched) == 1);
}
