// Data and factors that could be mistaken for others, and accessors of temporaries.

#include <array>
#include <cstdint>
#include <list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// A die's face from 1 to 6, which it fails to check. `Form` makes its factor.
template <class Form>
struct UncheckedDie {
  static constexpr std::string_view name = "Die";

  template <std::floating_point Real>
  static DirichletKernel<Real> kernel() {
    return DirichletKernel<Real>{6};
  }
  static Status check(int /*face*/) { return {}; }
  static auto factor(int face) { return Form{}(face); }
};

/// It passes any number on, as the exponent of a factor.
template <class K, class Factor>
struct UncheckedExponent {
  static constexpr std::string_view name = "Unchecked";

  template <std::floating_point Real>
  static K kernel() {
    return {};
  }
  static Status check(double /*x*/) { return {}; }
  static Factor factor(double x) { return {1, x}; }
};

template <class T>
constexpr bool owns = !std::is_reference_v<T> && !std::ranges::borrowed_range<T>;

}  // namespace

TEST_CASE("Text is no data") {
  using Arrivals = likelihood::Poisson;
  STATIC_REQUIRE_FALSE(
      DataOf<const char(&)[2], Arrivals>);  // NOLINT(*-avoid-c-arrays): a string literal
  STATIC_REQUIRE_FALSE(DataOf<std::string, Arrivals>);
  STATIC_REQUIRE_FALSE(DataOf<std::u8string_view, Arrivals>);
  STATIC_REQUIRE_FALSE(DataOf<std::ranges::subrange<const char*>, Arrivals>);
  STATIC_REQUIRE_FALSE(DataOf<char, Arrivals>);
  STATIC_REQUIRE_FALSE(DataOf<std::vector<std::string>, likelihood::MultivariateNormal<>>);
  STATIC_REQUIRE_FALSE(std::constructible_from<Dirichlet<>, std::string>);
  STATIC_REQUIRE_FALSE(std::constructible_from<Counts, std::string_view>);
  CHECK(update(Beta{1, 1}, std::vector<char>{1, 0, 1}) == Beta{3, 2});
  CHECK(update(Beta{1, 1}, std::uint8_t{1}) == Beta{2, 1});
}

TEST_CASE("Any range of bool is read whole") {
  CHECK(update(Beta{1, 1}, std::vector{true, false, true, true}) == Beta{4, 2});
  CHECK(update(Beta{1, 1}, std::array{true, false, true, true}) == Beta{4, 2});
  CHECK(update(Beta{1, 1}, std::list{true, false, true, true}) == Beta{4, 2});
}

TEST_CASE("A Dirichlet factor owns its cells, which must be categories") {
  const auto check = []<class Form>(Form /*form*/) {
    Model model{Dirichlet{1, 1, 1, 1, 1, 1}, UncheckedDie<Form>{}};
    model.observe(6);
    model.observe(std::vector{1, 6});
    model.observe(2, Weight{0.5});
    model.forget(std::vector{1});
    CHECK_THROWS_WITH(model.observe(7), says("a category of its factor is 6"));
    CHECK_THROWS_WITH(model.observe(std::vector{1, 9}), says("observation 1"));
    CHECK(model.posterior() == Dirichlet{1, 1.5, 1, 1, 1, 3});
    CHECK_THAT(model.log_predictive(6), close_to(std::log(3 / 8.5)));
  };
  check([](int face) { return SparseCounts{{face - 1, 1}}.cells(); });
  check([](int face) { return SparseCounts{{face - 1, 1}}; });
}

TEST_CASE("A factor with a negative exponent is refused") {
  const auto check = [](auto likelihood) {
    auto summary = summarize(likelihood, 2.0);
    CHECK_THROWS_WITH(summary.add(-1.0), says("an exponent of its factor is -1"));
    CHECK_THROWS_WITH(summary.add(not_a_number), says("an exponent of its factor is nan"));
    CHECK(summary.count() == 1);
  };
  check(UncheckedExponent<BetaKernel<>, BetaFactor<>>{});
  check(UncheckedExponent<GammaKernel<>, GammaFactor<>>{});
  check(UncheckedExponent<NormalMeanKernel<>, NormalMeanFactor<>>{});
  check(UncheckedExponent<VonMisesKernel<>, VonMisesFactor<>>{});
  check(UncheckedExponent<ParetoKernel<>, ParetoFactor<double, double>>{});
}

TEST_CASE("A few observations change a long kernel all at once, or not at all") {
  Model model{Dirichlet{std::vector(1000, 1.0)}, likelihood::Categorical{1000}};
  model.observe(std::vector{3, 7, 3}, Weight{0.25});
  const auto before = model;
  CHECK_THROWS_WITH(model.forget(std::vector{7, 7}, Weight{0.25}), says("cannot be removed"));
  CHECK_THROWS_WITH(model.forget(std::vector{3, 1000}), says("observation 1 is 1000"));
  CHECK(model == before);
  model.forget(std::vector{7, 3}, Weight{0.25});
  CHECK(model.posterior().alpha()[3] == 1.25);
  model.forget(std::vector{3}, Weight{0.25});
  CHECK(model.posterior() == model.prior());

  auto documents = summarize(likelihood::Multinomial{9}, SparseCounts{{1, 2}, {4, 1}});
  CHECK_THROWS_WITH(documents.remove(SparseCounts{{1, 2}}), says("cannot be removed"));
}

TEST_CASE("A result that rounding would decide is refused") {
  const std::vector close{1e9, 1e9 + 1e-4, 1e9 + 3e-4};
  CHECK_THROWS_WITH(mle(likelihood::LogNormal{}, close), says("under six digits"));
  CHECK_THROWS_WITH(update(Jeffreys{}, likelihood::LogNormal{}, close), says("under six digits"));
  const DirichletMultinomial counts{10, std::vector{2.0, 3.0}};
  CHECK_THROWS_WITH(kl_divergence(counts, DirichletMultinomial{10, std::vector{2.0, 3.000001}}),
                    says("would lack six digits"));
  CHECK(kl_divergence(counts, counts) == 0);
}

TEST_CASE("A model whose counts have been moved out refuses to go on") {
  std::vector models(2, Model{Dirichlet{1, 1}, likelihood::Categorical{2}});
  models[0].observe(1);
  models[1] = std::move(models[0]);
  CHECK_THROWS_WITH(models[0].observe(1), says("moved from"));
  CHECK_THROWS_WITH(models[0].posterior(), says("moved from"));
  CHECK_THROWS_WITH(models[1].merge(models[0].summary()), says("moved from"));
  models[0] = models[1];
  CHECK(models[0].posterior() == Dirichlet{1, 2});
}

TEST_CASE("An accessor of a temporary returns a value") {
  double total = 0;
  for (const double p : predictive(Dirichlet{1, 3}).probabilities()) {
    total += p * p;
  }
  CHECK(total == 0.625);
  using std::declval;
  using Coin = Model<Beta<>, likelihood::Bernoulli>;
  STATIC_REQUIRE(owns<decltype(declval<Multinomial<>>().probabilities())>);
  STATIC_REQUIRE(owns<decltype(declval<const NegativeMultinomial<>>().probabilities())>);
  STATIC_REQUIRE(owns<decltype(declval<Counts>().cells())>);
  STATIC_REQUIRE(owns<decltype(declval<Coin>().prior())>);
  STATIC_REQUIRE(owns<decltype(declval<Coin>().likelihood())>);
  STATIC_REQUIRE(owns<decltype(declval<Coin>().summary().kernel())>);
  STATIC_REQUIRE(owns<decltype(declval<detail::TransitionKernel<double>>().row(0))>);
  STATIC_REQUIRE(owns<decltype(declval<likelihood::Linear<>>().row())>);
  STATIC_REQUIRE(owns<decltype(declval<network::Posterior<network::K2>>().families())>);
  STATIC_REQUIRE(owns<decltype(declval<network::BDe>().expert())>);
  STATIC_REQUIRE(owns<decltype(RegressionData{std::vector{1.0}, 1.0}.x())>);
}
