#include "bellows/sim/report.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <cmath>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "bellows/model/explain.h"
#include "sim/report/assets.h"
#include "sim/report/score_table.h"
#include "sim/report/timeline.h"

namespace bellows::sim {

struct Report::Run {
  std::string name;
  WaitObjective objective;
  Millis warm_up;
  Score score;
  internal::Timeline timeline;
};

namespace {

constexpr std::string_view kReportPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title} - bellows</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
<p class="note">{summary}</p>
<div id="summary">
<div><table><thead>{head}</thead><tbody>{rows}</tbody></table></div>
<svg id="scatter" role="img" aria-label="Cost against lateness"></svg>
</div>
<p class="note"><span class="key load"></span>load if no job waited, in slots
<span class="key peak"></span>its peaks <span class="key ready"></span>ready slots
<span class="key late"></span>waits past the objective. Ticks are changes of size: point at one for
its reason, or step with the arrow keys. Drag to zoom.
<button id="reset" disabled>Show all</button></p>
<noscript>The charts need JavaScript.</noscript>
<div id="runs"></div>
<div id="tip" role="status" hidden></div>
<script id="data" type="application/json">{data}</script>
<script>{script}</script>
</body>
</html>
)";

std::string HtmlText(std::string_view text) {
  return absl::StrReplaceAll(internal::Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

// With no '<', the text cannot end the script element that holds it.
std::string ScriptString(std::string_view text) {
  return fmt::format("\"{}\"",
                     absl::StrReplaceAll(internal::Printable(text),
                                         {{"\\", "\\\\"}, {"\"", "\\\""}, {"<", "\\u003c"}}));
}

template <typename Items, typename Spell>
std::string ScriptArray(const Items& items, Spell spell) {
  std::string array;
  for (const auto& item : items) (array += array.empty() ? "" : ",") += spell(item);
  return "[" + array + "]";
}

std::string ScriptLevels(const std::vector<double>& levels) {
  return ScriptArray(levels,
                     [](double level) { return fmt::format("{}", std::round(level * 100) / 100); });
}

std::string ScriptTimeline(const internal::Timeline& timeline) {
  return fmt::format(R"("ready":{},"waits":[{}],"changeCount":{},"changes":{})",
                     ScriptLevels(timeline.ready_slots()), fmt::join(timeline.longest_waits(), ","),
                     timeline.change_count(),
                     ScriptArray(timeline.changes(), [](const internal::Timeline::Change& change) {
                       return fmt::format("[{},{}]", Seconds(change.time).count(),
                                          ScriptString(Explain(change.decision)));
                     }));
}

}  // namespace

Report::Report(std::string title, std::span<const Job> jobs)
    : title_(std::move(title)), jobs_(jobs) {}
Report::Report(Report&& other) noexcept = default;
Report& Report::operator=(Report&& other) noexcept = default;
Report::~Report() = default;

absl::StatusOr<Score> Report::Add(std::string name, StrategyPtr strategy, const Options& options) {
  internal::Timeline timeline(internal::TimeSlices::For(jobs_), options);
  Options recording = options;
  recording.keep_waits = true;
  recording.on_round = [&](const Round& round) {
    timeline.AddRound(round);
    if (options.on_round) options.on_round(round);
  };
  ASSIGN_OR_RETURN(Score score, Simulate(jobs_, std::move(strategy), recording));
  timeline.Finish(jobs_, score);
  std::vector<Millis> waits = std::exchange(score.waits, {});
  runs_.push_back(
      {std::move(name), options.objective, options.warm_up, score, std::move(timeline)});
  if (options.keep_waits) score.waits = std::move(waits);
  return score;
}

std::string Report::Html() const {
  // Only a run that succeeded shows that the jobs are sound.
  const std::span<const Job> jobs = runs_.empty() ? std::span<const Job>() : jobs_;
  const auto slices = internal::TimeSlices::For(jobs);
  std::string summary = "No runs.";
  if (!runs_.empty()) {
    summary = fmt::format("{}. Objective: {}.", internal::JobsText(jobs),
                          internal::ObjectiveText(runs_.front().objective));
  }
  const std::string head =
      fmt::format("<tr><th>strategy<th>{}", fmt::join(internal::kScoreHeadings, "<th>"));
  std::string rows;
  for (const Run& run : runs_) {
    rows += fmt::format("<tr class=\"{}\"><th>{}", run.score.met ? "met" : "missed",
                        HtmlText(run.name));
    for (const std::string& cell : internal::ScoreCells(run.score)) rows += "<td>" + cell;
  }
  const std::string runs = ScriptArray(runs_, [](const Run& run) {
    return fmt::format(R"({{"name":{},"cost":{},"late":{},"met":{},"lateLimit":{},"waitLimit":{},)"
                       R"("warmUp":{},{}}})",
                       ScriptString(run.name), Seconds(run.score.cost).count() / 3600,
                       run.score.late_share(), run.score.met, run.objective.late_share,
                       Seconds(run.objective.wait).count(), Seconds(run.warm_up).count(),
                       ScriptTimeline(run.timeline));
  });
  const std::string data =
      fmt::format(R"({{"slice":{},"load":{},"runs":{}}})", Seconds(slices.width).count(),
                  ScriptLevels(internal::DemandSlots(jobs, slices)), runs);
  return fmt::format(kReportPage, fmt::arg("title", HtmlText(title_)),
                     fmt::arg("style", internal::ReportStyle()), fmt::arg("summary", summary),
                     fmt::arg("head", head), fmt::arg("rows", rows), fmt::arg("data", data),
                     fmt::arg("script", internal::ReportScript()));
}

}  // namespace bellows::sim
