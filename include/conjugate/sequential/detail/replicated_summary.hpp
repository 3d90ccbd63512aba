/// \file
/// The rewards of one arm, kept apart by the server and the session that observed them. Only that
/// session changes its part, and a merge keeps the later of two copies. So merges may come in any
/// order and any number of times: it is a PN-counter (Shapiro and others 2011) of summaries.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/summary.hpp>

namespace conjugate::detail {

/// For a withdrawal whose rounding its server has already judged, beside all of the arm's rewards.
template <class Summary>
Status subtract_withdrawal(Summary& rewards, const Summary& part) {
  return SummaryAccess::subtract(
      rewards, part, [](const typename Summary::kernel_type& /*left*/) -> bool { return true; });
}

template <class Summary>
struct SessionRewards {
  std::string server;
  std::int64_t session;
  std::int64_t time;  // rises with each change
  Summary rewards;
  std::optional<Summary> withdrawn;  // from the server's other sessions

  void withdraw(const Summary& part) {
    if (!subtract_withdrawal(rewards, part)) {
      withdrawn = withdrawn ? *withdrawn + part : part;
    }
  }

  template <Number T>
  void decay(T factor) {
    if constexpr (Weighable<typename Summary::likelihood_type>) {
      rewards = rewards.scaled(factor);
      if (withdrawn) {
        withdrawn = withdrawn->scaled(factor);
      }
    }
  }

  [[nodiscard]] Fields<Field<"server", std::string>, Field<"session", std::int64_t>,
                       Field<"time", std::int64_t>, Field<"rewards", Summary>,
                       Field<"withdrawn", std::optional<Summary>>>
  fields() const {
    return {server, session, time, rewards, withdrawn};
  }
};

/// Only `put` is all or nothing; the owner makes the other changes on a copy.
template <class Summary>
class ReplicatedSummary {
 public:
  using Part = SessionRewards<Summary>;

  ReplicatedSummary(Summary empty, std::int64_t generation)
      : own_{std::move(empty)}, generation_{generation} {}

  /// How often the arm has been removed and added again.
  [[nodiscard]] std::int64_t generation() const noexcept { return generation_; }
  [[nodiscard]] bool has_parts() const noexcept { return !parts_.empty(); }

  /// Of all the sessions of the owner's server.
  [[nodiscard]] const Summary& own() const noexcept { return own_; }
  [[nodiscard]] Summary total() const { return with_others(own_); }

  [[nodiscard]] Summary with_others(Summary rewards) const {
    if (others_) {
      rewards += *others_;
    }
    return rewards;
  }

  void set_own(Summary rewards) { own_ = std::move(rewards); }

  /// A copy of a session's part, with the time of its next change.
  [[nodiscard]] Part next_part(const std::string& server, std::int64_t session) const {
    const auto found = std::ranges::lower_bound(parts_, Key{server, session}, {}, key);
    Part part = found != parts_.end() && key(*found) == Key{server, session}
                    ? *found
                    : Part{server, session, 0, empty(), std::nullopt};
    ++part.time;
    return part;
  }

  void put(Part part) {
    make_room(parts_, parts_.size() + (time_of(part) > 0 ? 0 : 1));
    const auto found = std::ranges::lower_bound(parts_, key(part), {}, key);
    if (found != parts_.end() && key(*found) == key(part)) {
      *found = std::move(part);
    } else {
      parts_.insert(found, std::move(part));
    }
  }

  template <Number T>
  void decay(const std::string& server, T factor) {
    if constexpr (Weighable<typename Summary::likelihood_type>) {
      own_ = own_.scaled(factor);
      for (Part& part : parts_) {
        part.decay(factor);
      }
      add_up_others(server);
    }
  }

  /// Takes the parts that are news, multiplied by `factor`. It returns whether any is from the
  /// owner's own server, which must then have restarted.
  bool merge(const std::string& server, const ReplicatedSummary& other, double factor) {
    bool restarted = false;
    for (const Part& part : other.parts_) {
      if (part.time > time_of(part)) {
        Part news = part;
        if (factor < 1) {
          news.decay(factor);
        }
        put(std::move(news));
        restarted = restarted || part.server == server;
      }
    }
    if (restarted) {
      own_ = sum_of(server);
    }
    add_up_others(server);
    return restarted;
  }

  /// A loaded ledger needs this call.
  void add_up_others(const std::string& server) {
    others_.reset();
    const std::string* last = nullptr;
    for (const Part& part : parts_) {
      if (part.server != server && (last == nullptr || part.server != *last)) {
        others_ = with_others(sum_of(part.server));
      }
      last = &part.server;
    }
  }

  /// How the rewards fall into sessions is bookkeeping.
  bool operator==(const ReplicatedSummary& other) const
    requires std::equality_comparable<Summary>
  {
    return own_ == other.own_ && others_ == other.others_;
  }

  [[nodiscard]] Fields<Field<"own", Summary>, Field<"parts", std::vector<Part>>,
                       HiddenField<"generation", std::int64_t>>
  fields() const {
    return {own_, parts_, generation_};
  }

  static ReplicatedSummary from_fields(Summary own, std::vector<Part> parts,
                                       std::int64_t generation) {
    require_saved(generation >= 0 && generation >> 62U == 0, "generation", "be a count below 2^62");
    ReplicatedSummary ledger{std::move(own), generation};
    for (Part& part : parts) {
      require_saved(!part.server.empty(), "server", "have a name");
      require_saved(part.time > 0 && part.time >> 62U == 0, "time", "be from 1 to 2^62");
      require_saved(ledger.time_of(part) == 0, "parts", "name each session once");
      require_saved(check_same(part.rewards.likelihood(), ledger.own_.likelihood()) &&
                        (!part.withdrawn ||
                         check_same(part.withdrawn->likelihood(), ledger.own_.likelihood())),
                    "parts", "have one likelihood");
      ledger.put(std::move(part));
    }
    return ledger;
  }

 private:
  using Key = std::pair<std::string_view, std::int64_t>;

  static Key key(const Part& part) noexcept { return {part.server, part.session}; }

  [[nodiscard]] Summary empty() const { return Summary{own_.likelihood()}; }

  /// Of this ledger's copy of a part, or 0 if it has none.
  [[nodiscard]] std::int64_t time_of(const Part& part) const {
    const auto found = std::ranges::lower_bound(parts_, key(part), {}, key);
    return found != parts_.end() && key(*found) == key(part) ? found->time : 0;
  }

  /// Two restarts from one save may withdraw the same reward. A withdrawal for which too little is
  /// left is passed over, on every server alike.
  [[nodiscard]] Summary sum_of(std::string_view server) const {
    const auto parts = std::ranges::equal_range(parts_, server, {}, &Part::server);
    Summary sum = empty();
    for (const Part& part : parts) {
      sum += part.rewards;
    }
    if constexpr (Removable<typename Summary::likelihood_type>) {
      for (const Part& part : parts) {
        if (part.withdrawn) {
          static_cast<void>(subtract_withdrawal(sum, *part.withdrawn));
        }
      }
    }
    return sum;
  }

  Summary own_;
  std::optional<Summary> others_;  // the sum over the other servers
  std::vector<Part> parts_;        // in the order of their keys
  std::int64_t generation_;
};

}  // namespace conjugate::detail
