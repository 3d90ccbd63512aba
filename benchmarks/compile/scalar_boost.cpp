// The same program on Boost.Math alone.

#include <cstdio>
#include <numeric>
#include <vector>

#include <boost/math/distributions/beta.hpp>

int main(int argc, char** /*argv*/) {
  const std::vector<int> tosses(static_cast<std::size_t>(argc), 1);
  const double heads = std::accumulate(tosses.begin(), tosses.end(), 0.0);
  const boost::math::beta_distribution<> posterior{1 + heads, 1 + argc - heads};
  std::printf("%g %g %g\n", mean(posterior), quantile(posterior, 0.025),
              quantile(posterior, 0.975));
}
