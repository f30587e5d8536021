// A streaming job reads orders and clicks from Kafka, joins them and writes the result:
//
//   orders (24 partitions) ---------> join -> sink
//   clicks (60 partitions) -> filter --^
//
// Traffic rises fourfold for a sale, then falls back. This plays that through on virtual time, and
// fails unless the job ends with its lag cleared and its extra tasks given back.

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <vector>

#include "bellows/dataflow/scaler.h"

namespace {

using namespace std::chrono_literals;

constexpr bellows::Duration kInterval = 1min;

// Stands in for the stream processor. A real host would read these numbers from its metrics.
class StreamJob {
 public:
  const std::vector<bellows::Vertex>& vertices() const { return vertices_; }
  double lag() const { return lag_seconds_ * (kShapes[0].input_rate + kShapes[1].input_rate); }

  int tasks() const {
    int tasks = 0;
    for (const bellows::Vertex& vertex : vertices_) tasks += vertex.parallelism;
    return tasks;
  }

  // Runs for one interval at a multiple of the usual traffic. The slowest vertex sets the pace.
  void Run(double traffic) {
    const double seconds = bellows::Seconds(kInterval).count();
    double pace = restarting_ ? 0 : traffic + lag_seconds_ / seconds;
    restarting_ = false;
    for (std::size_t i = 0; i < vertices_.size(); ++i) pace = std::min(pace, TopPace(i));
    lag_seconds_ = std::max(lag_seconds_ + (traffic - pace) * seconds, 0.0);
    done_seconds_ += pace * seconds;
    for (std::size_t i = 0; i < vertices_.size(); ++i) {
      bellows::VertexSample& sample = vertices_[i].sample;
      sample = {.records_in = done_seconds_ * kShapes[i].input_rate,
                .records_out = done_seconds_ * kShapes[i].output_rate,
                .busy_share = pace / TopPace(i)};
      if (vertices_[i].inputs.empty()) sample.lag = lag_seconds_ * kShapes[i].input_rate;
    }
  }

  void Restart(const bellows::DataflowDecision& decision) {
    for (std::size_t i = 0; i < vertices_.size(); ++i) {
      vertices_[i].parallelism = decision.vertices[i].target_parallelism;
    }
    done_seconds_ = 0;
    restarting_ = true;
  }

 private:
  // In records per second, at the usual traffic.
  struct Shape {
    double input_rate;
    double output_rate;
    double rate_per_task;
  };
  static constexpr std::array<Shape, 5> kShapes = {{{2000, 2000, 1000},
                                                    {20'000, 20'000, 4000},
                                                    {20'000, 4000, 5000},
                                                    {6000, 2000, 600},
                                                    {2000, 0, 1500}}};

  double TopPace(std::size_t i) const {
    return vertices_[i].parallelism * kShapes[i].rate_per_task / kShapes[i].input_rate;
  }

  std::vector<bellows::Vertex> vertices_ = {
      {.id = "orders", .parallelism = 4, .partitions = 24},
      {.id = "clicks", .parallelism = 9, .partitions = 60},
      {.id = "filter", .inputs = {"clicks"}, .parallelism = 7},
      {.id = "join", .inputs = {"orders", "filter"}, .parallelism = 16, .keyed = true},
      {.id = "sink", .inputs = {"join"}, .parallelism = 3}};
  // Both in seconds of the usual traffic.
  double lag_seconds_ = 0;
  double done_seconds_ = 0;
  bool restarting_ = false;
};

}  // namespace

int main() {
  absl::StatusOr<bellows::DataflowScaler> scaler = bellows::DataflowScaler::Create(
      {.vertex = {.restart_time = 1min}, .warm_up = 2min, .window = 5min, .shrink_delay = 30min});
  if (!scaler.ok()) {
    std::cerr << scaler.status().message() << '\n';
    return 1;
  }
  StreamJob job;
  const int usual_tasks = job.tasks();
  int most_tasks = usual_tasks;
  bellows::DataflowDecision decision;
  for (bellows::Duration time{}; time < 6h; time += kInterval) {
    job.Run(time >= 1h && time < 3h ? 4 : 1);
    const absl::Status status = scaler->Next(job.vertices(), {bellows::Time(time)}, decision);
    if (!status.ok()) {
      std::cerr << status.message() << '\n';
      return 1;
    }
    if (!decision.rescale) continue;
    std::cout << "minute " << time / 1min << ", lag " << static_cast<long>(job.lag()) << '\n';
    for (const bellows::VertexDecision& vertex : decision.vertices) {
      std::cout << "  " << bellows::Explain(vertex) << '\n';
    }
    job.Restart(decision);
    most_tasks = std::max(most_tasks, job.tasks());
  }
  std::cout << "tasks: " << usual_tasks << " before, " << most_tasks << " at most, " << job.tasks()
            << " after; lag " << job.lag() << '\n';
  const bool followed = most_tasks > 3 * usual_tasks && job.tasks() < 2 * usual_tasks;
  return followed && job.lag() == 0 ? 0 : 1;
}
