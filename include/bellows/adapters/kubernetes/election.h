// Leader election on a Lease, so that one of several copies of a host acts.
//
// The leader renews the lease every retry_period. Its term ends renew_deadline after it sent the
// last renewal that succeeded. Another copy takes over only after it has seen the lease unchanged
// for lease_duration, which is longer. Each copy uses its own steady clock, so wall clocks need
// not agree. Threads: an election runs a thread of its own; any thread may call its methods.

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/adapters/kubernetes/connection.h"
#include "bellows/model/time.h"

namespace bellows::kubernetes {

struct ElectionOptions {
  // The same in all copies. The Lease is created if it is missing.
  std::string lease_name{};
  // Shown in the Lease, followed by a random suffix that keeps copies apart. Empty: the host name.
  std::string identity{};
  // Longer rides out more trouble, but leaves the pool unattended for longer after a crash.
  std::chrono::seconds lease_duration{15};
  Duration renew_deadline = std::chrono::seconds(10);
  Duration retry_period = std::chrono::seconds(2);
};

// An unbroken stretch of leadership, on the steady clock.
struct Term {
  // Tells one term from another.
  Time since{};
  // Nothing may be done after this, unless a renewal has moved it.
  Time until{};
};

class Election {
 public:
  // Checks the options and starts to campaign, without waiting for the server.
  static absl::StatusOr<std::shared_ptr<Election>> Join(const Connection& connection,
                                                        ElectionOptions options);

  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;
  // Gives up the lease, which another copy then takes within its retry_period. Blocks for up to
  // three requests.
  ~Election();

  // Unset unless this copy leads right now.
  std::optional<Term> term() const;
  // How the last try to read or write the lease went. Losing to another copy is OK.
  absl::Status status() const;
  // With its suffix.
  const std::string& identity() const;

 private:
  class Impl;
  explicit Election(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace bellows::kubernetes
