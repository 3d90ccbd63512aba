/// \file
/// The sessions whose rewards a bandit holds. Only its own server changes a session, and counts the
/// changes, so of two copies the later is known: this is a version vector (Parker and others 1983).
///
/// So that restarts do not fill the memory, all but a server's latest sessions are added up into
/// one record. Two such records cannot be taken apart, so a merge keeps the one that knows of more.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>

namespace conjugate::detail {

struct SessionVersion {
  std::int64_t id;
  std::int64_t changes;

  [[nodiscard]] Fields<Field<"id", std::int64_t>, Field<"changes", std::int64_t>> fields() const {
    return {id, changes};
  }
};

/// One session of a server, or several whose rewards have been added up.
template <class Version = SessionVersion>
struct SessionRecord {
  std::string server;
  std::vector<Version> sessions;  // by rising id
  Version earlier{-1, 0};  // it also holds every session up to this id, with so many changes in all
  /// Of the decays before it began, once a merge has dated it.
  std::optional<Dependent<double, Version>> log2_missed{};
  bool is_date_fixed = false;  // by a withdrawal, which must go on matching

  [[nodiscard]] bool is_sum() const noexcept { return sessions.size() > 1; }

  /// The changes that it holds of a session, if that is listed.
  [[nodiscard]] std::optional<std::int64_t> changes_of(std::int64_t id) const {
    const auto place = std::ranges::lower_bound(sessions, id, {}, &Version::id);
    return place != sessions.end() && place->id == id ? std::optional{place->changes}
                                                      : std::nullopt;
  }

  [[nodiscard]] bool overlaps(const SessionRecord& other) const {
    return server == other.server &&
           (earlier.id >= other.sessions.front().id || other.earlier.id >= sessions.front().id ||
            (earlier.id >= 0 && other.earlier.id >= 0) ||
            std::ranges::any_of(other.sessions, [this](Version own) -> bool {
              return changes_of(own.id).has_value();
            }));
  }

  [[nodiscard]] std::int64_t changes() const noexcept {
    std::int64_t sum = earlier.changes;
    for (const Version& own : sessions) {
      sum += own.changes;
    }
    return sum;
  }

  /// Of two datings the earlier wins, since a message may be late but never early.
  void date(std::optional<double> missed, bool is_fixed = false) noexcept {
    if (std::pair{is_date_fixed, log2_missed} < std::pair{is_fixed, missed}) {
      is_date_fixed = is_fixed;
      log2_missed = missed;
    }
  }

  [[nodiscard]] Fields<Field<"server", std::string>, Field<"sessions", std::vector<Version>>,
                       Field<"earlier", Version>, Field<"log2_missed", std::optional<double>>,
                       Field<"is_date_fixed", bool>>
  fields() const {
    return {server, sessions, earlier, log2_missed, is_date_fixed};
  }
};

inline constexpr std::size_t sessions_kept_apart = 16;
inline constexpr std::size_t sessions_kept_listed = 256;

/// Throws unless the records could be those of one bandit.
template <class Record>
void require_sessions(const std::vector<Record>& records) {
  std::map<std::string_view, std::vector<const Record*>> by_server;
  for (const Record& record : records) {
    std::int64_t previous = record.earlier.id;
    const auto is_good = [&](SessionVersion own) -> bool {
      return std::exchange(previous, own.id) < own.id && own.id >> 53U == 0 && own.changes > 0 &&
             own.changes >> 53U == 0;
    };
    require_saved(record.earlier.id >= -1 && record.earlier.changes >> 61U == 0 &&
                      (record.is_sum() || record.earlier.id < 0) && !record.sessions.empty() &&
                      record.sessions.size() <= sessions_kept_listed &&
                      std::ranges::all_of(record.sessions, is_good),
                  "sessions", "have rising ids, and changes from 1 to 2^53");
    require_saved(static_cast<bool>(check_nonnegative(-record.log2_missed.value_or(0))),
                  "log2_missed", "be finite and at most 0");
    std::vector<const Record*>& own = by_server[record.server];
    require_saved(
        own.size() <= sessions_kept_apart + 1 &&
            std::ranges::none_of(
                own, [&](const Record* other) -> bool { return other->overlaps(record); }),
        "sessions", "name each session once, in at most 18 records for a server");
    own.push_back(&record);
  }
}

/// Which records of two bandits make up the most that they know between them.
template <class Record>
class SessionJoin {
  using Size = Dependent<std::size_t, Record>;
  using Places = std::vector<std::optional<Size>>;

 public:
  std::vector<Record> records;
  Places ours;                    // where each record has gone, unless it has been replaced
  Places theirs;                  // where each goes, if it brings rewards
  bool has_old_sessions = false;  // that are to be added up
  std::int64_t changes_left_out = 0;

  /// Records with no server are never passed on.
  SessionJoin(const std::vector<Record>& own, const std::vector<Record>& other)
      : ours(own.size()), theirs(other.size()) {
    std::map<std::string_view, std::vector<Candidate>> by_server;
    for (Size i = 0; i < own.size(); ++i) {
      by_server[own[i].server].push_back({&own[i], &ours[i], true});
    }
    for (Size i = 0; i < other.size(); ++i) {
      if (!other[i].server.empty()) {
        by_server[other[i].server].push_back({&other[i], &theirs[i], false});
      }
    }
    for (const auto& [server, candidates] : by_server) {
      join(candidates);
    }
  }

 private:
  struct Candidate {
    const Record* record;
    std::optional<Size>* place;
    bool is_ours;
  };

  /// The sums of one side, and the other's if they hold other sessions. Then each session that
  /// these lack, at its latest.
  static std::vector<Candidate> choice(const std::vector<Candidate>& all, bool prefers_ours) {
    std::vector<Candidate> chosen;
    const auto offer = [&](const Candidate& next) -> void {
      const auto rival = std::ranges::find_if(
          chosen, [&](const Candidate& own) -> bool { return own.record->overlaps(*next.record); });
      if (rival == chosen.end()) {
        chosen.push_back(next);
      } else if (!rival->record->is_sum() && !next.record->is_sum() &&
                 rival->record->changes() < next.record->changes()) {
        *rival = next;
      }
    };
    // With no sum of its own, the preferred side's single sessions come first.
    for (const auto& [is_sum, is_ours] : {std::pair{true, prefers_ours},
                                          {false, prefers_ours},
                                          {true, !prefers_ours},
                                          {false, !prefers_ours}}) {
      for (const Candidate& next : all) {
        if (next.record->is_sum() == is_sum && next.is_ours == is_ours) {
          offer(next);
        }
      }
    }
    return chosen;
  }

  static std::int64_t changes_in(const std::vector<Candidate>& chosen) noexcept {
    std::int64_t sum = 0;
    for (const Candidate& own : chosen) {
      sum += own.record->changes();
    }
    return sum;
  }

  void join(const std::vector<Candidate>& all) {
    std::vector<Candidate> chosen = choice(all, true);
    if (std::vector<Candidate> other = choice(all, false); changes_in(other) > changes_in(chosen)) {
      chosen = std::move(other);
    }
    count_left_out(all, chosen);
    for (const Candidate& own : chosen) {
      *own.place = records.size();
      Record& record = records.emplace_back(*own.record);
      for (const Candidate& twin : all) {
        if (!record.is_sum() && !twin.record->is_sum() && twin.record->overlaps(record)) {
          record.date(twin.record->log2_missed, twin.record->is_date_fixed);
          *twin.place = twin.is_ours ? *own.place : *twin.place;
        }
      }
    }
    const auto sums = static_cast<std::size_t>(std::ranges::count_if(
        chosen, [](const Candidate& own) -> bool { return own.record->is_sum(); }));
    has_old_sessions = has_old_sessions || sums > 1 || chosen.size() > sessions_kept_apart + 1;
  }

  void count_left_out(const std::vector<Candidate>& all, const std::vector<Candidate>& chosen) {
    std::map<Dependent<std::int64_t, Record>, std::int64_t> missing;
    for (const Candidate& own : all) {
      for (const auto [id, changes] : own.record->sessions) {
        missing[id] = std::max(missing[id], changes);
      }
    }
    for (const auto& [id, changes] : missing) {
      std::int64_t held = 0;
      for (const Candidate& own : chosen) {
        held += id <= own.record->earlier.id ? changes : own.record->changes_of(id).value_or(0);
      }
      changes_left_out += std::max<std::int64_t>(changes - held, 0);
    }
  }
};

/// Adds up the records of each server's older sessions, and returns where each record has gone.
template <class Record, class Size = Dependent<std::size_t, Record>>
std::vector<Size> sum_old_sessions(std::vector<Record>& records) {
  std::vector<Size> places(records.size());
  std::vector<Record> kept;
  std::map<std::string_view, std::vector<Size>> by_server;
  for (Size i = 0; i < records.size(); ++i) {
    by_server[records[i].server].push_back(i);
  }
  for (auto& [server, own] : by_server) {
    // The latest single sessions come first.
    std::ranges::sort(own, std::ranges::greater{}, [&](Size i) -> std::pair<bool, std::int64_t> {
      return {!records[i].is_sum(), records[i].sessions.back().id};
    });
    for (Size rank = 0; rank < own.size(); ++rank) {
      const Record& next = records[own[rank]];
      if (rank == 0 || (rank <= sessions_kept_apart && !kept.back().is_sum())) {
        kept.push_back(next);
      } else {
        Record& sum = kept.back();
        sum.sessions.insert(sum.sessions.end(), next.sessions.begin(), next.sessions.end());
        std::ranges::sort(sum.sessions, {}, &SessionVersion::id);
        sum.earlier = {std::max(sum.earlier.id, next.earlier.id),
                       sum.earlier.changes + next.earlier.changes};
        for (; sum.sessions.size() > sessions_kept_listed;
             sum.sessions.erase(sum.sessions.begin())) {
          sum.earlier = {sum.sessions[0].id, sum.earlier.changes + sum.sessions[0].changes};
        }
        sum.log2_missed.reset();
      }
      places[own[rank]] = kept.size() - 1;
    }
  }
  records = std::move(kept);
  return places;
}

}  // namespace conjugate::detail
