#pragma once

// Follows a Schedule. What lies contiguous is sent from where a transform wrote it, and received
// where the next one reads it. Only the rest is packed.

#include <array>
#include <functional>
#include <vector>

#include "emmer/core/workspace.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/mpi/grid/field.hpp"
#include "emmer/mpi/grid/schedule.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

/// Does a step's transform from one field to another, which may be the same.
using LocalTransform = std::function<void(Step const&, Field const&, Field const&)>;

template <class Space>
class ScheduleRun {
 public:
  /// `overlaps` says whether the two share memory.
  ScheduleRun(Collective<Space> const& call, Schedule const& steps, Field const& in,
              Field const& out, bool overlaps)
      : call_(call), held_(call.local), steps_(steps), in_(in), out_(out), overlaps_(overlaps) {
    Index stage_bytes[2] = {};
    Index round_bytes = 0;
    Index sent_bytes = 0;
    Index received_bytes = 0;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      if (!lands_in_out(k))
        stage_bytes[k % 2] = greater(stage_bytes[k % 2], bytes_of(steps[k], steps[k].target));
      for (Round const& round : steps[k].rounds) {
        if (steps[k].axes != 0) round_bytes = greater(round_bytes, bytes_of(steps[k], round.after));
        sent_bytes = greater(sent_bytes, foreign_bytes(steps[k], round.sends));
        received_bytes = greater(received_bytes, foreign_bytes(steps[k], round.receives));
      }
    }
    stages_ = {take(stage_bytes[0]), take(stage_bytes[1])};
    transformed_ = {take(round_bytes), take(round_bytes)};
    packed_ = take(sent_bytes);
    arrivals_ = take(received_bytes);
  }

  void run(LocalTransform const& transform) {
    Field source = in_;
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      Step const& step = steps_[k];
      Field const target =
          lands_in_out(k) ? out_
                          : Field::dense(stages_[k % 2], step.target, in_.fields, step.bytes_after);
      if (!step.rounds.empty()) {
        exchange_in_rounds(step, source, target, transform);
      } else if (step.axes == 0) {
        copy_field(call_.space(), "emmer::mpi::copy", target, source);
      } else if (target.bytes() > 0) {
        transform(step, source, target);
      }
      source = target;
    }
    if (!lands_in_out(steps_.size() - 1))
      copy_field(call_.space(), "emmer::mpi::copy", out_, source);
  }

 private:
  struct alignas(64) Line {};

  char* take(Index bytes) {
    return bytes == 0
               ? nullptr
               : reinterpret_cast<char*>(held_.template take<Line>(ceil_div(bytes, sizeof(Line))));
  }

  Index bytes_of(Step const& step, Block const& block) const {
    return block.points() * in_.fields * step.bytes_after;
  }

  Index foreign_bytes(Step const& step, std::vector<Parcel> const& parcels) const {
    Index bytes = 0;
    for (Parcel const& parcel : parcels)
      bytes += parcel.peer == call_.ranks().rank() ? 0 : bytes_of(step, parcel.block);
    return bytes;
  }

  /// The output is a stage's buffer too, once the input has been read, if the last step can then
  /// work in place.
  bool lands_in_out(std::size_t k) const {
    Step const& last = steps_.back();
    // Only a local transform can work in place, and it checks the overlap itself.
    if (k == 0 && overlaps_ && (!steps_[0].rounds.empty() || steps_[0].axes == 0)) return false;
    return k + 1 == steps_.size() ||
           (k + 2 == steps_.size() && last.rounds.empty() && steps_[k].target == last.target &&
            steps_[k].bytes_after == last.bytes_after);
  }

  void exchange_in_rounds(Step const& step, Field const& source, Field const& target,
                          LocalTransform const& transform) {
    for (std::size_t number = 0; number <= step.rounds.size(); ++number) {
      Field ready = source;
      if (number < step.rounds.size() && step.axes != 0) {
        Round const& round = step.rounds[number];
        ready = Field::dense(transformed_[number % 2], round.after, in_.fields, step.bytes_after);
        if (ready.bytes() > 0) transform(step, source[round.before], ready);
      }
      if (number > 0) finish(step.rounds[number - 1], target);
      if (number < step.rounds.size()) start(step.rounds[number], ready, target);
    }
  }

  /// Calls visit(peer, part, message) for each parcel between two ranks. The message is the part
  /// itself if that is dense, and else the next stretch of `room`.
  template <class Visit>
  void for_each_message(std::vector<Parcel> const& parcels, Field const& field, char* room,
                        Visit const& visit) const {
    for (Parcel const& parcel : parcels) {
      if (parcel.peer == call_.ranks().rank()) continue;
      Field const part = field[parcel.block];
      if (part.is_dense()) {
        visit(parcel.peer, part, part);
      } else {
        visit(parcel.peer, part, Field::dense(room, part.block, part.fields, part.element_bytes));
        room += part.bytes();
      }
    }
  }

  void start(Round const& round, Field const& ready, Field const& target) {
    auto const& space = call_.space();
    exchange_ = &call_.new_exchange();
    for_each_message(round.sends, ready, packed_,
                     [&](int peer, Field const& part, Field const& message) {
                       if (message.data != part.data)
                         copy_field(space, "emmer::mpi::pack", message, part);
                       exchange_->send(peer, message.data, message.bytes());
                     });
    for_each_message(round.receives, target, arrivals_,
                     [&](int peer, Field const& /*part*/, Field const& message) {
                       exchange_->receive(peer, message.data, message.bytes());
                     });
    exchange_->start(space);
    for (Parcel const& parcel : round.sends) {
      if (parcel.peer == call_.ranks().rank())
        copy_field(space, "emmer::mpi::copy", target[parcel.block], ready[parcel.block]);
    }
  }

  void finish(Round const& round, Field const& target) {
    exchange_->finish(call_.space());
    for_each_message(round.receives, target, arrivals_,
                     [&](int /*peer*/, Field const& part, Field const& message) {
                       if (message.data != part.data)
                         copy_field(call_.space(), "emmer::mpi::unpack", part, message);
                     });
  }

  Collective<Space> call_;
  HeldArrays<Space> held_;
  Schedule const& steps_;
  Field in_;
  Field out_;
  bool overlaps_;
  std::array<char*, 2> stages_{};       ///< The steps' targets, in turn.
  std::array<char*, 2> transformed_{};  ///< The rounds' results, in turn.
  char* packed_ = nullptr;
  char* arrivals_ = nullptr;
  Exchange<Space>* exchange_ = nullptr;
};

}  // namespace emmer::detail::inline EMMER_ISA::distributed
