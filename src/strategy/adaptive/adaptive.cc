#include "bellows/strategy/adaptive.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>

#include "bellows/model/count.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/catch_up.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/lead_time.h"
#include "strategy/adaptive/margin.h"
#include "strategy/adaptive/meter.h"
#include "strategy/adaptive/recent.h"
#include "strategy/option_check.h"

namespace bellows::internal::adaptive {
namespace {

// The catch-up's gains at this price. They follow the price by this power.
constexpr double kOrdinaryPrice = 5;
constexpr double kUrgencyPower = 0.3;
constexpr double kSurgeGain = 2;
constexpr double kBacklogGain = 3;
// Bursts that cannot be forecast are mostly over before a boot is.
constexpr double kSteadyBacklogGain = 0.25;

// Jobs that may wait this many lead times can wait for a boot, so bursts need no standing margin.
constexpr double kPatientLeads = 2;

// In lead times: how slowly the size follows a falling range, how long nothing is released after
// a start or a gap, and the longest step that is not a gap.
constexpr double kReleaseMemory = 0.4;
constexpr double kSteadyReleaseMemory = 2;
constexpr double kWatchLeads = 3;
constexpr double kLongestStep = 4;

// Demand beyond this many times the largest pool is a glitch or a catastrophe, and no lesson.
constexpr double kMostDemandPerSlot = 4;

class AdaptiveStrategy final : public Strategy {
 public:
  explicit AdaptiveStrategy(const AdaptiveOptions& options)
      : wait_(options.objective.wait),
        lead_time_(options.boot_time),
        meter_(options.objective.wait),
        forecaster_(options.objective.wait),
        budget_(options.objective.late_share) {}

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    lead_time_.Observe(context);
    interrupted_ = interrupted_ || context.after_gap;
    const Reading<Load> reading = ReadLoad(snapshot, context);
    if (!reading.value) return Proposal::Unknown(reading.problem);

    // Jobs on draining instances are demand like any other.
    const Load& load = *snapshot.load;
    const Time measured = MeasuredAt(context.now.steady, load.age);
    const Seconds lead = lead_time_.value();
    const std::optional<Seconds> span = meter_.SinceReading(measured);
    if (interrupted_ || !span || *span > kLongestStep * lead + Seconds(load.age)) {
      Restart(load, measured);
    } else if (*span >= lead / kMostStepsPerLead) {
      const double most_slots = static_cast<double>(context.max_instances) * Slots(context);
      Step(meter_.Read(load, measured, lead, kMostDemandPerSlot * (most_slots + 1)), context);
    }
    return Answer(load, context);
  }

  void Persist(Archive& archive) override {
    archive.Begin("adaptive", 1);
    archive(lead_time_, meter_, forecaster_, forecast_margin_, steady_margin_, budget_, past_slots_,
            interrupted_, range_);
    PersistFinite(archive, watched_, unheeded_, kept_instances_, need_, margin_, catch_up_);
  }

 private:
  static int Slots(const Context& context) { return std::max(context.slots_per_instance, 1); }

  static Time MeasuredAt(Time now, Duration age) {
    age = std::max(age, Duration::zero());
    return now < Time::min() + age ? Time::min() : now - age;
  }

  // Sizes are worked out in instances of the pool's own kind. This is what to add for others.
  static std::int64_t OddInstances(const Context& context) {
    return context.current_instances - NonNegative(context.capacity_slots) / Slots(context);
  }

  void Restart(const Load& load, Time measured) {
    meter_.Restart(load, measured);
    forecaster_.Interrupt();
    past_slots_.Clear();
    interrupted_ = false;
    watched_ = 0;
    range_ = {};
    catch_up_ = 0;
  }

  void Step(const Sample& sample, const Context& context) {
    watched_ += sample.leads();
    past_slots_.Note(static_cast<double>(context.capacity_slots), sample.span, sample.lead);
    if (sample.off_scale) {
      forecaster_.Interrupt();
      catch_up_ = std::max(sample.demand, sample.mean_demand);
      range_.least = CeilToCount(catch_up_ / Slots(context));
      return;
    }
    // Lateness while the pool is paused or stuck says nothing about the margin.
    const bool heeded =
        context.current_instances >= std::min(Least(context), context.max_instances);
    // Callers that wait for their jobs send more as soon as the pool has room again.
    if (heeded && unheeded_ >= 1) forecaster_.Interrupt();
    unheeded_ = heeded ? 0 : unheeded_ + sample.leads();
    if (unheeded_ < 1) budget_.Note(sample);

    const Outlook outlook = forecaster_.Observe(sample);
    if (outlook.outcome) forecast_margin_.Learn(*outlook.outcome);
    steady_margin_.Learn(sample, outlook.need);
    ChooseRange(sample, outlook, Slots(context));
  }

  void ChooseRange(const Sample& sample, const Outlook& outlook, int slots) {
    const double pressure = budget_.Pressure(outlook.peakiness);
    const double late_share = budget_.late_share();
    const double price = LatenessPrice(outlook, late_share, pressure, wait_ / sample.lead);
    const SizeRange limits = MarginLimits(sample, outlook, late_share / pressure, wait_, slots);

    SizeRange range = steady_margin_.Choose(late_share, pressure, slots);
    const bool outgrown = outlook.recent_demand / slots > std::max({range.most, limits.least, 1});
    const bool steady = !outlook.predictable && !outgrown && wait_ < kPatientLeads * sample.lead;
    if (!steady) range = forecast_margin_.Choose(outlook.forecast, price, slots);
    range = {.least = std::max(limits.least, std::min(range.least, limits.most)),
             .most = std::min(range.most, limits.most)};
    const double covered = static_cast<double>(range.least) * slots;
    need_ = steady ? steady_margin_.need() : outlook.forecast.need;
    margin_ = std::max(0.0, covered - need_);

    const double urgency = std::pow(price / kOrdinaryPrice, kUrgencyPower);
    const Provision provision = {
        .need = steady ? outlook.arriving_demand : need_,
        .slots = covered,
        .coming_slots = ComingSlots(),
        .backlog_gain = urgency * (steady ? kSteadyBacklogGain : kBacklogGain),
        .surge_gain = urgency * kSurgeGain};
    catch_up_ = CatchUpSlots(sample, outlook, provision, wait_);

    const double retained =
        Retained(sample.leads(), steady ? kSteadyReleaseMemory : kReleaseMemory);
    kept_instances_ = range.most + retained * std::max(0.0, kept_instances_ - range.most);
    // Rounded two ways, or a launch would cancel itself by making the catch-up a little smaller.
    const double wanted = (covered + catch_up_) / slots;
    range_ = {.least = FloorToCount(wanted + 0.5),
              .most = std::max(FloorToCount(kept_instances_ + 0.5), CeilToCount(wanted))};
  }

  // A slot is ready at some time only if the pool has had it for the whole lead time before.
  double ComingSlots() const {
    double lowest = past_slots_[past_slots_.size() - 1];
    double sum = lowest;
    for (std::size_t i = past_slots_.size() - 1; i > 0; --i) {
      lowest = std::min(lowest, past_slots_[i]);
      sum += lowest;
    }
    return sum / static_cast<double>(past_slots_.size());
  }

  int Least(const Context& context) const { return ToCount(range_.least + OddInstances(context)); }

  Proposal Answer(const Load& load, const Context& context) const {
    const int least = std::max(Least(context), load.queued > 0 ? 1 : 0);
    const int most = std::max(least, ToCount(range_.most + OddInstances(context)));
    const int size = std::clamp(context.current_instances, least, most);
    Proposal proposal = Proposal::Size(size, Why(size > context.max_instances && load.queued > 0));
    if (watched_ < kWatchLeads) {
      proposal.HoldAt(std::max(size, context.current_instances), Guard::kStabilization);
    }
    return proposal;
  }

  Cause Why(bool short_at_max) const {
    const Fact left = Fact::Share(budget_.left());
    if (short_at_max) {
      return {.reason = Reason::kObjectiveOutOfReach,
              .text =
                  "objective out of reach at the maximum size: forecast {} slots, margin {}, "
                  "catch-up {}, budget left {}",
              .facts = {need_, margin_, catch_up_, left}};
    }
    if (budget_.out_of_reach()) {
      return {.reason = Reason::kObjectiveOutOfReach,
              .text =
                  "objective out of reach, as load rises faster than a boot: forecast {} slots, "
                  "margin {}, catch-up {}, budget left {}",
              .facts = {need_, margin_, catch_up_, left}};
    }
    return {.reason = Reason::kForecast,
            .text = "forecast {} slots, margin {}, catch-up {}, budget left {}",
            .facts = {need_, margin_, catch_up_, left}};
  }

  Seconds wait_;
  LeadTime lead_time_;
  LoadMeter meter_;
  Forecaster forecaster_;
  ForecastMargin forecast_margin_;
  SteadyMargin steady_margin_;
  Budget budget_;
  Recent<double> past_slots_;

  // A gap has come, and no load has been read since.
  bool interrupted_ = false;
  // In lead times: since the last restart, and since the pool last had the size proposed.
  double watched_ = 0;
  double unheeded_ = 0;
  double kept_instances_ = 0;
  // The last step's result, and its parts in slots.
  SizeRange range_;
  double need_ = 0;
  double margin_ = 0;
  double catch_up_ = 0;
};

// This is all of its memory: no part allocates.
static_assert(sizeof(AdaptiveStrategy) <= std::size_t{32} * 1024);

}  // namespace
}  // namespace bellows::internal::adaptive

namespace bellows {

StrategyPtr Adaptive(const AdaptiveOptions& options) {
  const absl::Status status =
      internal::OptionCheck("adaptive")
          .AtLeast("objective.wait", options.objective.wait, Duration::zero())
          .Between("objective.late_share", options.objective.late_share, 0, 1)
          .AtLeast("boot_time", options.boot_time.value_or(Duration::zero()), Duration::zero())
          .status();
  if (!status.ok()) return internal::Refused(status);
  return std::make_unique<internal::adaptive::AdaptiveStrategy>(options);
}

}  // namespace bellows
