/// \file
/// Thompson sampling: each arm is chosen with the probability that its mean reward is the greatest.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/distributions/algorithms/batch_sample.hpp>
#include <conjugate/sequential/detail/arm_set.hpp>
#include <conjugate/sequential/detail/decay_clock.hpp>
#include <conjugate/sequential/detail/replicated_summary.hpp>
#include <conjugate/sequential/detail/rewards.hpp>
#include <conjugate/sequential/detail/session.hpp>

namespace conjugate {

/// The name under which a bandit's own rewards are known to those that merge it.
struct Server {
  std::string name;
};

/// A member that throws leaves the bandit as it was. Wherever one takes rewards, that is one
/// observation or a range of them, and they may come at any time. A bandit that has been moved from
/// refuses to be used until it is assigned to.
template <class Prior, Likelihood L, std::totally_ordered Arm = std::size_t>
class Bandit {
  /// What draws the mean reward of an arm.
  using Sampler = decltype(detail::reward_distribution(
      std::declval<typename Model<Prior, L>::posterior_type>(),
      std::declval<typename Model<Prior, L>::likelihood_type>()));

 public:
  static constexpr std::string_view name = "Bandit";
  using model_type = Model<Prior, L>;
  using arm_type = Arm;

  /// Each arm starts as `start`, whose posterior must be proper. They are numbered from 0.
  template <std::integral Count>
    requires std::integral<Arm>
  Bandit(model_type start, Count arms, Server server = {})
      : Bandit{std::move(start), std::vector<Arm>{}, std::move(server)} {
    if (!detail::is_count(arms) || std::cmp_greater(arms, max_arms)) {
      Status{arms, "it must be from 0 to {}", max_arms}.in("the number of arms").require(name);
    }
    for (Count arm = 0; arm < arms; ++arm) {
      add_arm(arm);
    }
  }

  /// The arms have names, of any ordered type.
  template <std::ranges::input_range Names>
    requires detail::NamesArm<detail::Element<Names>, Arm>
  Bandit(model_type start, Names&& arms, Server server = {})
      : start_{std::move(start)},
        untried_{sampler_after(Summary{start_.likelihood()})},
        server_{std::move(server.name)} {
    for (const detail::Element<Names>& arm : arms) {
      add_arm(arm);
    }
  }

  Bandit(const Bandit&) = default;
  Bandit(Bandit&&) = default;             // NOLINT(*-noexcept-move-*): as the model's is
  Bandit& operator=(Bandit&&) = default;  // NOLINT(*-noexcept-move-*)
  ~Bandit() = default;

  Bandit& operator=(const Bandit& other) {
    *this = Bandit{other};
    return *this;
  }

  /// In the order in which they were added.
  [[nodiscard]] const std::vector<Arm>& arms() const& noexcept { return arms_.list(); }
  [[nodiscard]] std::vector<Arm> arms() const&& { return arms_.list(); }
  [[nodiscard]] std::size_t size() const noexcept { return arms().size(); }

  /// The start, with all the rewards of an arm.
  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] model_type model(const Key& arm) const {
    const std::size_t place = place_of(arm);
    model_type model = start_;
    model.merge(rewards_[place].total());
    return model;
  }

  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] typename model_type::posterior_type posterior(const Key& arm) const {
    return posterior_after(rewards_[place_of(arm)].total());
  }

  /// The arm whose drawn mean reward is the greatest. It allocates nothing but the copy of that
  /// arm.
  template <RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator>
  Arm choose(Generator& generator) const {
    require_arms();
    using Draw = typename Sampler::value_type;
    std::array<Draw, 1024> buffer;
    detail::Leader<Draw> leader;
    for (std::size_t first = 0; first < size(); first += buffer.size()) {
      std::span<Draw> draws(buffer.data(), std::min(buffer.size(), size() - first));
      detail::draw_each(
          &samplers_[first], [](const Sampler* sampler) -> const Sampler& { return *sampler; },
          generator, draws, detail::simd::best_instruction_set());
      leader.offer_all(first, draws, generator);
    }
    return arms()[leader.index()];
  }

  /// The same where the reward depends on a context, such as the predictors of a regression.
  template <std::ranges::forward_range Row, RandomGenerator Generator>
    requires NumberRange<const Row> && detail::DrawnWith<Sampler, Generator, Row>
  Arm choose(const Row& context, Generator& generator) const {
    require_arms();
    std::int64_t index = 0;
    for (const auto value : context) {
      check_finite(value).in("predictor").at(index++).require(name);
    }
    detail::Leader<long double> leader;
    for (std::size_t i = 0; i < size(); ++i) {
      const auto& reward = detail::drawn_component(samplers_[i], generator);
      leader.offer(i, reward.sample(context, generator), generator);
    }
    return arms()[leader.index()];
  }

  /// A `Weight` may follow the rewards.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
  void observe(const Key& arm, Data&& rewards, Weight<W>... weight) {
    add(place_of(arm), [&](Summary& summary) -> void { summary.add(rewards, weight...); });
  }

  /// Adds rewards that are already summarised.
  template <detail::NamesArm<Arm> Key>
  void observe(const Key& arm, const typename model_type::summary_type& rewards) {
    add(place_of(arm), [&](Summary& summary) -> void { summary += rewards; });
  }

  /// Withdraws rewards that this bandit or its server observed. After a decay, give the weight that
  /// they have left.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
    requires Removable<L>
  void forget(const Key& arm, Data&& rewards, Weight<W>... weight) {
    const std::size_t place = place_of(arm);
    Summary withdrawn{start_.likelihood()};
    withdrawn.add(rewards, weight...);
    commit(place, rewards_[place].own().withdrawal(next_session(), withdrawn, start_.prior()));
  }

  /// Multiplies the weight of every reward by a factor from 0 to 1, so all arms drift to the start.
  /// If a merge from a server that was one decay ahead has already done so, it is not done twice.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    mark_.require_unmoved(name);
    check_probability(factor).in("the decay factor").require(name);
    detail::DecayClock clock = clock_;
    const auto owed = clock.decay(static_cast<typename Summary::real_type>(factor));
    if (owed < 1) {
      std::vector<ReplicatedSummary> decayed = rewards_;
      for (ReplicatedSummary& rewards : decayed) {
        rewards.decay(owed);
      }
      set_rewards(std::move(decayed));
    }
    clock_ = clock;
  }

  template <detail::NamesArm<Arm> Key>
  void add_arm(const Key& key) {
    mark_.require_unmoved(name);
    ReplicatedSummary rewards{Replica{server_, start_.likelihood()}};
    Sampler sampler = untried_;
    detail::make_room(rewards_, size() + 1);
    detail::make_room(samplers_, size() + 1);
    arms_.add(key);  // nothing after this can fail
    rewards_.push_back(std::move(rewards));
    samplers_.push_back(std::move(sampler));
  }

  /// Adds the arm numbered one above any so far, and returns it.
  Arm add_arm()
    requires std::integral<Arm>
  {
    add_arm(arms_.next_number());
    return arms().back();
  }

  /// Its rewards go with it. A merge passes the removal on, and only `add_arm` brings the arm back.
  template <detail::NamesArm<Arm> Key>
  void remove_arm(const Key& arm) {
    const std::size_t place = place_of(arm);
    arms_.remove(place);
    rewards_.erase(rewards_.begin() + static_cast<std::ptrdiff_t>(place));
    samplers_.erase(samplers_.begin() + static_cast<std::ptrdiff_t>(place));
  }

  /// Takes in the rewards, the new arms and the removals of a bandit with the same start, which
  /// counts once. The rewards of a `Server` also count once, however often and by whatever route
  /// they arrive, and are decayed as far as either bandit has got, but not by the decays that their
  /// server missed before it started. Those of a bandit with no name are added as they are.
  void merge(const Bandit& other) {
    mark_.require_unmoved(name);
    other.mark_.require_unmoved(name);
    detail::refuse_if(&other == this, name, "a bandit cannot merge itself");
    model_type{start_}.merge(other.start_);  // it throws if the priors or the likelihoods differ
    if constexpr (std::equality_comparable<Summary>) {
      detail::refuse_if(start_.summary() != other.start_.summary(), name,
                        "bandits that started from different data cannot be merged");
    }
    Bandit merged = *this;
    if (!other.server_.empty() ||
        std::ranges::any_of(other.rewards_, &ReplicatedSummary::has_peers)) {
      const detail::Lag lag = merged.clock_.merge(other.clock_);
      for (ReplicatedSummary& rewards : merged.rewards_) {
        rewards.catch_up(lag);
      }
    }
    merged.merge_removals(other);
    merged.merge_rewards(other, other.clock_.lag_behind(clock_));
    merged.set_rewards(std::move(merged.rewards_));
    *this = std::move(merged);
  }

  [[nodiscard]] Fields<
      Field<"start", model_type>, Field<"server", std::string>, Field<"arms", std::vector<Arm>>,
      Field<"rewards", std::vector<detail::ReplicatedSummary<typename model_type::summary_type>>>,
      ComputedField<"removals", std::vector<detail::Removal<Arm>>>,
      HiddenField<"decay", detail::DecayClock>>
  fields() const {
    mark_.require_unmoved(name);
    return {start_, server_, arms(), rewards_, arms_.removals(), clock_};
  }

 private:
  friend detail::Restorer;
  using Summary = typename model_type::summary_type;
  using Replica = detail::Replica<Summary>;
  using ReplicatedSummary = detail::ReplicatedSummary<Summary>;

  static constexpr std::int64_t max_arms = 10'000'000;

  static Bandit from_fields(model_type start, std::string server, const std::vector<Arm>& arms,
                            std::vector<ReplicatedSummary> rewards,
                            const std::vector<detail::Removal<Arm>>& removals,
                            detail::DecayClock clock) {
    Bandit bandit{std::move(start), arms, Server{std::move(server)}};
    detail::require_saved(rewards.size() == arms.size(), "rewards", "be as many as the arms");
    for (std::size_t i = 0; i < arms.size(); ++i) {
      detail::require_saved(rewards[i].own().server() == bandit.server_, "server",
                            "be that of each arm's own rewards");
      detail::check_same(bandit.start_.likelihood(), rewards[i].total().likelihood()).require(name);
    }
    for (const detail::Removal<Arm>& removal : removals) {
      detail::require_saved(removal.count > 0 && removal.count >> 62U == 0 &&
                                bandit.arms_.removals_of(removal.arm) == 0,
                            "removals", "name each arm once, with a count from 1 to 2^62");
      bandit.arms_.set_removals(removal);
    }
    bandit.set_rewards(std::move(rewards));
    bandit.clock_ = clock;
    return bandit;
  }

  template <class Key>
  [[nodiscard]] std::size_t place_of(const Key& arm) const {
    mark_.require_unmoved(name);
    return arms_.place_of(arm);
  }

  void require_arms() const {
    if (size() == 0) {
      mark_.require_unmoved(name);
      Status{"there is no arm to choose"}.require(name);
    }
  }

  [[nodiscard]] typename model_type::posterior_type posterior_after(const Summary& rewards) const {
    return start_.summary().count() == 0 ? update(start_.prior(), rewards)
                                         : update(start_.prior(), start_.summary() + rewards);
  }

  [[nodiscard]] Sampler sampler_after(const Summary& rewards) const {
    return detail::reward_distribution(posterior_after(rewards), start_.likelihood());
  }

  std::int64_t next_session() { return server_.empty() ? 0 : session_.next_write(); }

  template <std::invocable<Summary&> Add>
  void add(std::size_t place, Add add_to) {
    commit(place, rewards_[place].own().addition(next_session(), add_to));
  }

  void commit(std::size_t place, typename Replica::Change&& change) {
    Sampler sampler = sampler_after(rewards_[place].total_with(change.total));
    const std::int64_t session = change.session.id;
    rewards_[place].commit(std::move(change));
    samplers_[place] = std::move(sampler);
    clock_.write(server_.empty() ? std::nullopt : std::optional{session});
  }

  void set_rewards(std::vector<ReplicatedSummary> all) {
    std::vector<Sampler> samplers;
    samplers.reserve(size());
    for (const ReplicatedSummary& rewards : all) {
      samplers.push_back(sampler_after(rewards.total()));
    }
    rewards_ = std::move(all);
    samplers_ = std::move(samplers);
  }

  void merge_removals(const Bandit& other) {
    for (const detail::Removal<Arm>& removal : other.arms_.removals()) {
      if (removal.count > arms_.removals_of(removal.arm)) {
        if (arms_.find(removal.arm)) {
          remove_arm(removal.arm);
        }
        arms_.set_removals(removal);
      }
    }
  }

  void merge_rewards(const Bandit& other, const detail::Lag& lag) {
    for (std::size_t i = 0; i < other.size(); ++i) {
      const Arm& arm = other.arms()[i];
      if (arms_.removals_of(arm) > other.arms_.removals_of(arm)) {
        continue;
      }
      if (!arms_.find(arm)) {
        add_arm(arm);
      }
      rewards_[place_of(arm)].merge(other.rewards_[i], lag, start_.prior());
      if (const Summary& theirs = other.rewards_[i].own().rewards();
          other.server_.empty() && theirs.count() > 0) {
        observe(arm, theirs);
      }
    }
  }

  model_type start_;
  Sampler untried_;
  std::string server_;
  detail::Session<> session_;
  detail::DecayClock clock_;
  detail::ArmSet<Arm> arms_;
  std::vector<ReplicatedSummary> rewards_;  // for each arm
  std::vector<Sampler> samplers_;           // for each arm
  detail::MoveMark mark_;
};

template <class Prior, class L, std::integral Count>
Bandit(Model<Prior, L>, Count, Server = {}) -> Bandit<Prior, L>;

template <class Prior, class L, std::ranges::input_range Names>
Bandit(Model<Prior, L>, Names&&, Server = {})
    -> Bandit<Prior, L, detail::ArmNamedBy<detail::Element<Names>>>;

}  // namespace conjugate
