#include "host/driver/scheduler.hpp"

#include "host/driver/affinity.hpp"
#include "host/engine/rates.hpp"

namespace tilecl::detail {

Scheduler::Scheduler(Engine& engine, const Communicator& communicator, Options options)
    : engine_(engine),
      communicator_(communicator),
      most_waiting_(options.turns_ahead * engine.devices().size()) {
  if (engine.devices().size() <= 1) return;
  if (const std::optional<std::size_t> device = Affinity::current(engine)) {
    only_device_ = *device;
  } else {
    round_robin_.emplace(rates_of(engine.devices(), options.streams));
  }
}

Owner Scheduler::next_owner_on(int rank) {
  return {rank, rank == communicator_.rank() ? device_in_turn(own_dealt_++) : 0};
}

void Scheduler::add(Turn turn) {
  const bool fetches = is_own(turn.owner) && turn.fetch;
  if (!fetches && waiting_.empty()) return run(turn);
  if (fetches) turn.fetch();
  if (is_own(turn.owner)) ++own_waiting_;
  waiting_.push_back(std::move(turn));
  while (own_waiting_ > most_waiting_) run_next();
}

void Scheduler::finish() {
  while (!waiting_.empty()) run_next();
}

// The turns of others go at once, as the next one's owner may be waiting for what they pass on.
void Scheduler::run_next() {
  --own_waiting_;
  do {
    run(waiting_.front());
    waiting_.pop_front();
  } while (!waiting_.empty() && !is_own(waiting_.front().owner));
}

void Scheduler::run(const Turn& turn) {
  if (progress_) progress_->start_tile(turn.size);
  if (turn.before) turn.before();
  if (!is_own(turn.owner)) return;
  communicator_.serve();
  const Affinity affinity(engine_, turn.owner.device);
  turn.work();
}

}  // namespace tilecl::detail
