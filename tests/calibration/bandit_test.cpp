// Servers beside one central bandit that sees every reward and every decay.
#include <array>
#include <random>
#include <set>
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

TEST_CASE("Through crashes and old saves, each reward that survives counts once") {
  // Each copy of a server carries the set of rewards that it should know of.
  using Known = std::pair<fleet::Coins, std::set<int>>;
  const auto merge = [](Known& own, const Known& other) {
    REQUIRE(own.first.merge(other.first) == 0);
    own.second.insert(other.second.begin(), other.second.end());
  };
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 rng{seed};
    std::vector<Known> live;
    std::vector<std::vector<Known>> saves;
    for (int i = 0; i < 4; ++i) {
      live.push_back({{Model{Beta{1, 1}, likelihood::Bernoulli{}}, 5, Server{std::to_string(i)},
                       HalfLife{300}},
                      {}});
      saves.push_back({live.back()});
    }
    // A long run restarts each server some 40 times. What it knew has then reached a peer.
    const bool is_long = seed < 2;
    const int steps = 200 + 1300 * static_cast<int>(is_long);
    for (int step = 0; step < steps; ++step) {
      const std::size_t i = rng() % 4;
      Known& peer = live[(i + 1 + rng() % 3) % 4];
      if (const auto event = rng() % 10; event < 5) {
        live[i].first.observe(step % 5, step % 3 == 0, Timestamp{step - step % 7 * 20});
        live[i].second.insert(step);
      } else if (event < 8) {
        merge(live[i], peer);
      } else if (event == 8) {
        saves[i].push_back(live[i]);
      } else {
        is_long ? merge(peer, live[i]) : void();
        live[i] = saves[i][rng() % saves[i].size()];
        live[i].first = restarted(live[i].first);
      }
    }
    for (const std::size_t i : {0U, 1U, 2U, 3U, 0U, 1U}) {
      merge(live[(i + 1) % 4], live[i]);
    }
    for (auto& [bandit, rewards] : live) {
      bandit.advance(Timestamp{steps});
      std::array<double, 5> counts{};
      for (const int step : rewards) {
        counts.at(static_cast<std::size_t>(step % 5)) +=
            std::exp2((step - step % 7 * 20 - steps) / 300.0);
      }
      REQUIRE(rewards == live[0].second);
      for (const std::size_t arm : bandit.arms()) {
        REQUIRE_THAT(bandit.model(arm).summary().count(), close_to(counts.at(arm)));
      }
    }
  }
}

TEST_CASE("A bandit's state stops growing as its servers restart") {
  const Model start{Beta{1, 1}, likelihood::Bernoulli{}};
  fleet::Coins hub{start, 10, Server{"hub"}};
  fleet::Coins worker{start, 10, Server{"worker"}};
  std::vector<std::size_t> sizes;
  for (int restart = 1; restart <= 400; ++restart) {
    // It sends more than it has saved, and never hears back.
    worker.observe(restart % 10, true);
    const fleet::Coins save = restarted(worker);
    worker.observe(0, false);
    if (restart % 2 == 0) {
      worker.forget((restart - 1) % 10, true);
    }
    REQUIRE(hub.merge(worker) == 0);
    worker = save;
    sizes.push_back(detail::to_bytes(hub).size());
  }
  CHECK(hub.posterior(0) == Beta{41, 401});
  CHECK(hub.posterior(1) == Beta{1, 1});
  CHECK(sizes[399] == sizes[299]);
}

TEST_CASE("A merge counts what it must leave out, after a long partition") {
  const Model start{Beta{1, 1}, likelihood::Bernoulli{}};
  std::vector hubs{fleet::Coins{start, 1, Server{"east"}}, fleet::Coins{start, 1, Server{"west"}}};
  fleet::Coins first{start, 1, Server{"worker"}};
  const bool shares_a_session = GENERATE(false, true);
  if (shares_a_session) {
    first.observe(0, false);
  }
  for (std::size_t restart = 0; restart < 40; ++restart) {
    fleet::Coins worker = restarted(first);
    worker.observe(0, true);
    hubs[restart % 2].merge(worker);
  }
  const std::int64_t left_out = hubs[0].merge(hubs[1]);
  CHECK(left_out == (shares_a_session ? 4 : 0));
  CHECK(hubs[0].posterior(0).alpha() == static_cast<double>(41 - left_out));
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
  bandit.decay(0.25);
  bandit.decay(0.9);
  check([&](auto& own) { own.observe(name + "a", 1); });
  bandit = restarted(bandit);
  check([&](auto& own) { own.forget(name + "a", 1); });
  check([&](auto& own) { own = other; });

  // A merge of plain sums is made in place.
  const Model rate{Gamma{1, Rate{1}}, likelihood::Poisson{Exposure{0.1}}};
  Bandit east{rate, 20, Server{"east"}};
  Bandit west{rate, 20, Server{"west"}};
  for (const std::size_t arm : west.arms()) {
    east.observe(arm / 2, 1);
    west.observe(arm, std::vector{2, 3, 0});
  }
  west.decay(0.9);
  CHECK(fail_each_allocation(
            east, [&](auto& own) { own.merge(west); },
            [&](auto& failed) { REQUIRE((failed == east)); }) > 0);
}
