// Servers beside a plain list of all that has happened to them.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/failing_allocations.hpp"

using namespace conjugate;

namespace fleet {
namespace {

using Coins = Bandit<Beta<>, likelihood::Bernoulli>;
constexpr std::size_t arms = 3;
constexpr double factor = 0.9;

Coins started(std::size_t server) {
  return {Model{Beta{1, 1}, likelihood::Bernoulli{}}, arms, Server{std::to_string(server)}};
}

/// The weight of a reward is factor^(decays now − decays when it was observed).
struct Reward {
  std::size_t arm;
  bool success;
  int decays;
};

/// A bandit, with the rewards that it should know of and the decays that it should have applied.
struct Replica {
  Coins bandit;
  std::vector<bool> knows = std::vector<bool>(1000);
  int called = 0;
  int applied = 0;
  bool has_last_arm = true;
};

class Simulation {
 public:
  explicit Simulation(unsigned seed) : rng_{seed} {
    for (std::size_t i = 0; i < 3; ++i) {
      live_.push_back({started(i)});
      saves_.at(i).push_back(live_[i]);
    }
  }

  void step(bool may_remove) {
    const std::size_t i = rng_() % 3;
    Replica& own = live_[i];
    const std::size_t event = rng_() % 20;
    if (event < 9) {
      observe(i);
    } else if (event < 14) {
      merge(i, live_[(i + 1 + rng_() % 2) % 3]);
    } else if (event == 14) {
      merge(i, any_save(rng_() % 3));
    } else if (event < 17) {
      own.bandit.decay(factor);
      own.applied = std::max(own.applied, ++own.called);
    } else if (event == 17) {
      saves_.at(i).push_back(own);
    } else if (event == 18) {
      own = any_save(i);  // the first is a restart from nothing
    } else if (may_remove && own.has_last_arm) {
      own.bandit.remove_arm(arms - 1);
      own.has_last_arm = false;
    }
    check(own);
  }

 private:
  const Replica& any_save(std::size_t i) { return saves_.at(i)[rng_() % saves_.at(i).size()]; }

  void observe(std::size_t i) {
    Replica& own = live_[i];
    own.knows[rewards_.size()] = true;
    rewards_.push_back({rng_() % own.bandit.size(), rng_() % 2 == 0, own.applied});
    servers_.push_back(i);
    own.bandit.observe(rewards_.back().arm, rewards_.back().success);
  }

  void merge(std::size_t i, const Replica& other) {
    Replica& own = live_[i];
    own.bandit.merge(other.bandit);
    own.applied = std::max(own.applied, other.applied);
    own.has_last_arm = own.has_last_arm && other.has_last_arm;
    bool restarted = false;
    for (std::size_t k = 0; k < rewards_.size(); ++k) {
      if (other.knows[k] && !own.knows[k]) {
        own.knows[k] = true;
        restarted = restarted || (servers_[k] == i && rewards_[k].arm < own.bandit.size());
      }
    }
    if (restarted || own.applied - own.called > 16) {
      own.called = own.applied;
    }
  }

  void check(const Replica& own) const {
    REQUIRE(own.bandit.size() == (own.has_last_arm ? arms : arms - 1));
    std::array<std::array<double, 2>, arms> sums{};
    for (std::size_t k = 0; k < rewards_.size(); ++k) {
      const auto [arm, success, decays] = rewards_[k];
      sums.at(arm).at(success ? 0 : 1) += own.knows[k] ? std::pow(factor, own.applied - decays) : 0;
    }
    for (const std::size_t arm : own.bandit.arms()) {
      REQUIRE_THAT(own.bandit.posterior(arm).alpha(), close_to(1 + sums.at(arm)[0]));
      REQUIRE_THAT(own.bandit.posterior(arm).beta(), close_to(1 + sums.at(arm)[1]));
    }
  }

  std::mt19937_64 rng_;
  std::vector<Replica> live_;
  std::array<std::vector<Replica>, 3> saves_;
  std::vector<Reward> rewards_;
  std::vector<std::size_t> servers_;  // that observed each reward
};

}  // namespace
}  // namespace fleet

TEST_CASE("Servers that decay, merge and restart in any order count each reward once") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  fleet::Simulation simulation{seed};
  for (int step = 0; step < 500; ++step) {
    CAPTURE(seed, step);
    simulation.step(step > 350);
  }
}

TEST_CASE("A failed allocation leaves a bandit as it was") {
  const Model start{Dirichlet{1, 1, 1}, likelihood::Categorical{3}};
  const std::string name(30, 'x');  // too long to be kept in place
  Bandit bandit{start, std::vector{name + "a", name + "b"},
                Server{GENERATE(std::string{}, std::string(30, 's'))}};
  Bandit other{start, std::vector{name + "a", name + "b", name + "c"}, Server{"other"}};
  other.observe(name + "c", 1);
  other.remove_arm(name + "b");
  other.decay(0.5);
  const auto check = [&](auto change) {
    auto after = bandit;
    change(after);
    CHECK(fail_each_allocation(bandit, change, [&](auto& failed) {
            REQUIRE((failed == bandit));
            change(failed);
            REQUIRE((failed == after));
          }) > 0);
    bandit = after;
  };
  check([&](auto& own) { own.observe(name + "a", std::vector{0, 2}); });
  check([&](auto& own) { own.forget(name + "a", 2); });
  check([&](auto& own) { own.add_arm(name + "d"); });
  check([&](auto& own) { own.remove_arm(name + "d"); });
  check([&](auto& own) { own.add_arm(name + "d"); });
  check([&](auto& own) { own.merge(other); });
  check([&](auto& own) { own.decay(0.25); });
  check([&](auto& own) { own = other; });
}
