#include "bellows/adapters/kubernetes/kubeconfig.h"

#include <fmt/core.h>

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "adapters/kubernetes/yaml_tree.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

// A map in a kubeconfig, or nothing.
struct KubeconfigPart {
  KubeconfigPart operator[](std::string_view key) const {
    if (node == nullptr) return *this;
    const auto found = node->entries.find(key);
    return {found == node->entries.end() ? nullptr : found->second.value, file};
  }

  bool present() const { return node != nullptr && node->kind != YamlNode::Kind::kNull; }
  std::string text() const { return present() ? node->text : ""; }
  // A relative one starts at the file that names it.
  std::string path() const { return text().empty() ? "" : (file.parent_path() / text()).string(); }

  const YamlNode* node = nullptr;
  std::filesystem::path file{};
};

// Of several files, the first that has a name or a value wins.
class Kubeconfig {
 public:
  absl::Status Add(const std::string& path) {
    const absl::StatusOr<std::string> bytes = ReadFileHead(path, kMaxYamlBytes + 1);
    RETURN_IF_ERROR(Prefixed("cannot read " + Printable(path), bytes.status()));
    YamlTree& tree = trees_.emplace_back();
    RETURN_IF_ERROR(Prefixed(Printable(path), ParseYaml(*bytes, tree)));
    if (!tree.documents.empty()) roots_.push_back({tree.documents.front(), path});
    return absl::OkStatus();
  }

  std::string CurrentContext() const {
    for (const KubeconfigPart& root : roots_) {
      if (std::string name = root["current-context"].text(); !name.empty()) return name;
    }
    return "";
  }

  // `kind` is "context", "cluster" or "user".
  absl::StatusOr<KubeconfigPart> Find(const std::string& kind, const std::string& name) const {
    std::vector<std::string> others;
    for (const KubeconfigPart& root : roots_) {
      const KubeconfigPart list = root[kind + "s"];
      if (!list.present()) continue;
      for (const YamlNode* item : list.node->items) {
        const KubeconfigPart entry = {item, root.file};
        if (entry["name"].text() == name) return entry[kind];
        others.push_back(QuotedText(entry["name"].text()));
      }
    }
    return absl::NotFoundError(
        fmt::format("there is no {} {}{}", kind, QuotedText(name),
                    others.empty() ? "" : "; there is " + Excerpt(Alternatives(others), 400)));
  }

 private:
  std::deque<YamlTree> trees_;
  std::vector<KubeconfigPart> roots_;
};

absl::Status AddKubeconfigFiles(const std::string& path, Kubeconfig& config) {
  if (!path.empty()) return config.Add(path);
  const char* const listed = std::getenv("KUBECONFIG");
  const std::vector<std::string_view> files = SplitList(listed != nullptr ? listed : "", ":");
  if (files.empty()) {
    const char* const home = std::getenv("HOME");
    return config.Add(fmt::format("{}/.kube/config", home != nullptr ? home : ""));
  }
  // As in kubectl, a list may name files that are not there.
  for (const std::string_view file : files) {
    std::error_code error;
    if (files.size() > 1 && !std::filesystem::exists(file, error)) continue;
    RETURN_IF_ERROR(config.Add(std::string(file)));
  }
  return absl::OkStatus();
}

// What `key`-data holds, or else the file that `key` names.
absl::StatusOr<std::string> PemOf(const KubeconfigPart& part, const std::string& key) {
  const std::string data = part[key + "-data"].text();
  const std::string path = part[key].path();
  if (data.empty() && !path.empty()) {
    absl::StatusOr<std::string> pem = ReadFileHead(path, kMaxYamlBytes);
    RETURN_IF_ERROR(
        Prefixed(fmt::format("cannot read the {} {}", key, Printable(path)), pem.status()));
    return pem;
  }
  std::string pem;
  if (absl::Base64Unescape(data, &pem)) return pem;
  return absl::InvalidArgumentError(key + "-data is not base64");
}

absl::Status ReadKubeconfigCluster(const KubeconfigPart& cluster,
                                   kubernetes::Connection& connection) {
  if (LowerAscii(cluster["insecure-skip-tls-verify"].text()) == "true") {
    return absl::UnimplementedError(
        "it has insecure-skip-tls-verify, but the server is always verified; give its "
        "certificate-authority");
  }
  for (const char* key : {"tls-server-name", "proxy-url"}) {
    if (cluster[key].text().empty()) continue;
    return absl::UnimplementedError(
        fmt::format("it has {}, which is not supported; connect through `kubectl proxy`", key));
  }
  connection.server = cluster["server"].text();
  if (connection.server.empty()) return absl::InvalidArgumentError("it has no server");
  ASSIGN_OR_RETURN(connection.ca_pem, PemOf(cluster, "certificate-authority"));
  return absl::OkStatus();
}

absl::Status ReadKubeconfigUser(const KubeconfigPart& user, kubernetes::Connection& connection) {
  constexpr std::string_view kOtherWays =
      "use a token, as from `kubectl create token`, or a client certificate, or connect through "
      "`kubectl proxy`";
  // Passed over, it would give the program more rights than were meant.
  if (!user["as"].text().empty()) {
    return absl::UnimplementedError(
        fmt::format("it impersonates another, which is not supported; {}", kOtherWays));
  }
  connection.token_file = user["tokenFile"].path();
  if (connection.token_file.empty()) connection.token = user["token"].text();
  ASSIGN_OR_RETURN(connection.client_certificate_pem, PemOf(user, "client-certificate"));
  ASSIGN_OR_RETURN(connection.client_key_pem, PemOf(user, "client-key"));
  if (!connection.token_file.empty() || !connection.token.empty() ||
      !connection.client_certificate_pem.empty()) {
    return absl::OkStatus();
  }
  if (user["exec"].present() || user["auth-provider"].present()) {
    const std::string plugin =
        user["exec"]["command"].text() + user["auth-provider"]["name"].text();
    return absl::UnimplementedError(
        fmt::format("it needs the credential plugin {}, and bellows runs none; {}",
                    QuotedText(plugin), kOtherWays));
  }
  if (user["username"].text().empty()) return absl::OkStatus();
  return absl::UnimplementedError(
      fmt::format("it has a password, which is not supported; {}", kOtherWays));
}

absl::StatusOr<kubernetes::Connection> ConnectionOf(const kubernetes::KubeconfigOptions& options) {
  Kubeconfig config;
  RETURN_IF_ERROR(AddKubeconfigFiles(options.path, config));
  const std::string name = options.context.empty() ? config.CurrentContext() : options.context;
  if (name.empty()) return absl::InvalidArgumentError("it has no current-context, so name one");
  ASSIGN_OR_RETURN(const KubeconfigPart context, config.Find("context", name));

  kubernetes::Connection connection = {.namespace_name = context["namespace"].text()};
  const std::string cluster_name = context["cluster"].text();
  ASSIGN_OR_RETURN(const KubeconfigPart cluster, config.Find("cluster", cluster_name));
  RETURN_IF_ERROR(Prefixed("the cluster " + QuotedText(cluster_name),
                           ReadKubeconfigCluster(cluster, connection)));
  const std::string user_name = context["user"].text();
  if (user_name.empty()) return connection;
  ASSIGN_OR_RETURN(const KubeconfigPart user, config.Find("user", user_name));
  RETURN_IF_ERROR(
      Prefixed("the user " + QuotedText(user_name), ReadKubeconfigUser(user, connection)));
  return connection;
}

}  // namespace
}  // namespace bellows::internal

namespace bellows::kubernetes {

absl::StatusOr<Connection> LoadKubeconfig(const KubeconfigOptions& options) {
  absl::StatusOr<Connection> connection = internal::ConnectionOf(options);
  if (connection.ok()) return connection;
  return internal::Prefixed("kubeconfig", connection.status());
}

}  // namespace bellows::kubernetes
