/// \file
/// Thompson sampling: each arm is chosen with the probability that its mean reward is the greatest.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/model.hpp>
#include <conjugate/core/regression_data.hpp>
#include <conjugate/decisions/ledger.hpp>
#include <conjugate/decisions/rewards.hpp>
#include <conjugate/distributions/batch_sample.hpp>

namespace conjugate {

/// The name under which a bandit's own rewards are known to those that merge it.
struct Server {
  std::string name;
};

namespace detail {

template <class Key>
using ArmNamedBy = std::conditional_t<std::convertible_to<Key, std::string_view>, std::string, Key>;

/// An arm, or a number or some text that stands for one.
template <class Key, class Arm>
concept NamesArm = (std::integral<Arm> && std::integral<Key>) ||
                   (!std::integral<Arm> && std::constructible_from<Arm, const Key&>);

}  // namespace detail

/// A member that throws leaves the bandit as it was. Wherever one takes rewards, that is one
/// observation or a range of them, and they may come at any time.
template <class Prior, Likelihood L, std::totally_ordered Arm = std::size_t>
class Bandit {
 public:
  static constexpr std::string_view name = "Bandit";
  using model_type = Model<Prior, L>;
  using arm_type = Arm;

  /// Each arm starts as `start`, whose posterior must be proper. They are numbered from 0.
  template <std::integral Count>
    requires std::integral<Arm>
  Bandit(model_type start, Count arms, Server server = {})
      : Bandit{std::move(start), std::vector<Arm>{}, std::move(server)} {
    if (!detail::is_count(arms) || std::cmp_greater(arms, most_arms)) {
      Status{arms, "it must be from 0 to {}", most_arms}.in("the number of arms").require(name);
    }
    for (Count arm = 0; arm < arms; ++arm) {
      add_arm(arm);
    }
  }

  /// The arms have names, of any ordered type.
  template <std::ranges::input_range Names>
    requires detail::NamesArm<detail::Element<Names>, Arm>
  Bandit(model_type start, Names&& arms, Server server = {})
      : start_{std::move(start)}, untried_{law_after(empty())}, server_{std::move(server.name)} {
    for (const detail::Element<Names>& arm : arms) {
      add_arm(arm);
    }
  }

  /// In the order in which they came.
  [[nodiscard]] const std::vector<Arm>& arms() const noexcept { return arms_; }
  [[nodiscard]] std::size_t size() const noexcept { return arms_.size(); }

  /// The start, with all the rewards of an arm.
  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] model_type model(const Key& arm) const {
    model_type model = start_;
    model.merge(ledgers_[place_of(arm)].total());
    return model;
  }

  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] typename model_type::posterior_type posterior(const Key& arm) const {
    return posterior_after(ledgers_[place_of(arm)].total());
  }

  /// The arm whose drawn mean reward is the greatest. It does not allocate, and the reference lasts
  /// until the arms change.
  template <RandomGenerator Generator>
    requires(!detail::Contextual<L>)
  const Arm& choose(Generator& generator) const {
    require_arms();
    using Draw = typename Law::value_type;
    std::array<Draw, 1024> buffer;
    detail::Leader<Draw> leader;
    for (std::size_t first = 0; first < size(); first += buffer.size()) {
      std::span<Draw> draws{buffer.data(), std::min(buffer.size(), size() - first)};
      detail::draw_each(
          &laws_[first], [](const Law* law) -> const Law& { return *law; }, generator, draws,
          detail::simd::best_instruction_set());
      leader.offer_all(first, draws, generator);
    }
    return arms_[leader.index()];
  }

  /// The same for a regression, at the predictors `context`. Its rewards are `RegressionData`.
  template <std::ranges::forward_range Row, RandomGenerator Generator>
    requires detail::Contextual<L> && NumberRange<const Row>
  const Arm& choose(const Row& context, Generator& generator) const {
    require_arms();
    std::int64_t index = 0;
    for (const auto value : context) {
      check_finite(value).in("predictor").at(index++).require(name);
    }
    detail::Leader<long double> leader;
    for (std::size_t i = 0; i < size(); ++i) {
      leader.offer(i, detail::draw_in_context(laws_[i], context, generator), generator);
    }
    return arms_[leader.index()];
  }

  /// A `Weight` may follow the rewards.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
  void observe(const Key& arm, Data&& rewards, Weight<W>... weight) {
    change(place_of(arm), [&](Summary& own) -> void { own.add(rewards, weight...); });
  }

  /// Adds rewards that are already summarised.
  template <detail::NamesArm<Arm> Key>
  void observe(const Key& arm, const typename model_type::summary_type& rewards) {
    change(place_of(arm), [&](Summary& own) -> void { own += rewards; });
  }

  /// Withdraws rewards that this bandit observed. After a decay, give the weight that they have
  /// left.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
    requires Removable<L>
  void forget(const Key& arm, Data&& rewards, Weight<W>... weight) {
    change(place_of(arm), [&](Summary& own) -> void { own.remove(rewards, weight...); });
  }

  /// Multiplies the weight of every reward by a factor from 0 to 1, so all arms drift to the start.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    check_probability(factor).in("the decay factor").require(name);
    std::vector<Ledger> ledgers = ledgers_;
    std::vector<Law> laws;
    laws.reserve(size());
    for (Ledger& ledger : ledgers) {
      ledger.decay(factor);
      laws.push_back(law_after(ledger.total()));
    }
    ledgers_ = std::move(ledgers);
    laws_ = std::move(laws);
  }

  template <detail::NamesArm<Arm> Key>
  void add_arm(const Key& key) {
    if (!fits(key) || places_.contains(Arm(key))) {
      fail_for(key, fits(key) ? " is there already" : " is outside the range of the arms' type");
    }
    arms_.emplace_back(key);
    ledgers_.emplace_back(empty());
    laws_.push_back(untried_);
    places_.emplace(arms_.back(), size() - 1);
    retired_.erase(arms_.back());
  }

  /// Adds the arm numbered one above any so far, and returns it.
  Arm add_arm()
    requires std::integral<Arm>
  {
    const Arm live = places_.empty() ? Arm{0} : static_cast<Arm>(places_.rbegin()->first + 1);
    add_arm(retired_.empty() ? live : std::max(live, static_cast<Arm>(*retired_.rbegin() + 1)));
    return arms_.back();
  }

  /// Its rewards go with it. A merge does not bring it back, but `add_arm` does.
  template <detail::NamesArm<Arm> Key>
  void remove_arm(const Key& arm) {
    const std::size_t place = place_of(arm);
    const auto offset = static_cast<std::ptrdiff_t>(place);
    retired_.insert(arms_[place]);
    places_.erase(arms_[place]);
    arms_.erase(arms_.begin() + offset);
    ledgers_.erase(ledgers_.begin() + offset);
    laws_.erase(laws_.begin() + offset);
    for (auto& entry : places_) {
      entry.second -= entry.second > place ? 1 : 0;
    }
  }

  /// Takes in the rewards and the new arms of a bandit with the same start, which counts once. The
  /// rewards of a `Server` also count once, however often and by whatever route they arrive. Those
  /// of a bandit with no name are added to this one's own.
  void merge(const Bandit& other) {
    if (&other == this || (!server_.empty() && other.server_ == server_)) {
      Status{"a bandit cannot merge itself, or another of the same server"}.require(name);
    }
    model_type{start_}.merge(other.start_);  // it throws if the priors or the likelihoods differ
    if constexpr (std::equality_comparable<Summary>) {
      if (start_.summary() != other.start_.summary()) {
        Status{"bandits that started from different data cannot be merged"}.require(name);
      }
    }
    Bandit merged = *this;
    for (std::size_t i = 0; i < other.size(); ++i) {
      const Arm& arm = other.arms_[i];
      if (retired_.contains(arm)) {
        continue;
      }
      if (!places_.contains(arm)) {
        merged.add_arm(arm);
      }
      const std::size_t place = merged.place_of(arm);
      merged.ledgers_[place].merge(server_, other.ledgers_[i], other.server_, ++merged.clock_);
      merged.laws_[place] = law_after(merged.ledgers_[place].total());
    }
    *this = std::move(merged);
  }

  [[nodiscard]] Fields<
      Field<"start", model_type>, Field<"server", std::string>, Field<"arms", std::vector<Arm>>,
      Field<"ledgers", std::vector<detail::Ledger<typename model_type::summary_type>>>,
      ComputedField<"retired", std::vector<Arm>>, HiddenField<"clock", std::int64_t>>
  fields() const {
    return {start_, server_, arms_, ledgers_, std::vector<Arm>(retired_.begin(), retired_.end()),
            clock_};
  }

 private:
  friend detail::Restorer;
  using Summary = typename model_type::summary_type;
  using Ledger = detail::Ledger<Summary>;
  using Law = decltype(detail::reward_law(std::declval<typename model_type::posterior_type>(),
                                          std::declval<typename model_type::likelihood_type>()));

  static constexpr std::int64_t most_arms = 10'000'000;

  static Bandit from_fields(model_type start, std::string server, const std::vector<Arm>& arms,
                            std::vector<Ledger> ledgers, const std::vector<Arm>& retired,
                            std::int64_t clock) {
    Bandit bandit{std::move(start), arms, Server{std::move(server)}};
    detail::require_saved(ledgers.size() == arms.size(), "ledgers", "be as many as the arms");
    detail::require_saved(clock >= 0 && clock >> 62U == 0, "clock", "be a count below 2^62");
    for (std::size_t i = 0; i < arms.size(); ++i) {
      detail::check_same(bandit.start_.likelihood(), ledgers[i].own().likelihood()).require(name);
      detail::require_saved(ledgers[i].time() <= clock, "clock", "not be behind any arm's time");
      bandit.laws_[i] = bandit.law_after(ledgers[i].total());
    }
    for (const Arm& arm : retired) {
      detail::require_saved(!bandit.places_.contains(arm), "retired", "not hold a live arm");
      bandit.retired_.insert(arm);
    }
    bandit.ledgers_ = std::move(ledgers);
    bandit.clock_ = clock;
    return bandit;
  }

  template <class Key>
  static bool fits([[maybe_unused]] const Key& key) noexcept {
    if constexpr (std::integral<Arm>) {
      return std::in_range<Arm>(+key);
    } else {
      return true;
    }
  }

  template <class Key>
  [[noreturn]] static void fail_for(const Key& arm, const char* reason) {
    std::string text = "Bandit: the arm";
    if constexpr (Number<Key>) {
      text += " " + detail::to_text(static_cast<long double>(arm));
    } else if constexpr (std::convertible_to<const Key&, std::string_view>) {
      text.append(" \"").append(arm).append("\"");
    }
    detail::fail(detail::ErrorKind::domain, text + reason);
  }

  template <class Key>
  [[nodiscard]] std::size_t place_of(const Key& arm) const {
    const auto found = fits(arm) ? places_.find(Arm(arm)) : places_.end();
    if (found == places_.end()) {
      fail_for(arm, " is unknown");
    }
    return found->second;
  }

  void require_arms() const {
    if (arms_.empty()) {
      Status{"there is no arm to choose"}.require(name);
    }
  }

  [[nodiscard]] Summary empty() const { return Summary{start_.likelihood()}; }

  [[nodiscard]] typename model_type::posterior_type posterior_after(const Summary& rewards) const {
    return start_.summary().count() == 0 ? update(start_.prior(), rewards)
                                         : update(start_.prior(), start_.summary() + rewards);
  }

  [[nodiscard]] Law law_after(const Summary& rewards) const {
    return detail::reward_law(posterior_after(rewards), start_.likelihood());
  }

  template <std::invocable<Summary&> Edit>
  void change(std::size_t place, Edit edit) {
    Summary own = ledgers_[place].own();
    edit(own);
    laws_[place] = law_after(ledgers_[place].with_others(own));
    ledgers_[place].set_own(std::move(own), ++clock_);
  }

  model_type start_;
  Law untried_;
  std::string server_;
  std::int64_t clock_ = 0;  // counts the changes to this bandit's own rewards
  std::vector<Arm> arms_;
  std::vector<Ledger> ledgers_;
  std::vector<Law> laws_;
  std::map<Arm, std::size_t> places_;
  std::set<Arm> retired_;
};

template <class Prior, class L, std::integral Count>
Bandit(Model<Prior, L>, Count, Server = {}) -> Bandit<Prior, L>;

template <class Prior, class L, std::ranges::input_range Names>
Bandit(Model<Prior, L>, Names&&, Server = {})
    -> Bandit<Prior, L, detail::ArmNamedBy<detail::Element<Names>>>;

}  // namespace conjugate
