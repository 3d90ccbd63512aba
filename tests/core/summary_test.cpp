#include <algorithm>
#include <cstdint>
#include <deque>
#include <list>
#include <random>
#include <ranges>
#include <sstream>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Multiples of 1/1024, to which an offset of 1e11 can be added exactly.
std::vector<double> noise(int count, double offset = 0) {
  std::mt19937_64 rng{7};
  return repeat(count, [&] { return offset + static_cast<double>(rng() % 4096) / 1024; });
}

/// Σ(x − mean)² of such numbers, by integer arithmetic.
double exact_squares(const std::vector<double>& values) {
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (const double x : values) {
    const auto steps = static_cast<std::int64_t>((x - values[0]) * 1024);
    sum += steps;
    squares += steps * steps;
  }
  const auto count = std::ssize(values);
  return static_cast<double>(count * squares - sum * sum) / static_cast<double>(count) / 1024 /
         1024;
}

Summary<likelihood::Normal> one_by_one(const std::vector<double>& values) {
  Summary<likelihood::Normal> summary;
  for (const double x : values) {
    summary.add(x);
  }
  return summary;
}

}  // namespace

TEST_CASE("Any input range is data") {
  const std::vector<double> values = noise(5000);
  const auto check = [&](auto&& data) {
    const auto summary = summarize(likelihood::Normal{}, data);
    CHECK(summary.count() == 5000);
    CHECK_THAT(summary.kernel().squares(), close_to(exact_squares(values), 1e-14));
  };
  check(std::list(values.begin(), values.end()));
  check(std::deque<float>(values.begin(), values.end()));
  check(values | std::views::filter([](double x) { return x >= 0; }));
  std::stringstream text;
  text.precision(17);
  std::ranges::copy(values, std::ostream_iterator<double>{text, " "});
  check(std::views::istream<double>(text));

  const Eigen::Map<const Eigen::VectorXd> vector{values.data(), 5000};
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(2, 5001);
  matrix.row(1).head(5000) = vector;
  check(vector);
  check(matrix.row(1).head(5000));
  check(vector.array() + 1);
  const Eigen::VectorXd owned = vector;
  CHECK(summarize(likelihood::Normal{}, owned) == summarize(likelihood::Normal{}, values));
  CHECK(summarize(likelihood::Normal{}, std::vector<double>{}).count() == 0);
}

TEST_CASE("An offset costs no digits") {
  const double offset = GENERATE(0.0, 1e8, -1e11);
  const std::vector<double> values = noise(GENERATE(5, 100, 300'000), offset);
  for (const auto& summary : {summarize(likelihood::Normal{}, values), one_by_one(values)}) {
    CHECK_THAT(summary.kernel().squares(), close_to(exact_squares(values), 1e-14));
  }
  CHECK(update(NormalInverseGamma{offset + 2, 1, InverseGamma{1, Scale{1}}},
               std::vector{offset + 1, offset + 2, offset + 3}) ==
        NormalInverseGamma{offset + 2, 4, InverseGamma{2.5, Scale{2}}});
}

TEST_CASE("A billion observations keep their digits", "[long]") {
  const std::vector<double> values = noise(10'000, 1e11);
  Summary<likelihood::Normal> summary;
  for (int i = 0; i < 100'000; ++i) {
    summary.add(values);
  }
  CHECK(summary.count() == 1e9);
  CHECK_THAT(summary.kernel().squares(), close_to(1e5 * exact_squares(values), 1e-14));
}

TEST_CASE("A float model does not stall at 2^24") {
  Model model{Beta{1.0F, 1.0F}, likelihood::Bernoulli{}};
  model.observe(true, Weight{1 << 24});
  for (int i = 0; i < 1023; ++i) {
    model.observe(true);
  }
  CHECK(model.posterior().alpha() == 0x1p24F + 1024);
}

TEST_CASE("A sliding window survives a million rounds", "[long]") {
  std::mt19937_64 rng{1};
  std::deque<double> window;
  Summary<likelihood::Normal> normal;
  Summary<likelihood::Exponential> exponential;
  for (int i = 0; i < 1'000'000; ++i) {
    window.push_back(Normal{1e3 * i, Variance{1}}.sample(rng) + 10);
    normal.add(window.back());
    exponential.add(1 / window.back());
    if (window.size() > 10) {
      normal.remove(window.front());
      exponential.remove(1 / window.front());
      window.pop_front();
    }
  }
  const auto fresh = summarize<long double>(likelihood::Normal{}, window).kernel();
  CHECK_THAT(normal.kernel().mean(), close_to(static_cast<double>(fresh.mean()), 1e-15));
  CHECK_THAT(normal.kernel().squares(), close_to(static_cast<double>(fresh.squares()), 1e-14));
  double time = 0;
  std::ranges::for_each(window, [&](double x) { time += 1 / x; });
  CHECK_THAT(exponential.kernel().exposure(), close_to(time, 1e-14));
}

TEST_CASE("Removing an outlier restores the rest") {
  const double outlier = GENERATE(1e9, -3.7e12);
  const double step = GENERATE(1.0, 0.1);
  const std::ptrdiff_t place = GENERATE(0, 1, 2, 3);
  std::vector values{step, 2 * step, 3 * step};
  values.insert(values.begin() + place, outlier);
  CAPTURE(values);
  auto summary = one_by_one(values);
  summary.remove(outlier);
  CHECK(summary.count() == 3);
  CHECK_THAT(summary.kernel().mean(), close_to(2 * step));
  CHECK_THAT(summary.kernel().squares(), close_to(2 * step * step));

  auto short_batch = summarize(likelihood::Normal{}, values);
  short_batch.remove(outlier);
  CHECK_THAT(short_batch.kernel().squares(), close_to(2 * step * step));

  Model model{Normal{0, Variance{1}}, likelihood::NormalKnownVariance{Variance{0.3}}};
  auto clean = model;
  for (const double x : values) {
    model.observe(x);
    clean.observe(x, Weight{x == outlier ? 0 : 1});
  }
  model.forget(outlier);
  CHECK_THAT(model.log_evidence(), log_close_to(clean.log_evidence()));
}

TEST_CASE("A batch can be removed value by value") {
  std::mt19937_64 rng{3};
  const auto values = repeat(1000, [&] { return Gamma{2, Rate{1}}.sample(rng); });
  auto normal = summarize(likelihood::Normal{}, values);
  auto exponential = summarize(likelihood::Exponential{}, values);
  for (const double x : values) {
    normal.remove(x);
    exponential.remove(x);
  }
  CHECK(normal == summarize(likelihood::Normal{}));
  CHECK(exponential == summarize(likelihood::Exponential{}));
}

TEST_CASE("An impossible removal is refused and changes nothing") {
  const auto refuses = [](auto summary, auto x) {
    const auto before = summary;
    CHECK_THROWS_WITH(summary.remove(x), says("cannot be removed"));
    CHECK(summary == before);
  };
  refuses(summarize(likelihood::Bernoulli{}, std::vector{1, 1}), 0);
  refuses(summarize(likelihood::Poisson{}, std::vector{1, 2}), 4);
  refuses(summarize(likelihood::Poisson{}, std::vector{3}), 2);
  refuses(summarize(likelihood::Exponential{}, std::vector{1.0, 2.0}), 3.5);
  refuses(summarize(likelihood::Exponential{}, std::vector{1.0, 2.0}),
          Lifetime{.time = 1, .censored = true});
  refuses(summarize(likelihood::Normal{}), 1.0);
  refuses(summarize(likelihood::Normal{}, std::vector{1.0}), 2.0);
  refuses(summarize(likelihood::Normal{}, std::vector{1.0, 3.0}), 2.0);
  refuses(summarize(likelihood::Normal{}, std::vector{1.0, 2.0, 3.0}), 100.0);
  refuses(summarize(likelihood::Categorical{3}, std::vector{0, 1}), 2);
}

TEST_CASE("Decay returns to the prior, and never erases it") {
  Model model{Beta{2, 3}, likelihood::Bernoulli{}};
  model.observe(true);
  model.decay(0.98);
  CHECK(model.posterior() == Beta{2.98, 3});
  for (int i = 0; i < 2000; ++i) {
    model.decay(0.98);
  }
  CHECK(model.posterior() == Beta{2, 3});

  Model level{NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{}};
  level.observe(std::vector{1.0, 5.0});
  for (int i = 0; i < 2000; ++i) {  // through the subnormal numbers, to 0
    level.decay(0.5);
  }
  CHECK(level.posterior() == level.prior());
}

TEST_CASE("Any number of threads gives the same bits and the same first error") {
  std::mt19937_64 rng{5};
  std::vector<double> values = repeat(700'001, [&] { return Normal{3, Variance{2}}.sample(rng); });
  const std::vector<double> counts = repeat(700'001, [&] { return rng() % 5000; });
  const auto normal = summarize(likelihood::Normal{}, values);
  const auto poisson = summarize(likelihood::Poisson{}, counts);
  const auto categorical = summarize(likelihood::Categorical{5000}, counts);
  for (const int threads : {1, 2, 3, 64}) {
    CHECK(summarize(likelihood::Normal{}, values, Threads{threads}) == normal);
    CHECK(summarize(likelihood::Poisson{}, counts, Threads{threads}) == poisson);
    CHECK(summarize(likelihood::Categorical{5000}, counts, Threads{threads}) == categorical);
  }
  values[300'000] = inf;
  values[600'000] = not_a_number;
  for (const int threads : {1, 2, 5}) {
    CHECK_THROWS_WITH(summarize(likelihood::Normal{}, values, Threads{threads}),
                      says("observation 300000 is inf"));
  }
}

TEST_CASE("What a range throws on another thread reaches the caller") {
  const auto values = std::views::iota(0, 400'000) | std::views::transform([](int i) {
                        return i < 399'999 ? 1.0 : throw std::runtime_error("unreadable");
                      });
  CHECK_THROWS_WITH(summarize(likelihood::Normal{}, values, Threads{3}), "unreadable");
}

TEST_CASE("The bits of a summary do not depend on the address of the data") {
  std::mt19937_64 rng{6};
  const std::vector<double> values =
      repeat(5003, [&] { return Normal{3, Variance{2}}.sample(rng); });
  std::vector<double> memory(5100);
  for (std::size_t start = 0; start < 32; ++start) {
    const std::span moved = std::span{memory}.subspan(start, values.size());
    std::ranges::copy(values, moved.begin());
    CHECK(summarize(likelihood::Normal{}, moved) == summarize(likelihood::Normal{}, values));
  }
}
