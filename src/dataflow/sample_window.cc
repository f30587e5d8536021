#include "dataflow/sample_window.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace bellows::internal {
namespace {

double Sampled(std::optional<double> value) {
  return value && std::isfinite(*value) && *value >= 0 ? *value : kUnknownRate;
}

double Sampled(std::optional<Seconds> value) {
  return value ? Sampled(std::optional(value->count())) : kUnknownRate;
}

// Totals are per vertex, so what an edge carries has to be inferred.
double EdgeRate(const JobGraph& graph, std::span<const SampleWindow::Summary> summaries,
                std::size_t from, std::size_t to) {
  double others = 0;
  for (const std::size_t input : graph.nodes[to].inputs) {
    if (input == from) continue;
    if (graph.nodes[input].readers.size() > 1) return summaries[from].output_rate;
    others += summaries[input].output_rate;
  }
  return summaries[to].input_rate - others;
}

}  // namespace

bool SampleWindow::WentBack(const VertexSample& sample) const {
  return Sampled(sample.records_in) < totals_.records_in ||
         Sampled(sample.records_out) < totals_.records_out;
}

double SampleWindow::ObserveRate(const RateOptions& options, const Row& row,
                                 double backpressured_share) const {
  if (rows_.empty() || std::isnan(backpressured_share)) return kUnknownRate;
  SampleSeries records;
  records.Add(rows_.back().time, rows_.back().records_in);
  records.Add(row.time, row.records_in);
  const double rate = ObservedRate(options, records.slope(), row.lag, backpressured_share);
  if (!std::isnan(rate)) return rate;
  // What was seen while it lagged is still the best that is known.
  SampleSeries earlier;
  for (const Row& each : rows_) earlier.Add(each.time, each.observed_rate);
  const double mean = earlier.mean(options.observed_samples);
  return std::isfinite(mean) ? mean : kUnknownRate;
}

void SampleWindow::Add(const DataflowOptions& options, const VertexSample& sample, Time now) {
  Row row{.time = now,
          .records_in = Sampled(sample.records_in),
          .records_out = Sampled(sample.records_out),
          .busy_seconds = Sampled(sample.busy_time),
          .busy_share = Sampled(sample.busy_share),
          .input_rate = Sampled(sample.input_rate),
          .lag = Sampled(sample.lag),
          .observed_rate = Sampled(sample.observed_rate)};
  if (!rows_.empty() && rows_.back().time == now) rows_.pop_back();
  if (!sample.observed_rate) {
    row.observed_rate = ObserveRate(options.rates, row, Sampled(sample.backpressured_share));
  }
  totals_.records_in = std::fmax(totals_.records_in, row.records_in);
  totals_.records_out = std::fmax(totals_.records_out, row.records_out);
  const auto recent = std::ranges::find_if(
      rows_, [&](const Row& each) { return Elapsed(each.time, now) <= options.window; });
  rows_.erase(rows_.begin(), recent);
  rows_.push_back(row);
}

void SampleWindow::Clear() {
  rows_.clear();
  totals_ = {};
}

SampleWindow::Summary SampleWindow::Summarize(const RateOptions& options, bool source,
                                              int parallelism) const {
  const auto series = [&](double Row::*field) {
    SampleSeries values;
    for (const Row& row : rows_) values.Add(row.time, row.*field);
    return values;
  };
  Summary summary{.input_rate = series(&Row::records_in).slope(),
                  .output_rate = series(&Row::records_out).slope()};
  double input_rate = summary.input_rate;
  double busy_share = series(&Row::busy_share).mean();
  if (std::isnan(busy_share)) {
    busy_share = series(&Row::busy_seconds).slope() / parallelism;
  } else if (const double gauge = series(&Row::input_rate).mean(); !source && !std::isnan(gauge)) {
    input_rate = gauge;
  }
  // Without a busy metric a vertex is not scaled, even one that has no input.
  if (busy_share >= 0) summary.true_rate = TrueRate(input_rate, busy_share);
  if (source) {
    summary.lag = series(&Row::lag);
    if (busy_share >= 0) {
      summary.true_rate = SourceTrueRate(options, summary.true_rate, series(&Row::observed_rate));
    }
  }
  return summary;
}

bool CarryRates(const DataflowOptions& options, const JobGraph& graph,
                std::span<const SampleWindow::Summary> summaries, std::span<VertexRates> rates) {
  bool backlog = false;
  for (const std::size_t node : graph.upstream_first) {
    const SampleWindow::Summary& summary = summaries[node];
    double target_rate = 0;
    double catch_up_rate = 0;
    if (graph.nodes[node].inputs.empty()) {
      target_rate = SourceTargetRate(summary.input_rate, summary.lag);
      catch_up_rate = CatchUpRate(summary.lag, options.vertex.catch_up_time);
      backlog = backlog || InBacklog(options.rates, summary.input_rate, summary.lag);
    }
    for (const std::size_t input : graph.nodes[node].inputs) {
      const double ratio =
          EdgeRatio(EdgeRate(graph, summaries, input, node), summaries[input].input_rate);
      target_rate += rates[input].target_rate * ratio;
      catch_up_rate += rates[input].catch_up_rate * ratio;
    }
    rates[node] = {.true_rate = RoundRate(summary.true_rate),
                   .target_rate = RoundRate(target_rate),
                   .catch_up_rate = RoundRate(catch_up_rate)};
  }
  return backlog;
}

}  // namespace bellows::internal
