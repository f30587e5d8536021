// Load and signals from PromQL queries. Link bellows::promql.
//
//   auto reader = promql::Reader::Create(server, {.queued = {"sum(jobs_waiting)"}});
//   ...
//   reader->Read(snapshot);  // In your accessor's Observe().
//
// An answer that cannot be trusted is left out with its cause, and never read as zero.
// docs/promql.md says what each query must give. Threads: any for a Server, and one at a time for
// a Reader.

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows {
namespace internal::prom {
class Client;
}  // namespace internal::prom

namespace promql {

struct Connection {
  // "http[s]://HOST[:PORT][/PREFIX]". A token is sent over plain http only on loopback.
  std::string server{};
  // The PEM certificates to trust. Empty: the system's. Verification cannot be turned off.
  std::string ca_file{};
  // At most one of these. The file is read for every request, so it may be replaced at any time.
  std::string token{};
  std::string token_file{};
  // For all the requests of one Read() together.
  Duration timeout = std::chrono::seconds(5);
};

// Copies share their connections.
class Server {
 public:
  // Checks the options and reads the credentials, without contacting the server.
  static absl::StatusOr<Server> Open(const Connection& connection);

 private:
  friend class Reader;
  Server() = default;

  std::shared_ptr<internal::prom::Client> client_;
};

enum class Scope : std::uint8_t {
  kPool,      // One series, or a scalar.
  kInstance,  // One series for each of Snapshot::instances.
};

struct Query {
  // Empty: it is not asked.
  std::string text{};
  Scope scope = Scope::kPool;
};

// The fields of LoadTotals. Each is a bare counter, whose series are followed one by one.
struct TotalQueries {
  std::string arrivals{};
  std::string starts{};
  std::string late_starts{};
  std::string completions{};
  std::string abandoned{};
  // In seconds.
  std::string busy_time{};
  std::string queued_time{};
};

struct Queries {
  // There is a load if either of these two is given.
  Query queued{};
  Query busy_slots{};
  // In seconds, for the pool.
  std::string oldest_wait{};
  TotalQueries totals{};
  // By the signal's name.
  std::map<std::string, Query> signals{};
  // The label that holds an instance's id.
  std::string instance_label = "pod";
  // What $name stands for in a label matcher. A value may be any text, and stays text.
  std::map<std::string, std::string> variables{};
  // Give the pool's own. An answer with an older sample is not sound.
  Duration max_signal_age = std::chrono::minutes(1);
};

// What one query gave.
struct Answer {
  // Its field's, such as "queued" or "arrivals"; or "signal.NAME".
  std::string name{};
  // Why it is missing, or may be too low.
  absl::Status status{};
  // Of the series that were used: their number, their sum, and the age of the oldest.
  int series = 0;
  double value = 0;
  Duration age{};
};

class Reader {
 public:
  // Checks the queries as far as that takes no server.
  static absl::StatusOr<Reader> Create(const Server& server, const Queries& queries);

  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  // Adds load and signals to a snapshot that has its counts and any instances. Returns an answer
  // for each query. Unless all are sound, it pauses shrinking.
  std::vector<Answer> Read(Snapshot& snapshot);

 private:
  class Impl;
  explicit Reader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace promql
}  // namespace bellows
