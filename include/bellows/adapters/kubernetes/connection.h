// How to reach a Kubernetes API server. Inside a pod, `Connection{}` is all that it takes;
// elsewhere, name the server, its CA and a token, or see kubeconfig.h. Threads: plain values.

#pragma once

#include <chrono>
#include <string>

#include "bellows/model/time.h"

namespace bellows::kubernetes {

struct Connection {
  // "https://HOST[:PORT][/PREFIX]". Plain http is accepted only on loopback, for `kubectl proxy`.
  // Empty: the cluster of this pod, whose service account then fills the next four fields.
  std::string server{};
  // The PEM certificates to trust. Empty: the system's. Verification cannot be turned off.
  std::string ca_file{};
  // At most one of these. The file is read for every request, so it may be replaced at any time.
  std::string token{};
  std::string token_file{};
  // Empty outside a pod: "default".
  std::string namespace_name{};

  // The limit for one request, up to the last byte of the reply.
  Duration timeout = std::chrono::seconds(5);
  // Where a pod has its token, ca.crt and namespace.
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";

  // In place of ca_file.
  std::string ca_pem{};
  // A client certificate and its key, which must not be encrypted. Both or neither.
  std::string client_certificate_pem{};
  std::string client_key_pem{};
};

}  // namespace bellows::kubernetes
