// Instant queries to one Prometheus server, with its replies turned into series or statuses.

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adapters/http/client.h"
#include "bellows/adapters/promql.h"

namespace bellows::internal::prom {

struct Series {
  using Labels = std::map<std::string, std::string>;

  // Empty if it has none of that name.
  std::string Label(const std::string& name) const {
    const auto found = labels.find(name);
    return found == labels.end() ? "" : found->second;
  }

  Labels labels{};
  // May be NaN or infinite.
  double value = 0;
};

// What can be told without reading a file.
absl::Status CheckConnection(const promql::Connection& connection);

// Threads: any.
class Client {
 public:
  static absl::StatusOr<std::shared_ptr<Client>> Create(promql::Connection connection);

  absl::StatusOr<std::string> Post(const std::string& form, Time deadline);
  Duration timeout() const { return connection_.timeout; }

 private:
  Client(promql::Connection connection, std::shared_ptr<HttpClient> http);
  std::string Token();

  const promql::Connection connection_;
  const std::shared_ptr<HttpClient> http_;
  std::mutex mutex_;
  std::string token_;
};

// The queries of one round, which share a deadline and are evaluated at one instant.
class QueryRound {
 public:
  explicit QueryRound(Client& client);

  // A scalar is one series without labels.
  absl::StatusOr<std::vector<Series>> Ask(const std::string& query);
  // The server's time in Unix seconds, once an answer has had a series.
  std::optional<double> instant() const { return instant_; }

 private:
  Client& client_;
  const Time deadline_;
  std::optional<double> instant_;
  // What further queries would only run into again.
  absl::Status outage_;
};

}  // namespace bellows::internal::prom
