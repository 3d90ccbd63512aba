#include <chrono>
#include <cmath>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/outside_pair.hpp"
#include "support/restart.hpp"

using namespace conjugate;

namespace {

const Model coin{Beta{1, 1}, likelihood::Bernoulli{}};

/// How often arm 0 is chosen, to within 0.02 (four standard errors).
template <class B, class... Context>
double share_of_first(const B& bandit, const Context&... context) {
  std::mt19937_64 rng{1};
  int chosen = 0;
  for (int i = 0; i < 10'000; ++i) {
    chosen += bandit.choose(context..., rng) == bandit.arms()[0] ? 1 : 0;
  }
  return chosen / 10'000.0;
}

/// A sale earns the price, which is the context.
struct PricedSale : likelihood::Bernoulli {
  struct Revenue {
    Beta<> rate;

    double sample(const std::vector<double>& price, std::mt19937_64& rng) const {
      return price.at(0) * rate.sample(rng);
    }
  };

  static Revenue mean_reward(const Beta<>& posterior) { return {posterior}; }
};

template <class B, class... Context>
concept ChoosesWith =
    requires(B bandit, std::mt19937_64 rng, Context... context) { bandit.choose(context..., rng); };

}  // namespace

TEST_CASE("An arm is chosen with the probability that its mean reward is the greatest", "[long]") {
  const auto check_pair = [](const auto& prior, const auto& model) {
    Bandit bandit{Model{prior, model}, 2};
    bandit.observe(0, std::vector{5, 9, 4});
    bandit.observe(1, std::vector{3, 2});
    const double expected =
        prob_greater(mean_outcome(bandit.model(0)), mean_outcome(bandit.model(1)));
    CHECK(expected > 0.6);
    CHECK_THAT(share_of_first(bandit), WithinAbs(expected, 0.02));
  };
  check_pair(Gamma{1, Rate{1}}, likelihood::Exponential{});
  check_pair(Gamma{0.001, Rate{1}}, likelihood::Weibull{2});
  check_pair(NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}}, likelihood::Normal{});
  check_pair(robustify(Gamma{9, Rate{3}}, Gamma{1, Rate{1}}, 0.5), likelihood::Poisson{});
  check_pair(Ceiling{2, 1}, BelowCeiling{});

  Bandit ratings{Model{Dirichlet{1, 1}, likelihood::Categorical{2}}, 2};
  ratings.observe(0, 1);
  CHECK_THAT(share_of_first(ratings), WithinAbs(2.0 / 3, 0.02));

  Bandit many{Model{Beta{1, 1}, likelihood::Binomial{}}, 1100};
  many.observe(0, Trials{.successes = 1098, .trials = 1098});
  CHECK_THAT(share_of_first(many), WithinAbs(0.5, 0.02));
  CHECK_THAT(share_of_first(Bandit{Model{Beta{1e-4, 1e-4}, likelihood::Bernoulli{}}, 4}),
             WithinAbs(0.25, 0.02));
}

TEST_CASE("Slates, eligible arms and propensities follow the same draws") {
  Bandit bandit{coin, std::vector{"a", "b", "c", "gone"}};
  bandit.observe("a", true, Weight{2});  // Beta(3, 1), Beta(2, 1) and Beta(1, 1)
  bandit.observe("b", true);
  bandit.remove_arm("gone");
  // With cdfs xᵃ, an arm is the greatest with probability a/Σa, and so on among the rest.
  const std::vector<double> best = bandit.propensities();
  const std::vector<double> among = bandit.propensities_among({"c", "gone", "b", "c"});
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK_THAT(best[i], close_to(static_cast<double>(3 - i) / 6, 1e-10));
  }
  CHECK_THAT(among[0], close_to(1.0 / 3, 1e-10));
  CHECK((among[1] == 0 && among[3] == among[0]));

  std::mt19937_64 rng{1};
  double in_order = 0;
  double of_c = 0;
  for (int i = 0; i < 10'000; ++i) {
    in_order += bandit.choose_top(2, rng) == std::vector<std::string>{"a", "b"} ? 1e-4 : 0;
    of_c += bandit.choose_among({"c", "c", "gone", "b"}, rng) == "c" ? 1e-4 : 0;
  }
  CHECK_THAT(in_order, WithinAbs(0.5 * 2 / 3, 0.02));
  CHECK_THAT(of_c, WithinAbs(1.0 / 3, 0.02));
  CHECK_THAT(bandit.slate_propensities(2, 10'000, rng)[2],
             WithinAbs(1 - 0.5 * 2 / 3 - 0.75 / 3, 0.02));
  CHECK(bandit.choose_top(9, rng).size() == 3);
  CHECK(bandit.choose_top_among(2, {"gone", "b"}, rng) == std::vector<std::string>{"b"});
  CHECK_THROWS_WITH(bandit.choose_among({"gone"}, rng), says("there is no arm to choose"));
  CHECK_THROWS_WITH(bandit.choose_among({"a", "z"}, rng), says("the arm \"z\" is unknown"));
  CHECK(refuses([&] { return bandit.choose_top(-1, rng); }));

  const Bandit tied{Model{Beta{1e-4, 1e-4}, likelihood::Bernoulli{}}, 4};
  CHECK_THAT(tied.slate_propensities(1, 10'000, rng)[3], WithinAbs(0.25, 0.02));
}

TEST_CASE("With a half-life, a reward's weight depends only on its age") {
  const Model start{NormalInverseGamma{1, 0.5, InverseGamma{2, Scale{2}}}, likelihood::Normal{}};
  constexpr double epoch = 1.8e9;
  Bandit east{start, 2, Server{"east"}, HalfLife{60}};
  Bandit west{start, 2, HalfLife{std::chrono::minutes{1}}, Server{"west"}};
  Bandit batch{start, 2, HalfLife{60}};
  CHECK_THROWS_WITH(east.observe(0, 1.0), says("the first reward needs a Timestamp"));
  std::vector expected(2, start);
  std::mt19937_64 rng{1};
  for (int i = 0; i < 200; ++i) {
    const double time =
        epoch + 3 * i - static_cast<double>(rng() % 9000) / 100;  // late, and out of order
    const double x = Normal{i % 2, StdDev{3}}.sample(rng);
    auto& other = i % 3 == 1 ? west : batch;
    auto& server = i % 3 == 0 ? east : other;
    server.observe(i % 2, x, Timestamp{time});
    if (i % 10 == 9) {
      server.forget(i % 2, x, Timestamp{time});
    } else {
      expected[static_cast<std::size_t>(i % 2)].observe(
          x, Weight{std::exp2((time - epoch - 700) / 60)});
    }
    if (i % 50 == 20) {
      west.merge(east);
    }
  }
  west.advance(Timestamp{std::chrono::sys_seconds{std::chrono::seconds{1'800'000'700}}});
  east.merge(batch);
  east.merge(restarted(west));
  for (const std::size_t arm : east.arms()) {
    CHECK_THAT(east.model(arm).summary().count(), close_to(expected[arm].summary().count()));
    CHECK_THAT(east.posterior(arm).scale(), close_to(expected[arm].posterior().scale()));
  }
  // A choice sees the weights of the last tick.
  CHECK_THAT(east.propensities()[0],
             WithinAbs(prob_greater(mean_outcome(expected[0]), mean_outcome(expected[1])), 1e-4));

  const auto before = east;
  CHECK(refuses([&] { east.observe(0, inf, Timestamp{2e9}); }));
  CHECK(refuses([&] { east.advance(Timestamp{not_a_number}); }));
  CHECK(refuses([&] { east.merge(Bandit{start, 2}); }));
  CHECK(refuses([&] { Bandit{start, 2}.observe(0, 1.0, Timestamp{0}); }));
  CHECK(east == before);
  east.advance(Timestamp{2e9});
  CHECK(east.posterior(0) == start.posterior());
}

TEST_CASE("A choice follows each decay, from any thread") {
  Bandit bandit{coin, 2};
  bandit.observe(0, true, Weight{8});
  bandit.decay(0.25);
  double other = 0;
  std::thread second{[&] { other = share_of_first(bandit); }};
  const double own = share_of_first(bandit);
  second.join();
  CHECK(own == other);
  CHECK_THAT(own, WithinAbs(0.75, 0.02));
  bandit.decay(0.5);
  CHECK_THAT(bandit.propensities_among({1, 0})[1], close_to(2.0 / 3));
}

TEST_CASE("Regret grows as the log of time", "[long]") {
  const std::vector rates{0.5, 0.4, 0.3};
  std::mt19937_64 rng{5};
  constexpr int runs = 20;
  double early = 0;
  double late = 0;
  for (int run = 0; run < runs; ++run) {
    Bandit bandit{coin, rates.size()};
    for (int step = 0; step < 20'000; ++step) {
      const auto arm = bandit.choose(rng);
      bandit.observe(arm, Bernoulli{rates[arm]}.sample(rng));
      (step < 2000 ? early : late) += (rates[0] - rates[arm]) / runs;
    }
  }
  // Lai and Robbins: each tenfold costs at least Σ gap/KL × log 10 in the limit.
  const auto cost = [](double rate) {
    return (0.5 - rate) / kl_divergence(Bernoulli{rate}, Bernoulli{0.5});
  };
  CHECK(late < 1.5 * (cost(0.4) + cost(0.3)) * std::log(10));
  CHECK(late < early);
}

TEST_CASE("A contextual bandit chooses by the fitted reward") {
  const MultivariateNormal line{Eigen::Vector2d{0, 0}, Covariance{Eigen::Matrix2d{{2, 1}, {1, 3}}}};
  Bandit known{Model{line, likelihood::LinearKnownVariance{Variance{1}}}, 2};
  known.observe(0, RegressionData{Eigen::Vector2d{1, 1}, 3.0});
  const Eigen::Vector2d x{1, -2};
  const auto fitted = [&](int arm) {
    const auto posterior = known.posterior(arm);
    return Normal{x.dot(posterior.mean()), Variance{x.dot(posterior.covariance() * x)}};
  };
  CHECK_THAT(share_of_first(known, x), WithinAbs(prob_greater(fitted(0), fitted(1)), 0.02));

  CHECK_THAT(known.propensities(x)[0], close_to(prob_greater(fitted(0), fitted(1))));
  known.decay(0.5);
  CHECK_THAT(known.propensities(x)[0], close_to(prob_greater(fitted(0), fitted(1))));

  const MultivariateNormalInverseGamma vague{Eigen::VectorXd::Zero(2),
                                             Covariance{Eigen::MatrixXd::Identity(2, 2)},
                                             InverseGamma{1, Scale{1}}};
  Bandit bandit{Model{vague, likelihood::Linear{}}, std::vector{"rising", "falling"}};
  std::mt19937_64 rng{3};
  const Normal unit{0, StdDev{1}};
  for (int step = 0; step < 300; ++step) {
    const std::vector context{1.0, unit.sample(rng)};
    const std::string arm = bandit.choose(context, rng);
    bandit.observe(
        arm, RegressionData{context, (arm == "rising" ? 2 : -2) * context[1] + unit.sample(rng)});
  }
  CHECK(share_of_first(bandit, std::vector{1, 1}) > 0.99);
  CHECK(share_of_first(bandit, std::vector{1, -1}) < 0.01);
  // What is left has fewer rows than columns.
  const auto before = known.posterior(0);
  known.observe(0, RegressionData{x, 0.7});
  known.forget(0, RegressionData{x, 0.7});
  CHECK_THAT(known.posterior(0).mean()[1], close_to(before.mean()[1]));
  bandit.add_arm("flat");
  bandit.observe("flat", RegressionData{std::vector{1.0, 0.3}, 1.1});
  const double scale = bandit.posterior("flat").variance_marginal().scale();
  bandit.observe("flat", RegressionData{x, 0.7});
  bandit.forget("flat", RegressionData{x, 0.7});
  CHECK_THAT(bandit.posterior("flat").variance_marginal().scale(), close_to(scale));

  CHECK_THROWS_AS(bandit.choose(std::vector{1, 2, 3}, rng), std::invalid_argument);
  CHECK_THROWS_WITH(bandit.choose(std::vector{1.0, inf}, rng), says("predictor 1 is inf"));
}

TEST_CASE("A user's likelihood says what its reward is in a context") {
  Bandit bandit{Model{Beta{1, 1}, PricedSale{}}, 2};
  bandit.observe(0, true);
  CHECK_THAT(share_of_first(bandit, std::vector{5.0}), WithinAbs(2.0 / 3, 0.02));
  CHECK_THAT(share_of_first(bandit, std::vector{-5.0}), WithinAbs(1.0 / 3, 0.02));
  static_assert(!ChoosesWith<decltype(bandit)>);
  static_assert(!ChoosesWith<Bandit<Beta<>, likelihood::Bernoulli>, std::vector<double>>);
}

TEST_CASE("Rewards come, go and fade, and so do arms") {
  Bandit bandit{coin, 2};
  bandit.observe(0, std::vector{true, true, false});
  bandit.observe(1, summarize(likelihood::Bernoulli{}, true));
  bandit.forget(0, false);
  CHECK(bandit.posterior(0) == Beta{3, 1});
  bandit.decay(0.5);
  CHECK(bandit.posterior(0) == Beta{2, 1});
  bandit.forget(1, true, Weight{0.5});
  CHECK(bandit.posterior(1) == Beta{1, 1});
  CHECK_THAT(share_of_first(bandit), WithinAbs(2.0 / 3, 0.02));

  bandit.remove_arm(1);
  CHECK(bandit.add_arm() == 2);
  bandit.observe(2, false);
  bandit.remove_arm(0);
  CHECK(bandit.arms() == std::vector<std::size_t>{2});
  CHECK(bandit.posterior(2) == Beta{1, 2});

  CHECK(!bandit.observe(0, true));
  CHECK((!bandit.forget(0, true) && !bandit.remove_arm(0) && !bandit.contains(0) &&
         bandit.contains(2)));
  CHECK_THROWS_WITH(bandit.posterior(0), says("the arm 0 has been removed"));
  CHECK_THROWS_WITH(bandit.observe(3, true), says("the arm 3 is unknown"));
  CHECK_THROWS_WITH(bandit.observe(-1, true), says("the arm -1 is unknown"));
  CHECK_THROWS_WITH(bandit.observe(2, std::vector{1, 7}), says("observation 1 is 7"));
  CHECK_THROWS_WITH(bandit.add_arm(2), says("there already"));
  CHECK_THROWS_AS(bandit.forget(2, true), std::domain_error);
  CHECK_THROWS_AS(bandit.decay(2), std::domain_error);
  CHECK(bandit.posterior(2) == Beta{1, 2});
  bandit.remove_arm(2);
  CHECK(refuses([&] { return share_of_first(bandit); }));
  CHECK_THROWS_AS((Bandit{coin, -1}), std::domain_error);
}

TEST_CASE("A bandit that has been moved from says so, and a temporary's arms outlive it") {
  Bandit first{coin, std::vector{"a long name, which is on the heap"}};
  auto second = std::move(first);
  std::mt19937_64 rng{1};
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_THROWS_WITH(first.choose(rng), says("moved from"));
  CHECK_THROWS_WITH(first.add_arm("b"), says("moved from"));
  CHECK_THROWS_WITH(first.observe("b", true), says("moved from"));
  CHECK_THROWS_WITH(second.merge(first), says("moved from"));
  // NOLINTEND(bugprone-use-after-move)
  first = second;
  const std::string& chosen = Bandit{first}.choose(rng);
  for (const std::string& arm : Bandit{first}.arms()) {
    CHECK(arm == chosen);
  }
  const std::string& kept = first.choose(rng);
  first.add_arm("b");
  first.remove_arm(kept);
  CHECK(kept == chosen);
}

TEST_CASE("A removal reaches every server, and so does the arm's return") {
  Bandit east{coin, 2, Server{"east"}};
  Bandit west{coin, 2, Server{"west"}};
  west.observe(1, true);
  const Bandit stale = west;
  east.remove_arm(1);
  west.merge(east);
  west.merge(stale);
  CHECK(west.arms() == std::vector<std::size_t>{0});
  west.add_arm(1);
  west.observe(1, false);
  west.merge(east);
  east.merge(west);
  east.merge(stale);
  CHECK((east.posterior(1) == Beta{1, 2} && west.posterior(1) == Beta{1, 2}));
}

TEST_CASE("Each decay counts once, whichever server makes it first") {
  Bandit east{coin, 1, Server{"east"}};
  Bandit west{coin, 1, Server{"west"}};
  east.observe(0, true, Weight{8});
  west.observe(0, false, Weight{4});
  east.decay(0.5);
  east.merge(west);
  CHECK(east.posterior(0) == Beta{5, 3});
  west.merge(east);
  CHECK(west.posterior(0) == Beta{5, 3});
  west.decay(0.5);
  CHECK(west.posterior(0) == Beta{5, 3});
  west.decay(0.5);
  CHECK(west.posterior(0) == Beta{3, 2});

  // A bandit with no name keeps no schedule.
  Bandit batch{coin, 1};
  batch.observe(0, true);
  west.merge(batch);
  CHECK(west.posterior(0) == Beta{4, 2});

  // The product of the factors leaves the range of a double, and a newcomer owes none of them.
  for (int i = 0; i < 40; ++i) {
    west.decay(i == 0 ? 0 : 1e-10);
  }
  west.observe(0, true, Weight{2});
  Bandit north{coin, 1, Server{"north"}};
  north.merge(east);
  north.merge(west);
  north.decay(0.5);
  CHECK(north.posterior(0) == Beta{2, 1});
}

TEST_CASE("A server that joins late does not make up the decays that it missed") {
  Bandit hub{coin, 1, Server{"hub"}};
  Bandit worker{coin, 1, Server{"worker"}};
  if (GENERATE(false, true)) {
    worker.observe(0, false, Weight{0});
    worker = restarted(worker);
    worker.observe(0, false, Weight{0});
  }
  for (int missed = GENERATE(1, 2, 10, 17); missed > 0; --missed) {
    hub.decay(0.9);
  }
  worker.merge(hub);
  for (int day = 0; day < 40; ++day) {
    hub.decay(0.9);
    worker.decay(0.9);
  }
  worker.observe(0, std::vector(100, true));
  hub.merge(worker);
  CHECK(hub.posterior(0) == Beta{101, 1});
}

TEST_CASE("Rewards from before a server's first merge owe only the decays since they came") {
  const bool restarts = GENERATE(false, true);
  const int missed = GENERATE_COPY(restarts ? 1 : 2, 30);
  const int contact = GENERATE(0, 1, 2);
  CAPTURE(restarts, missed, contact);
  Bandit hub{coin, 1, Server{"hub"}};
  Bandit third{coin, 1, Server{"third"}};
  Bandit late{coin, 1, Server{"late"}};
  if (restarts) {
    late.observe(0, false, Weight{16});
    late = restarted(late);
  }
  const auto decay = [](auto&... servers) { (servers.decay(0.9), ...); };
  for (int i = 0; i < missed; ++i) {
    decay(hub, third);
  }
  late.observe(0, true, Weight{100});
  decay(hub, third, late);
  late.observe(0, true, Weight{10});
  const auto message = restarted(late);
  const auto check = [&](const auto& server, double since) {
    CHECK_THAT(server.posterior(0).alpha(), close_to(1 + 100 * since));  // 100 × 0.9 + 10
    CHECK_THAT(server.posterior(0).beta(),
               close_to(1 + (restarts ? 16 * std::pow(0.9, missed + 1) * since : 0)));
  };
  if (contact == 0) {
    late.merge(hub);
    check(late, 1);
  } else {
    hub.merge(message);
    check(hub, 1);
  }
  decay(hub, third, late);
  decay(hub, third, late);
  third.merge(message);  // which is stale by now
  if (contact != 2) {    // else the late server is never heard from again
    late.merge(third);
    hub.merge(late);
    check(late, 0.81);
  }
  hub.merge(third);
  third.merge(hub);
  check(hub, 0.81);
  check(third, 0.81);
}

TEST_CASE("A server that only sends keeps the date of its first contact") {
  Bandit hub{coin, 1, Server{"hub"}};
  Bandit worker{coin, 1, Server{"worker"}};
  hub.decay(0.5);
  hub.decay(0.5);
  worker.observe(0, true, Weight{16});
  hub.merge(worker);
  worker.observe(0, true, Weight{16});
  const auto delayed = restarted(worker);
  hub.decay(0.5);
  hub.decay(0.5);
  hub.merge(delayed);
  CHECK(hub.posterior(0) == Beta{9, 1});
}

TEST_CASE("An outlier that was withdrawn after a restart stays out through decays") {
  Model level{NormalInverseGamma{20, 1, InverseGamma{1, Scale{0.01}}}, likelihood::Normal{}};
  const double outlier = GENERATE(2147483647.0, 3.4e38);
  Bandit east{level, 1, Server{"east"}};
  Bandit west{level, 1, Server{"west"}};
  const auto observe = [&](auto& server, double x) {
    server.observe(0, x);
    level.observe(x);
  };
  const auto decay = [&] {
    for (int i = 0; i < 5; ++i) {
      east.decay(0.97);
      west.decay(0.97);
      level.decay(0.97);
    }
  };
  const auto check = [&] {
    east.merge(west);
    west.merge(east);
    CHECK_THAT(east.posterior(0).scale(), close_to(level.posterior().scale(), 1e-9));
    CHECK_THAT(west.posterior(0).scale(), close_to(level.posterior().scale(), 1e-9));
  };
  for (int i = 0; i < 100; ++i) {
    observe(east, 20 + 0.1 * (i % 7));
  }
  east.observe(0, outlier);
  const auto first_save = restarted(east);
  Bandit lost = east;
  east = first_save;
  east.forget(0, outlier);
  west.merge(east);
  decay();
  CHECK_THAT(predictive(west.posterior(0)).stddev(), WithinAbs(0.205401, 1e-6));
  check();

  // A later restart loses a reward, which a merge brings back.
  observe(east, 20.3);
  const auto second_save = restarted(east);
  observe(east, 20.5);
  west.merge(east);
  east = second_save;
  observe(east, 19.9);
  decay();
  check();

  // Rewards that were lost from the outlier's own session are told from it only by subtraction.
  lost.observe(0, 20.1);
  level.observe(20.1, Weight{std::pow(0.97, 10)});
  west.merge(lost);
  check();
  lost.decay(0.97);
  lost.observe(0, 20.2);
  const auto before = west;
  CHECK_THROWS_WITH(west.merge(lost), says("withdrew an outlier after a restart"));
  CHECK(west == before);
}

TEST_CASE("A server withdraws an outlier, also from before its restart") {
  const Model level{NormalInverseGamma{20, 1, InverseGamma{1, Scale{0.01}}}, likelihood::Normal{}};
  const std::vector values{20.1, 20.4, 19.8};
  Bandit east{level, 1, Server{"east"}};
  Bandit west{level, 1, Server{"west"}};
  east.observe(0, values);
  east.observe(0, 2147483647.0);
  Bandit copy = east;
  east.observe(0, 20.0);
  copy.forget(0, 2147483647.0);
  west.merge(east);
  west.merge(copy);
  CHECK_THAT(west.posterior(0).scale(),
             close_to(update(level.prior(), std::vector{20.1, 20.4, 19.8, 20.0}).scale(), 1e-9));
  east.forget(0, 2147483647.0);  // the same withdrawal, from the other history
  west.merge(east);
  CHECK_THAT(west.posterior(0).mean()[0], WithinAbs(20.06, 0.1));
}

TEST_CASE("Merged bandits count nothing twice") {
  Model warm = coin;
  warm.observe(true);
  Bandit one{warm, 2};
  Bandit two = one;
  one.observe(0, true);
  two.observe(0, false);
  two.observe(two.add_arm(), false);
  one.remove_arm(1);
  one.merge(two);
  CHECK(one.posterior(0) == Beta{3, 2});
  CHECK(one.arms() == std::vector<std::size_t>{0, 2});
  CHECK_THROWS_AS(one.merge(one), std::domain_error);
  CHECK_THROWS_AS(one.merge(Bandit{coin, 2}), std::domain_error);
  CHECK_THROWS_AS(one.merge(Bandit{Model{Beta{2, 2}, likelihood::Bernoulli{}}, 2}),
                  std::domain_error);

  // Named servers gossip at random, and end with what one bandit would have seen.
  std::vector servers{Bandit{coin, 3, Server{"a"}}, Bandit{coin, 3, Server{"b"}},
                      Bandit{coin, 3, Server{"c"}}};
  Bandit whole{coin, 3};
  std::mt19937_64 rng{9};
  for (int step = 0; step < 200; ++step) {
    const std::size_t own = rng() % 3;
    const std::size_t arm = rng() % 3;
    servers[own].observe(arm, step % 3 == 0);
    whole.observe(arm, step % 3 == 0);
    servers[own].merge(servers[(own + 1 + rng() % 2) % 3]);
  }
  servers[0].merge(servers[1]);
  servers[0].merge(servers[2]);
  for (const std::size_t arm : whole.arms()) {
    CHECK(servers[0].posterior(arm) == whole.posterior(arm));
  }
}
