// The same program on Boost.Math alone, which includes Eigen as conjugate.hpp does.

#include <algorithm>
#include <iostream>
#include <vector>

#include <Eigen/Core>
#include <boost/math/distributions/beta.hpp>

int main() {
  const std::vector tosses{true, false, true, true};
  const auto heads = static_cast<double>(std::ranges::count(tosses, true));
  const boost::math::beta_distribution<> posterior{1 + heads, 5 - heads};
  std::cout << mean(posterior) << '\n'
            << quantile(posterior, 0.025) << ' ' << quantile(posterior, 0.975) << '\n';
}
