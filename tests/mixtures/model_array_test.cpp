// A ModelArray beside separate Models, whose own results are tested against mpmath.

#include <conjugate/conjugate.hpp>
#include <conjugate/testing.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

using Reals = ModelArray<NormalInverseGamma<>, likelihood::Normal>;

NormalInverseGamma<> belief(double location, double kappa, double shape, double scale) {
  return {location, kappa, InverseGamma{shape, Scale{scale}}};
}

template <class Array, class Models, class T>
void require_same_models(const Array& array, const Models& models, const T& x) {
  std::vector<double> logs(array.size());
  array.log_predictive(x, logs);
  REQUIRE(array.size() == models.size());
  for (std::size_t k = 0; k < models.size(); ++k) {
    REQUIRE_THAT(array.count(k), WithinAbs(models[k].summary().count(), 1e-9));
    REQUIRE_THAT(logs[k], log_close_to(models[k].log_predictive(x), 1e-9));
    REQUIRE_THAT(array.log_evidence(k), log_close_to(models[k].log_evidence(), 1e-9));
  }
}

/// Random steps, with a fresh model of what should be left beside each of the array's.
template <class Prior, class L, class Draw>
void walk_beside_models(const Prior& prior, const L& likelihood, bool decays, Draw draw) {
  std::mt19937_64 rng{3};
  using T = decltype(draw(rng));
  std::vector<std::vector<std::pair<T, double>>> held(11);
  ModelArray array{prior, likelihood, held.size()};
  for (int step = 1; step <= 600; ++step) {
    const std::size_t k = rng() % held.size();
    if (const auto kind = rng() % 100; kind < 52) {
      held[k].emplace_back(draw(rng), decays && kind < 10 ? 0.3 : 1);
      array.observe(k, held[k].back().first, Weight{held[k].back().second});
    } else if (kind < 95 && !held[k].empty()) {
      std::swap(held[k].back(), held[k][rng() % held[k].size()]);
      array.forget(k, held[k].back().first, Weight{held[k].back().second});
      held[k].pop_back();
    } else if (kind == 95) {
      array.remove(k);
      std::swap(held[k], held.back());
      held.back().clear();
      array.add();
    } else if (kind > 97 && decays) {
      array.decay(0.9);
      for (auto& own : held) {
        std::ranges::for_each(own, [](auto& entry) { entry.second *= 0.9; });
      }
    }
    if (step % 30 == 0) {
      std::vector models(held.size(), Model{prior, likelihood});
      for (std::size_t j = 0; j < held.size(); ++j) {
        std::ranges::for_each(held[j],
                              [&](auto& x) { models[j].observe(x.first, Weight{x.second}); });
      }
      require_same_models(array, models, draw(rng));
    }
  }
}

}  // namespace

TEST_CASE("An array agrees with separate models") {
  check_array_laws(Beta{0.5, 2}, likelihood::Bernoulli{}, std::vector{1, 0, 0, 1, 0});
  for (const double size : {1e-30, 1e-3, 1.0, 40.0, 1e9}) {
    CAPTURE(size);
    check_array_laws(Beta{size, 2 * size}, likelihood::Binomial{},
                     std::vector<Trials>{{3, 7}, {0, 0}, {0, 40}, {12, 30}, {250'000, 1'000'000}});
    check_array_laws(Gamma{size, Rate{size / 3}}, likelihood::Poisson{Exposure{0.3}},
                     std::vector{3, 0, 8, 9, 70, 500, 1'000'000});
    check_array_laws(belief(3, size, size, 2 * size), likelihood::Normal{},
                     std::vector{0.3, -1.2, 40.0, 2.5, 1e-3, 7.0});
    check_array_laws(Normal{3, Variance{size}}, likelihood::NormalKnownVariance{Variance{0.3}},
                     std::vector{0.3, -1.2, 40.0, 2.5});
    check_array_laws(Dirichlet{size, 3 * size, size}, likelihood::Multinomial{3},
                     std::vector{Counts{std::vector{1, 0, 0}}, Counts{std::vector{4, 2, 5}},
                                 Counts{std::vector{0, 900, 30}}, Counts{std::vector{0, 0, 0}}});
  }
  check_array_laws(InverseGamma{2, Scale{3}}, likelihood::NormalKnownMean{1},
                   std::vector{0.3, 1.0, -20.0, 1 + 1e-9});
  check_array_laws(Pareto{2, Scale{1}}, likelihood::Uniform{}, std::vector{0.3, 4.0, 2.0, 1.1});
}

TEST_CASE("Random changes leave each model of an array what a fresh one would be") {
  for (const bool decays : {false, true}) {
    for (const double offset : {0.0, 1e8}) {
      CAPTURE(decays, offset);
      const auto draw = [=](auto& rng) { return Normal{offset + 1, StdDev{2}}.sample(rng); };
      walk_beside_models(belief(offset, 0.1, 2, 2), likelihood::Normal{}, decays, draw);
    }
    walk_beside_models(Gamma{2, Rate{0.1}}, likelihood::Poisson{Exposure{0.3}}, decays,
                       [](auto& rng) { return static_cast<int>(rng() % 30); });
    walk_beside_models(Dirichlet{0.1, 0.1, 2, 0.1}, likelihood::Categorical{4}, decays,
                       [](auto& rng) { return static_cast<int>(rng() % 4); });
  }
  for (const double far : {1e5, 1e12, 1e30}) {
    CAPTURE(far);
    const Normal noise{0, StdDev{1}};
    walk_beside_models(belief(0, 0.1, 2, 2), likelihood::Normal{}, false,
                       [&](auto& rng) { return rng() % 20 == 0 ? far : noise.sample(rng); });
    walk_beside_models(belief(0, 1e-9, 2, 2), likelihood::Normal{}, false,
                       [&](auto& rng) { return std::min(far, 1e7) + noise.sample(rng); });
  }
}

TEST_CASE("An array of vector models keeps its digits, however they are conditioned") {
  const NormalInverseWishart prior{
      Eigen::Vector3d{1, 2, 3}, 0.1,
      InverseWishart{4.5, Scale{Eigen::Matrix3d{{2, 1, 0}, {1, 2, 0}, {0, 0, 1}}}}};
  const Normal noise{0, StdDev{1}};
  for (const double far : {0.0, 300.0, 1e6}) {
    for (const bool decays : {false, far == 0}) {
      CAPTURE(far, decays);
      walk_beside_models(prior, likelihood::MultivariateNormal{}, decays, [&](auto& rng) {
        const double shared = noise.sample(rng) + (rng() % 8 == 0 ? far : 0);
        return Eigen::Vector3d{shared + noise.sample(rng), shared, 2};
      });
    }
  }
  ModelArray array{prior, likelihood::MultivariateNormal{}, 2};
  const Eigen::Matrix3d table{{1, 2, 3}, {0, 5, 1}, {2, 2, 2}};
  array.observe_each(std::vector{1, 0, 1}, table);
  CHECK(array.count(1) == 2);
  using detail::simd::InstructionSet;
  for (const auto set : {InstructionSet::scalar, InstructionSet::baseline, InstructionSet::avx2}) {
    detail::ModelArrayAccess::store(array).use(std::min(set, detail::simd::best_instruction_set()));
    require_same_models(array, std::vector{array.model(0), array.model(1)},
                        Eigen::Vector3d{1, 1, 1});
  }
  CHECK(refuses([&] { array.forget(1, Eigen::Vector3d{1.5, 2.1, 2.5}); }));
  CHECK(refuses([&] { array.observe(1, Eigen::Vector3d{1, not_a_number, 2}); }));
  CHECK_THROWS_AS(array.observe(1, Eigen::VectorXd{{1, 2}}), std::invalid_argument);
  array.forget(1, table.row(2));
  CHECK(array.posterior(1).location().isApprox(Eigen::Vector3d{1, 2, 3}, 1e-14));
}

TEST_CASE("An array scores a document by its words alone") {
  ModelArray topics{Dirichlet{std::vector(500, 0.01)}, likelihood::Categorical{500}, 3};
  std::vector models(3, topics.model(0));
  topics.observe(1, std::vector{7, 7, 499, 3});
  models[1].observe(std::vector{7, 7, 499, 3});
  require_same_models(topics, models, std::vector{3, 7, 20, 7});
  std::vector<float> shares(3);
  topics.predictive_pdf(7, shares);
  CHECK(shares[1] == static_cast<float>(2.01 / 9));
}

TEST_CASE("A key is drawn in proportion to its weight times its density") {
  const std::size_t size = GENERATE(3U, 7U, 300U);
  const double x = GENERATE(0.5, 1e60);  // at which every density underflows
  Reals array{belief(0, 1, 4, 2), likelihood::Normal{}, size};
  array.observe(size - 1, 1.0, Weight{0.001});
  std::vector<double> weights(size);
  weights[0] = 1;
  weights[size - 2] = 2;
  weights[size - 1] = 3;
  const double odds =
      std::exp(array.model(size - 1).log_predictive(x) - array.model(0).log_predictive(x));
  std::mt19937_64 rng{1};
  std::vector<double> drawn(size);
  for (int i = 0; i < 2000; ++i) {
    ++drawn[array.sample_key(x, weights, rng)];
  }
  for (std::size_t k = 0; k < size; ++k) {
    const double expected = 2000 * weights[k] * (k + 1 == size ? odds : 1) / (3 + 3 * odds);
    CHECK_THAT(drawn[k], WithinAbs(expected, 4 * std::sqrt(expected)));
  }
  weights[1] = -1e-9;
  CHECK_THROWS_WITH(array.sample_key(x, weights, rng), says("weight 1 is -1e-09"));
  CHECK(refuses([&] { array.sample_key(x, std::vector<double>(size), rng); }));
}

TEST_CASE("An error names its cause, and leaves an array as it was") {
  Reals array{belief(0, 1, 2, 2), likelihood::Normal{}, 40};
  array.observe(0, std::vector{0.0, 10.0});
  array.observe(1, 1e15);
  const Reals before = array;
  CHECK_THROWS_WITH(
      array.observe(40, 1.0),
      "ModelArray: the key is 40, but it must be from 0 to below the number of models, 40");
  CHECK_THROWS_WITH(array.observe_each(std::vector{0, 1, 2, -1}, std::vector{1e20, 2.0, 3.0, 4.0}),
                    says("key 3 is -1"));
  CHECK_THROWS_WITH(array.observe_each(std::vector{1, 0, 2}, std::vector{1.0, 2.0, inf}),
                    "Normal: observation 2 is inf, but it must be finite");
  CHECK_THROWS_AS(array.observe_each(std::vector{1, 0}, std::vector{1.0}), std::invalid_argument);
  CHECK_THROWS_AS(array.observe_each(std::vector(99, 1), std::vector(100, 1.0)),
                  std::invalid_argument);
  CHECK_THROWS_AS(array.log_predictive(1.0, std::vector<double>(39)), std::invalid_argument);
  CHECK_THROWS_AS(array.merge(Reals{array.prior(), {}, 39}), std::invalid_argument);
  CHECK(refuses([&] { array.merge(Reals{belief(0, 1, 2, 3), {}, 40}); }));
  CHECK(refuses([&] { array.forget(0, 5.0); }));
  CHECK(refuses([&] { array.forget(2, 5.0); }));
  CHECK(refuses([&] { array.observe(0, 1.0, Weight{-1}); }));
  CHECK(refuses([&] { array.observe(0, 1e200); }));
  CHECK(refuses([&] { array.decay(1.1); }));
  CHECK(refuses([&] { Reals{array.prior(), {}, -1}; }));
  CHECK(refuses([&] { Reals{array.prior(), {}, 1e12}; }));
  CHECK(array == before);
}
