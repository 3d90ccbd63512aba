/// \file
/// Summaries across the ranks of an MPI communicator.
///
/// Every rank must make the call. All get the same bits, or else all throw the same error.
#pragma once

#include <conjugate/detail/support/hide_macros.inc>
// The rest must come after it.
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <mpi.h>

#include <conjugate/core/summary.hpp>
#include <conjugate/interop/detail/bytes.hpp>

namespace conjugate::mpi {

/// A `Summary`, a `Model`, a network's posterior, or anything else that has fields and merges.
template <class T>
concept Reducible =
    detail::Restorable<T> &&
    (requires(T& a, const T& b) { a += b; } || requires(T& a, const T& b) { a.merge(b); });

}  // namespace conjugate::mpi

namespace conjugate::detail {

/// A copy of a communicator, so that no message of ours meets one of the user's.
class Ranks {
 public:
  explicit Ranks(MPI_Comm original) {
    int is_started = 0;
    int is_finished = 0;
    require(MPI_Initialized(&is_started));
    require(MPI_Finalized(&is_finished));
    refuse_if(is_started == 0 || is_finished != 0 || original == MPI_COMM_NULL, "mpi",
              "MPI must be running, and the communicator must not be null");
    int is_between_groups = 0;
    require(MPI_Comm_test_inter(original, &is_between_groups));
    refuse_if(is_between_groups != 0, "mpi",
              "the communicator must be one group, not an intercommunicator");
    require(MPI_Comm_rank(original, &rank_));
    require(MPI_Comm_size(original, &size_));
    require(MPI_Comm_dup(original, &communicator_));
  }

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() { MPI_Comm_free(&communicator_); }

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  void send(std::string& bytes, int to) const {
    transfer(bytes, [&](void* data, int count) -> int {
      return MPI_Send(data, count, MPI_BYTE, to, 0, communicator_);
    });
  }

  [[nodiscard]] std::string receive(int from) const {
    std::string bytes;
    transfer(bytes, [&](void* data, int count) -> int {
      return MPI_Recv(data, count, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE);
    });
    return bytes;
  }

  /// From rank 0.
  void broadcast(std::string& bytes) const {
    transfer(bytes, [&](void* data, int count) -> int {
      return MPI_Bcast(data, count, MPI_BYTE, 0, communicator_);
    });
  }

 private:
  static void require(int code) {
    if (code != MPI_SUCCESS) {
      Status{code, "it must be MPI_SUCCESS"}.in("MPI's return code").require("mpi");
    }
  }

  /// The length goes first, and then pieces whose size an `int` holds.
  template <std::invocable<void*, int> Move>
  static void transfer(std::string& bytes, Move move) {
    constexpr std::size_t piece = std::size_t{1} << 30U;
    std::uint64_t length = bytes.size();
    require(move(&length, sizeof length));
    bytes.resize(static_cast<std::size_t>(length));
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
      require(move(&bytes[done], static_cast<int>(std::min(piece, bytes.size() - done))));
    }
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

/// What some ranks have between them: a total, or else the first error, which then travels in its
/// place. So a rank that has failed still takes its part in every exchange.
template <mpi::Reducible T>
class PartialTotal {
 public:
  template <std::invocable Make>
  PartialTotal(Make& make, int rank) {
    attempt("rank " + std::to_string(rank), [&]() -> void { total_.emplace(make()); });
  }

  void merge(std::string_view message, int from) {
    if (error_.empty() && !message.ends_with(good)) {
      error_ = message;
    }
    attempt("merging rank " + std::to_string(from), [&]() -> void {
      T& total = total_.value();  // NOLINT(bugprone-unchecked-optional-access): there is no error
      if constexpr (requires { total += total; }) {
        total += open(message);
      } else {
        total.merge(open(message));
      }
    });
  }

  /// The last byte says what the rest is.
  std::string message() {
    std::string bytes;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is no error
    attempt("sending", [&]() -> void { bytes = to_bytes(total_.value()) + good; });
    return error_.empty() ? bytes : error_;
  }

  static T open(std::string_view message) {
    const std::string_view body = message.substr(0, message.size() - 1);
    if (!message.ends_with(good)) {
      fail(message.ends_with(bad_size) ? ErrorKind::size : ErrorKind::domain, std::string{body});
    }
    return from_bytes<T>(body);
  }

 private:
  static constexpr char good = '+';
  static constexpr char bad_value = 'v';
  static constexpr char bad_size = 's';

  template <std::invocable Work>
  void attempt([[maybe_unused]] const std::string& place, Work work) {
    if (!error_.empty()) {
      return;
    }
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      work();
    } catch (const std::invalid_argument& error) {
      error_ = "mpi: " + place + ": " + error.what() + bad_size;
    } catch (const std::exception& error) {
      error_ = "mpi: " + place + ": " + error.what() + bad_value;
    } catch (...) {
      error_ = "mpi: " + place + ": an unknown exception" + bad_value;
    }
#else
    work();
#endif
  }

  std::optional<T> total_;
  std::string error_;
};

}  // namespace conjugate::detail

namespace conjugate::mpi {

/// Merges what `make()` returns on each rank, in the order of the ranks, along a binomial tree. If
/// it throws on any rank, the call throws on all.
template <std::invocable Make, Reducible T = std::remove_cvref_t<std::invoke_result_t<Make&>>>
[[nodiscard]] T all_reduce(Make make, MPI_Comm communicator) {
  const detail::Ranks ranks{communicator};
  detail::PartialTotal<T> partial{make, ranks.rank()};
  std::int64_t step = 1;
  for (; step < ranks.size() && (ranks.rank() & step) == 0; step *= 2) {
    if (step < ranks.size() - ranks.rank()) {
      const int from = ranks.rank() + static_cast<int>(step);
      partial.merge(ranks.receive(from), from);
    }
  }
  std::string message = partial.message();
  if (ranks.rank() > 0) {
    ranks.send(message, ranks.rank() - static_cast<int>(step));
  }
  ranks.broadcast(message);
  return detail::PartialTotal<T>::open(message);
}

/// The same for a summary that is at hand. A bad `status`, as from `try_add`, fails every rank.
template <Reducible T>
[[nodiscard]] T all_reduce(const T& own, MPI_Comm communicator, Status status = {}) {
  return all_reduce(
      [&]() -> T {
        status.require(T::name);
        return own;
      },
      communicator);
}

/// The summary of the data of all ranks.
template <std::floating_point Real = double, Likelihood L, DataOf<L> Data>
[[nodiscard]] Summary<L, Real> summarize(const L& likelihood, Data&& data, MPI_Comm communicator) {
  return all_reduce(
      [&]() -> Summary<L, Real> { return conjugate::summarize<Real>(likelihood, data); },
      communicator);
}

}  // namespace conjugate::mpi
// This must come last.
#include <conjugate/detail/support/restore_macros.inc>
