// Keeps a Deployment at one replica for every 10 jobs. Run several copies; one of them acts.
//
//   kubernetes_scaler deployment=web jobs_file=/data/jobs
//
// The file holds the number of jobs, and stands in for what your server knows about its load.
// kubernetes_scaler_rbac.yaml grants the rights that this needs.

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "bellows/config/values.h"
#include "bellows/control/controller.h"
#include "bellows/model/explain.h"
#include "bellows/strategy/target.h"

namespace {

namespace kubernetes = bellows::kubernetes;
using Arguments = std::map<std::string, std::string>;

constexpr std::string_view kUsage =
    "usage: kubernetes_scaler deployment=NAME jobs_file=PATH [interval=15s] [lease=15s]\n"
    "outside a pod, add: server=URL ca_file=PATH token_file=PATH [namespace=default]\n";

std::atomic<bool> stopping = false;

class PrintingSink final : public bellows::MetricsSink {
 public:
  void OnRound(std::string_view pool, const bellows::RoundReport& report) override {
    std::cout << pool << ": " << report.decision;
    if (!report.error.ok()) std::cout << ": " << report.error;
    std::cout << std::endl;
  }
  void OnEvent(std::string_view pool, const bellows::Event& event) override {
    std::cout << pool << ": " << Name(event.kind) << std::endl;
  }
};

absl::Status Run(const Arguments& arguments) {
  const auto interval = bellows::ParseDuration(arguments.at("interval"));
  const auto lease = bellows::ParseDuration(arguments.at("lease"));
  if (!interval.ok() || !lease.ok()) {
    return absl::InvalidArgumentError("interval and lease must be durations, such as 15s");
  }
  const std::string& name = arguments.at("deployment");
  // With no server named, this is the cluster of the pod that we run in.
  const kubernetes::Connection connection = {.server = arguments.at("server"),
                                             .ca_file = arguments.at("ca_file"),
                                             .token_file = arguments.at("token_file"),
                                             .namespace_name = arguments.at("namespace")};

  const auto election = kubernetes::Election::Join(
      connection, {.lease_name = name + "-scaler",
                   .lease_duration = std::chrono::ceil<std::chrono::seconds>(*lease),
                   .renew_deadline = *lease / 3 * 2,
                   .retry_period = *lease / 8});
  if (!election.ok()) return election.status();
  std::cout << "this copy is " << (*election)->identity() << std::endl;

  const auto measure = [path = arguments.at("jobs_file")](bellows::Snapshot& snapshot) {
    // If there is no number the load stays unknown, and the Deployment does not shrink.
    std::int64_t jobs = 0;
    if (std::ifstream(path) >> jobs) snapshot.load = bellows::Load{.queued = jobs};
    return absl::OkStatus();
  };
  const auto pool =
      kubernetes::OpenWorkload(connection, {.name = name, .election = *election}, measure);
  if (!pool.ok()) return pool.status();

  const auto controller = bellows::Controller::Create(
      {.name = name, .min_instances = 1, .max_instances = 20, .interval = *interval},
      bellows::Target(
          {.metrics = {{.kind = bellows::MetricKind::kTotalPerInstance, .target = 10}}}),
      *pool, std::make_shared<PrintingSink>());
  if (!controller.ok()) return controller.status();

  while (!stopping) {
    const auto next = std::chrono::steady_clock::now() + *interval;
    (*controller)->Tick();
    while (!stopping && std::chrono::steady_clock::now() < next) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
  // Leaving gives up the lease, so another copy takes over without waiting it out.
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments = {{"deployment", ""}, {"jobs_file", ""}, {"interval", "15s"},
                         {"lease", "15s"},   {"server", ""},    {"ca_file", ""},
                         {"token_file", ""}, {"namespace", ""}};
  bool understood = true;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::size_t equals = argument.find('=');
    const auto known = arguments.find(argument.substr(0, equals));
    understood = understood && known != arguments.end() && equals != std::string::npos;
    if (understood) known->second = argument.substr(equals + 1);
  }
  if (!understood || arguments["deployment"].empty() || arguments["jobs_file"].empty()) {
    std::cerr << kUsage;
    return 2;
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stopping = true; });
  const absl::Status status = Run(arguments);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
