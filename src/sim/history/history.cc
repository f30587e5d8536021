#include "sim/history/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/status.h"
#include "bellows/model/count.h"
#include "bellows/model/explain.h"
#include "control/planner/snapshot_check.h"
#include "journal/reading/reader.h"
#include "journal/writing/json_writer.h"
#include "sim/history/unkept_totals.h"

namespace bellows::internal {
namespace {

using journal::LineType;
using journal::Record;

// Totals that have fallen were started again from zero, as by a restart.
LoadTotals AddedSince(const LoadTotals& before, const LoadTotals& now) {
  if (now.arrivals < before.arrivals || now.starts < before.starts ||
      now.completions < before.completions || now.busy_time < before.busy_time) {
    return now;
  }
  return {.arrivals = now.arrivals - before.arrivals,
          .starts = now.starts - before.starts,
          .late_starts = Excess(now.late_starts, before.late_starts),
          .completions = now.completions - before.completions,
          .busy_time = now.busy_time - before.busy_time,
          .queued_time = std::max(now.queued_time - before.queued_time, Seconds()),
          .abandoned = Excess(now.abandoned, before.abandoned)};
}

int PaidInstances(const Record& round, PoolKind kind) {
  const auto listed = std::ranges::count_if(round.snapshot->instances, [](const Instance& each) {
    return each.state != InstanceState::kFailed;
  });
  const int broken = kind == PoolKind::kInstances ? round.status.broken_instances : 0;
  const std::int64_t counted = AddCounts(
      AddCounts(round.decision.current_instances, round.status.draining_instances), broken);
  return ToCount(std::max<std::int64_t>(counted, listed));
}

bool IsSetByTheHost(Guard guard) {
  return guard == Guard::kDataFloor || guard == Guard::kPause || guard == Guard::kStandby ||
         guard == Guard::kUnsettled;
}

class HistoryBuilder {
 public:
  absl::Status Add(const Record& record) {
    if (history_.pool.empty()) history_.pool = record.pool;
    if (record.pool != history_.pool) return absl::OkStatus();
    for (const Event& event : record.events) {
      if (event.kind == Event::Kind::kReady) history_.boots.push_back(event.duration);
    }
    if (record.type == LineType::kCheckpoint) {
      history_.kind = record.checkpoint.kind;
      after_a_break_ = after_a_break_ || !record.repeats;
    }
    if (record.type == LineType::kCheckpoint || record.type == LineType::kUpdate) {
      return NotePolicy(record);
    }
    return record.type == LineType::kRound && record.proposal ? AddRound(record) : absl::OkStatus();
  }

  bool has_policy() const { return !policy_text_.empty(); }
  History& history() { return history_; }

 private:
  absl::Status NotePolicy(const Record& record) {
    RETURN_IF_ERROR(Check(record.checkpoint.options));
    const Recipe& strategy = record.checkpoint.strategy;
    if (const auto* const adaptive = strategy.Find<AdaptiveRecipe>()) {
      RETURN_IF_ERROR(CheckOptions("adaptive", adaptive->options).status());
    }
    const bool retires = std::holds_alternative<RetiringOptions>(strategy.options);
    if (retires && has_policy()) return absl::OkStatus();
    history_.options = record.checkpoint.options;
    if (record.has_strategy) history_.strategy = strategy;
    journal::JsonWriter json;
    json.BeginLine();
    json.Member("options", history_.options);
    json.Member("strategy", history_.strategy);
    const std::string_view text = json.EndLine();
    if (!history_.steps.empty() && has_policy() && text != policy_text_) {
      history_.policy_changed = true;
    }
    policy_text_ = text;
    return absl::OkStatus();
  }

  absl::Status AddRound(const Record& round) {
    RETURN_IF_ERROR(CheckSnapshot(*round.snapshot));
    const std::optional<WallTime> wall = round.moment.now.wall;
    if (std::exchange(after_a_break_, false) && history_.steps.size() > 1 && wall &&
        wall <= history_.start) {
      return absl::InvalidArgumentError(
          "time goes back to before the first round; files that are joined must be oldest first, "
          "and each come once");
    }
    if (history_.steps.empty()) {
      origin_ = round.moment.elapsed;
      history_.start = wall;
    }
    const auto time = std::chrono::floor<sim::Millis>(round.moment.elapsed - origin_);
    if (time > sim::kMaxSpan) return absl::OutOfRangeError("the journal spans over ten years");
    History::Step step = {.from = history_.steps.empty() ? time : history_.steps.back().until,
                          .until = time,
                          .instances = PaidInstances(round, history_.kind),
                          .booting_instances = ToCount(round.status.booting_instances),
                          .ready_instances = ToCount(round.status.ready_instances),
                          .launches = std::exchange(launches_, LaunchesOf(round)),
                          .load = round.snapshot->load};
    // Someone else launches then, which shows only in the size.
    if (round.decision.dry_run && !history_.steps.empty()) {
      step.launches = std::max(step.instances - history_.steps.back().instances, 0);
    }
    if (step.load && step.load->totals) {
      const LoadTotals totals = *step.load->totals;
      step.load->totals = AddedSince(totals_.value_or(totals), totals);
      totals_ = totals;
      history_.has_totals = true;
    }
    history_.steps.push_back(step);
    history_.tally.Add(round.decision);
    if (round.decision.uncapped_instances) ++history_.capped_rounds;
    if (IsSetByTheHost(round.decision.held_by)) ++history_.overruled_rounds;
    if (!round.decision.holds()) {
      history_.changes.push_back({time, Timeline::SizeOfChange(round.decision), round.why});
    }
    return absl::OkStatus();
  }

  static int LaunchesOf(const Record& round) {
    std::int64_t launches = 0;
    for (const Action& action : round.actions) {
      if (action.kind == Action::Kind::kLaunch) ++launches;
      if (action.kind != Action::Kind::kResize) continue;
      launches += Excess(action.instances, round.decision.current_instances);
    }
    return ToCount(launches);
  }

  History history_;
  // To tell a change of policy from a reload that changed nothing.
  std::string policy_text_;
  Duration origin_{};
  std::optional<LoadTotals> totals_;
  int launches_ = 0;
  // The next round does not follow from the last one.
  bool after_a_break_ = false;
};

}  // namespace

absl::StatusOr<History> ReadHistory(const std::string& path, const std::string& pool) {
  HistoryBuilder builder;
  ASSIGN_OR_RETURN(
      journal::Contents contents,
      journal::ReadJournal(path, pool, [&](const Record& record) { return builder.Add(record); }));
  if (pool.empty() && contents.pools.size() > 1) {
    return absl::InvalidArgumentError(fmt::format("{} has the pools {}; choose one with --pool",
                                                  Printable(path),
                                                  journal::PoolsText(contents.pools)));
  }
  History& history = builder.history();
  if (history.steps.size() < 2 || !builder.has_policy()) {
    return absl::InvalidArgumentError(Printable(path) +
                                      " needs a checkpoint and two rounds that saw the pool");
  }
  FillInUnkeptTotals(history);
  history.warnings = std::move(contents.warnings);
  return std::move(history);
}

}  // namespace bellows::internal
