#include "strategy/burst_replay.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bellows::internal {
namespace {

struct MeanBounds {
  void Note(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }

  double least = std::numeric_limits<double>::infinity();
  double most = 0;
};

// A window as it will be once `added` seconds of the run are in it.
class FutureWindow {
 public:
  FutureWindow(const SecondWindow& window, const SteadyRun& run) : window_(window), run_(run) {}

  double Mean(std::int64_t added) const {
    if (added > window_.size()) return SecondWindow::RoundMean(run_.load);
    const std::int64_t kept = std::min(window_.age(), window_.size() - added);
    return SecondWindow::RoundMean(MeanWith(window_.SumOfNewest(kept), kept, added));
  }

  // Of the unrounded means after `fewest`, `fewest` + 2, ..., `added` seconds.
  MeanBounds Bounds(std::int64_t fewest, std::int64_t added) const {
    const std::int64_t size = window_.size();
    MeanBounds means;
    if (added > size) {
      means.Note(run_.load);
      added = size - (added - size) % 2;
    }
    // While no sample leaves, the mean moves one way only, so its ends bound it.
    const std::int64_t room = size - window_.age();
    if (fewest <= room) {
      const double sum = window_.SumOfNewest(window_.age());
      const std::int64_t most = std::min(added, room - (room - fewest) % 2);
      means.Note(MeanWith(sum, window_.age(), fewest));
      means.Note(MeanWith(sum, window_.age(), most));
      fewest = most + 2;
    }
    if (fewest <= added) {
      // From the latest back, so that old samples are only added and no sum loses its precision.
      MeanBounds sums;
      double kept_sum = window_.SumOfNewest(size - added);
      for (; added > fewest; added -= 2) {
        sums.Note(kept_sum + AddedSum(added));
        kept_sum += window_.Sample(size - added) + window_.Sample(size - added + 1);
      }
      sums.Note(kept_sum + AddedSum(added));
      means.Note(sums.least / static_cast<double>(size));
      means.Note(sums.most / static_cast<double>(size));
    }
    return means;
  }

  // No mean is above this.
  double HighestSample() const {
    double highest = std::max(run_.first_load, run_.load);
    for (std::int64_t i = 0; i < window_.age(); ++i) highest = std::max(highest, window_.Sample(i));
    return highest;
  }

 private:
  double AddedSum(std::int64_t added) const {
    return run_.first_load + static_cast<double>(added - 1) * run_.load;
  }

  double MeanWith(double kept_sum, std::int64_t kept, std::int64_t added) const {
    return (kept_sum + AddedSum(added)) / static_cast<double>(kept + added);
  }

  const SecondWindow& window_;
  const SteadyRun& run_;
};

// Makes the decisions of a run that is not in the windows yet.
class RunDecider {
 public:
  RunDecider(const BurstRuleOptions& options, BurstState& state, const SteadyRun& run, int ready)
      : options_(options),
        state_(state),
        run_(run),
        slow_(state.slow, run),
        fast_(state.fast, run),
        ready_(ready) {}

  void DecideAll(BurstStep& step) {
    const std::int64_t last = run_.last_second - (run_.last_second & 1);
    std::int64_t next = run_.first_second + (run_.first_second & 1);
    // How many decisions to try to skip. The last one is always made.
    for (std::int64_t stretch = (last - next) / 2; next <= last;) {
      stretch = std::min(stretch, (last - next) / 2);
      if (stretch == 0) {
        step = DecideOnMeans(options_, state_, slow_.Mean(Added(next)), fast_.Mean(Added(next)),
                             ready_, StartOfSecond(next));
        ready_ = std::min(ready_, step.instances);
        next += 2;
        stretch = 1;
      } else if (Skip(next, stretch)) {
        next += 2 * stretch;
        stretch *= 2;
      } else {
        stretch /= 2;
      }
    }
  }

 private:
  // Stands in for some decisions from the second `from` on, or does nothing and returns false.
  bool Skip(std::int64_t from, std::int64_t decisions) {
    const std::int64_t to = from + 2 * (decisions - 1);
    const MeanBounds slow = slow_.Bounds(Added(from), Added(to));
    if (!state_.panicking()) return SkipCalm(slow, decisions, StartOfSecond(to));
    return SkipPanic(slow, fast_.Bounds(Added(from), Added(to)), StartOfSecond(to));
  }

  bool SkipPanic(const MeanBounds& slow, const MeanBounds& fast, Time end) {
    const bool always_hot = IsHot(options_, Need(fast.least), ready_);
    const bool never_hot = !IsHot(options_, Need(fast.most), ready_);
    const bool lasts = Elapsed(state_.panic_at.value_or(end), end) <= options_.stable_window;
    // In both cases no answer is below the ready count, so that stays as it is.
    if (!always_hot && !(never_hot && lasts && state_.peak_instances >= ready_)) return false;
    DecideOnMeans(options_, state_, SecondWindow::RoundMean(slow.most),
                  SecondWindow::RoundMean(fast.most), ready_, end);
    return true;
  }

  bool SkipCalm(const MeanBounds& slow, std::int64_t decisions, Time end) {
    const int need = Need(slow.least);
    const int lowest = need > 0 ? std::max(need, options_.activation_instances) : 0;
    if (IsHot(options_, Need(fast_.HighestSample()), std::min(ready_, lowest))) return false;
    const bool rate_binds = LeastAfterOneStep(options_, ready_) > lowest;
    if (options_.shrink_delay > Duration::zero()) {
      // The delay remembers when each answer was given, so they must all be the same.
      const bool capped = need > MostAfterOneStep(options_, std::min(ready_, lowest));
      if (rate_binds || capped || Need(slow.most) != need) return false;
      ready_ = std::min(ready_, DelayAnswer(options_.shrink_delay, state_.answers, lowest, end));
      return true;
    }
    // How far the rate lets the pool fall depends on when the need is lowest.
    if (rate_binds && Need(slow.most) != need) return false;
    for (; decisions > 0 && ready_ > lowest; --decisions) {
      ready_ = std::max(LeastAfterOneStep(options_, ready_), lowest);
    }
    return true;
  }

  int Need(double mean) const { return BurstNeed(options_, SecondWindow::RoundMean(mean)); }

  std::int64_t Added(std::int64_t second) const { return second - run_.first_second + 1; }

  const BurstRuleOptions& options_;
  BurstState& state_;
  const SteadyRun& run_;
  FutureWindow slow_;
  FutureWindow fast_;
  int ready_;
};

}  // namespace

void ReplayBurst(const BurstRuleOptions& options, BurstState& state, SteadyRun run,
                 int ready_instances, BurstStep& step) {
  const auto can_append = [&] {
    return std::isfinite(run.first_load + run.load) && run.first_load >= 0 &&
           state.slow.OpenAt(options.stable_window, run.first_second) &&
           state.fast.OpenAt(options.panic_window, run.first_second);
  };
  // A sample that the rule would drop or add to an earlier one is left to the rule.
  for (; !can_append(); run.first_load = run.load) {
    const Time now = StartOfSecond(run.first_second);
    RecordBurstLoad(options, state, run.first_load, now);
    if (run.first_second % 2 == 0) {
      step = DecideBurst(options, state, ready_instances, now).value_or(step);
      ready_instances = std::min(ready_instances, step.instances);
    }
    if (run.first_second++ == run.last_second) return;
  }
  RunDecider(options, state, run, ready_instances).DecideAll(step);
  const std::int64_t seconds = run.last_second - run.first_second + 1;
  state.slow.Append(seconds, run.first_load, run.load);
  state.fast.Append(seconds, run.first_load, run.load);
}

}  // namespace bellows::internal
