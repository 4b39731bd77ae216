#pragma once

// emmer's duplicate of a communicator: collectives on small host data, and what keeps a mistake on
// one rank from leaving the others waiting.

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::cluster {

/// A std::bad_alloc that says on which rank.
class RankOutOfMemory : public std::bad_alloc {
 public:
  explicit RankOutOfMemory(std::string const& message) : message_(message) {}
  char const* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Its copies cannot throw.
};

class Communicator {
 public:
  explicit Communicator(MPI_Comm given) {
    int is_started = 0;
    int is_inter = 0;
    MPI_Initialized(&is_started);
    require(is_started != 0, function_, "MPI_Init has not been called");
    require(given != MPI_COMM_NULL, function_, "the communicator is MPI_COMM_NULL");
    MPI_Comm_test_inter(given, &is_inter);
    require(is_inter == 0, function_, "the communicator is an intercommunicator");
    require(MPI_Comm_dup(given, &own_) == MPI_SUCCESS, function_, "MPI_Comm_dup failed");
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
  }
  Communicator(Communicator const&) = delete;
  Communicator& operator=(Communicator const&) = delete;
  ~Communicator() {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0) MPI_Comm_free(&own_);
  }

  MPI_Comm get() const { return own_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  char const* function() const { return function_; }

  /// One call. An exception that the ranks have not agreed on ends the program.
  template <class Work>
  auto run(char const* function, Work const& work) {
    function_ = function;
    has_agreed_failure_ = false;
    try {
      return naming_failures(function, work);
    } catch (std::exception const& error) {
      if (!has_agreed_failure_) abort(error.what());
      throw;
    }
  }

  /// Runs work that does not communicate. If it throws on any rank, all throw the first one's
  /// error.
  template <class Work>
  void together(Work const& work) {
    Failure kind = Failure::none;
    std::string message;
    try {
      naming_failures(function_, work);
    } catch (std::exception const& error) {
      kind = kind_of(error);
      message = on_this_rank(error.what());
    }
    std::array<Index, 1> first{kind == Failure::none ? size_ : rank_};
    reduce(first, MPI_MIN);
    if (first[0] == size_) return;

    std::array<Index, 2> header{static_cast<Index>(kind), std::ssize(message)};
    auto const root = static_cast<int>(first[0]);
    check(MPI_Bcast(header.data(), 2, MPI_INT64_T, root, own_));
    message.resize(header[1]);
    check(MPI_Bcast(message.data(), static_cast<int>(header[1]), MPI_CHAR, root, own_));
    has_agreed_failure_ = true;
    kind = static_cast<Failure>(header[0]);
    if (kind == Failure::argument) throw std::invalid_argument(message);
    if (kind == Failure::memory) throw RankOutOfMemory(message);
    throw std::runtime_error(message);
  }

  /// As `together`, for work that makes something.
  template <class Work>
  auto make_together(Work const& work) {
    std::optional<decltype(work())> made;
    together([&] { made.emplace(work()); });
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `together` throws unless it was made.
    return std::move(*made);
  }

  /// For a condition that is the same on every rank.
  template <class... Parts>
  void require_everywhere(bool holds, Parts const&... cause) {
    has_agreed_failure_ = !holds;
    require(holds, function_, cause...);
  }

  /// The least and the greatest of the ranks' values.
  Range range_of(Index value) const {
    std::array<Index, 2> ends{value, ~value};
    reduce(ends, MPI_MIN);
    return {ends[0], ~ends[1]};
  }

  bool all_have(Index value) const {
    Range const ends = range_of(value);
    return ends.begin == ends.end;
  }

  void require_same(Index value, char const* name) {
    Range const ends = range_of(value);
    require_everywhere(ends.begin == ends.end, "the ranks disagree on ", name, ": some have ",
                       ends.begin, " and some ", ends.end);
  }

  [[noreturn, gnu::cold]] void abort(std::string const& cause) const {
    std::fprintf(stderr, "%s\n", on_this_rank(cause).c_str());
    MPI_Abort(own_, 1);
    std::abort();
  }

  void check(int code) const {
    if (code == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(code, text, &length);
    abort(std::string("MPI failed with ") + text);
  }

  void reduce(std::span<Index> values, MPI_Op operation) const {
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                        operation, own_));
  }

  /// Each byte that any rank has set.
  void unite(std::span<unsigned char> bytes) const {
    check(MPI_Allreduce(MPI_IN_PLACE, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE,
                        MPI_BOR, own_));
  }

  /// In log2(size) steps. Some MPIs' MPI_Exscan goes through the ranks one by one.
  std::vector<Index> sums_over_lower_ranks(std::vector<Index> values) const {
    constexpr int tag = 1;  // Exchanges have 0.
    auto const count = static_cast<int>(values.size());
    std::vector<Index> sums(count);
    std::vector<Index> lower(count);
    for (Index step = 1; step < size_; step *= 2) {
      int const above = rank_ + step < size_ ? static_cast<int>(rank_ + step) : MPI_PROC_NULL;
      int const below = rank_ >= step ? static_cast<int>(rank_ - step) : MPI_PROC_NULL;
      check(MPI_Sendrecv(values.data(), count, MPI_INT64_T, above, tag, lower.data(), count,
                         MPI_INT64_T, below, tag, own_, MPI_STATUS_IGNORE));
      for (int i = 0; i < count && rank_ >= step; ++i) {
        sums[i] += lower[i];
        values[i] += lower[i];
      }
    }
    return sums;
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> of_each_rank(T const& own) const {
    std::vector<T> all(size_);
    check(MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, own_));
    return all;
  }

  /// Where each rank's items start, if they lie in rank order, and at last where they end.
  std::vector<Index> starts_of(Index count) const { return accumulated(of_each_rank(count)); }

  /// From where the items for each rank start, where those from each rank will.
  std::vector<Index> receive_starts(std::vector<Index> const& send_starts) const {
    std::vector<Index> sent(size_);
    std::vector<Index> received(size_);
    for (int peer = 0; peer < size_; ++peer) sent[peer] = send_starts[peer + 1] - send_starts[peer];
    check(MPI_Alltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, own_));
    return accumulated(received);
  }

 private:
  enum class Failure { none, argument, memory, other };

  static Failure kind_of(std::exception const& error) {
    if (dynamic_cast<std::invalid_argument const*>(&error) != nullptr) return Failure::argument;
    return dynamic_cast<std::bad_alloc const*>(&error) != nullptr ? Failure::memory
                                                                  : Failure::other;
  }

  static std::vector<Index> accumulated(std::vector<Index> const& counts) {
    std::vector<Index> starts{0};
    starts.reserve(counts.size() + 1);
    for (Index const count : counts) starts.push_back(starts.back() + count);
    return starts;
  }

  std::string on_this_rank(std::string const& cause) const {
    std::string const prefix = plain_text("emmer::", function_, ": ");
    return plain_text(cause.starts_with(prefix) ? "" : prefix, cause, " (on rank ", rank_, ")");
  }

  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  char const* function_ = "mpi::Context";
  bool has_agreed_failure_ = false;
};

}  // namespace emmer::detail::cluster
