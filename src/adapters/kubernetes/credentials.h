// Completes and checks a Connection. No message here ever holds a token.

#pragma once

#include "absl/status/statusor.h"
#include "bellows/adapters/kubernetes/connection.h"

namespace bellows::internal {

struct ApiEndpoint {
  // With what a pod supplies filled in, and with the token last read from token_file.
  kubernetes::Connection connection;
  bool loopback = false;
};

absl::StatusOr<ApiEndpoint> ResolveEndpoint(kubernetes::Connection connection);

}  // namespace bellows::internal
