#include "bellows/testing/fake_pool.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace bellows::testing {

FakeWorkers::FakeWorkers(const FakePoolOptions& options) : options_(options) {
  for (int i = 0; i < options.instances; ++i) Add({.id = "i" + std::to_string(++named_instances_)});
}

Now FakeWorkers::now() const {
  return {.steady = now_, .wall = options_.start + now_.time_since_epoch()};
}

void FakeWorkers::Advance(Duration duration) {
  const Time end = After(now_, duration);
  while (now_ < end) {
    const Time next = NextChange(end);
    const Load before = load();
    totals_.busy_time += Seconds(next - now_) * static_cast<double>(before.busy_slots);
    totals_.queued_time += Seconds(next - now_) * static_cast<double>(before.queued);
    now_ = next;
    Settle();
  }
}

Time FakeWorkers::NextChange(Time limit) const {
  for (const Worker& worker : workers_) {
    if (worker.ready_at > now_) limit = std::min(limit, worker.ready_at);
    for (const Job& job : worker.jobs) limit = std::min(limit, job.end);
  }
  return limit;
}

void FakeWorkers::Settle() {
  for (Worker& worker : workers_) {
    totals_.completions += static_cast<std::int64_t>(
        std::erase_if(worker.jobs, [&](const Job& job) { return job.end <= now_; }));
  }
  if (requested_instances_) MatchRequestedSize();
  std::size_t present = queue_.size();
  for (Worker& worker : workers_) {
    if (worker.instance.state == InstanceState::kBooting && worker.ready_at <= now_) {
      worker.instance.state = InstanceState::kReady;
    }
    present += worker.jobs.size();
  }
  const auto demand = static_cast<std::size_t>(demand_jobs_);
  for (; present > demand && !queue_.empty() && queue_.back().on_demand; --present) {
    queue_.pop_back();
  }
  for (; present < demand; ++present, ++totals_.arrivals) {
    queue_.push_back({.arrival = now_, .length = demand_length_, .on_demand = true});
  }
  Dispatch();
}

void FakeWorkers::Dispatch() {
  for (Worker& worker : workers_) {
    if (!TakesWork(worker.instance.state) || worker.draining_since) continue;
    while (!queue_.empty() && std::ssize(worker.jobs) < *worker.instance.slots) {
      Job& job = worker.jobs.emplace_back(queue_.front());
      queue_.pop_front();
      job.end = After(now_, std::max(job.length, Duration(1)));
      ++worker.instance.jobs_started;
      ++totals_.starts;
      if (now_ - job.arrival > options_.late_after) ++totals_.late_starts;
    }
  }
}

void FakeWorkers::MatchRequestedSize() {
  for (int present = size(); present < *requested_instances_; ++present) {
    workers_.push_back({.instance = {.id = "i" + std::to_string(++named_instances_),
                                     .state = InstanceState::kBooting,
                                     .slots = options_.slots_per_instance},
                        .ready_at = After(now_, options_.boot_time)});
  }
  const auto rank = [](const Worker& worker) {
    const InstanceState state = worker.instance.state;
    return std::tuple(worker.draining_since || state == InstanceState::kFailed,
                      state != InstanceState::kBooting, worker.jobs.size());
  };
  for (int present = size(); present > *requested_instances_; --present) {
    std::ranges::min_element(workers_.rbegin(), workers_.rend(), {}, rank)->draining_since = now_;
  }
  std::erase_if(workers_, [](const Worker& worker) {
    return worker.instance.state == InstanceState::kFailed ||
           (worker.draining_since && worker.jobs.empty());
  });
}

void FakeWorkers::Submit(int jobs, Duration each) {
  for (int i = 0; i < jobs; ++i, ++totals_.arrivals) {
    queue_.push_back({.arrival = now_, .length = each});
  }
  Settle();
}

void FakeWorkers::SetDemand(int jobs, Duration each) {
  demand_jobs_ = std::max(jobs, 0);
  // Endless instant jobs would keep time from passing.
  demand_length_ = std::max<Duration>(each, std::chrono::milliseconds(1));
  Settle();
}

void FakeWorkers::SetSignal(Signal signal) {
  RemoveSignal(signal.name);
  signals_.push_back(std::move(signal));
}

void FakeWorkers::RemoveSignal(std::string_view name) {
  std::erase_if(signals_, [&](const Signal& signal) { return signal.name == name; });
}

void FakeWorkers::EditSnapshots(std::function<void(Snapshot&)> edit) { edit_ = std::move(edit); }

void FakeWorkers::Inject(Call call, Fault fault, int times) {
  CallRecord& record = calls_.at(static_cast<std::size_t>(call));
  record.fault = fault;
  record.faults_left = times;
}

void FakeWorkers::Add(Instance instance) {
  Worker worker = {.instance = std::move(instance)};
  if (!worker.instance.slots) worker.instance.slots = options_.slots_per_instance;
  if (worker.instance.state == InstanceState::kBooting) {
    worker.ready_at = After(now_, options_.boot_time);
  } else if (worker.instance.state == InstanceState::kDraining) {
    worker.instance.state = InstanceState::kReady;
    worker.draining_since = now_ - worker.instance.draining_for;
  }
  workers_.push_back(std::move(worker));
  if (requested_instances_) requested_instances_ = size();
  Settle();
}

void FakeWorkers::Crash(std::string_view id) {
  Worker* const worker = Find(id);
  if (worker == nullptr) return;
  queue_.insert(queue_.begin(), worker->jobs.begin(), worker->jobs.end());
  worker->jobs.clear();
  worker->instance.state = InstanceState::kFailed;
  Settle();
}

int FakeWorkers::size() const {
  return static_cast<int>(std::ranges::count_if(workers_, [](const Worker& worker) {
    return !worker.draining_since && worker.instance.state != InstanceState::kFailed;
  }));
}

int FakeWorkers::count(InstanceState state) const {
  return static_cast<int>(std::ranges::count_if(
      workers_, [&](const Worker& worker) { return Listed(worker).state == state; }));
}

Instance FakeWorkers::Listed(const Worker& worker) const {
  Instance instance = worker.instance;
  instance.busy_slots = static_cast<int>(worker.jobs.size());
  instance.draining_for = now_ - worker.draining_since.value_or(now_);
  if (worker.draining_since && instance.state != InstanceState::kFailed) {
    instance.state = InstanceState::kDraining;
  }
  return instance;
}

std::vector<Instance> FakeWorkers::instances() const {
  std::vector<Instance> listed;
  listed.reserve(workers_.size());
  for (const Worker& worker : workers_) listed.push_back(Listed(worker));
  return listed;
}

Load FakeWorkers::load() const {
  Load load = {.queued = std::ssize(queue_),
               .oldest_wait = queue_.empty() ? Duration::zero() : now_ - queue_.front().arrival,
               .totals = totals_};
  for (const Worker& worker : workers_) load.busy_slots += std::ssize(worker.jobs);
  return load;
}

int FakeWorkers::calls(Call call) const { return calls_.at(static_cast<std::size_t>(call)).count; }

absl::Status FakeWorkers::Serve(Call call, const std::function<void()>& effect) {
  CallRecord& record = calls_.at(static_cast<std::size_t>(call));
  ++record.count;
  const bool faulty = record.faults_left > 0;
  if (!faulty || record.fault == Fault::kLostReply) effect();
  if (!faulty) return absl::OkStatus();
  --record.faults_left;
  switch (record.fault) {
    case Fault::kError:
      return absl::UnavailableError("injected error");
    case Fault::kThrow:
      throw std::runtime_error("injected exception");
    case Fault::kConflict:
      return absl::AbortedError("injected conflict");
    case Fault::kLostReply:
      return absl::DeadlineExceededError("injected lost reply");
    case Fault::kIgnored:
      break;
  }
  return absl::OkStatus();
}

absl::Status FakeWorkers::Describe(Snapshot& snapshot, std::string version) {
  return Serve(Call::kObserve, [&] {
    snapshot.requested_instances = size();
    snapshot.ready_instances = count(InstanceState::kReady);
    snapshot.draining_instances = count(InstanceState::kDraining);
    snapshot.load = load();
    snapshot.signals = signals_;
    snapshot.instances = instances();
    snapshot.version = std::move(version);
    if (edit_) edit_(snapshot);
  });
}

FakeWorkers::Worker* FakeWorkers::Find(std::string_view id) {
  const auto found = std::ranges::find_if(
      workers_, [&](const Worker& worker) { return worker.instance.id == id; });
  return found == workers_.end() ? nullptr : &*found;
}

void FakeWorkers::Boot(std::string_view id) {
  if (Find(id) == nullptr) Add({.id = std::string(id), .state = InstanceState::kBooting});
}

void FakeWorkers::Remove(std::string_view id) {
  if (const Worker* const worker = Find(id)) {
    interrupted_jobs_ += static_cast<int>(worker->jobs.size());
    Crash(id);
    std::erase_if(workers_, [&](const Worker& each) { return each.instance.id == id; });
  }
}

void FakeWorkers::Bar(Worker& worker, bool draining) {
  worker.draining_since =
      draining ? std::optional(worker.draining_since.value_or(now_)) : std::nullopt;
  Settle();
}

void FakeWorkers::KeepSize(int instances) {
  requested_instances_ = std::max(instances, 0);
  Settle();
}

FakePool::FakePool(const FakePoolOptions& options) : FakeWorkers(options) { KeepSize(size()); }

absl::Status FakePool::Observe(Snapshot& snapshot) {
  return Describe(snapshot, std::to_string(version_));
}

absl::Status FakePool::Resize(int instances, std::string_view version) {
  const bool stale = !version.empty() && version != std::to_string(version_);
  const absl::Status status = Serve(Call::kResize, [&] {
    if (stale) return;
    ++version_;
    KeepSize(instances);
  });
  return status.ok() && stale ? absl::AbortedError("the pool has changed since") : status;
}

absl::Status FakeInstancePool::Observe(Snapshot& snapshot) { return Describe(snapshot, ""); }

absl::Status FakeInstancePool::Launch(std::string_view launch_id) {
  return Serve(Call::kLaunch, [&] { Boot(launch_id); });
}

absl::Status FakeInstancePool::SetDraining(std::string_view id, bool draining) {
  return Serve(Call::kSetDraining, [&] {
    if (Worker* const worker = Find(id)) Bar(*worker, draining);
  });
}

absl::Status FakeInstancePool::Release(std::string_view id) {
  return Serve(Call::kRelease, [&] { Remove(id); });
}

std::vector<Decision> RunFor(Controller& controller, FakeWorkers& pool, Duration duration) {
  const Duration interval = controller.interval();
  const Time end = After(pool.now().steady, duration);
  std::vector<Decision> decisions;
  while (pool.now().steady < end) {
    decisions.push_back(controller.Tick(pool.now()));
    pool.Advance(interval);
  }
  return decisions;
}

}  // namespace bellows::testing
