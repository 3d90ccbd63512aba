/// \file
/// The laws that every conjugate pair obeys. A pair joins with one call to `check_laws`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

namespace laws {

using namespace conjugate;

// E[f(θ)] under a posterior, by quadrature over its quantiles.

template <class D, class Function>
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

template <class D>
void check_draws(const D& d, std::mt19937_64& rng) {
  constexpr int count = 2000;
  if constexpr (requires { d.cdf(0); }) {
    CHECK(kolmogorov(d, repeat(count, [&] { return d.sample(rng); })) < kolmogorov_bound);
  } else if constexpr (requires { d.marginal(0); }) {
    for (int i = 0; i < d.size(); ++i) {
      CHECK(kolmogorov(d.marginal(i), repeat(count, [&] { return d.sample(rng)[i]; })) <
            kolmogorov_bound);
    }
  } else {
    CHECK(kolmogorov(d.mean_marginal(), repeat(count, [&] { return d.sample(rng)[0]; })) <
          kolmogorov_bound);
    CHECK(kolmogorov(d.variance_marginal(), repeat(count, [&] { return d.sample(rng)[1]; })) <
          kolmogorov_bound);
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

/// One seeded data set, and the laws that it must show.
template <class Prior, class L, class Sampling>
class Trial {
 public:
  Trial(Prior prior, L likelihood, Sampling sampling, unsigned seed, int size)
      : prior_{std::move(prior)}, likelihood_{likelihood}, sampling_{sampling}, rng_{seed} {
    const auto truth = sampling_(prior_.sample(rng_));
    for (int i = 0; i < size; ++i) {
      points_.push_back(truth.sample(rng_));
      data_.push_back(observed<L>(points_.back()));
    }
  }

  void bayes_rule_holds() {
    const Prior posterior = update(prior_, likelihood_, data_);
    const double evidence = log_evidence(prior_, likelihood_, data_);
    for (int i = 0; i < 5; ++i) {
      const auto theta = posterior.sample(rng_);
      double joint = prior_.log_pdf(theta);
      for (const Point& x : points_) {
        joint += sampling_(theta).log_pdf(x);
      }
      CHECK_THAT(posterior.log_pdf(theta) + evidence, log_close_to(joint));
    }
  }

  void predictive_agrees() {
    const Model model = model_of(std::span{data_}.subspan(1));
    const auto forecast = predictive(model.posterior(), likelihood_);
    const double log_density = forecast.log_pdf(points_[0]);
    const double all = log_evidence(prior_, likelihood_, data_);
    CHECK_THAT(model.log_evidence() + log_density, log_close_to(all));
    CHECK_THAT(model.log_predictive(data_[0]), log_close_to(log_density));
    CHECK(model.predictive().log_pdf(points_[0]) == log_density);
    const Prior posterior = update(prior_, likelihood_, data_);
    const double integral = average(posterior, [&](const auto& theta) {
      return std::exp(sampling_(theta).log_pdf(points_[0]));
    });
    CHECK_THAT(std::log(integral),
               log_close_to(predictive(posterior, likelihood_).log_pdf(points_[0]), 1e-9));
    check_draws(forecast, rng_);
    check_draws(model.posterior(), rng_);
  }

  void order_is_irrelevant() {
    const Model batch = model_of(data_);
    Prior chained = prior_;
    double evidence = 0;
    for (const Observation& x : data_) {
      evidence += log_evidence(chained, likelihood_, x);
      chained = update(chained, likelihood_, x);
    }
    check_same(chained, batch.posterior());
    CHECK_THAT(evidence, log_close_to(batch.log_evidence()));

    std::ranges::shuffle(data_, rng_);
    Model singly{prior_, likelihood_};
    std::array shards{singly, singly, singly, singly};  // the last stays empty
    for (const Observation& x : data_) {
      singly.observe(x);
      shards.at(rng_() % 3).observe(x);
    }
    check_same(singly, batch);
    std::ranges::shuffle(shards, rng_);
    const auto sum =
        (shards[3].summary() + shards[2].summary()) + (shards[1].summary() + shards[0].summary());
    check_same(update(prior_, sum), batch.posterior());
    for (const auto& shard : std::span{shards}.subspan(1)) {
      shards[0].merge(shard);
    }
    check_same(shards[0], batch);
  }

  void removal_undoes_addition() {
    if constexpr (Removable<L>) {
      Model model = model_of(data_);
      model.forget(data_[0]);
      check_same(model, model_of(std::span{data_}.subspan(1)));
      model.observe(data_[0], Weight{0.3});
      model.forget(data_[0], Weight{0.3});
      model.forget(std::span{data_}.subspan(1));
      CHECK(model.posterior() == prior_);
      CHECK(model.log_evidence() == 0);
      CHECK_THROWS_AS(model.forget(data_[0]), std::domain_error);
    }
  }

  void weight_repeats() {
    if constexpr (Weighable<L>) {
      Model twice = model_of(data_);
      twice.observe(data_);
      Model weighted{prior_, likelihood_};
      for (const Observation& x : data_) {
        weighted.observe(x, Weight{2});
        weighted.observe(x, Weight{0});
      }
      check_same(weighted, twice);
      twice.decay(0.5);
      check_same(twice, model_of(data_));
      twice.decay(0);
      CHECK(twice.posterior() == prior_);
    }
  }

 private:
  using Point = typename std::invoke_result_t<Sampling, typename Prior::value_type>::value_type;
  using Observation = decltype(observed<L>(std::declval<Point>()));

  [[nodiscard]] Model<Prior, L> model_of(std::span<const Observation> data) const {
    Model model{prior_, likelihood_};
    model.observe(data);
    return model;
  }

  void check_same(const Prior& a, const Prior& b) {
    for (int i = 0; i < 4; ++i) {
      const auto theta = b.sample(rng_);
      CHECK_THAT(a.log_pdf(theta), log_close_to(b.log_pdf(theta)));
    }
  }

  void check_same(const Model<Prior, L>& a, const Model<Prior, L>& b) {
    check_same(a.posterior(), b.posterior());
    CHECK_THAT(a.log_evidence(), log_close_to(b.log_evidence()));
    CHECK_THAT(a.summary().count(), close_to(b.summary().count()));
  }

  Prior prior_;
  L likelihood_;
  Sampling sampling_;
  std::mt19937_64 rng_;
  std::vector<Point> points_;
  std::vector<Observation> data_;
};

/// `sampling(θ)` is the distribution of one observation, for a θ drawn from the prior.
template <class Prior, class L, class Sampling>
void check_laws(const Prior& prior, const L& likelihood, Sampling sampling) {
  STATIC_REQUIRE(ConjugateTo<Prior, L>);
  CHECK(update(prior, summarize(likelihood)) == prior);
  CHECK(log_evidence(prior, summarize(likelihood)) == 0);
  for (const int size : {2, 9, 300}) {  // the last takes the vector path
    CAPTURE(prior, L::name, size);
    Trial trial{prior, likelihood, sampling, static_cast<unsigned>(size), size};
    trial.bayes_rule_holds();
    trial.predictive_agrees();
    trial.order_is_irrelevant();
    trial.removal_undoes_addition();
    trial.weight_repeats();
  }
}

}  // namespace laws
