/// \file
/// Thompson sampling: each arm is chosen with the probability that its mean reward is the greatest.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/comparisons/prob_best.hpp>
#include <conjugate/sequential/bandit_options.hpp>
#include <conjugate/sequential/detail/arm_set.hpp>
#include <conjugate/sequential/detail/replicated_rewards.hpp>
#include <conjugate/sequential/detail/samplers.hpp>
#include <conjugate/sequential/detail/thompson.hpp>

namespace conjugate {

/// A member that throws leaves the bandit as it was. Wherever one takes rewards, that is one
/// observation, a range of them or a summary, and they may come at any time. Where the reward
/// depends on a context, such as the predictors of a regression, that comes before the generator.
template <class Prior, Likelihood L, std::totally_ordered Arm = std::size_t>
class Bandit {
 public:
  static constexpr std::string_view name = "Bandit";
  using model_type = Model<Prior, L>;
  using arm_type = Arm;

 private:
  using Posterior = typename model_type::posterior_type;
  using Fitted = typename model_type::likelihood_type;
  using Summary = typename model_type::summary_type;
  using Rewards = detail::ReplicatedRewards<Posterior, Fitted>;
  using Table = detail::RewardTable<Posterior, Fitted>;
  using Places = std::vector<detail::Dependent<std::size_t, L>>;
  using Probabilities = std::vector<typename model_type::real_type>;

  /// What draws the mean reward of an arm.
  using Sampler =
      decltype(detail::reward_distribution(std::declval<Posterior>(), std::declval<Fitted>()));

 public:
  /// Each arm starts as `start`, whose posterior must be proper. They are numbered from 0. A
  /// `Server` and a `HalfLife` may follow.
  template <std::integral Count, detail::OptionOf<detail::BanditOptions>... Options>
    requires std::integral<Arm>
  Bandit(model_type start, Count arms, Options... options)
      : Bandit{std::move(start), std::vector<Arm>{}, std::move(options)...} {
    if (!detail::is_count(arms) || std::cmp_greater(arms, max_arms)) {
      Status{arms, "it must be from 0 to {}", max_arms}.in("the number of arms").require(name);
    }
    for (Count arm = 0; arm < arms; ++arm) {
      add_arm(arm);
    }
  }

  /// The arms have names, of any ordered type.
  template <std::ranges::input_range Names, detail::OptionOf<detail::BanditOptions>... Options>
    requires detail::NamesArm<detail::Element<Names>, Arm>
  Bandit(model_type start, Names&& arms, Options... options)
      : Bandit{detail::options_from<detail::BanditOptions>(std::move(options)...),
               std::move(start)} {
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

  /// In the order in which they were added, but that the last takes the place of one that is
  /// removed.
  [[nodiscard]] const std::vector<Arm>& arms() const& noexcept { return arms_.list(); }
  [[nodiscard]] std::vector<Arm> arms() const&& { return arms_.list(); }
  [[nodiscard]] std::size_t size() const noexcept { return arms().size(); }

  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] bool contains(const Key& arm) const {
    return arm_set().find(arm).has_value();
  }

  /// The start, with all the rewards of an arm.
  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] model_type model(const Key& arm) const {
    const Summary rewards = rewards_of(arm_set().place_of(arm));
    model_type model = start_;
    model.merge(rewards);
    return model;
  }

  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] Posterior posterior(const Key& arm) const {
    const Summary rewards = rewards_of(arm_set().place_of(arm));
    return update(start_.prior(),
                  start_.summary().count() == 0 ? rewards : start_.summary() + rewards);
  }

  /// The arm whose drawn mean reward is the greatest.
  template <RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator>
  Arm choose(Generator& generator) const {
    return arms()[among(all()).best(generator)];
  }

  template <NumberRange Row, RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator, Row>
  Arm choose(const Row& context, Generator& generator) const {
    return arms()[among(all(), context).best(generator, context)];
  }

  /// The same among some arms. Those that have been removed are passed over.
  template <std::ranges::input_range Names = std::initializer_list<Arm>, RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator>
  Arm choose_among(Names&& eligible, Generator& generator) const {
    return arms()[among(places_of(eligible)).best(generator)];
  }

  template <std::ranges::input_range Names = std::initializer_list<Arm>, NumberRange Row,
            RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator, Row>
  Arm choose_among(Names&& eligible, const Row& context, Generator& generator) const {
    return arms()[among(places_of(eligible), context).best(generator, context)];
  }

  /// A slate: the arms of the greatest draws, the greatest first. It is short only if the arms are
  /// few.
  template <std::integral Count, RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator>
  std::vector<Arm> choose_top(Count count, Generator& generator) const {
    return slate(count, all(), generator);
  }

  template <std::integral Count, NumberRange Row, RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator, Row>
  std::vector<Arm> choose_top(Count count, const Row& context, Generator& generator) const {
    return slate(count, all(), generator, context);
  }

  template <std::integral Count, std::ranges::input_range Names = std::initializer_list<Arm>,
            RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator>
  std::vector<Arm> choose_top_among(Count count, Names&& eligible, Generator& generator) const {
    return slate(count, places_of(eligible), generator);
  }

  template <std::integral Count, std::ranges::input_range Names = std::initializer_list<Arm>,
            NumberRange Row, RandomGenerator Generator>
    requires detail::DrawnWith<Sampler, Generator, Row>
  std::vector<Arm> choose_top_among(Count count, Names&& eligible, const Row& context,
                                    Generator& generator) const {
    return slate(count, places_of(eligible), generator, context);
  }

  /// The probability with which `choose` picks each of `arms()`, in a context if it takes one.
  template <NumberRange... Row>
  [[nodiscard]] Probabilities propensities(const Row&... context) const {
    return chances(all(), context...);
  }

  /// The same for `choose_among`, with an entry for each name. A removed arm has 0.
  template <std::ranges::forward_range Names = std::initializer_list<Arm>, NumberRange... Row>
  [[nodiscard]] Probabilities propensities_among(const Names& eligible,
                                                 const Row&... context) const {
    const Places places = places_of(eligible);
    const Probabilities distinct = chances(places, context...);
    Probabilities each;
    for (const auto& arm : eligible) {
      const std::optional<std::size_t> place = arms_.find(arm);
      each.push_back(
          place ? distinct.begin()[std::ranges::lower_bound(places, *place) - places.begin()] : 0);
    }
    return each;
  }

  /// The share of so many slates that hold each of `arms()`. Its standard error is
  /// √(p (1 − p)/slates).
  template <std::integral Count, RandomGenerator Generator, NumberRange... Row>
    requires detail::DrawnWith<Sampler, Generator, Row...>
  Probabilities slate_propensities(Count count, std::int64_t slates, Generator& generator,
                                   const Row&... context) const {
    check_positive(slates).in("the number of slates").require(name);
    const auto thompson = among(all(), context...);
    std::vector<detail::Dependent<double, L>> shares(size());
    for (std::int64_t i = 0; i < slates; ++i) {
      for (const std::size_t place : thompson.top(slate_size(count), generator, context...)) {
        ++shares[place];
      }
    }
    std::ranges::for_each(
        shares, [slates](double& share) -> void { share /= static_cast<double>(slates); });
    return {shares.begin(), shares.end()};
  }

  /// A `Weight` and a `Timestamp` may follow the rewards. It is false, and changes nothing, if the
  /// arm has been removed. It throws for a name that was never an arm's.
  template <detail::NamesArm<Arm> Key, class Data,
            detail::OptionOf<detail::RewardOptions>... Options>
    requires DataOf<Data, L> || detail::AnySummary<Data>
  bool observe(const Key& arm, Data&& rewards, Options... options) {
    static_assert(Weighable<L> || sizeof...(Options) == 0, "this likelihood takes no weights");
    return change(arm, detail::options_from<detail::RewardOptions>(options...),
                  [&](std::size_t place, Wide weight, auto renew) -> void {
                    const auto add = [&](auto write) -> void { rewards_.add(place, write, renew); };
                    const auto many = [&](auto& all) -> void {
                      const Summary part = summary_of(all, weight);
                      add([&](Store& store, std::size_t k) -> void {
                        store.template change_by<false>(k, part.statistic()).require(L::name);
                      });
                    };
                    const auto one = [&](const auto& x) -> void {
                      add([&](Store& store, std::size_t k) -> void {
                        (weight == 1 ? store.template change<false>(k, x)
                                     : store.template change<false>(k, x, weight))
                            .require(L::name);
                      });
                    };
                    detail::one_or_many(start_.likelihood(), rewards, one, many);
                  });
  }

  /// Withdraws rewards that this bandit or its server observed, and is false as `observe` is. Give
  /// the `Timestamp` that they had. After a call of `decay`, give the `Weight` that they have left.
  template <detail::NamesArm<Arm> Key, class Data,
            detail::OptionOf<detail::RewardOptions>... Options>
    requires Removable<L> && (DataOf<Data, L> || detail::AnySummary<Data>)
  bool forget(const Key& arm, Data&& rewards, Options... options) {
    return change(arm, detail::options_from<detail::RewardOptions>(options...),
                  [&](std::size_t place, Wide weight, auto renew) -> void {
                    rewards_.withdraw(place, summary_of(rewards, weight).statistic(), renew);
                  });
  }

  /// Multiplies the weight of every reward by a factor from 0 to 1, so all arms drift to the start.
  /// If a merge from a server that was one decay ahead has already done so, it is not done twice.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    mark_.require_unmoved(name);
    rewards_.clock.decays.decay(
        detail::require_probability<double>(name, "the decay factor", factor));
    samplers_.expire(rewards_.clock.date());
  }

  /// Lets time pass with no reward. An earlier time changes nothing.
  void advance(Timestamp now) {
    mark_.require_unmoved(name);
    rewards_.clock.advance(now.value);
    samplers_.expire(rewards_.clock.date());
  }

  template <detail::NamesArm<Arm> Key>
  void add_arm(const Key& key) {
    mark_.require_unmoved(name);
    Sampler sampler = untried_;
    samplers_.reserve(size() + 1);
    rewards_.table.add_arm();
    detail::ScopeExit undo{[this]() -> void { rewards_.table.remove_arm(size()); }};
    arms_.add(key);  // nothing after this can fail
    undo.is_armed = false;
    samplers_.push_back(std::move(sampler), rewards_.clock.date());
  }

  /// Adds the arm numbered one above any so far, and returns it.
  Arm add_arm()
    requires std::integral<Arm>
  {
    add_arm(arms_.next_number());
    return arms().back();
  }

  /// Its rewards go with it. A merge passes the removal on, and only `add_arm` brings the arm back.
  /// It is false if the arm had been removed already.
  template <detail::NamesArm<Arm> Key>
  bool remove_arm(const Key& arm) {
    const std::optional<std::size_t> place = arm_set().find_known(arm);
    if (place) {
      arms_.remove(*place);
      rewards_.table.remove_arm(*place);
      samplers_.remove(*place);
    }
    return place.has_value();
  }

  /// Takes in the rewards, the new arms and the removals of a bandit with the same start, which
  /// counts once. The rewards of a `Server` also count once, however often and by whatever route
  /// they arrive. Those of a bandit with no name are added as they are.
  ///
  /// It returns the number of calls of `observe` and `forget` that it had to leave out. That is 0
  /// unless both bandits hold news of a server that is over 16 of its restarts old.
  std::int64_t merge(const Bandit& other) {
    require_mergeable(other);
    detail::ArmMerge<Arm, typename Table::Index> arms{arms_, other.arms_};
    const std::size_t count = size() + arms.added - arms.removed.size();
    typename Rewards::Plan plan = rewards_.plan_merge(other.rewards_, count);
    // Samplers that need no allocation can wait for the next choice.
    if (std::is_trivially_copyable_v<Sampler> && !arms.changed &&
        rewards_.reserve_for(other.rewards_, plan)) {
      rewards_.merge(other.rewards_, arms.places, plan);
      samplers_.expire(plan.is_arm_changed);
      return plan.join.changes_left_out;
    }
    Rewards rewards = rewards_;
    std::ranges::for_each(arms.removed,
                          [&](std::size_t place) -> void { rewards.table.remove_arm(place); });
    for (std::size_t i = 0; i < arms.added; ++i) {
      rewards.table.add_arm();
    }
    rewards.merge(other.rewards_, arms.places, plan);
    samplers_ = samplers_for(rewards, count);
    rewards_ = std::move(rewards);
    if (arms.changed) {
      arms_ = std::move(*arms.changed);
    }
    return plan.join.changes_left_out;
  }

  /// How the rewards fall into sessions does not matter.
  friend bool operator==(const Bandit& a, const Bandit& b)
    requires std::equality_comparable<model_type>
  {
    return detail::same_fields(a.settings(), b.settings()) &&
           std::ranges::all_of(
               a.all(), [&](std::size_t i) -> bool { return a.rewards_of(i) == b.rewards_of(i); });
  }

  [[nodiscard]] Fields<Field<"start", model_type>, Field<"server", std::string>,
                       Field<"arms", std::vector<Arm>>,
                       ComputedField<"removals", std::vector<detail::Removal<Arm>>>,
                       HiddenField<"clock", detail::RewardClock>,
                       Field<"sessions", std::vector<typename Rewards::Record>>,
                       ComputedField<"rewards", detail::SavedEntries<Posterior, Fitted>>>
  fields() const {
    return {start_,         rewards_.server(),  arms(),          arm_set().removals(),
            rewards_.clock, rewards_.records(), rewards_.saved()};
  }

 private:
  friend detail::Restorer;
  using Store = detail::ModelStore<Posterior, Fitted>;
  using Wide = typename Summary::real_type;

  static constexpr std::int64_t max_arms = 10'000'000;

  Bandit(detail::BanditOptions options, model_type start)
      : start_{std::move(start)},
        rewards_{start_.posterior(), start_.likelihood(), std::move(options.server),
                 options.half_life},
        untried_{detail::reward_distribution(start_.posterior(), start_.likelihood())} {
    detail::refuse_if(options.half_life && !Weighable<L>, name,
                      "a half-life needs a likelihood that takes weights");
  }

  static Bandit from_fields(model_type start, std::string server, const std::vector<Arm>& arms,
                            const std::vector<detail::Removal<Arm>>& removals,
                            detail::RewardClock clock,
                            std::vector<typename Rewards::Record> sessions,
                            const detail::SavedEntries<Posterior, Fitted>& rewards) {
    Bandit bandit{std::move(start), arms, Server{std::move(server)}};
    for (const detail::Removal<Arm>& removal : removals) {
      detail::require_saved(removal.count > 0 && removal.count >> 62U == 0 &&
                                bandit.arms_.removals_of(removal.arm) == 0,
                            "removals", "name each arm once, with a count from 1 to 2^62");
      bandit.arms_.set_removals(removal);
    }
    bandit.rewards_.clock = clock;
    bandit.rewards_.resume(std::move(sessions), rewards, arms.size());
    bandit.samplers_ = bandit.samplers_for(bandit.rewards_, arms.size());
    return bandit;
  }

  [[nodiscard]] Fields<Field<"start", model_type>, Field<"server", std::string>,
                       Field<"arms", std::vector<Arm>>,
                       ComputedField<"removals", std::vector<detail::Removal<Arm>>>,
                       ComputedField<"half_life", std::optional<double>>>
  settings() const {
    return {start_, rewards_.server(), arms(), arm_set().removals(), rewards_.clock.half_life()};
  }

  [[nodiscard]] const detail::ArmSet<Arm>& arm_set() const {
    mark_.require_unmoved(name);
    return arms_;
  }

  [[nodiscard]] Summary rewards_of(std::size_t place) const {
    return {start_.likelihood(), rewards_.total(place)};
  }

  [[nodiscard]] std::ranges::iota_view<typename Places::value_type, std::size_t> all() const {
    return std::views::iota(typename Places::value_type{0}, arm_set().list().size());
  }

  /// Distinct, and rising.
  template <class Names>
  [[nodiscard]] Places places_of(Names& names) const {
    Places places;
    for (const auto& arm : names) {
      if (const std::optional<std::size_t> place = arm_set().find_known(arm)) {
        places.push_back(*place);
      }
    }
    detail::sort_distinct(places);
    return places;
  }

  [[nodiscard, gnu::always_inline]] Sampler sampler_of(const Table& table, std::size_t place,
                                                       detail::Date now) const {
    return detail::reward_distribution(table.posterior(place, now), start_.likelihood());
  }

  [[nodiscard]] detail::Samplers<Sampler> samplers_for(const Rewards& rewards,
                                                       std::size_t count) const {
    detail::Samplers<Sampler> samplers;
    samplers.reserve(count);
    const detail::Date now = rewards.clock.date();
    for (std::size_t place = 0; place < count; ++place) {
      samplers.push_back(
          rewards.table.has_rewards(place) ? sampler_of(rewards.table, place, now) : untried_, now);
    }
    return samplers;
  }

  template <class Arms, class... Row>
  [[nodiscard]] detail::Thompson<Sampler, Arms> among(Arms places, const Row&... context) const {
    detail::refuse_if(places.empty(), name, "there is no arm to choose");
    (require_context(context), ...);
    const detail::Date now = rewards_.clock.date();
    const auto renew = [&](std::size_t place, Sampler& sampler) -> void {
      if (rewards_.table.has_rewards(place) || std::is_trivially_copyable_v<Sampler>) {
        sampler =
            rewards_.table.has_rewards(place) ? sampler_of(rewards_.table, place, now) : untried_;
      }
    };
    const std::vector<Sampler>& current = samplers_.current(places, now, renew);
    return {&current, std::move(places)};
  }

  template <class Row>
  static void require_context(const Row& context) {
    std::int64_t index = 0;
    for (const auto value : context) {
      check_finite(value).in("predictor").at(index++).require(name);
    }
  }

  template <std::integral Count>
  static std::size_t slate_size(Count count) {
    return static_cast<std::size_t>(detail::require_count(name, "the size of the slate", count));
  }

  template <class Count, class Arms, class Generator, class... Row>
  std::vector<Arm> slate(Count count, Arms places, Generator& generator,
                         const Row&... context) const {
    std::vector<Arm> chosen;
    if (slate_size(count) > 0 && !places.empty()) {
      const auto thompson = among(std::move(places), context...);
      for (const std::size_t position : thompson.top(slate_size(count), generator, context...)) {
        chosen.push_back(arms()[thompson.place(position)]);
      }
    }
    return chosen;
  }

  template <class Arms, class... Row>
  [[nodiscard]] Probabilities chances(const Arms& places, const Row&... context) const {
    const std::vector<Sampler>& samplers = *among(places, context...).samplers;
    std::vector<decltype(detail::distribution_of(untried_, context...))> rewards;
    rewards.reserve(places.size());
    for (const std::size_t place : places) {
      rewards.push_back(detail::distribution_of(samplers[place], context...));
    }
    const auto each = prob_best(rewards);
    return {each.begin(), each.end()};
  }

  template <class Data>
  [[nodiscard]] Summary summary_of(Data& rewards, Wide weight) const {
    Summary part{start_.likelihood()};
    if constexpr (detail::AnySummary<Data>) {
      part += rewards;
    } else {
      part.add(rewards);
    }
    if constexpr (Weighable<L>) {
      (weight == 1 ? Status{} : detail::SummaryAccess::statistic(part).raise(weight))
          .require(L::name);
    }
    return part;
  }

  /// Calls `work(place, weight, renew)` at the time of the rewards. It calls `renew(table)` once
  /// the arm's total has changed, and the new sampler counts if it then returns.
  template <class Key, class Work>
  [[gnu::always_inline]] bool change(const Key& arm, const detail::RewardOptions& options,
                                     Work work) {
    const std::optional<std::size_t> place = arm_set().find_known(arm);
    if (!place) {
      return false;
    }
    const std::optional<double> before = rewards_.clock.time();
    detail::ScopeExit undo{[&]() -> void { rewards_.clock.take_back(before); }};
    if (options.time) {
      rewards_.clock.advance(*options.time);
    }
    const detail::Date now = rewards_.clock.date();
    std::optional<Sampler> sampler;
    const auto renew = [&](const Table& table) -> void {
      sampler.emplace(sampler_of(table, *place, now));
    };
    work(*place, static_cast<Wide>(options.weight) * rewards_.clock.weight_at(options.time), renew);
    undo.is_armed = false;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `renew` has set it
    samplers_.set(*place, std::move(sampler).value(), now);
    if (options.time) {
      samplers_.expire(rewards_.clock.date());
    }
    return true;
  }

  void require_mergeable(const Bandit& other) const {
    mark_.require_unmoved(name);
    other.mark_.require_unmoved(name);
    detail::refuse_if(&other == this, name, "a bandit cannot merge itself");
    detail::require_same_pair(model_type::name, start_, other.start_);
    if constexpr (std::equality_comparable<Summary>) {
      detail::refuse_if(start_.summary() != other.start_.summary(), name,
                        "bandits that started from different data cannot be merged");
    }
    detail::refuse_if(rewards_.clock.half_life() != other.rewards_.clock.half_life(), name,
                      "bandits with different half-lives cannot be merged");
  }

  model_type start_;
  Rewards rewards_;
  Sampler untried_;
  detail::ArmSet<Arm> arms_;
  detail::Samplers<Sampler> samplers_;
  detail::MoveMark mark_;
};

template <class Prior, class L, std::integral Count, class... Options>
Bandit(Model<Prior, L>, Count, Options...) -> Bandit<Prior, L>;

template <class Prior, class L, std::ranges::input_range Names, class... Options>
Bandit(Model<Prior, L>, Names&&, Options...)
    -> Bandit<Prior, L, detail::ArmNamedBy<detail::Element<Names>>>;

}  // namespace conjugate
