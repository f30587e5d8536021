#include "run/run.h"

#include <fmt/core.h>
#include <malloc.h>
#include <pthread.h>

#include <csignal>
#include <ctime>

#include "base/status.h"
#include "bellows/model/explain.h"
#include "bellows/version.h"
#include "run/board.h"
#include "run/cluster.h"
#include "run/file_watch.h"
#include "run/log.h"
#include "run/scaler.h"
#include "run/status_server.h"

namespace bellows::run {
namespace {

// Threads that start later inherit the mask, so only Wait() ever takes these.
class Signals {
 public:
  Signals() {
    // Whoever reads the log may go away.
    std::signal(SIGPIPE, SIG_IGN);
    sigemptyset(&awaited_);
    for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&awaited_, signal);
    pthread_sigmask(SIG_BLOCK, &awaited_, nullptr);
  }

  // Negative if none has come within a tenth of a second.
  int Wait() const {
    constexpr timespec kTenthOfASecond = {.tv_sec = 0, .tv_nsec = 100'000'000};
    return sigtimedwait(&awaited_, nullptr, &kTenthOfASecond);
  }

 private:
  sigset_t awaited_{};
};

// glibc gives threads heaps of their own, and each keeps the most that it has ever held. Ours
// mostly wait for a server, so they can share one.
void ShareOneHeap() {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
#endif
}

absl::StatusOr<Settings> SettingsOf(const absl::StatusOr<std::string>& bytes,
                                    const Options& options) {
  RETURN_IF_ERROR(
      internal::Prefixed("cannot read " + internal::Printable(options.path), bytes.status()));
  ASSIGN_OR_RETURN(Settings settings, Settings::FromText(*bytes, options.path));
  for (const auto& [key, value] : options.sets) settings.Set(key, value);
  return settings;
}

absl::Status JoinElection(const Options& options, Cluster& cluster) {
  if (options.cluster.lease.empty()) return absl::OkStatus();
  const Duration lease = options.lease_duration;
  ASSIGN_OR_RETURN(
      cluster.election,
      kubernetes::Election::Join(cluster.connection, {.lease_name = options.cluster.lease,
                                                      .lease_duration = options.lease_duration,
                                                      .renew_deadline = lease * 2 / 3,
                                                      .retry_period = lease * 2 / 15}));
  Log(Level::kInfo,
      fmt::format("this copy is {}, and waits for the lease {}/{}", cluster.election->identity(),
                  cluster.api.namespace_name(), options.cluster.lease));
  return absl::OkStatus();
}

// Puts the file in force whenever it changes.
class Reloader {
 public:
  Reloader(const Options& options, FileWatch& file, Scaler& scaler, Board& board)
      : options_(options), file_(file), scaler_(scaler), board_(board) {}

  void Tend(bool was_asked) {
    const Time now = std::chrono::steady_clock::now();
    if (was_asked) file_.Read();
    const bool is_new = was_asked || file_.Changed(now);
    if (!is_new && now < next_try_) return;
    const absl::StatusOr<Settings> settings = SettingsOf(file_.taken(), options_);
    const absl::Status loaded = settings.ok() ? scaler_.Load(*settings) : settings.status();
    // A token or certificate that it names may be mounted a little later than the file itself.
    const bool lacks_a_file = settings.ok() && !loaded.ok() && !absl::IsInvalidArgument(loaded);
    next_try_ = lacks_a_file ? now + std::chrono::seconds(2) : Time::max();
    board_.SetFileError(loaded);
    if (loaded.ok()) return Log(Level::kInfo, "the file is reloaded");
    if (!is_new) return;
    Log(Level::kError, "the file is refused, and the last good one stays in force:\n" +
                           std::string(loaded.message()));
  }

 private:
  const Options& options_;
  FileWatch& file_;
  Scaler& scaler_;
  Board& board_;
  Time next_try_ = Time::max();
};

// Logs trouble with the lease as it comes and goes.
class LeaseWatch {
 public:
  std::optional<absl::Status> Look(const kubernetes::Election* election) {
    if (election == nullptr) return std::nullopt;
    const absl::Status status = election->status();
    if (std::exchange(last_, status.code()) != status.code()) {
      status.ok() ? Log(Level::kInfo, "the lease is within reach again")
                  : Log(Level::kError, "cannot reach the lease: " + std::string(status.message()));
    }
    return status;
  }

 private:
  absl::StatusCode last_ = absl::StatusCode::kOk;
};

}  // namespace

absl::Status Run(const Options& options) {
  ShareOneHeap();
  const Signals signals;
  FileWatch file(options.path);
  ASSIGN_OR_RETURN(const Settings first, SettingsOf(file.Read(), options));
  // Before the election, so that a copy with a bad file takes no lease.
  RETURN_IF_ERROR(Check(first).status());
  ASSIGN_OR_RETURN(Cluster cluster, Cluster::Find(options.cluster));
  ASSIGN_OR_RETURN(const std::shared_ptr<Board> board, Board::Create());
  ASSIGN_OR_RETURN(const StatusServer server, StatusServer::Start(options.listen, *board));
  std::shared_ptr<Journal> journal;
  if (!options.journal_path.empty()) {
    ASSIGN_OR_RETURN(journal, Journal::Open({.path = options.journal_path}));
  }
  Log(Level::kInfo, "bellows " BELLOWS_VERSION " is listening on " + server.address());
  RETURN_IF_ERROR(JoinElection(options, cluster));
  Scaler scaler(cluster, options.cluster.lease, journal, board);
  RETURN_IF_ERROR(scaler.Load(first));

  Reloader reloader(options, file, scaler, *board);
  LeaseWatch lease;
  for (int signal = 0; signal != SIGTERM && signal != SIGINT; signal = signals.Wait()) {
    reloader.Tend(/*was_asked=*/signal == SIGHUP);
    scaler.Tend();
    board->Beat(lease.Look(cluster.election.get()));
  }
  Log(Level::kInfo, "stopping");
  scaler.Finish();
  return absl::OkStatus();
}

}  // namespace bellows::run
