#include "bellows/testing/compare.h"

#include <fmt/core.h>

#include <deque>
#include <string>
#include <utility>

#include "base/status.h"
#include "bellows/model/explain.h"
#include "testing/described_matcher.h"

namespace bellows::testing {
namespace {

ComparisonMatcher OnComparison(std::string description,
                               const std::function<bool(const Comparison&)>& matches) {
  return internal::DescribedMatcher<Comparison>(std::move(description), [=](const Comparison& run) {
    return run.status.ok() && matches(run);
  });
}

bool WithinShare(std::int64_t value, std::int64_t reference, double share) {
  return static_cast<double>(value - reference) <= static_cast<double>(reference) * share;
}

std::string ScoreLine(const sim::Score& score) {
  return fmt::format("{:.1f} instance-minutes, {} of {} jobs late (objective {}), {} launches",
                     Seconds(score.cost).count() / 60, score.late_jobs, score.scored_jobs,
                     score.met ? "met" : "missed", score.launches);
}

Comparison FailedRun(std::string_view whose, const absl::Status& status) {
  return {.status = internal::Prefixed(fmt::format("the run of the {} failed", whose), status)};
}

}  // namespace

Comparison Compare(std::span<const sim::Job> jobs, StrategyPtr strategy, StrategyPtr reference,
                   const sim::Options& options) {
  std::deque<Decision> decisions;
  sim::Options watched = options;
  watched.on_round = [&](const sim::Round& round) {
    decisions.push_back(round.decision);
    if (options.on_round) options.on_round(round);
  };
  absl::StatusOr<sim::Score> score = sim::Simulate(jobs, std::move(strategy), watched);
  if (!score.ok()) return FailedRun("strategy", score.status());

  std::optional<Difference> first;
  std::int64_t rounds = 0;
  watched.on_round = [&](const sim::Round& round) {
    if (first || rounds >= std::ssize(decisions)) return;
    const Decision& own = decisions[static_cast<std::size_t>(rounds)];
    if (own.target_instances != round.decision.target_instances) {
      first = Difference{rounds, round.time, own, round.decision};
    }
    ++rounds;
  };
  absl::StatusOr<sim::Score> reference_score = sim::Simulate(jobs, std::move(reference), watched);
  if (!reference_score.ok()) return FailedRun("reference", reference_score.status());
  return {.score = *std::move(score),
          .reference_score = *std::move(reference_score),
          .first_difference = first};
}

std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  if (!comparison.status.ok()) return out << comparison.status.message();
  out << "\n  strategy:  " << ScoreLine(comparison.score)
      << "\n  reference: " << ScoreLine(comparison.reference_score);
  if (!comparison.first_difference) return out << "\n  they agree in every round";
  const Difference& first = *comparison.first_difference;
  return out << fmt::format("\n  they first differ in round {}, at {}s", first.round,
                            Seconds(first.time).count())
             << "\n  strategy:  " << first.decision
             << "\n  reference: " << first.reference_decision;
}

ComparisonMatcher DecidesAlike() {
  return OnComparison("decides like the reference",
                      [](const Comparison& run) { return !run.first_difference; });
}

ComparisonMatcher IsNoDearer(double within_share) {
  return OnComparison(
      fmt::format("is no dearer than the reference, within {:g}%", within_share * 100),
      [=](const Comparison& run) {
        return WithinShare(run.score.cost.count(), run.reference_score.cost.count(), within_share);
      });
}

ComparisonMatcher HasNoMoreLateJobs(double within_share) {
  return OnComparison(
      fmt::format("has no more late jobs than the reference, within {:g}%", within_share * 100),
      [=](const Comparison& run) {
        return WithinShare(run.score.late_jobs, run.reference_score.late_jobs, within_share);
      });
}

ComparisonMatcher MeetsTheObjective() {
  return OnComparison("meets the objective", [](const Comparison& run) { return run.score.met; });
}

}  // namespace bellows::testing
