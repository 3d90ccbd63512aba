// Servers beside one central bandit that sees every reward and every decay.
#include <array>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/failing_allocations.hpp"
#include "support/restart.hpp"

using namespace conjugate;

namespace fleet {
namespace {

using Coins = Bandit<Beta<>, likelihood::Bernoulli>;
constexpr std::size_t arms = 3;
constexpr double factor = 0.9;

/// Three servers that keep one schedule of decays, and merge and restart at random.
class Simulation {
 public:
  explicit Simulation(unsigned seed) : rng_{seed} {
    for (std::size_t i = 0; i < 3; ++i) {
      live_.emplace_back(start_, arms, Server{std::to_string(i)});
      saves_.at(i).push_back(live_[i]);
      observe(i);
    }
  }

  void step() {
    const std::size_t i = rng_() % 3;
    const std::size_t event = rng_() % 12;
    if (event < 3) {
      observe(i);
    } else if (event < 5) {
      live_[i].merge(live_[peer_of(i)]);
    } else if (event == 5) {
      const Coins& stale = any_save(rng_() % 3);
      live_[i].merge(stale);
    } else if (event < 8) {
      decay();
    } else if (event == 8) {
      saves_.at(i).push_back(live_[i]);
    } else if (event == 9) {
      restart(i);
    } else {
      forget(i);
    }
  }

  void check() {
    live_[0].merge(live_[1]);
    live_[0].merge(live_[2]);
    live_[1].merge(live_[0]);
    live_[2].merge(live_[1]);
    for (const Coins& server : live_) {
      for (const std::size_t arm : central_.arms()) {
        REQUIRE_THAT(server.posterior(arm).alpha(), close_to(central_.posterior(arm).alpha()));
        REQUIRE_THAT(server.posterior(arm).beta(), close_to(central_.posterior(arm).beta()));
      }
    }
  }

 private:
  struct Reward {
    std::size_t arm;
    int value;
    double weight;
  };

  std::size_t peer_of(std::size_t i) { return (i + 1 + rng_() % 2) % 3; }
  const Coins& any_save(std::size_t i) { return saves_.at(i)[rng_() % saves_.at(i).size()]; }

  void observe(std::size_t i) {
    const Reward reward{rng_() % arms, static_cast<int>(rng_() % 2), 1};
    rewards_.at(i).push_back(reward);
    live_[i].observe(reward.arm, reward.value);
    central_.observe(reward.arm, reward.value);
  }

  void forget(std::size_t i) {
    if (std::vector<Reward>& own = rewards_.at(i); !own.empty()) {
      std::swap(own[rng_() % own.size()], own.back());
      live_[i].forget(own.back().arm, own.back().value, Weight{own.back().weight});
      central_.forget(own.back().arm, own.back().value, Weight{own.back().weight});
      own.pop_back();
    }
  }

  /// The servers decay one after another, and merge in between.
  void decay() {
    const std::size_t first = rng_() % 3;
    for (std::size_t k = 0; k < 3; ++k) {
      live_[(first + k) % 3].decay(factor);
      if (const std::size_t i = rng_() % 6; i < 3) {
        live_[i].merge(live_[peer_of(i)]);
      }
      for (Reward& reward : rewards_.at(k)) {
        reward.weight *= factor;
      }
    }
    central_.decay(factor);
  }

  /// From any save, or from nothing. A peer has all its rewards, and it merges that peer first.
  void restart(std::size_t i) {
    Coins& peer = live_[peer_of(i)];
    peer.merge(live_[i]);
    live_[i] = rng_() % 4 == 0 ? saves_.at(i).front() : restarted(any_save(i));
    live_[i].merge(peer);
  }

  std::mt19937_64 rng_;
  Model<Beta<>, likelihood::Bernoulli> start_{Beta{1, 1}, likelihood::Bernoulli{}};
  Coins central_{start_, arms};
  std::vector<Coins> live_;
  std::array<std::vector<Coins>, 3> saves_;
  std::array<std::vector<Reward>, 3> rewards_;  // that each server may still withdraw
};

}  // namespace
}  // namespace fleet

TEST_CASE("Servers that decay, merge, withdraw and restart agree with a central bandit") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    fleet::Simulation simulation{seed};
    for (int step = 0; step < (seed % 50 == 0 ? 300 : 20); ++step) {
      simulation.step();
    }
    simulation.check();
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
