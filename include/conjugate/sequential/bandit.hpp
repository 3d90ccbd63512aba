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
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/distributions/algorithms/batch_sample.hpp>
#include <conjugate/sequential/detail/decay_clock.hpp>
#include <conjugate/sequential/detail/replicated_summary.hpp>
#include <conjugate/sequential/detail/rewards.hpp>
#include <conjugate/sequential/detail/session.hpp>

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
/// observation or a range of them, and they may come at any time. A bandit that has been moved from
/// refuses to be used until it is assigned to.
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

  Bandit(const Bandit&) = default;
  Bandit(Bandit&&) = default;             // NOLINT(*-noexcept-move-*): as the model's is
  Bandit& operator=(Bandit&&) = default;  // NOLINT(*-noexcept-move-*)
  ~Bandit() = default;

  Bandit& operator=(const Bandit& other) {
    *this = Bandit{other};
    return *this;
  }

  /// In the order in which they came.
  [[nodiscard]] const std::vector<Arm>& arms() const& noexcept { return arms_; }
  [[nodiscard]] std::vector<Arm> arms() const&& { return arms_; }
  [[nodiscard]] std::size_t size() const noexcept { return arms_.size(); }

  /// The start, with all the rewards of an arm.
  template <detail::NamesArm<Arm> Key>
  [[nodiscard]] model_type model(const Key& arm) const {
    const Summary rewards = ledgers_[place_of(arm)].total();
    model_type model = start_;
    model.merge(rewards);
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
  const Arm& choose(Generator& generator) const& {
    require_arms();
    using Draw = typename Law::value_type;
    std::array<Draw, 1024> buffer;
    detail::Leader<Draw> leader;
    for (std::size_t first = 0; first < size(); first += buffer.size()) {
      std::span<Draw> draws(buffer.data(), std::min(buffer.size(), size() - first));
      detail::draw_each(
          &laws_[first], [](const Law* law) -> const Law& { return *law; }, generator, draws,
          detail::simd::best_instruction_set());
      leader.offer_all(first, draws, generator);
    }
    return arms_[leader.index()];
  }

  template <RandomGenerator Generator>
    requires(!detail::Contextual<L>)
  Arm choose(Generator& generator) const&& {
    return choose(generator);
  }

  /// The same for a regression, at the predictors `context`. Its rewards are `RegressionData`.
  template <std::ranges::forward_range Row, RandomGenerator Generator>
    requires detail::Contextual<L> && NumberRange<const Row>
  const Arm& choose(const Row& context, Generator& generator) const& {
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

  template <std::ranges::forward_range Row, RandomGenerator Generator>
    requires detail::Contextual<L> && NumberRange<const Row>
  Arm choose(const Row& context, Generator& generator) const&& {
    return choose(context, generator);
  }

  /// A `Weight` may follow the rewards.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
  void observe(const Key& arm, Data&& rewards, Weight<W>... weight) {
    const std::size_t place = place_of(arm);
    Summary summary = server_.empty() ? ledgers_[place].own() : empty();
    summary.add(rewards, weight...);
    if (server_.empty()) {
      set_own(place, std::move(summary), [](Part& /*part*/) -> void {});
    } else {
      add_own(place, summary);
    }
  }

  /// Adds rewards that are already summarised.
  template <detail::NamesArm<Arm> Key>
  void observe(const Key& arm, const typename model_type::summary_type& rewards) {
    add_own(place_of(arm), rewards);
  }

  /// Withdraws rewards that this bandit or its server observed. After a decay, give the weight that
  /// they have left.
  template <detail::NamesArm<Arm> Key, DataOf<L> Data, Number... W>
    requires Removable<L>
  void forget(const Key& arm, Data&& rewards, Weight<W>... weight) {
    const std::size_t place = place_of(arm);
    Summary own = ledgers_[place].own();
    Summary gone = empty();
    gone.add(rewards, weight...);
    const auto is_precise = [this](const typename Summary::kernel_type& left) -> bool {
      return detail::is_precise(left, start_.prior());
    };
    detail::SummaryAccess::subtract(own, gone, is_precise).require(L::name);
    set_own(place, std::move(own), [&](Part& part) -> void { part.withdraw(gone); });
  }

  /// Multiplies the weight of every reward by a factor from 0 to 1, so all arms drift to the start.
  /// If a merge from a server that was ahead has already done so, it is not done twice.
  template <Number T>
    requires Weighable<L>
  void decay(T factor) {
    mark_.require_unmoved(name);
    check_probability(factor).in("the decay factor").require(name);
    detail::DecayClock clock = clock_;
    scale_rewards(clock.decay(static_cast<typename Summary::real_type>(factor)));
    clock_ = clock;
  }

  template <detail::NamesArm<Arm> Key>
  void add_arm(const Key& key) {
    mark_.require_unmoved(name);
    if (!fits(key) || places_.contains(Arm(key))) {
      fail_for(key, fits(key) ? " is there already" : " is outside the range of the arms' type");
    }
    auto arm = Arm(key);
    const auto removed = retired_.find(arm);
    append(std::move(arm), removed == retired_.end() ? 0 : removed->second + 1);
  }

  /// Adds the arm numbered one above any so far, and returns it.
  Arm add_arm()
    requires std::integral<Arm>
  {
    const Arm live = places_.empty() ? Arm{0} : static_cast<Arm>(places_.rbegin()->first + 1);
    add_arm(retired_.empty() ? live
                             : std::max(live, static_cast<Arm>(retired_.rbegin()->first + 1)));
    return arms_.back();
  }

  /// Its rewards go with it. A merge passes the removal on, and only `add_arm` brings the arm back.
  template <detail::NamesArm<Arm> Key>
  void remove_arm(const Key& arm) {
    const std::size_t place = place_of(arm);
    const auto offset = static_cast<std::ptrdiff_t>(place);
    retired_.emplace(arms_[place], ledgers_[place].generation());  // nothing after this can fail
    places_.erase(arms_[place]);
    arms_.erase(arms_.begin() + offset);
    ledgers_.erase(ledgers_.begin() + offset);
    laws_.erase(laws_.begin() + offset);
    for (auto& entry : places_) {
      entry.second -= entry.second > place ? 1 : 0;
    }
  }

  /// Takes in the rewards, the new arms and the removals of a bandit with the same start, which
  /// counts once. The rewards of a `Server` also count once, however often and by whatever route
  /// they arrive, and are decayed as far as either bandit has got. Those of a bandit with no name
  /// are added to this one's own, as they are.
  void merge(const Bandit& other) {
    mark_.require_unmoved(name);
    other.mark_.require_unmoved(name);
    if (&other == this) {
      Status{"a bandit cannot merge itself"}.require(name);
    }
    model_type{start_}.merge(other.start_);  // it throws if the priors or the likelihoods differ
    if constexpr (std::equality_comparable<Summary>) {
      if (start_.summary() != other.start_.summary()) {
        Status{"bandits that started from different data cannot be merged"}.require(name);
      }
    }
    Bandit merged = *this;
    if (!other.server_.empty() ||
        std::ranges::any_of(other.ledgers_, &ReplicatedSummary::has_parts)) {
      merged.scale_rewards(merged.clock_.catch_up(other.clock_));
    }
    merged.merge_arms(other);
    merged.merge_rewards(other);
    *this = std::move(merged);
  }

  [[nodiscard]] Fields<
      Field<"start", model_type>, Field<"server", std::string>, Field<"arms", std::vector<Arm>>,
      Field<"ledgers", std::vector<detail::ReplicatedSummary<typename model_type::summary_type>>>,
      ComputedField<"retired", std::vector<Arm>>,
      ComputedField<"retired_generations", std::vector<std::int64_t>>,
      HiddenField<"decay", detail::DecayClock>>
  fields() const {
    mark_.require_unmoved(name);
    std::vector<Arm> retired;
    std::vector<std::int64_t> generations;
    for (const auto& [arm, generation] : retired_) {
      retired.push_back(arm);
      generations.push_back(generation);
    }
    return {start_, server_, arms_, ledgers_, std::move(retired), std::move(generations), clock_};
  }

 private:
  friend detail::Restorer;
  using Summary = typename model_type::summary_type;
  using ReplicatedSummary = detail::ReplicatedSummary<Summary>;
  using Part = typename ReplicatedSummary::Part;
  using Law = decltype(detail::reward_law(std::declval<typename model_type::posterior_type>(),
                                          std::declval<typename model_type::likelihood_type>()));

  static constexpr std::int64_t most_arms = 10'000'000;

  static Bandit from_fields(model_type start, std::string server, const std::vector<Arm>& arms,
                            std::vector<ReplicatedSummary> ledgers, const std::vector<Arm>& retired,
                            const std::vector<std::int64_t>& generations,
                            detail::DecayClock clock) {
    Bandit bandit{std::move(start), arms, Server{std::move(server)}};
    detail::require_saved(ledgers.size() == arms.size(), "ledgers", "be as many as the arms");
    detail::require_saved(generations.size() == retired.size(), "retired_generations",
                          "be as many as the retired arms");
    for (std::size_t i = 0; i < arms.size(); ++i) {
      detail::check_same(bandit.start_.likelihood(), ledgers[i].own().likelihood()).require(name);
      ledgers[i].add_up_others(bandit.server_);
      bandit.laws_[i] = bandit.law_after(ledgers[i].total());
    }
    for (std::size_t i = 0; i < retired.size(); ++i) {
      detail::require_saved(!bandit.places_.contains(retired[i]), "retired", "not hold a live arm");
      detail::require_saved(generations[i] >= 0 && generations[i] >> 62U == 0,
                            "retired_generations", "be counts below 2^62");
      bandit.retired_.emplace(retired[i], generations[i]);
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
    mark_.require_unmoved(name);
    const auto found = fits(arm) ? places_.find(Arm(arm)) : places_.end();
    if (found == places_.end()) {
      fail_for(arm, " is unknown");
    }
    return found->second;
  }

  void require_arms() const {
    if (arms_.empty()) {
      mark_.require_unmoved(name);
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

  /// `record` makes the same change to the part of this server's session, if it has a name.
  template <std::invocable<Part&> Record>
  void set_own(std::size_t place, Summary own, Record record) {
    ReplicatedSummary& ledger = ledgers_[place];
    Law law = law_after(ledger.with_others(own));
    if (!server_.empty()) {
      Part part = ledger.next_part(server_, session_.next_write());
      record(part);
      ledger.put(std::move(part));
    }
    ledger.set_own(std::move(own));
    laws_[place] = std::move(law);
  }

  void add_own(std::size_t place, const Summary& rewards) {
    set_own(place, ledgers_[place].own() + rewards,
            [&](Part& part) -> void { part.rewards += rewards; });
  }

  template <std::floating_point Real>
  void scale_rewards(Real factor) {
    if (factor == 1) {
      return;
    }
    std::vector<ReplicatedSummary> ledgers = ledgers_;
    std::vector<Law> laws;
    laws.reserve(size());
    for (ReplicatedSummary& ledger : ledgers) {
      ledger.decay(server_, factor);
      laws.push_back(law_after(ledger.total()));
    }
    ledgers_ = std::move(ledgers);
    laws_ = std::move(laws);
  }

  /// Everything is allocated before anything is changed.
  void append(Arm arm, std::int64_t generation) {
    ReplicatedSummary ledger{empty(), generation};
    Law law = untried_;
    std::map<Arm, std::size_t> entry;
    entry.emplace(arm, size());
    detail::make_room(ledgers_, size() + 1);
    detail::make_room(laws_, size() + 1);
    detail::make_room(arms_, size() + 1);
    retired_.erase(arm);
    places_.merge(entry);
    arms_.push_back(std::move(arm));
    ledgers_.push_back(std::move(ledger));
    laws_.push_back(std::move(law));
  }

  /// Of an arm's two histories, that with the later generation wins, and then that with a removal.
  void merge_arms(const Bandit& other) {
    for (const auto& [arm, generation] : other.retired_) {
      if (const auto live = places_.find(arm); live != places_.end()) {
        if (ledgers_[live->second].generation() > generation) {
          continue;
        }
        remove_arm(arm);
      }
      retired_[arm] = std::max(retired_[arm], generation);
    }
    for (std::size_t i = 0; i < other.size(); ++i) {
      const Arm& arm = other.arms_[i];
      const std::int64_t generation = other.ledgers_[i].generation();
      if (const auto live = places_.find(arm); live != places_.end()) {
        if (ledgers_[live->second].generation() < generation) {
          ledgers_[live->second] = ReplicatedSummary{empty(), generation};
        }
      } else if (const auto gone = retired_.find(arm);
                 gone == retired_.end() || gone->second < generation) {
        append(arm, generation);
      }
    }
  }

  void merge_rewards(const Bandit& other) {
    const double factor = clock_.applied.factor_from(other.clock_.applied);
    for (std::size_t i = 0; i < other.size(); ++i) {
      const auto live = places_.find(other.arms_[i]);
      if (live == places_.end()) {
        continue;
      }
      ReplicatedSummary& ledger = ledgers_[live->second];
      const ReplicatedSummary& theirs = other.ledgers_[i];
      if (ledger.generation() == theirs.generation() && ledger.merge(server_, theirs, factor)) {
        clock_.skip_missed();  // a server does not make up the decays that a restart has lost
      }
      if (other.server_.empty() && theirs.own().count() > 0) {
        add_own(live->second, theirs.own());
      } else {
        laws_[live->second] = law_after(ledger.total());
      }
    }
  }

  model_type start_;
  Law untried_;
  std::string server_;
  detail::Session session_;
  detail::DecayClock clock_;
  std::vector<Arm> arms_;
  std::vector<ReplicatedSummary> ledgers_;
  std::vector<Law> laws_;
  std::map<Arm, std::size_t> places_;
  std::map<Arm, std::int64_t> retired_;  // the generation of each when it was removed
  detail::MoveMark mark_;
};

template <class Prior, class L, std::integral Count>
Bandit(Model<Prior, L>, Count, Server = {}) -> Bandit<Prior, L>;

template <class Prior, class L, std::ranges::input_range Names>
Bandit(Model<Prior, L>, Names&&, Server = {})
    -> Bandit<Prior, L, detail::ArmNamedBy<detail::Element<Names>>>;

}  // namespace conjugate
