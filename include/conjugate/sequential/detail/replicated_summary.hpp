/// \file
/// The rewards of one arm, kept apart by the server that observed them. Only that server changes
/// its replica, and a merge keeps the later of two. So merges may come in any order and any number
/// of times: it is a state-based replicated counter (Shapiro and others 2011), of sufficient
/// statistics.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/sequential/detail/replica.hpp>

namespace conjugate::detail {

/// Only `commit` is all or nothing; the owner makes the other changes on a copy.
template <class Summary>
class ReplicatedSummary {
  using Replica = detail::Replica<Summary>;

 public:
  explicit ReplicatedSummary(Replica own, std::vector<Replica> peers = {})
      : own_{std::move(own)}, peers_{std::move(peers)} {
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      require_saved(peers_[i].server() > (i == 0 ? "" : peers_[i - 1].server()) &&
                        peers_[i].server() != own_.server(),
                    "peers", "be other servers, sorted by name");
    }
    sum_peers();
  }

  [[nodiscard]] const Replica& own() const noexcept { return own_; }
  [[nodiscard]] bool has_peers() const noexcept { return !peers_.empty(); }
  [[nodiscard]] Summary total() const { return total_with(own_.rewards()); }

  /// The total, with `own` in place of this server's rewards.
  [[nodiscard]] Summary total_with(const Summary& own) const {
    return peer_total_ ? own + *peer_total_ : own;
  }

  void commit(typename Replica::Change&& change) { own_.commit(std::move(change)); }

  template <Number T>
  void decay(T factor) {
    own_.decay(factor);
    for (Replica& peer : peers_) {
      peer.decay(factor);
    }
    sum_peers();
  }

  void catch_up(const Lag& lag) {
    own_.catch_up(lag, own_);
    for (Replica& peer : peers_) {
      peer.catch_up({lag.log2_factor}, peer);
    }
    sum_peers();
  }

  /// Takes the later replicas of named servers from one that has this lag.
  template <class Prior>
  void merge(const ReplicatedSummary& other, const Lag& lag, const Prior& prior) {
    if (!other.own_.server().empty()) {
      merge_replica(other.own_, lag, prior);
    }
    for (const Replica& peer : other.peers_) {
      merge_replica(peer, {lag.log2_factor}, prior);
    }
    sum_peers();
  }

  [[nodiscard]] Fields<Field<"own", Replica>, Field<"peers", std::vector<Replica>>> fields() const {
    return {own_, peers_};
  }

 private:
  template <class Prior>
  void merge_replica(const Replica& theirs, const Lag& lag, const Prior& prior) {
    const auto place = std::ranges::lower_bound(peers_, theirs.server(), {}, &Replica::server);
    const bool is_peer = place != peers_.end() && place->server() == theirs.server();
    Replica unseen{theirs.server(), own_.rewards().likelihood()};
    Replica& peer = is_peer ? *place : unseen;
    Replica& ours = theirs.server() == own_.server() ? own_ : peer;
    if (!lag.undated_session && !ours.is_behind(theirs)) {
      return;
    }
    Replica dated = theirs;
    dated.catch_up(lag, ours);
    if (ours.is_behind(dated)) {
      ours.merge(std::move(dated), prior);
      if (&ours == &unseen) {
        peers_.insert(place, std::move(unseen));
      }
    }
  }

  void sum_peers() {
    peer_total_.reset();
    for (const Replica& peer : peers_) {
      peer_total_ = peer_total_ ? *peer_total_ + peer.rewards() : peer.rewards();
    }
  }

  Replica own_;
  std::vector<Replica> peers_;  // by name
  std::optional<Summary> peer_total_;
};

}  // namespace conjugate::detail
