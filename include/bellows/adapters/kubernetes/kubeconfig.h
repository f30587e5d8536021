// Reads a Connection from kubectl's configuration. Tokens and client certificates are taken; a
// credential plugin is never run. Threads: any.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "bellows/adapters/kubernetes/connection.h"

namespace bellows::kubernetes {

struct KubeconfigOptions {
  // Empty: the files that $KUBECONFIG lists, or else ~/.kube/config.
  std::string path{};
  // Empty: the current one.
  std::string context{};
};

absl::StatusOr<Connection> LoadKubeconfig(const KubeconfigOptions& options = {});

}  // namespace bellows::kubernetes
