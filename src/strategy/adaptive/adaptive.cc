// Joins the parts. Each step goes
//
//   load -> meter -> forecaster -> tuner -> a range of sizes
//                 -> budget     ->
//
// and every round keeps the pool within that range, and above what its running jobs need.

#include "bellows/strategy/adaptive.h"

#include <algorithm>
#include <utility>

#include "base/time_zone.h"
#include "bellows/model/count.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/drain_guard.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/lead_time.h"
#include "strategy/adaptive/local_clock.h"
#include "strategy/adaptive/meter.h"
#include "strategy/adaptive/queue_follower.h"
#include "strategy/adaptive/reason.h"
#include "strategy/adaptive/tuner.h"
#include "strategy/adaptive/version1.h"
#include "strategy/declarations.h"
#include "strategy/instance_signals.h"
#include "strategy/recipe.h"
#include "strategy/refusal.h"

namespace bellows::internal::adaptive {
namespace {

// In lead times: how long nothing is released after a start or a gap, the longest silence that is
// not a gap, and how long jobs may be late at the maximum size while the budget lasts.
constexpr double kWatchLeads = 3;
constexpr double kLongestSilence = 4;
constexpr double kLongestShortage = 20;
// A queue that lasts this many allowed waits, and this much more, is there to stay.
constexpr double kStarvationWaits = 10;
constexpr Duration kLongestStarvation = std::chrono::minutes(5);

// Demand beyond this many times the largest pool is a glitch or a catastrophe, and no lesson.
constexpr double kMostDemandPerSlot = 4;
// No margin can promise that nothing is ever late.
constexpr double kLeastLateShare = 1e-6;

int Slots(const Context& context) { return std::max(context.slots_per_instance, 1); }

double ReadySlots(const Context& context) {
  const double booting_slots = static_cast<double>(context.booting_instances) * Slots(context);
  return std::max(0.0, static_cast<double>(context.capacity_slots) - booting_slots);
}

// Sizes are worked out in instances of the pool's own kind. This is what to add for others.
std::int64_t OddInstances(const Context& context) {
  return context.current_instances - NonNegative(context.capacity_slots) / Slots(context);
}

class AdaptiveStrategy final : public Strategy {
 public:
  AdaptiveStrategy(const AdaptiveOptions& options, const TimeZone& zone)
      : objective_{.wait = options.objective.wait,
                   .late_share = std::max(options.objective.late_share, kLeastLateShare)},
        lead_time_(options.boot_time),
        clock_(zone),
        meter_(objective_.wait),
        budget_(objective_.late_share),
        tuner_(objective_.late_share),
        queue_follower_(objective_) {}

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    lead_time_.Observe(context);
    interrupted_ = interrupted_ || context.after_gap;
    const Reading<Load> reading = ReadLoad(snapshot, context);
    if (!reading.value) {
      Proposal unknown = Proposal::Unknown(reading.problem);
      unknown.objective = Status(Obstacle::kNone);
      unknown.objective->forecast_slots.reset();
      return unknown;
    }
    // The jobs on draining instances are demand like any other.
    Load all = *reading.value;
    all.busy_slots = snapshot.load->busy_slots;
    Observe(all, context);
    Proposal proposal = queue_only_ ? AnswerQueue(*reading.value, context)
                                    : AnswerPlan(*reading.value, snapshot, context);
    if (watched_ < kWatchLeads) {
      proposal.HoldAt(std::max(proposal.instances, context.current_instances),
                      Guard::kStabilization);
    }
    return proposal;
  }

  void Persist(Archive& archive) override {
    if (archive.Begin("adaptive", 2) < 2) return Migrate(archive);
    archive(lead_time_, clock_, meter_, forecaster_, budget_, tuner_, drain_guard_, queue_follower_,
            plan_, interrupted_, seen_busy_, queue_only_);
    PersistAmounts(archive, watched_, unheeded_, recovering_, short_at_max_, starved_);
  }

  void WriteRecipe(Recipe& recipe) const override {
    recipe.options = AdaptiveRecipe{
        .options = {.objective = objective_, .boot_time = lead_time_.stated_boot_time()},
        .time_zone = clock_.zone().name()};
  }

 private:
  void Migrate(Archive& archive) {
    const Version1 old = ReadVersion1(archive, lead_time_);
    meter_ = LoadMeter(objective_.wait, old.service_time);
    forecaster_ = Forecaster(old.trend, old.level);
    budget_ = Budget(objective_.late_share, old.account, old.account_age);
  }

  // A host that has never shown a busy slot, though jobs queue at ready instances, sees none.
  bool SeesOnlyQueue(const Load& load, const Context& context) {
    seen_busy_ = seen_busy_ || load.busy_slots > 0;
    const bool unserved = load.queued > 0 && context.ready_instances > 0;
    return load.queue_only || (!seen_busy_ && (queue_only_ || unserved));
  }

  void Observe(const Load& load, const Context& context) {
    const Duration age = std::max(load.age, Duration::zero());
    const Time measured = MeasuredAt(context.now.steady, age);
    const Seconds lead = lead_time_.value(age);
    const std::optional<Seconds> passed = meter_.SinceReading(measured);
    const bool was_queue_only = std::exchange(queue_only_, SeesOnlyQueue(load, context));
    // Readings that are merely refreshed slowly are no silence, however quick boots are.
    const Seconds longest_silence = std::max(
        kLongestSilence * lead, Seconds(context.max_signal_age) + 2 * Seconds(context.interval));
    if (interrupted_ || !passed || *passed > longest_silence || queue_only_ != was_queue_only) {
      return Restart(load, measured, context);
    }
    watched_ += *passed / lead;
    if (queue_only_) {
      meter_.Restart(load, measured);
      plan_.least = queue_follower_.Follow(load.queued, *passed, lead, context);
      NoteShortage(queue_follower_.outlasts_wait(), *passed / lead, context);
      return;
    }
    const double most_slots = static_cast<double>(context.max_instances) * Slots(context);
    const LoadMeter::Scale scale = {.lead = lead,
                                    .most_demand = kMostDemandPerSlot * (most_slots + 1)};
    meter_.Read(load, measured, scale);
    if (meter_.open_span() > lead_time_.ShortestStep(age)) {
      Step(meter_.CloseStep(scale), clock_.Read(context.now) - age, context);
    }
  }

  void Restart(const Load& load, Time measured, const Context& context) {
    meter_.Restart(load, measured);
    forecaster_.Interrupt();
    tuner_.Restart(context.current_instances);
    queue_follower_.Restart(context.current_instances);
    plan_ = {};
    interrupted_ = false;
    watched_ = 0;
    short_at_max_ = 0;
    starved_ = 0;
  }

  void Step(const Sample& sample, Seconds local_time, const Context& context) {
    const bool heeded = NoteHeed(sample, context);
    budget_.Note(sample, heeded && !sample.off_scale);
    const auto slots = static_cast<double>(context.capacity_slots);
    if (sample.off_scale || sample.unmeasured) {
      forecaster_.Interrupt();
      plan_ = PlanWithoutLesson(sample, Slots(context));
    } else {
      const RealPool pool = {
          .shape = {Slots(context), context.min_instances, context.max_instances},
          .slots = slots,
          .ready_slots = ReadySlots(context),
          .heeded = heeded};
      plan_ =
          tuner_.Step(sample, forecaster_.Observe(sample, local_time), pool, budget_.Allowance());
    }
    Relieve(sample, context);
    drain_guard_.Note(sample, context.current_instances > plan_.most + OddInstances(context));
    NoteShortage(sample.late_jobs > 0 || sample.Overdue(slots) > 0.5, sample.leads(), context);
  }

  // After an erratic load the models expect every rise to pass, and are slow to unlearn that. A
  // queue that stays, with no slot planned to catch up, is proof enough that it has not.
  void Relieve(const Sample& sample, const Context& context) {
    const double planned = static_cast<double>(plan_.least) * Slots(context);
    const double unserved = sample.demand + sample.backlog - ReadySlots(context);
    starved_ = unserved > 0.5 && planned < sample.demand + 1 ? starved_ + sample.span.count() : 0;
    if (Seconds(starved_) < kStarvationWaits * sample.wait + kLongestStarvation) return;
    const double slots = sample.demand + std::min(sample.backlog, sample.demand + 1);
    plan_.least = CeilToCount(slots / Slots(context));
    plan_.most = std::max(plan_.most, plan_.least);
    plan_.catch_up = std::max(0.0, slots - plan_.forecast.value_or(0) - plan_.margin);
  }

  // Whether the pool has followed the plan. Lateness while it is paused says nothing of the plan,
  // nor does that of the lead times in which it recovers.
  bool NoteHeed(const Sample& sample, const Context& context) {
    const std::int64_t least = plan_.least + OddInstances(context);
    const bool obeys =
        !context.held_back &&
        context.current_instances >= std::min<std::int64_t>(least, context.max_instances);
    // Callers that wait for their jobs send more as soon as the pool has room again.
    if (obeys && unheeded_ >= 1) forecaster_.Interrupt();
    unheeded_ = obeys ? 0 : unheeded_ + sample.leads();
    recovering_ = unheeded_ >= 1 ? kWatchLeads : std::max(0.0, recovering_ - sample.leads());
    return recovering_ == 0;
  }

  void NoteShortage(bool jobs_are_late, double leads, const Context& context) {
    const bool at_max = context.current_instances >= context.max_instances &&
                        plan_.least + OddInstances(context) >= context.max_instances;
    short_at_max_ = at_max && jobs_are_late ? short_at_max_ + leads : 0;
  }

  Proposal AnswerPlan(const Load& load, const Snapshot& snapshot, const Context& context) const {
    const std::int64_t odd = OddInstances(context);
    const std::int64_t running = CeilDiv(ToCount(load.busy_slots), Slots(context));
    const bool has_jobs = load.busy_slots > 0 || load.queued > 0;
    const int least =
        std::max(ToCount(std::max<std::int64_t>(plan_.least, running) + odd), has_jobs ? 1 : 0);
    const int for_odd_victims = LeastThatKeep(
        static_cast<double>(std::max<std::int64_t>(plan_.least, running) * Slots(context)),
        snapshot, context);
    int most = std::max({least, ToCount(plan_.most + odd), for_odd_victims});
    if (drain_guard_.keeps_busy_instances()) most = std::max(most, load.busy_instances.value_or(0));

    Obstacle obstacle = Obstacle::kNone;
    if (short_at_max_ > (budget_.left() < 0 ? 1 : kLongestShortage)) {
      obstacle = Obstacle::kMaximumSize;
    } else if (budget_.failing()) {
      obstacle = Obstacle::kSlowBoot;
    }
    const int size = std::clamp(context.current_instances, least, most);
    Plan told = plan_;
    told.for_calendar = plan_.for_calendar && size >= context.current_instances;
    Proposal proposal = Proposal::Size(size, PlanCause(told, obstacle, budget_.left()));
    proposal.objective = Status(obstacle);
    return proposal;
  }

  Proposal AnswerQueue(const Load& load, const Context& context) const {
    const Obstacle obstacle =
        short_at_max_ > kLongestShortage ? Obstacle::kMaximumSize : Obstacle::kNone;
    const int working = std::min(load.busy_instances.value_or(0), context.current_instances);
    Proposal proposal = Proposal::Size(std::max({plan_.least, working, load.queued > 0 ? 1 : 0}),
                                       QueueOnlyCause(load.queued, obstacle));
    proposal.objective = Status(obstacle);
    return proposal;
  }

  ObjectiveStatus Status(Obstacle obstacle) const {
    const bool out_of_reach = obstacle != Obstacle::kNone;
    if (queue_only_) return {.out_of_reach = out_of_reach};
    return {.forecast_slots = plan_.forecast,
            .late_share = budget_.late_share(),
            .budget_left = budget_.left(),
            .out_of_reach = out_of_reach};
  }

  WaitObjective objective_;
  LeadTime lead_time_;
  LocalClock clock_;
  LoadMeter meter_;
  Forecaster forecaster_;
  Budget budget_;
  Tuner tuner_;
  DrainGuard drain_guard_;
  QueueFollower queue_follower_;
  Plan plan_;

  // A gap has come, and no load has been read since.
  bool interrupted_ = false;
  bool seen_busy_ = false;
  bool queue_only_ = false;
  // In lead times: since the last restart, since the pool last had the size proposed, until it has
  // recovered from that, and for how long jobs have been late at the maximum size.
  double watched_ = 0;
  double unheeded_ = 0;
  double recovering_ = 0;
  double short_at_max_ = 0;
  // In seconds; see Relieve().
  double starved_ = 0;
};

}  // namespace
}  // namespace bellows::internal::adaptive

namespace bellows {

StrategyPtr Adaptive(const AdaptiveOptions& options) {
  internal::OptionCheck check = internal::CheckOptions("adaptive", options);
  const internal::TimeZone zone = internal::CheckTimeZone(check, options.time_zone.view());
  return internal::MakeOrRefuse<internal::adaptive::AdaptiveStrategy>(check.status(), options,
                                                                      zone);
}

}  // namespace bellows
