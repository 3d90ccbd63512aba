/// \file
/// The rewards of a bandit: a model for each arm in each session that rewarded it, and the total
/// of each arm that has several.
///
/// Decay is lazy. A model holds its weights as of its date, which is the log₂ of the factor by
/// which all rewards had decayed by then. It is brought up to date when it next changes.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/core/model_array.hpp>

namespace conjugate::detail {

using Date = DoubleDouble<double>;

/// What the weights of one date are multiplied by until a later one.
inline double decay_between(Date earlier, Date later) noexcept {
  return earlier == later ? 1 : std::exp2(std::min((later - earlier).high, 0.0));
}

template <class Prior, Likelihood L>
class RewardTable {
  using Models = ModelArray<Prior, L>;
  using Store = ModelStore<Prior, L>;
  using Statistic = typename Store::Statistic;
  using Real = Wide<RealOf<Prior>>;

 public:
  using Index = Dependent<std::uint32_t, L>;
  static constexpr Index none = UINT32_MAX;

  /// What a session has added to an arm, or has withdrawn from the server's other sessions.
  struct Entry {
    Index arm;
    Index session;
    std::int64_t changes;  // the session's count at its last change
    Date date;
    bool is_withdrawal = false;
    Index next = none;  // of the same arm
  };

  RewardTable(const Prior& prior, const L& likelihood)
      : parts_{prior, likelihood}, totals_{prior, likelihood} {}

  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }
  [[nodiscard]] const Store& parts() const noexcept { return ModelArrayAccess::store(parts_); }
  [[nodiscard]] Store& parts() noexcept { return ModelArrayAccess::store(parts_); }
  [[nodiscard]] bool has_rewards(std::size_t arm) const noexcept {
    return arms_[arm].first != none;
  }

  [[nodiscard]] Statistic total(std::size_t arm, Date now) const {
    const Arm& own = arms_[arm];
    return (own.is_single ? parts() : totals())
        .statistic(own.is_single ? own.first : arm, since(arm, now));
  }

  [[nodiscard, gnu::always_inline]] PosteriorOf<Prior, L> posterior(std::size_t arm,
                                                                    Date now) const {
    const Arm& own = arms_[arm];
    return (own.is_single ? parts() : totals())
        .posterior(own.is_single ? own.first : arm, since(arm, now));
  }

  /// If this is true, then nothing below can fail until so many entries have been copied from
  /// `other`.
  bool reserve_for(const RewardTable& other, std::size_t more) {
    const auto is_plain = [](const RewardTable& table) -> bool {
      return table.parts().is_plain() && table.totals().is_plain() &&
             std::ranges::none_of(table.entries_, &Entry::is_withdrawal);
    };
    if (!is_plain(*this) || !is_plain(other) || entries_.size() + more >= none / 2) {
      return false;
    }
    make_room(entries_, entries_.size() + more);
    parts().reserve(entries_.size() + more, other.parts(), false);
    totals().reserve(arms_.size(), other.parts(), true);
    return true;
  }

  void add_arm() {
    make_room(arms_, arms_.size() + 1);
    totals_.add();
    arms_.emplace_back();
  }

  /// The last arm takes its place.
  void remove_arm(std::size_t arm) noexcept {
    while (has_rewards(arm)) {
      erase(arms_[arm].first);
    }
    totals().remove(arm);
    arms_[arm] = arms_.back();
    for (Index i = arms_[arm].first; i != none; i = entries_[i].next) {
      entries_[i].arm = static_cast<Index>(arm);
    }
    arms_.pop_back();
  }

  /// The entry of the same arm, session and kind, or `none`.
  [[nodiscard]] Index find(const Entry& like) const noexcept {
    Index i = arms_[like.arm].first;
    while (i != none && (entries_[i].session != like.session ||
                         entries_[i].is_withdrawal != like.is_withdrawal)) {
      i = entries_[i].next;
    }
    return i;
  }

  /// Makes `change(store, k)` to the entry and to the arm's total, and then calls `check()`,
  /// which can read the total. If any of them throws, nothing has changed.
  template <class Change, std::invocable Check>
  [[gnu::always_inline]] void write(const Entry& entry, Date now, Change change, Check check) {
    Arm& arm = arms_[entry.arm];
    const Arm before = arm;
    write_entry(entry, [&](Index i) -> void {
      ScopeExit restore{[&]() -> void { arm = {arm.first, before.is_single, before.date}; }};
      arm = {arm.first, arm.first == i && entries_[i].next == none, now};
      if (arm.is_single) {
        change(parts(), i);
        check();
      } else {
        totals().transaction([&]() -> void {
          before.is_single ? totals().add_model(entry.arm, parts(), before.first, 1) : void();
          totals().age(entry.arm, decay_between(before.date, now));
          change(totals(), entry.arm);
          change(parts(), i);
          check();
        });
      }
      restore.is_armed = false;
    });
  }

  /// The same for a withdrawal from other sessions. The total is added up afresh, as it will be on
  /// every other server.
  template <class DateOf, std::invocable Check>
  void withdraw(const Entry& entry, const Statistic& part, DateOf date_of, Check check) {
    write_entry(entry, [&](Index i) -> void {
      parts().template change_by<false>(i, part).require(L::name);
      Arm& arm = arms_[entry.arm];
      ScopeExit restore{[&, before = arm]() -> void { arm = before; }};
      totals().transaction([&]() -> void {
        add_up(entry.arm, date_of).require(L::name);
        check();
      });
      restore.is_armed = false;
    });
  }

  /// Of an arm's entries that are `wanted`.
  struct Sum {
    Statistic statistic;
    Date date;
    /// False if a withdrawal was impossible, as when two restarts withdrew the same reward.
    bool is_whole = true;
    Status status{};
  };

  /// It goes by date, so that a withdrawal meets the very weights that it was checked against.
  template <class DateOf, std::predicate<const Entry&> Wanted>
  [[nodiscard]] Sum sum_of(std::size_t arm, DateOf date_of, Wanted wanted) const {
    std::vector<Index> order;
    for (Index i = arms_[arm].first; i != none; i = entries_[i].next) {
      if (wanted(entries_[i])) {
        order.push_back(i);
      }
    }
    std::ranges::sort(order, [&](Index i, Index j) -> bool {
      const double gap = (date_of(entries_[i]) - date_of(entries_[j])).high;
      return gap > 0 || (gap == 0 && entries_[j].is_withdrawal && !entries_[i].is_withdrawal);
    });
    Sum sum{Statistic{parts().likelihood()}, order.empty() ? Date{} : date_of(entries_[order[0]])};
    std::vector<Index> waiting;
    for (const Index i : order) {
      SummaryAccess::age(sum.statistic, Real{decay_between(sum.date, date_of(entries_[i]))})
          .require(L::name);
      sum.date = date_of(entries_[i]);
      if (!entries_[i].is_withdrawal) {
        sum.statistic.merge(parts().statistic(i)).require(L::name);
      } else if (!subtract(sum.statistic, parts().statistic(i))) {
        waiting.push_back(i);
      }
    }
    for (const Index i : waiting) {
      const Status status = subtract(
          sum.statistic, parts().statistic(i, decay_between(date_of(entries_[i]), sum.date)));
      sum.is_whole = sum.is_whole && status;
      sum.status = status || status.has_rule_of(impossible_removal) ? sum.status : status;
    }
    return sum;
  }

  Status subtract([[maybe_unused]] Statistic& whole, [[maybe_unused]] const Statistic& part) const {
    if constexpr (Removable<L>) {
      const Prior& prior = parts().prior();
      const L& likelihood = parts().likelihood();
      return whole.subtract(
          likelihood, part, [&](const typename Statistic::kernel_type& left) -> bool {
            return is_precise_with<L>(prior, make_cache(prior, likelihood, left), left);
          });
    }
    return impossible_removal;
  }

  // The rest may stop half-way, so it is for a copy, and leaves the totals to `add_up`.

  /// An entry with no rewards yet.
  Index append(Entry entry) {
    refuse_if(entries_.size() + 1 >= none, "Bandit",
              "it holds the rewards of 2^32 arms and sessions, which is the limit");
    make_room(entries_, entries_.size() + 1);
    parts().grow(std::max(parts().size(), entries_.size() + 1));  // it may have been loaded
    entry.next = std::exchange(arms_[entry.arm].first, static_cast<Index>(entries_.size()));
    entries_.push_back(entry);
    return arms_[entry.arm].first;
  }

  /// Entry i, or a new one, becomes `entry`, with the rewards of entry j of `other`.
  void copy(Index i, const Entry& entry, const RewardTable& other, std::size_t j) {
    i = i == none ? append(entry) : i;
    entries_[i].changes = entry.changes;
    entries_[i].date = entry.date;
    parts().clear(i);
    parts().add_model(i, other.parts(), j, 1);
  }

  /// `edit(entry)` may change its session and date, and is false if the entry is to go.
  template <std::predicate<Entry&> Edit>
  void edit_entries(Edit edit) {
    for (std::size_t i = entries_.size(); i-- > 0;) {
      if (!edit(entries_[i])) {
        erase(static_cast<Index>(i));
      }
    }
  }

  /// Replaces an arm's entries of one session by their sum. A withdrawal must meet its rewards at
  /// the weights that it was checked against, so they stay apart if the sum would cost it its
  /// digits.
  template <class DateOf>
  void compact(std::size_t arm, Index session, DateOf date_of) {
    bool takes_withdrawals = true;
    const auto is_inside = [&](const Entry& entry) -> bool {
      return entry.session == session && (takes_withdrawals || !entry.is_withdrawal);
    };
    std::size_t count = 0;
    bool has_withdrawal = false;
    for (Index i = arms_[arm].first; i != none; i = entries_[i].next) {
      has_withdrawal = has_withdrawal || entries_[i].is_withdrawal;
      count += is_inside(entries_[i]) ? 1U : 0U;
    }
    if (count < 2) {
      return;
    }
    Sum sum = sum_of(arm, date_of, is_inside);
    if (!sum.is_whole) {
      takes_withdrawals = false;
      sum = sum_of(arm, date_of, is_inside);
    }
    const Index added = append({static_cast<Index>(arm), none, 1, sum.date});
    parts().template change_by<false>(added, sum.statistic).require(L::name);
    const auto own_date = [&](const Entry& entry) -> Date {
      return entry.session == none ? entry.date : date_of(entry);
    };
    if (has_withdrawal && !sum_of(arm, own_date, [&](const Entry& entry) -> bool {
                             return !is_inside(entry);
                           }).status) {
      erase(added);
      return;
    }
    for (Index i = arms_[arm].first; i != none;) {
      const bool goes = is_inside(entries_[i]);
      goes ? erase(i) : void();
      i = goes ? arms_[arm].first : entries_[i].next;
    }
    entries_[arms_[arm].first].session = session;
  }

  /// Works an arm's total out afresh. It fails if a withdrawal would leave it too few digits.
  template <class DateOf>
  Status add_up(std::size_t arm, DateOf date_of) {
    bool has_withdrawal = false;
    Date& latest = arms_[arm].date;
    for (Index i = arms_[arm].first; i != none; i = entries_[i].next) {
      has_withdrawal = has_withdrawal || entries_[i].is_withdrawal;
      const Date own = date_of(entries_[i]);
      latest = i == arms_[arm].first || (own != latest && (own - latest).high < 0) ? own : latest;
    }
    const Index first = arms_[arm].first;
    arms_[arm].is_single = first != none && entries_[first].next == none && !has_withdrawal;
    if (has_withdrawal) {
      const Sum sum = sum_of(arm, date_of, [](const Entry& /*any*/) -> bool { return true; });
      totals().resume_model(arm, sum.statistic, true);
      return sum.status;
    }
    totals().clear(arm);
    for (Index i = first; i != none && !arms_[arm].is_single; i = entries_[i].next) {
      totals().add_model(arm, parts(), i, decay_between(date_of(entries_[i]), latest));
    }
    return {};
  }

 private:
  struct Arm {
    Index first = none;
    bool is_single = false;  // whether its one entry stands for its total
    Date date;               // of its total
  };

  [[nodiscard]] const Store& totals() const noexcept { return ModelArrayAccess::store(totals_); }
  [[nodiscard]] Store& totals() noexcept { return ModelArrayAccess::store(totals_); }

  [[nodiscard]] Real since(std::size_t arm, Date now) const noexcept {
    return decay_between(arms_[arm].date, now);
  }

  /// Finds or adds the entry, brings it up to date, and calls `work(i)`, all or nothing.
  template <std::invocable<Index> Work>
  [[gnu::always_inline]] void write_entry(const Entry& entry, Work work) {
    const Index found = find(entry);
    const Index i = found == none ? append(entry) : found;
    ScopeExit undo{[&, before = entries_[i]]() -> void {
      found == none ? erase(i) : void(entries_[i] = before);
    }};
    const Real factor = decay_between(std::exchange(entries_[i].date, entry.date), entry.date);
    entries_[i].changes = entry.changes;
    parts().transaction([&]() -> void {
      parts().age(i, factor);
      work(i);
    });
    undo.is_armed = false;
  }

  /// The link in its arm's list that points to entry i.
  Index& link_to(Index i) noexcept {
    Index* link = &arms_[entries_[i].arm].first;
    while (*link != i) {
      link = &entries_[*link].next;
    }
    return *link;
  }

  /// The last entry takes its place.
  void erase(Index i) noexcept {
    link_to(i) = entries_[i].next;
    if (const auto last = static_cast<Index>(entries_.size() - 1); i != last) {
      link_to(last) = i;
      entries_[i] = entries_[last];
    }
    entries_.pop_back();
    parts().remove(i);
  }

  Models parts_;  // for each entry
  Models totals_;
  std::vector<Entry> entries_;
  std::vector<Arm> arms_;
};

}  // namespace conjugate::detail
