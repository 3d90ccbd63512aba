#include <cstdint>
#include <numeric>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "instruction_sets.hpp"
#include "support/checks.hpp"

using namespace vector_checks;

TEMPLATE_TEST_CASE("Each instruction set gives the scalar summary", "", double, float, std::uint8_t,
                   std::int16_t, int, std::uint64_t) {
  CHECK(check_summaries<TestType>() == std::string{});
}

TEMPLATE_TEST_CASE("Each instruction set counts the categories", "", double, float, std::uint8_t,
                   std::int16_t, int, std::uint64_t) {
  const int categories = GENERATE(2, 16, 17, 64, 100);
  std::vector<TestType> bad{static_cast<TestType>(categories),
                            std::numeric_limits<TestType>::max()};
  if constexpr (std::is_signed_v<TestType>) {
    bad.insert(bad.end(), {-1, 256});
  }
  if constexpr (std::floating_point<TestType>) {
    bad.insert(bad.end(), {0.5, std::numeric_limits<TestType>::quiet_NaN()});
  }
  std::vector<double> alpha(static_cast<std::size_t>(categories));
  std::iota(alpha.begin(), alpha.end(), 1);
  CHECK(check_summary(Dirichlet{alpha}, likelihood::Categorical{categories}, alpha.size() - 1,
                      bad) == std::string{});
}

TEMPLATE_TEST_CASE("Each instruction set gives the scalar sum of logs", "", double, int) {
  CHECK(check_sums_of_logs<TestType>() == std::string{});
}

TEST_CASE("Each instruction set gives the scalar summary of mapped numbers and of records") {
  CHECK(check_mapped_numbers() == std::string{});
  CHECK(check_records() == std::string{});
}

TEST_CASE("Each instruction set gives the summary of single weights") {
  CHECK(check_all_weighted_batches() == std::string{});
}

TEST_CASE("A bad record in a batch is named, and a long double in one keeps its digits") {
  std::vector<Trials> groups(100, {3, 10});
  groups[70] = {11, 10};
  CHECK_THROWS_WITH(update(Beta{1, 1}, groups), says("observation 70"));
  using Limits = std::numeric_limits<long double>;
  for (const long double x : {1 / 3.0L, -1e30L / 7, 1 + Limits::epsilon(), Limits::max(),
                              Limits::min(), Limits::denorm_min(), 0.5L}) {
    CHECK(Measurement{x, Variance{1}}.value() == x);
  }
  std::vector<Lifetime> units(100, {1, false, 1});
  units[70].time += Limits::epsilon();
  CHECK(summarize(likelihood::Exponential{}, units).kernel().exposure() == Limits::epsilon());
  const std::vector<Events> events(100, {1, 1e30L / 3});
  CHECK_THAT(update(Gamma{1, Rate{1}}, events).rate(), close_to(1e32 / 3));
}

TEST_CASE("Each instruction set gives the scalar factor of a table") {
  CHECK(check_tables() == std::string{});
}

TEST_CASE("A sum of logs does not depend on the address, nor lose values that hug the bound") {
  std::vector<double> values(3000);
  std::iota(values.begin(), values.end(), 2);
  const auto at = [&](std::size_t shift) {
    std::vector<double> moved(shift);
    moved.insert(moved.end(), values.begin(), values.end());
    return summarize(likelihood::Pareto{1}, std::span{moved}.subspan(shift));
  };
  CHECK((at(0) == at(1) && at(0) == at(6)));
  CHECK_THAT(summarize(likelihood::Pareto{1}, std::vector(100, 1 + 0x1p-40)).kernel().exposure(),
             close_to(100 * std::log1p(0x1p-40)));
  CHECK_THAT(summarize(likelihood::Pareto{1}, std::vector(100, 1e300)).kernel().exposure(),
             close_to(100 * std::log(1e300)));
}

TEST_CASE("Counters do not overflow on a long run of one value") {
  const Eigen::VectorX<bool> heads = Eigen::VectorX<bool>::Constant(100'000, true);
  CHECK(update(Beta{1, 1}, heads) == Beta{100'001, 1});
  CHECK(update(Dirichlet{1, 1, 1}, std::vector(100'000, 2)) == Dirichlet{1, 1, 100'001});
  const Dirichlet wide{std::vector(5000, 1)};
  std::vector words(100'000, 4999);
  CHECK(update(wide, words).alpha()[4999] == 100'001);
  words[77] = 5000;
  CHECK_THROWS_WITH(update(wide, words), says("observation 77 is 5000"));
  CHECK(update(Gamma{1, Rate{1}}, likelihood::Poisson{}, std::vector(100'000, INT32_MAX)).shape() ==
        1e5 * INT32_MAX + 1);
  CHECK(update(Gamma{1, Rate{1}}, likelihood::Poisson{}, std::vector(128, INT64_MAX)).shape() ==
        0x1p70);
}
