/// \file
/// The rewards of a bandit, kept apart by the session that observed them. A merge keeps the later
/// copy of each session, so merges may come in any order and any number of times. It is a
/// state-based replicated counter (Shapiro and others 2011), of sufficient statistics.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/breakpoints.hpp>
#include <conjugate/sequential/detail/reward_clock.hpp>
#include <conjugate/sequential/detail/session.hpp>
#include <conjugate/sequential/detail/session_list.hpp>

namespace conjugate::detail {

/// The entries of a `RewardTable` as they are saved, a list for each member.
template <class Prior, Likelihood L, class Whole = Dependent<std::int64_t, L>,
          class Real = Dependent<double, L>>
struct SavedEntries {
  std::vector<Whole> arms;
  std::vector<Whole> sessions;
  std::vector<Whole> changes;
  std::vector<Whole> withdrawals;  // the indices of the entries that are withdrawals
  SavedColumn<Real> dates;
  SavedModels<Prior, L> models;

  [[nodiscard]] Fields<Field<"arms", std::vector<Whole>>, Field<"sessions", std::vector<Whole>>,
                       Field<"changes", std::vector<Whole>>,
                       Field<"withdrawals", std::vector<Whole>>, Field<"dates", SavedColumn<Real>>,
                       Field<"models", SavedModels<Prior, L>>>
  fields() const {
    return {arms, sessions, changes, withdrawals, dates, models};
  }
};

template <class Prior, Likelihood L>
class ReplicatedRewards {
  using Table = RewardTable<Prior, L>;
  using Entry = typename Table::Entry;
  using Index = typename Table::Index;
  using Statistic = typename ModelStore<Prior, L>::Statistic;
  using Real = Wide<RealOf<Prior>>;
  using Flags = std::vector<Dependent<char, L>>;

 public:
  using Record = SessionRecord<Dependent<SessionVersion, L>>;

  Table table;
  RewardClock clock;

  ReplicatedRewards(const Prior& prior, const L& likelihood, std::string server,
                    std::optional<double> half_life)
      : table{prior, likelihood}, clock{half_life}, server_{std::move(server)} {}

  [[nodiscard]] const std::string& server() const noexcept { return server_; }
  [[nodiscard]] const std::vector<Record>& records() const noexcept { return records_; }

  /// With the weights of the latest time.
  [[nodiscard]] Statistic total(std::size_t arm) const {
    Statistic own = table.total(arm, clock.date());
    SummaryAccess::age(own, Real{clock.since_tick()}).require(L::name);
    return own;
  }

  /// As `RewardTable::write`, in this server's session.
  template <class Change, class Check>
  [[gnu::always_inline]] void add(std::size_t arm, Change change, Check check) {
    in_session([&](ReplicatedRewards& self, Index session) -> void {
      self.table.write(self.next_entry(arm, session, false), clock.date(), change,
                       [&]() -> void { check(self.table); });
    });
  }

  /// From this session's rewards if they hold it, and otherwise from the server's others.
  template <class Check>
  void withdraw(std::size_t arm, const Statistic& part, Check check) {
    in_session([&](ReplicatedRewards& self, Index session) -> void {
      self.withdraw_in(session, arm, part, check);
    });
  }

  /// What a merge will do to the clock and the sessions.
  struct Plan {
    RewardClock clock;
    SessionJoin<Record> join;
    Flags is_arm_changed;
  };

  /// For bandits that will have so many arms.
  [[nodiscard]] Plan plan_merge(const ReplicatedRewards& other, std::size_t arm_count) const {
    RewardClock next = clock;
    std::vector<Record> ours = records_;
    std::vector<Record> theirs = other.records_;
    if (!other.server_.empty() || std::ranges::any_of(theirs, [](const Record& own) -> bool {
          return !own.server.empty();
        })) {
      date_undated(theirs, other.server_, other.clock.decays.lag_behind(clock.decays));
      date_undated(ours, server_, next.decays.merge(other.clock.decays));
    }
    if (const std::optional<double> time = other.clock.time()) {
      next.advance(*time);
    }
    return {next, {ours, theirs}, Flags(arm_count)};
  }

  /// If this is true, `merge` cannot fail. Otherwise that may stop half-way, and is for a copy.
  bool reserve_for(const ReplicatedRewards& other, const Plan& plan) {
    // A session that is taken over then has as many entries here as there, or fewer.
    std::vector<Dependent<std::int64_t, L>> more(plan.join.records.size());
    for (const Entry& entry : other.table.entries()) {
      if (const std::optional<std::size_t> place = plan.join.theirs[entry.session]) {
        ++more[*place];
      }
    }
    for (const Entry& entry : table.entries()) {
      if (const std::optional<std::size_t> place = plan.join.ours[entry.session]) {
        --more[*place];
      }
    }
    std::size_t total = 0;
    std::ranges::for_each(more, [&](std::int64_t count) -> void {
      total += count > 0 ? static_cast<std::size_t>(count) : 0;
    });
    return !other.server_.empty() && !plan.join.has_old_sessions &&
           table.reserve_for(other.table, total);
  }

  /// Takes in the later sessions of `other`, whose arm i is `arms[i]` here, or `none`.
  void merge(const ReplicatedRewards& other, const std::vector<Index>& arms, Plan& plan) {
    table.edit_entries([&](Entry& entry) -> bool {
      const std::optional<std::size_t> place = plan.join.ours[entry.session];
      if (!place || plan.join.records[*place].log2_missed.value_or(0) !=
                        records_[entry.session].log2_missed.value_or(0)) {
        plan.is_arm_changed[entry.arm] = 1;
      }
      entry.session = static_cast<Index>(place.value_or(0));
      return place.has_value();
    });
    clock = plan.clock;
    records_ = std::move(plan.join.records);
    copy_later(other, arms, plan.join.theirs, plan.is_arm_changed);
    add_up(plan.is_arm_changed);
    if (plan.join.has_old_sessions) {
      sum_old();
    }
    add_nameless(other, arms);
  }

  [[nodiscard]] SavedEntries<Prior, L> saved() const {
    SavedEntries<Prior, L> all{{}, {}, {}, {}, {}, SavedModels<Prior, L>{table.parts()}};
    const bool has_dates = std::ranges::any_of(
        table.entries(), [](const Entry& own) -> bool { return own.date.high != 0; });
    for (const Entry& entry : table.entries()) {
      if (entry.is_withdrawal) {
        all.withdrawals.push_back(std::ssize(all.arms));
      }
      all.arms.push_back(entry.arm);
      all.sessions.push_back(entry.session);
      all.changes.push_back(entry.changes);
      if (has_dates) {
        all.dates.high.push_back(entry.date.high);
        all.dates.low.push_back(entry.date.low);
      }
    }
    return all;
  }

  /// The arms are there already.
  void resume(std::vector<Record> records, const SavedEntries<Prior, L>& saved,
              std::size_t arm_count) {
    require_sessions(records);
    records_ = std::move(records);
    const std::size_t size = saved.arms.size();
    require_saved(saved.sessions.size() == size && saved.changes.size() == size &&
                      std::cmp_equal(saved.models.size(), size) &&
                      saved.dates.low.size() == saved.dates.high.size() &&
                      (saved.dates.high.empty() || saved.dates.high.size() == size),
                  "rewards", "have lists of one length");
    saved.models.restore(table.parts());
    saved.models.require_consistent(table.parts());
    auto withdrawal = saved.withdrawals.begin();
    for (std::size_t i = 0; i < size; ++i) {
      require_saved(saved.arms[i] >= 0 && std::cmp_less(saved.arms[i], arm_count) &&
                        saved.sessions[i] >= 0 && saved.sessions[i] < std::ssize(records_),
                    "rewards", "belong to the saved arms and sessions");
      const Entry entry{
          static_cast<Index>(saved.arms[i]), static_cast<Index>(saved.sessions[i]),
          saved.changes[i],
          saved.dates.high.empty() ? Date{} : Date{saved.dates.high[i], saved.dates.low[i]},
          withdrawal != saved.withdrawals.end() && std::cmp_equal(*withdrawal, i)};
      withdrawal += entry.is_withdrawal ? 1 : 0;
      const Record& record = records_[entry.session];
      require_saved(record.is_sum() || (entry.changes > 0 && entry.changes <= record.changes() &&
                                        table.find(entry) == Table::none),
                    "rewards",
                    "have one entry for an arm and a session, with at most the session's changes");
      require_saved(is_finite(entry.date.value()) && (clock.date() - date_of(entry)).high < 1e-6,
                    "rewards", "not be dated after the clock");
      table.append(entry);
    }
    require_saved(withdrawal == saved.withdrawals.end(), "withdrawals",
                  "be rising indices of entries");
    add_up(Flags(arm_count, 1));
  }

 private:
  /// The date on the clock that all servers share. A withdrawal is of rewards that were on it
  /// already.
  [[nodiscard]] Date date_of(const Entry& entry) const noexcept {
    const double missed = entry.is_withdrawal ? 0 : records_[entry.session].log2_missed.value_or(0);
    return missed == 0 ? entry.date : entry.date + missed;
  }

  [[nodiscard]] auto dates() const noexcept {
    return [this](const Entry& entry) -> Date { return date_of(entry); };
  }

  [[nodiscard]] Entry next_entry(std::size_t arm, Index session,
                                 bool is_withdrawal) const noexcept {
    const double missed = is_withdrawal ? 0 : records_[session].log2_missed.value_or(0);
    return {static_cast<Index>(arm), session, records_[session].sessions[0].changes + 1,
            missed == 0 ? clock.date() : clock.date() - missed, is_withdrawal};
  }

  [[nodiscard]] Index place_of(std::optional<std::int64_t> id) const noexcept {
    const auto is_own = [&](const Record& own) -> bool {
      return !own.is_sum() && own.sessions[0].id == id && own.server == server_;
    };
    if (current_ < records_.size() && is_own(records_[current_])) {
      return current_;
    }
    const auto place = std::ranges::find_if(records_, is_own);
    return place == records_.end() ? Table::none : static_cast<Index>(place - records_.begin());
  }

  /// `work(rewards, session)` is all or nothing. The first change of a session is made on a copy
  /// if older sessions must be added up to make room.
  template <class Work>
  [[gnu::always_inline]] void in_session(Work work) {
    current_ = place_of(server_.empty() ? 0 : session_.next_write());
    if (current_ != Table::none) [[likely]] {
      work(*this, current_);
      count_change();
    } else {
      start_session(work);
    }
  }

  template <class Work>
  [[gnu::noinline]] void start_session(Work work) {
    std::int64_t latest = 0;
    std::size_t own_records = 0;
    for (const Record& own : records_) {
      latest = own.server == server_ ? std::max(latest, own.sessions.back().id) : latest;
      own_records += own.server == server_ ? 1U : 0U;
    }
    const std::int64_t id = server_.empty() ? 0 : session_.start(latest);
    records_.push_back({server_, {{id, 0}}});
    ScopeExit undo{[this]() -> void { records_.pop_back(); }};
    if (own_records < sessions_kept_apart) {
      work(*this, current_ = place_of(id));
      undo.is_armed = false;
    } else {
      ReplicatedRewards next = *this;
      next.sum_old();
      work(next, next.current_ = next.place_of(id));
      undo.is_armed = false;
      *this = std::move(next);
    }
    count_change();
  }

  void count_change() noexcept {
    SessionVersion& own = records_[current_].sessions[0];
    ++own.changes;
    clock.decays.write(server_.empty() ? std::nullopt : std::optional{own.id});
  }

  template <class Check>
  void withdraw_in(Index session, std::size_t arm, const Statistic& part, Check& check) {
    const auto admits = [&](auto wanted) -> Status {
      auto sum = table.sum_of(arm, dates(), wanted);
      SummaryAccess::age(sum.statistic, Real{decay_between(sum.date, clock.date())})
          .require(L::name);
      return table.subtract(sum.statistic, part);
    };
    const auto checked = [&]() -> void { check(table); };
    const auto is_current = [session](const Entry& own) -> bool {
      return own.session == session && !own.is_withdrawal;
    };
    const bool has_one_session = records_.size() == 1;
    if (has_one_session || admits(is_current)) {
      const auto remove = [&](ModelStore<Prior, L>& store, std::size_t k) -> void {
        store.template change_by<true>(k, part).require(L::name);
      };
      table.write(next_entry(arm, session, false), clock.date(), remove, checked);
      return;
    }
    admits([this](const Entry& own) -> bool {
      return records_[own.session].server == server_;
    }).require(L::name);
    table.withdraw(next_entry(arm, session, true), part, dates(), checked);
    for (Record& own : records_) {
      if (own.server == server_ && &own != &records_[session]) {
        own.date(own.log2_missed.value_or(0), true);
      }
    }
  }

  static void date_undated(std::vector<Record>& records, const std::string& server,
                           const Lag& lag) {
    for (Record& own : records) {
      if (own.server == server && !own.is_sum() && own.sessions[0].id == lag.undated_session) {
        own.date(lag.log2_missed);
      }
    }
  }

  template <class Places>
  void copy_later(const ReplicatedRewards& other, const std::vector<Index>& arms,
                  const Places& places, Flags& is_changed) {
    for (std::size_t j = 0; j < other.table.entries().size(); ++j) {
      Entry entry = other.table.entries()[j];
      const std::optional<std::size_t> place = places[entry.session];
      entry.arm = arms[entry.arm];
      if (place && entry.arm != Table::none) {
        entry.session = static_cast<Index>(*place);
        const Index own = records_[*place].is_sum() ? Table::none : table.find(entry);
        if (own == Table::none || table.entries()[own].changes < entry.changes) {
          table.copy(own, entry, other.table, j);
          is_changed[entry.arm] = 1;
        }
      }
    }
  }

  void add_up(const Flags& is_changed) {
    for (std::size_t arm = 0; arm < is_changed.size(); ++arm) {
      refuse_if(
          is_changed[arm] != 0 && !table.add_up(arm, dates()), "Bandit",
          "a server withdrew an outlier after a restart, and the rewards that it had lost "
          "cannot be separated from that outlier to nine digits; remove the arm and add it again");
    }
  }

  void sum_old() {
    std::vector<Record> kept = records_;
    const auto places = sum_old_sessions(kept);
    if (kept.size() == records_.size()) {
      return;
    }
    std::vector<std::pair<Index, Index>> summed;
    table.edit_entries([&](Entry& entry) -> bool {
      const auto place = static_cast<Index>(places[entry.session]);
      if (kept[place].is_sum()) {
        entry.date = date_of(entry);
        summed.emplace_back(entry.arm, place);
      }
      entry.session = place;
      return true;
    });
    records_ = std::move(kept);
    sort_distinct(summed);
    for (const auto& [arm, session] : summed) {
      table.compact(arm, session, dates());
      static_cast<void>(table.add_up(arm, dates()));  // which has been checked
    }
  }

  /// The rewards of a bandit with no name become this session's, with the decays that they have
  /// had.
  void add_nameless(const ReplicatedRewards& other, const std::vector<Index>& arms) {
    RewardClock theirs = other.clock;
    if (const std::optional<double> time = clock.time()) {
      theirs.advance(*time);
    }
    for (std::size_t j = 0; other.server_.empty() && j < other.table.entries().size(); ++j) {
      const Entry& entry = other.table.entries()[j];
      if (other.records_[entry.session].server.empty() && arms[entry.arm] != Table::none) {
        const Real factor = decay_between(entry.date, theirs.date());
        add(
            arms[entry.arm],
            [&](ModelStore<Prior, L>& store, std::size_t k) -> void {
              store.add_model(k, other.table.parts(), j, factor);
            },
            [](const Table& /*table*/) -> void {});
      }
    }
  }

  std::string server_;
  std::vector<Record> records_;
  Session<Dependent<void, L>> session_;
  Index current_ = Table::none;  // where this server's session was last
};

}  // namespace conjugate::detail
