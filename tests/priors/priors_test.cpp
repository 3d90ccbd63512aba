#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("A flat prior gives the likelihood, normalised") {
  const std::vector values{1, 2, 3, 6};
  CHECK(update(Flat{}, likelihood::Bernoulli{}, true) == Beta{2, 1});
  CHECK(update(Flat{}, likelihood::Binomial{10}, values) == Beta{13, 29});
  CHECK(update(Flat{}, likelihood::Poisson{}, values) == Gamma{13, Rate{4}});
  CHECK(update(Flat{}, likelihood::Exponential{}, values) == Gamma{5, Rate{12}});
  CHECK(update(Flat{}, likelihood::NormalKnownVariance{Variance{2}}, values) ==
        Normal{3, Variance{0.5}});
  CHECK(update(Flat{}, likelihood::Normal{}, values) ==
        NormalInverseGamma{3, 4, InverseGamma{0.5, Scale{7}}});
  CHECK(update(Flat{}, likelihood::Categorical{3}, 1) == Dirichlet{1, 2, 1});
}

TEST_CASE("Jeffreys' prior is each likelihood's own") {
  const std::vector values{1, 2, 3, 6};
  CHECK(update(Jeffreys{}, likelihood::Bernoulli{}, true) == Beta{1.5, 0.5});
  CHECK(update(Jeffreys{}, likelihood::Binomial{10}, values) == Beta{12.5, 28.5});
  CHECK(update(Jeffreys{}, likelihood::Poisson{}, values) == Gamma{12.5, Rate{4}});
  CHECK(update(Jeffreys{}, likelihood::Exponential{}, values) == Gamma{4, Rate{12}});
  CHECK(update(Jeffreys{}, likelihood::NormalKnownVariance{Variance{2}}, values) ==
        Normal{3, Variance{0.5}});
  CHECK(update(Jeffreys{}, likelihood::Normal{}, values) ==
        NormalInverseGamma{3, 4, InverseGamma{1.5, Scale{7}}});
  CHECK(update(Jeffreys{}, likelihood::Multinomial{2}, Counts{std::vector{0, 3}}) ==
        Dirichlet{0.5, 3.5});
}

TEST_CASE("An improper posterior says what data is lacking") {
  CHECK_THROWS_AS(update(Flat{}, summarize(likelihood::Poisson{})), std::domain_error);
  CHECK_THROWS_WITH(update(Flat{}, likelihood::Normal{}, std::vector{1, 2, 3}),
                    says("more than 3"));
  CHECK_THROWS_WITH(update(Jeffreys{}, likelihood::Normal{}, std::vector(100, 0.1)),
                    says("two observations differ"));
  CHECK_THROWS_WITH(
      update(Jeffreys{}, likelihood::Exponential{}, Lifetime{.time = 1, .censored = true}),
      says("not censored"));

  Model model{Jeffreys{}, likelihood::Normal{}};
  model.observe(1);
  CHECK_THROWS_WITH(model.posterior(), says("more than 1"));
  model.observe(3);
  CHECK(model.predictive().dof() == 1);
  CHECK_THAT(model.log_predictive(2), log_close_to(-std::log(std::numbers::pi * std::sqrt(3))));
}

TEST_CASE("The posterior mean is the prior's and the data's, mixed by prior_weight") {
  const std::vector values{1, 0, 1, 1};
  const auto mixes = [&](auto prior, auto likelihood, double estimate) {
    const double weight = prior_weight(prior, likelihood, values);
    CHECK_THAT(update(prior, likelihood, values).mean(),
               close_to(weight * prior.mean() + (1 - weight) * estimate));
  };
  mixes(Beta{2, 5}, likelihood::Bernoulli{}, 0.75);
  mixes(Beta{2, 5}, likelihood::Binomial{3}, 0.25);
  mixes(Gamma{2, Rate{5}}, likelihood::Poisson{Exposure{3}}, 0.25);
  mixes(Gamma{2, Rate{5}}, likelihood::Exponential{}, 4.0 / 3);
  mixes(InverseGamma{3, Scale{5}}, likelihood::Exponential{}, 0.75);
  mixes(Normal{2, Variance{5}}, likelihood::NormalKnownVariance{Variance{3}}, 0.75);
  CHECK(prior_weight(NormalInverseGamma{0, 4, InverseGamma{1, Scale{1}}}, values) == 0.5);
  CHECK(prior_weight(Dirichlet{2, 10}, values) == 0.75);
}

TEST_CASE("plug_in takes the mode in the posterior's own parameter") {
  CHECK(plug_in(Beta{4, 2}, likelihood::Bernoulli{}) == Bernoulli{0.75});
  CHECK(plug_in(Beta{4, 2}, likelihood::Binomial{5}) == Binomial{5, 0.75});
  CHECK(plug_in(Gamma{3, Rate{4}}, likelihood::Poisson{Exposure{3}}) == Poisson{1.5});
  CHECK(plug_in(Gamma{3, Rate{4}}, likelihood::Exponential{}) == Exponential{Rate{0.5}});
  CHECK(plug_in(InverseGamma{3, Scale{4}}, likelihood::Exponential{}) == Exponential{Rate{1}});
  CHECK(plug_in(Normal{3, Variance{4}}, likelihood::NormalKnownVariance{Variance{2}}) ==
        Normal{3, Variance{2}});
  CHECK(plug_in(NormalInverseGamma{3, 2, InverseGamma{2.5, Scale{8}}}, likelihood::Normal{}) ==
        Normal{3, Variance{2}});
  CHECK(plug_in(Dirichlet{2, 4}, likelihood::Categorical{2}) ==
        Categorical{std::vector{0.25, 0.75}});
  CHECK(plug_in(Dirichlet{2, 4}, likelihood::Multinomial{2, 5}) ==
        Multinomial{5, std::vector{0.25, 0.75}});
}

TEST_CASE("mle may sit on a boundary, and throws where no distribution results") {
  const std::vector values{1, 2, 3, 6};
  CHECK(mle(likelihood::Bernoulli{}, false) == Bernoulli{0});
  CHECK(mle(likelihood::Binomial{6}, values) == Binomial{6, 0.5});
  CHECK(mle(likelihood::Poisson{}, values) == Poisson{3});
  CHECK(mle(likelihood::Poisson{}, 0) == Poisson{0});
  CHECK(mle(likelihood::Exponential{}, values) == Exponential{Scale{3}});
  CHECK(mle(likelihood::Normal{}, values) == Normal{3, Variance{3.5}});
  CHECK(mle(likelihood::Categorical{2}, 1) == Categorical{std::vector{0, 1}});
  CHECK_THROWS_WITH(mle(likelihood::Normal{}, std::vector{2, 2}), says("variance would be 0"));
  CHECK_THROWS_AS(mle(likelihood::Bernoulli{}, std::vector<int>{}), std::domain_error);
  CHECK_THROWS_AS(mle(likelihood::Exponential{}, Lifetime{.time = 1, .censored = true}),
                  std::domain_error);
}
