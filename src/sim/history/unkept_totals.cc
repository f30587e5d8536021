#include "sim/history/unkept_totals.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

struct KeptTotals {
  bool arrivals = false;
  bool starts = false;
  bool completions = false;
  bool busy_time = false;
  bool queued_time = false;
  // Or there never was a job, and zero is right.
  bool saw_jobs = false;
};

KeptTotals WhichAreKept(const History& history) {
  KeptTotals kept;
  for (const History::Step& step : history.steps) {
    if (!step.load || !step.load->totals) continue;
    const LoadTotals& added = *step.load->totals;
    kept = {.arrivals = kept.arrivals || added.arrivals > 0,
            .starts = kept.starts || added.starts > 0,
            .completions = kept.completions || added.completions > 0,
            .busy_time = kept.busy_time || added.busy_time > Seconds(),
            .queued_time = kept.queued_time || added.queued_time > Seconds(),
            .saw_jobs = kept.saw_jobs || step.load->busy_slots > 0 || step.load->queued > 0};
  }
  return kept;
}

// Gauges and counters are not read at quite one instant, so a step's count may come out below zero.
// That is taken off the next one, which keeps the sum right.
class DerivedCount {
 public:
  std::int64_t Next(std::int64_t count) {
    count -= std::exchange(owed_, 0);
    if (count < 0) owed_ = -count;
    return NonNegative(count);
  }

 private:
  std::int64_t owed_ = 0;
};

// Within an int, so that sums of a few cannot overflow.
std::int64_t Jobs(std::int64_t count) { return ToCount(count); }

// Works out what is not kept from what is, and from the gauges at a step's two ends.
class MissingTotals {
 public:
  explicit MissingTotals(KeptTotals kept) : kept_(kept) {}

  void FillIn(LoadTotals& added, const Load& from, const Load& to, Seconds length) {
    // Jobs that arrived but did not start, and those that started but did not end.
    const std::int64_t unstarted = Jobs(to.queued) - Jobs(from.queued) + Jobs(added.abandoned);
    const std::int64_t unfinished = Jobs(to.busy_slots) - Jobs(from.busy_slots);
    if (!kept_.starts) {
      added.starts = starts_.Next(kept_.arrivals ? Jobs(added.arrivals) - unstarted
                                                 : Jobs(added.completions) + unfinished);
    }
    if (!kept_.arrivals) added.arrivals = arrivals_.Next(Jobs(added.starts) + unstarted);
    if (!kept_.completions) added.completions = completions_.Next(Jobs(added.starts) - unfinished);
    if (!kept_.busy_time && !to.queue_only) {
      added.busy_time = length / 2 * static_cast<double>(AddCounts(from.busy_slots, to.busy_slots));
    }
    if (!kept_.queued_time) {
      added.queued_time = length / 2 * static_cast<double>(AddCounts(from.queued, to.queued));
    }
  }

 private:
  KeptTotals kept_;
  DerivedCount arrivals_;
  DerivedCount starts_;
  DerivedCount completions_;
};

}  // namespace

void FillInUnkeptTotals(History& history) {
  const KeptTotals kept = WhichAreKept(history);
  if (!history.has_totals || !kept.saw_jobs) return;
  if (!kept.arrivals && !kept.starts && !kept.completions) {
    history.has_totals = false;
    for (History::Step& step : history.steps) {
      if (step.load) step.load->totals.reset();
    }
    return;
  }
  MissingTotals missing(kept);
  const History::Step* previous = nullptr;
  for (History::Step& step : history.steps) {
    if (!step.load || !step.load->totals) continue;
    const History::Step* const before = std::exchange(previous, &step);
    if (before == nullptr || !before->load) continue;
    missing.FillIn(*step.load->totals, *before->load, *step.load, step.until - before->until);
  }
  history.has_every_total = kept.starts && kept.completions && kept.busy_time;
}

}  // namespace bellows::internal
