/// \file
/// `check_laws` on seeded data, with checks of a pair's draws and estimates. A pair joins with one
/// call to `check_pair`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include <conjugate/conjugate.hpp>
#include <conjugate/testing.hpp>

#include "likelihoods/improper_priors.hpp"
#include "support/checks.hpp"

namespace laws {

using namespace conjugate;

// E[f(θ)] under a posterior, by quadrature over its quantiles.
template <class D, class Function>
  requires requires(const D& d) { d.quantile(0.5); }
double average(const D& d, Function f) {
  return integrate_unit([&](double u) { return f(d.quantile(u)); });
}

template <class Function>
double average(const NormalInverseGamma<>& d, Function f) {
  return average(d.variance_marginal(), [&](double variance) {
    return average(Normal{d.location(), Variance{variance / d.kappa()}},
                   [&](double mean) { return f(std::array{mean, variance}); });
  });
}

template <class Function>
double average(const NormalGamma<>& d, Function f) {
  return average(d.on_variance(), [&](auto both) { return f(std::array{both[0], 1 / both[1]}); });
}

/// Breaks a stick into three.
template <class Function>
double average(const Dirichlet<>& d, Function f) {
  REQUIRE(d.size() == 3);
  return average(d.marginal(0), [&](double first) {
    return average(Beta{d.alpha()[1], d.alpha()[2]}, [&](double share) {
      return f(Eigen::VectorXd{{first, (1 - first) * share, (1 - first) * (1 - share)}});
    });
  });
}

// The assertions are outside the templates, since Catch2's macros are slow to compile.
inline void agree(const char* law, double actual, double expected, double tolerance = 1e-12) {
  INFO(law);
  CHECK_THAT(actual, log_close_to(expected, tolerance));
}

inline void holds(const char* law, bool truth) {
  INFO(law);
  CHECK(truth);
}

/// Draws follow the law, or each of its marginals.
template <class D>
void check_draws(const D& d, std::mt19937_64& rng, int count) {
  const auto follows = [&](const auto& law, auto part) {
    holds("draws",
          kolmogorov(law, repeat(count, [&] { return part(d.sample(rng)); })) < kolmogorov_bound);
  };
  using Value = decltype(d.sample(rng));
  if constexpr (requires { d.cdf(0); }) {
    follows(d, [](Value x) { return x; });
  } else if constexpr (requires(Value x) { d.marginal(0), x.size(); }) {
    for (int i = 0; i < 2; ++i) {
      follows(d.marginal(i), [i](const Value& x) {
        if constexpr (requires { d.inverse(); }) {
          return x(i, i);
        } else {
          return x.data()[i];
        }
      });
    }
  } else if constexpr (requires { d.row(1); }) {
    follows(d.row(1).marginal(0), [](const Value& x) { return x(1, 0); });
  } else if constexpr (requires { d.coefficient_marginal(1); }) {
    follows(d.coefficient_marginal(1).marginal(0),
            [](const Value& x) { return x.coefficients(0, 1); });
  } else if constexpr (requires { d.coefficient_marginal(); }) {
    follows(d.coefficient_marginal().marginal(1), [](const Value& x) { return x.coefficients[1]; });
    follows(d.variance_marginal(), [](const Value& x) { return x.variance; });
  } else if constexpr (requires { d.size(); }) {
    follows(d.mean_marginal().marginal(1), [](const Value& x) { return x.mean[1]; });
  } else {
    follows(d.mean_marginal(), [](Value x) { return x[0]; });
    if constexpr (requires { d.precision_marginal(); }) {
      follows(d.precision_marginal(), [](Value x) { return x[1]; });
    } else {
      follows(d.variance_marginal(), [](Value x) { return x[1]; });
    }
  }
}

/// A draw from the sampling distribution, as the likelihood takes it.
template <class L, class Point>
auto observed(const Point& x) {
  if constexpr (ObservationOf<Point, L>) {
    return x;
  } else {
    return Counts{x};
  }
}

struct Options {
  double tolerance = 1e-12;
  int draws = 2000;
  int most_data = 300;                // enough for a batch
  bool can_estimate = true;           // false if only one row or state is observed
  bool is_identified = can_estimate;  // whether improper priors give a posterior
};

/// One seeded data set, and the laws that it must show.
template <class Prior, class L, class Sampling>
class Trial {
 public:
  Trial(Prior prior, L likelihood, Sampling sampling, int size, Options options = {})
      : prior_{std::move(prior)},
        likelihood_{std::move(likelihood)},
        sampling_{std::move(sampling)},
        options_{options},
        rng_{static_cast<unsigned>(size)} {
    const auto truth = sampling_(prior_.sample(rng_));
    for (int i = 0; i < size; ++i) {
      points_.push_back(truth.sample(rng_));
      data_.push_back(observed<L>(points_.back()));
    }
  }

  void bayes_rule_holds() {
    const Prior posterior = update(prior_, likelihood_, from(0));
    const double evidence = log_evidence(prior_, likelihood_, from(0));
    for (int i = 0; i < 5; ++i) {
      const auto theta = posterior.sample(rng_);
      close("Bayes' rule", posterior.log_pdf(theta) + evidence,
            prior_.log_pdf(theta) + fit_of(sampling_(theta)));
    }
  }

  void predictive_agrees() {
    const Model model = model_of(from(1));
    const auto forecast = predictive(model.posterior(), likelihood_);
    const double log_density = forecast.log_pdf(points_[0]);
    close("a ratio of evidences", model.log_evidence() + log_density,
          log_evidence(prior_, likelihood_, from(0)));
    close("log_predictive", model.log_predictive(data_[0]), log_density);
    close("the model's predictive", model.predictive().log_pdf(points_[0]),
          log_evidence(prior_, likelihood_, from(0)) - log_evidence(prior_, likelihood_, from(1)));

    const Prior posterior = update(prior_, likelihood_, from(0));
    const auto density = [&](const typename Prior::value_type& theta) {
      return std::exp(sampling_(theta).log_pdf(points_[0]));
    };
    if constexpr (requires { average(posterior, density); }) {
      agree("an average over the posterior", std::log(average(posterior, density)),
            predictive(posterior, likelihood_).log_pdf(points_[0]), 1e-9);
    }
    check_draws(forecast, rng_, options_.draws);
    check_draws(model.posterior(), rng_, options_.draws);
  }

  void obeys_the_public_laws() {
    conjugate::check_laws(prior_, likelihood_, data_, options_.tolerance);
  }

  /// What the library's pairs promise beyond those laws.
  void changes_are_exact() {
    const Model batch = model_of(from(0));
    Prior chained = prior_;
    std::vector shards(4, model_of({}));  // the last stays empty
    for (const Observation& x : data_) {
      chained = update(chained, likelihood_, x);
      shards.at(rng_() % 3).observe(x);
    }
    check_same(chained, batch.posterior());
    const auto sum =
        (shards[3].summary() + shards[2].summary()) + (shards[1].summary() + shards[0].summary());
    check_same(update(prior_, sum), batch.posterior());

    Model model = batch;
    if constexpr (Removable<L>) {
      if constexpr (Weighable<L>) {
        model.observe(data_[0], Weight{0.3});
        model.forget(data_[0], Weight{0.3});
      }
      model.forget(data_[0]);
      check_same(model.posterior(), model_of(from(1)).posterior());
      model.forget(from(1));
      holds("nothing is left", model.posterior() == prior_ && model.log_evidence() == 0);
      holds("an impossible removal", refuses([&] { model.forget(data_[0]); }));
    }
    if constexpr (Weighable<L>) {
      model = batch;
      model.decay(0.0);
      holds("decay leaves the prior", model.posterior() == prior_);
    }
  }

  /// For enough data that every estimate exists.
  void estimates_agree() {
    const Prior posterior = update(prior_, likelihood_, from(0));
    const auto summary = summarize(likelihood_, from(0));
    if constexpr (requires { plug_in(posterior, likelihood_); }) {
      close("plug_in", fit_of(plug_in(posterior, likelihood_)),
            fit_of(sampling_(posterior.mode())));
    }
    if constexpr (requires { mle(summary); }) {
      for (int i = 0; i < 20 && options_.can_estimate; ++i) {
        holds("mle", fit_of(mle(summary)) >= fit_of(sampling_(posterior.sample(rng_))));
      }
    }
    if constexpr (ConjugateTo<Flat, L>) {
      check_improper(
          "Flat", [&] { return update(Flat{}, summary); },
          [](const auto& /*theta*/) { return 0.0; }, options_.tolerance);
    }
    if constexpr (ConjugateTo<Jeffreys, L>) {
      check_improper(
          "Jeffreys", [&] { return update(Jeffreys{}, summary); },
          [&](const auto& theta) { return log_jeffreys_at(theta); }, 1e-7);
    }
  }

 private:
  using Point = typename std::invoke_result_t<Sampling, typename Prior::value_type>::value_type;
  using Observation = decltype(observed<L>(std::declval<Point>()));

  /// A point of an improper prior's posterior may name the reciprocal of the prior's parameter.
  template <class Theta>
  [[nodiscard]] auto sampling_at(const Theta& theta) const {
    return sampling_(in_terms_of(prior_, theta));
  }

  template <class Theta>
  [[nodiscard]] double log_jeffreys_at(const Theta& theta) const {
    if constexpr (std::same_as<Theta, double>) {
      return log_root_information([&](double at) { return sampling_at(at); }, theta);
    } else {
      return log_jeffreys(prior_, likelihood_, theta);
    }
  }

  /// The posterior over the likelihood is the prior, but for a constant.
  template <class Update, class LogPrior>
  void check_improper(const char* law, Update posterior_of, LogPrior log_prior, double tolerance) {
    if (!options_.is_identified) {
      holds("an improper posterior", refuses(posterior_of));
      return;
    }
    const auto posterior = posterior_of();
    const auto first = posterior.sample(rng_);
    const auto second = posterior.sample(rng_);
    agree(law,
          posterior.log_pdf(first) - posterior.log_pdf(second) - log_prior(first) +
              log_prior(second) + fit_of(sampling_at(second)),
          fit_of(sampling_at(first)), tolerance);
  }

  void close(const char* law, double actual, double expected) const {
    agree(law, actual, expected, options_.tolerance);
  }

  [[nodiscard]] std::span<const Observation> from(std::size_t first) const {
    return std::span{data_}.subspan(first);
  }

  template <class D>
  [[nodiscard]] double fit_of(const D& d) const {
    double sum = 0;
    for (const Point& x : points_) {
      sum += d.log_pdf(x);
    }
    return sum;
  }

  [[nodiscard]] Model<Prior, L> model_of(std::span<const Observation> data) const {
    Model model{prior_, likelihood_};
    model.observe(data);
    return model;
  }

  void check_same(const Prior& a, const Prior& b) {
    for (int i = 0; i < 4; ++i) {
      const auto theta = b.sample(rng_);
      close("the same posterior", a.log_pdf(theta), b.log_pdf(theta));
    }
  }

  Prior prior_;
  L likelihood_;
  Sampling sampling_;
  Options options_;
  std::mt19937_64 rng_;
  std::vector<Point> points_;
  std::vector<Observation> data_;
};

/// `sampling(θ)` is the distribution of one observation, for a θ drawn from the prior.
template <class Prior, class L, class Sampling>
void check_pair(const Prior& prior, const L& likelihood, Sampling sampling, Options options = {}) {
  static_assert(ConjugateTo<Prior, L>);
  if constexpr (HasFields<L>) {  // the library's own pairs are complete
    static_assert(Weighable<L> && ConjugateTo<Flat, L> && requires {
      plug_in(prior, likelihood);
      mle(summarize(likelihood));
    });
  }
  INFO(L::name << " under " << Prior::name);
  holds("no data", update(prior, summarize(likelihood)) == prior &&
                       log_evidence(prior, summarize(likelihood)) == 0);
  for (const int size : {2, 9, options.most_data}) {
    CAPTURE(size);
    Trial trial{prior, likelihood, sampling, size, options};
    trial.bayes_rule_holds();
    trial.predictive_agrees();
    if (size == options.most_data) {
      trial.estimates_agree();
    }
    trial.obeys_the_public_laws();
    trial.changes_are_exact();
  }
}

}  // namespace laws
