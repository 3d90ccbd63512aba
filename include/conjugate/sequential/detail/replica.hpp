/// \file
/// A copy of the rewards that one server has observed for one arm. Each session of the server
/// counts its own changes, and these versions form a version vector (Parker and others 1983).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/sequential/detail/decay_clock.hpp>

namespace conjugate::detail {

template <class Summary>
struct SessionRewards {
  std::int64_t id;
  std::int64_t version;
  Summary rewards;
  std::optional<Summary> withdrawn{};   // from the server's other sessions
  std::optional<double> log2_missed{};  // of the decays before it began, if a merge has dated it

  [[nodiscard]] Fields<Field<"id", std::int64_t>, Field<"changes", std::int64_t>,
                       Field<"rewards", Summary>, Field<"withdrawn", std::optional<Summary>>,
                       Field<"log2_missed", std::optional<double>>>
  fields() const {
    return {id, version, rewards, withdrawn, log2_missed};
  }
};

/// A withdrawal is subtracted from the total once, with a check on its rounding error, and the
/// total is decayed and passed on as it stands. The sessions' own summaries serve only to join two
/// histories that have diverged.
template <class Summary>
class Replica {
  using L = typename Summary::likelihood_type;
  using Session = SessionRewards<Summary>;

 public:
  /// The next version of one session, and the total that goes with it.
  struct Change {
    Session session;
    Summary total;
  };

  Replica(std::string server, const L& likelihood)
      : server_{std::move(server)}, total_{Summary{likelihood}} {}

  [[nodiscard]] const std::string& server() const noexcept { return server_; }
  [[nodiscard]] const Summary& rewards() const noexcept {
    return total_ ? *total_ : sessions_.front().rewards;
  }

  /// `add(summary)` adds the new rewards to a summary. It is called once.
  template <std::invocable<Summary&> Add>
  [[nodiscard]] Change addition(std::int64_t id, Add add) const {
    Change change{held(id), is_only(id) ? rewards() : Summary{rewards().likelihood()}};
    ++change.session.version;
    add(change.total);
    if (is_only(id)) {
      change.session.rewards = change.total;
    } else {
      change.session.rewards += change.total;
      change.total += rewards();
    }
    return change;
  }

  template <class Prior>
  [[nodiscard]] Change withdrawal(std::int64_t id, const Summary& part, const Prior& prior) const {
    Change change{held(id), rewards()};
    Session& session = change.session;
    ++session.version;
    subtract(change.total, part, prior).require(L::name);
    if (!subtract(session.rewards, part, prior)) {
      session.withdrawn = session.withdrawn ? *session.withdrawn + part : part;
    }
    return change;
  }

  /// If it throws, it changes nothing.
  void commit(Change&& change) {
    const std::int64_t id = change.session.id;
    const auto place = std::ranges::lower_bound(sessions_, id, {}, &Session::id);
    if (place != sessions_.end() && place->id == id) {
      *place = std::move(change.session);
    } else {
      sessions_.insert(place, std::move(change.session));
    }
    if (find(id)->withdrawn) {  // at the weights that the other sessions have now, which must stay
      for (Session& other : sessions_) {
        other.log2_missed = other.id == id ? other.log2_missed : other.log2_missed.value_or(0);
      }
    }
    total_.reset();
    if (!is_only(id)) {
      total_ = std::move(change.total);
    }
  }

  template <Number T>
  void decay(T factor) {
    if constexpr (Weighable<L>) {
      const auto scale = [factor](std::optional<Summary>& summary) -> void {
        summary = summary ? std::optional{summary->scaled(factor)} : std::nullopt;
      };
      scale(total_);
      for (Session& session : sessions_) {
        session.rewards = session.rewards.scaled(factor);
        scale(session.withdrawn);
      }
    }
  }

  /// Makes up a lag, of which the undated session is spared what it missed. That is no more than
  /// `known` found at an earlier contact.
  void catch_up(const Lag& lag, const Replica& known) {
    const Session fresh = held(lag.undated_session.value_or(-1));
    if (lag.log2_factor < 0) {
      decay(std::exp2(lag.log2_factor));
    }
    if (fresh.version == 0) {
      return;
    }
    const double missed =
        std::max(lag.log2_missed, known.held(fresh.id).log2_missed.value_or(lag.log2_missed));
    Change change{held(fresh.id), rewards()};
    change.session.log2_missed = missed;
    if constexpr (Weighable<L>) {
      if (missed < 0) {
        change.session.rewards = fresh.rewards.scaled(std::exp2(lag.log2_factor - missed));
        change.total += change.session.rewards.scaled(1 - std::exp2(missed));
      }
    }
    commit(std::move(change));
  }

  /// Whether `other` holds a change that this lacks.
  [[nodiscard]] bool is_behind(const Replica& other) const {
    return std::ranges::any_of(other.sessions_,
                               [this](const Session& session) -> bool { return lacks(session); });
  }

  /// The two must have been decayed equally far.
  template <class Prior>
  void merge(Replica other, const Prior& prior) {
    if (!other.is_behind(*this) || other.try_join(*this, prior)) {
      *this = std::move(other);
    } else if (!try_join(other, prior)) {
      refuse("Bandit",
             "the server \"" + server_ +
                 "\" withdrew an outlier after a restart, and the "
                 "rewards that it had lost cannot be separated from that outlier to nine digits; "
                 "remove the arm and add it again");
    }
  }

  /// How the rewards fall into sessions does not matter.
  friend bool operator==(const Replica& a, const Replica& b)
    requires std::equality_comparable<Summary>
  {
    return a.server_ == b.server_ && a.rewards() == b.rewards();
  }

  [[nodiscard]] Fields<Field<"server", std::string>, Field<"total", std::optional<Summary>>,
                       Field<"sessions", std::vector<Session>>>
  fields() const {
    return {server_, total_, sessions_};
  }

  static Replica from_fields(std::string server, std::optional<Summary> total,
                             std::vector<Session> sessions) {
    require_saved(total.has_value() == (sessions.size() != 1), "total",
                  "be null exactly if there is one session");
    const Summary sum = total ? *total : sessions.front().rewards;
    long double observed = 0;
    long double withdrawn = 0;
    std::int64_t previous = -1;
    for (const Session& session : sessions) {
      require_saved(std::exchange(previous, session.id) < session.id, "id", "rise from 0 up");
      require_saved(session.version > 0 && session.version >> 62U == 0, "changes",
                    "be from 1 to 2^62");
      require_saved(static_cast<bool>(check_nonnegative(-session.log2_missed.value_or(0))),
                    "log2_missed", "be finite and at most 0");
      const Summary gone = session.withdrawn.value_or(Summary{sum.likelihood()});
      require_saved(check_same(session.rewards.likelihood(), sum.likelihood()) &&
                        check_same(gone.likelihood(), sum.likelihood()),
                    "sessions", "have one likelihood");
      observed += session.rewards.count();
      withdrawn += gone.count();
    }
    const long double tolerance = 1e-6L * (1 + observed);
    require_saved(
        sum.count() <= observed + tolerance && sum.count() + withdrawn >= observed - tolerance,
        "total", "count what the sessions have observed and not withdrawn");
    Replica replica{std::move(server), sum.likelihood()};
    replica.total_ = std::move(total);
    replica.sessions_ = std::move(sessions);
    return replica;
  }

 private:
  template <class Prior>
  static Status subtract(Summary& rewards, const Summary& part, const Prior& prior) {
    if constexpr (Removable<L>) {
      return SummaryAccess::subtract(
          rewards, part, [&](const typename Summary::kernel_type& left) -> bool {
            return is_precise_under<typename Summary::likelihood_type>(prior, left);
          });
    } else {
      return impossible_removal;
    }
  }

  [[nodiscard]] bool is_only(std::int64_t id) const noexcept {
    return sessions_.size() == 1 && sessions_.front().id == id;
  }

  [[nodiscard]] bool has_withdrawals() const {
    return std::ranges::any_of(
        sessions_, [](const Session& session) -> bool { return session.withdrawn.has_value(); });
  }

  [[nodiscard]] const Session* find(std::int64_t id) const {
    const auto place = std::ranges::lower_bound(sessions_, id, {}, &Session::id);
    return place != sessions_.end() && place->id == id ? &*place : nullptr;
  }

  /// A copy of a session. One that is not held is empty, at version 0.
  [[nodiscard]] Session held(std::int64_t id) const {
    const Session* const session = find(id);
    return session != nullptr ? *session : Session{id, 0, Summary{rewards().likelihood()}};
  }

  /// Of two datings of one version the earlier wins, since a message may be late but never early.
  [[nodiscard]] bool lacks(const Session& later) const {
    const Session* const session = find(later.id);
    return session == nullptr || std::pair{session->version, session->log2_missed} <
                                     std::pair{later.version, later.log2_missed};
  }

  /// Applies the changes that only `other` holds, unless that would lose the total's digits. Two
  /// restarts from one save may withdraw the same reward, so an impossible withdrawal is skipped.
  template <class Prior>
  bool try_join(const Replica& other, const Prior& prior) {
    Replica joined = *this;
    Summary total = rewards();
    bool is_accurate = true;
    for (const Session& later : other.sessions_) {
      const Session earlier = held(later.id);
      const bool is_redated =
          earlier.version > 0 && earlier.log2_missed.value_or(0) != later.log2_missed.value_or(0);
      if (is_redated && (lacks(later) ? *this : other).has_withdrawals()) {
        return false;
      }
      if (lacks(later)) {
        joined.commit({later, total});
      }
      if (!lacks(later) || (earlier.version == later.version && !is_redated)) {
        continue;
      }
      total += earlier.withdrawn ? later.rewards + *earlier.withdrawn : later.rewards;
      is_accurate =
          is_accurate && (earlier.rewards.count() == 0 || subtract(total, earlier.rewards, prior));
      const Status status = later.withdrawn ? subtract(total, *later.withdrawn, prior) : Status{};
      is_accurate = is_accurate && (status || status.message() == impossible_removal.message());
    }
    if (!joined.has_withdrawals()) {
      total = Summary{total.likelihood()};
      for (const Session& session : joined.sessions_) {
        total += session.rewards;
      }
    } else if (!is_accurate) {
      return false;
    }
    joined.total_ = joined.total_ ? std::optional{std::move(total)} : std::nullopt;
    *this = std::move(joined);
    return true;
  }

  std::string server_;
  std::optional<Summary> total_;   // absent if there is one session, whose rewards it would repeat
  std::vector<Session> sessions_;  // by rising id
};

}  // namespace conjugate::detail
