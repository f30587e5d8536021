#include "strategy/adaptive/shadows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// Lateness is judged as if demand were this many spreads higher, so that a near miss counts.
constexpr double kStress = 0.4;
// Floats hold every whole number up to here.
constexpr int kMostInstances = 1 << 24;

// For a size from 0 to kMostInstances. Unlike std::ceil, it runs on vectors with any processor.
float RoundUp(float size) { return static_cast<float>(static_cast<int>(size + (1 - kRoundOff))); }

float AsSize(int instances) { return static_cast<float>(std::clamp(instances, 0, kMostInstances)); }

}  // namespace

void Shadows::Restart(int instances) {
  Sizes sizes;
  sizes.instances.fill(AsSize(instances));
  sizes_.Fill(sizes);
  backlog_ = {};
  overdue_ = {};
}

void Shadows::Step(const Sample& sample, const Forecast& forecast, const Sizing& sizing,
                   const PoolShape& pool) {
  const Column ready = Ready(sample.steps_per_lead());
  Queue(sample, forecast, ready, pool.slots_per_instance);
  Resize(sample, sizing, ready, pool);
}

Column Shadows::Ready(std::size_t steps_per_lead) const {
  Column ready = sizes_[0].instances;
  for (std::size_t age = 1; age < steps_per_lead; ++age) {
    const Column& then = sizes_[age].instances;
    for (std::size_t i = 0; i < kSettings; ++i) ready[i] = Lower(ready[i], then[i]);
  }
  return ready;
}

void Shadows::Queue(const Sample& sample, const Forecast& forecast, const Column& shared_ready,
                    int slots) {
  // Here and in Resize(): local copies, which the compiler knows that the loop cannot change.
  const Column ready = shared_ready;
  const auto services = static_cast<float>(sample.span / sample.service_time);
  const float staying = std::exp(-services);
  const auto mean_demand = static_cast<float>(sample.mean_demand / slots);
  const double stressed = Square(Root(sample.demand) + kStress * forecast.spread);
  const auto due_demand = static_cast<float>((stressed - sample.not_yet_due) / slots);
  const auto fell_due = static_cast<float>(sample.fell_due);

  for (std::size_t i = 0; i < kSettings; ++i) {
    const float working_off = Higher(0, backlog_[i] * staying - kNegligible);
    backlog_[i] = Higher(working_off, backlog_[i] + (mean_demand - ready[i]) * services);
    // The share of the step for which a straight line between the two is above zero.
    const float before = overdue_[i];
    const float now = due_demand + backlog_[i] - ready[i];
    const float share =
        (Higher(before, 0) + Higher(now, 0)) / (std::abs(before) + std::abs(now) + kNegligible);
    tally_.late_jobs[i] += share * fell_due;
    overdue_[i] = now;
  }
}

void Shadows::Resize(const Sample& sample, const Sizing& shared_sizing, const Column& shared_ready,
                     const PoolShape& pool) {
  const Sizing sizing = shared_sizing;
  const Column ready = shared_ready;
  const Column before = sizes_[0].instances;
  const float fewest = AsSize(pool.min_instances);
  const float most = AsSize(pool.max_instances);
  const auto demand = static_cast<float>(sample.demand / pool.slots_per_instance);
  const auto leads = static_cast<float>(sample.leads());

  Column after;
  for (std::size_t i = 0; i < kSettings; ++i) {
    const float wish = sizing.Wish(settings_.margin[i], settings_.floor[i]);
    held_[i] = sizing.Held(held_[i], wish, settings_.release[i]);
    const float urgent = sizing.Urgent(settings_.catch_up[i], backlog_[i], ready[i]);
    const float running = Lower(demand + backlog_[i], ready[i]);
    const float least = Higher(Higher(wish, urgent), Higher(running, fewest));
    const float kept = sizing.Kept(held_[i], urgent, settings_.band[i]);
    after[i] = RoundUp(Lower(Higher(least, Lower(before[i], kept)), most));
    tally_.cost[i] += after[i] * leads;
    tally_.launches[i] += Higher(0, after[i] - before[i]);
  }
  sizes_.Push().instances = after;
}

Tally Shadows::TakeTally() { return std::exchange(tally_, {}); }

void Tally::Persist(Archive& archive) {
  PersistFloats(archive, cost);
  PersistFloats(archive, launches);
  PersistFloats(archive, late_jobs);
}

void Shadows::Sizes::Persist(Archive& archive) {
  for (float& size : instances) {
    int whole = FloorToCount(size);
    archive(whole);
    size = AsSize(whole);
  }
}

void Shadows::Persist(Archive& archive) {
  archive(sizes_, tally_);
  for (Column* column : {&held_, &backlog_, &overdue_}) PersistFloats(archive, *column);
}

}  // namespace bellows::internal::adaptive
