// The optional members of docs/extending.md, on a pair from outside the library.

#include <numeric>

#include <conjugate/scalar.hpp>
#include <conjugate/testing.hpp>

#include "../../examples/own_pair.hpp"
#include "support/checks.hpp"

using namespace conjugate;

namespace {

struct Calls {
  int batches = 0;
  int caches = 0;
  int predictions = 0;
};

Calls& calls() {
  static Calls counts;
  return counts;
}

enum class Flaw : std::uint8_t { none, batch, cache, constant, jeffreys };

/// λᵏ e^(−λt), in plain numbers.
template <Flaw flaw>
struct WaitKernel {
  double count = 0;
  double time = 0;

  Status multiply(const WaitKernel& other) {
    count += other.count;
    time += other.time;
    return {};
  }
  Status divide(const WaitKernel& other) { return multiply({-other.count, -other.time}); }

  [[nodiscard]] Gamma<> posterior(const Gamma<>& prior) const {
    return {prior.shape() + count, Rate{prior.rate() + time}};
  }
  [[nodiscard]] double log_evidence(const Gamma<>& prior) const {
    return prior.log_pdf(1) - time - posterior(prior).log_pdf(1);
  }
  [[nodiscard]] Gamma<> normalized(std::string_view /*context*/, double power) const {
    return {count + power + 1, Rate{time}};
  }

  /// It has no `multiply`, so it is built afresh after each change.
  struct Cache {
    Lomax<> next;

    [[nodiscard]] std::optional<double> log_predictive(const Gamma<>& /*prior*/,
                                                       const WaitKernel& /*kernel*/,
                                                       const WaitKernel& x) const {
      ++calls().predictions;
      return next.log_pdf(flaw == Flaw::cache ? 2 * x.time : x.time);
    }
  };

  [[nodiscard]] Cache predictive_cache(const Gamma<>& prior) const {
    ++calls().caches;
    return {{prior.shape() + count, Scale{prior.rate() + time}}};
  }
};

template <Flaw flaw = Flaw::none>
struct Wait {
  static constexpr std::string_view name = "Wait";
  static constexpr double jeffreys = flaw == Flaw::jeffreys ? -0.5 : -1;

  template <std::floating_point Real>
  static WaitKernel<flaw> kernel() {
    return {};
  }
  static Status check(double x) { return check_nonnegative(x); }
  static WaitKernel<flaw> factor(double x) { return {1, x}; }
  static double log_constant(double /*x*/) { return flaw == Flaw::constant ? 0.1 : 0; }
  static Exponential<> distribution(double rate) { return Exponential{Rate{rate}}; }

  static std::optional<Batch<WaitKernel<flaw>>> batch(std::span<const double> values,
                                                      Purpose /*purpose*/) {
    ++calls().batches;
    Batch<WaitKernel<flaw>> result;
    for (const double x : values.subspan(flaw == Flaw::batch ? 1 : 0)) {
      if (!check(x)) {
        return std::nullopt;
      }
      static_cast<void>(result.factor.multiply(factor(x)));
      result.log_constant += log_constant(x);
    }
    return result;
  }
};

/// It can tell that a removal has cancelled, but only beside a prior.
struct PeakKernel : WaitKernel<Flaw::none> {
  double peak = 0;

  Status multiply(const PeakKernel& other) {
    peak = std::max(peak, other.time);
    return WaitKernel::multiply(other);
  }
  Status divide(const PeakKernel& other) { return WaitKernel::divide(other); }
  [[nodiscard]] bool is_precise(const Gamma<>& prior) const {
    return peak < 1e6 * (prior.rate() + time);
  }
  [[nodiscard]] static Status check_fits(const Gamma<>& prior) {
    return check_positive(prior.shape() - 1);
  }
};

/// Each value is the total of 2.5 waits.
struct Totals {
  static constexpr std::string_view name = "Totals";

  template <std::floating_point Real>
  static PeakKernel kernel() {
    return {};
  }
  static Status check(double x) { return check_nonnegative(x); }
  static PeakKernel factor(double x) { return {{2.5, x}}; }
  static double count_of(double /*x*/) { return 2.5; }
  static std::optional<Batch<PeakKernel>> batch(std::span<const double> values,
                                                Purpose /*purpose*/) {
    return Batch<PeakKernel>{{{2.5 * static_cast<double>(values.size()),
                               std::accumulate(values.begin(), values.end(), 0.0)}}};
  }
};

std::vector<double> waits(int count) {
  int i = 0;
  return repeat(count, [&] { return 0.25 + ++i * 7 % 11; });
}

}  // namespace

TEST_CASE("A user's batch member takes long data, and may decline") {
  STATIC_REQUIRE(Batchable<Wait<>, double> && !Batchable<likelihood::Hypergeometric, int>);
  std::vector data = waits(100);
  calls() = {};
  CHECK(update(Gamma{2, Rate{1}}, Wait{}, data) ==
        update(Gamma{2, Rate{1}}, likelihood::Exponential{}, data));
  CHECK(calls().batches == 1);
  data[57] = -1;
  CHECK_THROWS_WITH(summarize(Wait{}, data), says("Wait: observation 57 is -1"));
}

TEST_CASE("A user's predictive cache follows its model, alone and in a mixture") {
  const Gamma low{2, Rate{1}};
  const Gamma high{3, Rate{20}};
  Model model{low, Wait{}};
  Model mixed{Mixture{std::vector{low, high}}, Wait{}};
  Model plain{mixed.prior(), likelihood::Exponential{}};
  for (const double x : {1.0, 8.0, 3.0}) {
    model.observe(x);
    mixed.observe(x);
    plain.observe(x);
  }
  model.forget(8.0);
  mixed.observe(waits(3));
  plain.observe(waits(3));
  calls() = {};
  CHECK_THAT(model.log_predictive(2.0), close_to(std::log(4 * 625 / std::pow(7.0, 5))));
  CHECK_THAT(mixed.log_predictive(2.0), close_to(plain.log_predictive(2.0)));
  CHECK((calls().predictions == 3 && calls().caches == 0));
}

TEST_CASE("What a user's pair states about itself holds on every path") {
  Model model{Gamma{2, Rate{1}}, Totals{}};
  model.observe(waits(40));
  auto prepared = model.prepare(3.0);
  model.commit(prepared.change);
  CHECK(model.summary().count() == 102.5);
  model.observe(1e18);
  CHECK_THROWS_WITH(model.forget(1e18), says("nine digits"));
  CHECK_THROWS_WITH((Model{Mixture{std::vector{Gamma{2, Rate{1}}, Gamma{1, Rate{1}}}}, Totals{}}),
                    says("it must be positive"));
}

TEST_CASE("A prepared change waits for its commit") {
  Model counts{Gamma{2, Rate{1}}, likelihood::Poisson{}};
  Model lot{BetaBinomial{5, 1, 1}, likelihood::Hypergeometric{3}};
  const auto observe_both = [&](int events, int successes) {
    auto first = counts.prepare(events);
    auto second = lot.prepare(successes);
    if (first.status && second.status) {
      counts.commit(first.change);
      lot.commit(second.change);
    }
    return first.status ? second.status.message() : first.status.message();
  };
  CHECK_THAT(observe_both(-1, 2), says("observation 0 is -1"));
  CHECK(observe_both(4, 2).empty());
  CHECK_THAT(observe_both(7, 2), says("the lot holds only 5 items"));
  CHECK((counts.posterior() == Gamma{6, Rate{2}} && lot.posterior() == BetaBinomial{2, 3, 2}));
  CHECK_THAT(counts.log_evidence(), close_to(std::log(5.0 / 64)));
}

TEST_CASE("Bare statistics share one likelihood") {
  const likelihood::Poisson daily{Exposure{2}};
  std::vector shops(2, SufficientStatistic<likelihood::Poisson>{daily});
  CHECK((shops[0].add(daily, 3) && shops[1].add(daily, 4) && !shops[1].add(daily, -1)));
  CHECK(shops[0].merge(shops[1]));
  CHECK(update(Gamma{1, Rate{1}}, Summary{daily, shops[0]}) == Gamma{8, Rate{5}});
  CHECK((shops[0].subtract(daily, shops[1]) && shops[0].count() == 1));
  CHECK_FALSE(shops[0].subtract(daily, shops[1]));
}

TEST_CASE("check_laws passes right pairs, and names the law that a wrong one breaks") {
  const Gamma prior{2, Rate{1}};
  const std::vector data = waits(40);
  check_laws(prior, Wait{}, data);
  check_laws(Floor{0.5, 3}, Delay{0.2}, data);
  check_laws(Beta{1, 2}, likelihood::Bernoulli{}, std::vector{true, false, true});
  CHECK_THROWS_WITH(check_laws(prior, Wait<Flaw::batch>{}, data), says("the chain rule"));
  CHECK_THROWS_WITH(check_laws(prior, Wait<Flaw::cache>{}, data), says("single observations"));
  CHECK_THROWS_WITH(check_laws(prior, Wait<Flaw::constant>{}, data), says("posterior × evidence"));
  CHECK_THROWS_WITH(check_laws(prior, Wait<Flaw::jeffreys>{}, data), says("Jeffreys"));
}

TEST_CASE("The example's pair has the marginal likelihood of its definition") {
  const Floor prior{0.5, 3};
  const double integral = integrate_unit([&](double u) {
    // The integrand is 0 above the least delay, which is the prior's quantile at e^(−½).
    const double floor = prior.quantile(u * std::exp(-0.5));
    return std::exp(-0.5) * Exponential{Rate{0.2}}.pdf(2 - floor) *
           Exponential{Rate{0.2}}.pdf(7 - floor);
  });
  CHECK_THAT(log_evidence(prior, Delay{0.2}, std::vector{2.0, 7.0}),
             close_to(std::log(integral), 1e-10));
}

TEST_CASE("The fields of an observation can be changed in place") {
  Lifetime unit{.time = 7200};
  unit.time /= 3600.0;
  Trials visits{.successes = 1, .trials = 1};
  ++visits.trials;
  visits.successes += 1;
  CHECK((unit.time == 2.0 && visits.successes == 2 && visits.trials == 2));
  CHECK_THROWS_WITH(visits.trials -= 3, says("trials is -1"));
}
