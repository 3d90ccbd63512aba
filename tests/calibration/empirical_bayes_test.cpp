// Empirical Bayes on groups that share one parameter, where its maximum is at or near a limit.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace alike {
namespace {

/// The groups have unequal sizes. `draw(size, rng)` makes one, and `worth(prior)` is the size of a
/// group that is as precise as the prior. `marginal(posterior)` is that of the shared parameter.
template <class Prior, class L, class Draw, class Worth, class Marginal>
void check_coverage(const Prior& start, const L& model, double truth, Draw draw, Worth worth,
                    Marginal marginal) {
  const std::vector sizes{40, 80, 80, 120, 180};
  constexpr int rounds = 100;
  std::mt19937_64 rng{1};
  int covered = 0;
  int pooled = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<decltype(draw(1, rng))> groups;
    std::ranges::transform(sizes, std::back_inserter(groups),
                           [&](int size) { return draw(size, rng); });
    const auto fit = empirical_bayes(start, model, groups);
    REQUIRE(worth(fit.prior) <= 500);
    const double level = marginal(update(fit.prior, model, groups[0])).cdf(truth);
    covered += level > 0.025 && level < 0.975 ? 1 : 0;
    pooled += fit.pooled ? 1 : 0;
  }
  CAPTURE(Prior::name);
  CHECK(covered >= 90);  // of 95% intervals, which leaves two standard errors
  CHECK(pooled > rounds / 2);
}

}  // namespace
}  // namespace alike

TEST_CASE("On identical groups, the intervals of empirical Bayes cover the truth") {
  using alike::check_coverage;
  const auto itself = [](const auto& d) { return d; };
  const auto successes = [](int size, std::mt19937_64& rng) {
    return static_cast<double>(Binomial{size, 0.2}.sample(rng));
  };
  check_coverage(
      Beta{1, 1}, likelihood::Binomial{}, 0.2,
      [&](int size, auto& rng) { return Trials{successes(size, rng), static_cast<double>(size)}; },
      [](const Beta<>& d) { return d.alpha() + d.beta(); }, itself);
  check_coverage(
      Gamma{1, Rate{1}}, likelihood::Poisson{}, 0.2,
      [](int size, auto& rng) {
        return Events{static_cast<double>(Poisson{0.2 * size}.sample(rng)),
                      static_cast<double>(size)};
      },
      [](const Gamma<>& d) { return d.rate(); }, itself);
  check_coverage(
      InverseGamma{1, Scale{1}}, likelihood::Exponential{}, 3,
      [](int size, auto& rng) {
        return repeat(size, [&] { return Exponential{Scale{3}}.sample(rng); });
      },
      [](const InverseGamma<>& d) { return d.shape(); }, itself);
  check_coverage(
      Normal{0, StdDev{1}}, likelihood::NormalKnownVariance{StdDev{1}}, 5,
      [](int size, auto& rng) {
        return repeat(size, [&] { return Normal{5, StdDev{1}}.sample(rng); });
      },
      [](const Normal<>& d) { return 1 / d.variance(); }, itself);
  check_coverage(
      Dirichlet{1, 1, 1}, likelihood::Categorical{3}, 1.0 / 3,
      [](int size, auto& rng) { return repeat(size, [&] { return rng() % 3; }); },
      [](const Dirichlet<>& d) { return d.alpha()[0] + d.alpha()[1] + d.alpha()[2]; },
      [](const Dirichlet<>& d) { return Beta{d.alpha()[0], d.alpha()[1] + d.alpha()[2]}; });
}

TEST_CASE("The fitted prior moves smoothly from pooled groups to distinct ones") {
  constexpr double size = 1e6;
  double last = 0;
  std::vector<bool> pooled;
  for (int gap = 0; gap < 900; gap += 3) {  // the standard deviation of a count is 300
    const std::vector<Trials> groups{{1e5 - gap, size}, {1e5, size}, {1e5 + gap, size}};
    const auto fit = empirical_bayes(Beta{1, 1}, groups);
    const double width = update(fit.prior, groups[0]).stddev();
    if (gap > 0) {
      REQUIRE_THAT(width, close_to(last, 0.02));
    }
    last = width;
    pooled.push_back(fit.pooled);
  }
  CHECK((pooled.front() && !pooled.back()));
}

TEST_CASE("The fitted prior moves smoothly from one peak of the evidence to another") {
  // The precise group keeps a peak at complete pooling, which a second overtakes.
  std::vector<double> spreads;
  for (int step = 0; step < 400; ++step) {
    const double gap = 1 + step * 0.005;
    const std::vector<Measurement> groups{
        {0, StdDev{0.05}}, {gap, StdDev{1}}, {-gap, StdDev{1}}, {gap, StdDev{1}}};
    spreads.push_back(empirical_bayes(Normal{0, StdDev{1}}, groups).prior.stddev());
    REQUIRE_THAT(spreads.back(), close_to(spreads[spreads.size() - (step == 0 ? 1 : 2)], 0.15));
  }
  CHECK((spreads.front() < 0.1 && spreads.back() > 1));
}
