#include "run/status_server.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <fmt/core.h>

#include <array>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::run {
namespace {

struct Page {
  int code = 200;
  std::string body{};
  std::string_view type = "text/plain; charset=utf-8";
};

Page PageOfProbe(const absl::Status& status) {
  if (status.ok()) return {.body = "ok\n"};
  return {503, internal::Printable(std::string(status.message())) + "\n"};
}

Page PageAt(std::string_view path, const Board& board) {
  if (path == "/metrics") return {200, board.MetricsText(), "text/plain; version=0.0.4"};
  if (path == "/healthz") return PageOfProbe(board.Health());
  if (path == "/readyz") return PageOfProbe(board.Readiness());
  if (path == "/pools") return {200, board.PoolsJson(), "application/json"};
  return {404, "there are /metrics, /healthz, /readyz and /pools\n"};
}

// Answers every request, so that the library never looks for a file.
int Serve(mg_connection* connection) noexcept {
  const mg_request_info& request = *mg_get_request_info(connection);
  const std::string_view method = request.request_method;
  const Page page = method == "GET" || method == "HEAD"
                        ? PageAt(request.local_uri != nullptr ? request.local_uri : "",
                                 *static_cast<const Board*>(request.user_data))
                        : Page{405, "only GET and HEAD are served\n"};
  const std::string reply = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}",
      page.code, mg_get_response_code_text(connection, page.code), page.type, page.body.size(),
      method == "HEAD" ? "" : page.body);
  mg_write(connection, reply.data(), reply.size());
  return page.code;
}

// The library would also take names to look up, lists of ports and letters after them.
bool IsAddress(const std::string& host) {
  in6_addr ignored{};
  if (!host.starts_with('[') || !host.ends_with(']')) {
    return inet_pton(AF_INET, host.c_str(), &ignored) == 1;
  }
  return inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &ignored) == 1;
}

}  // namespace

absl::StatusOr<StatusServer> StatusServer::Start(const std::string& listen, Board& board) {
  const std::size_t colon = listen.rfind(':');
  std::string host = colon == std::string::npos ? "localhost" : listen.substr(0, colon);
  if (host == "localhost") host = "127.0.0.1";
  const std::optional<std::int64_t> port = internal::ParseWhole(listen.substr(colon + 1));
  if (!IsAddress(host) || !port || *port < 0 || *port > 65'535) {
    return absl::InvalidArgumentError(
        fmt::format("--listen is {}, but must be such as 9464, 0.0.0.0:9464 or [::]:9464",
                    internal::QuotedText(listen)));
  }
  const std::string ports = fmt::format("{}:{}", host, *port);
  // A client that stalls holds a thread, and the exit, for no longer than the timeout.
  std::array<const char*, 7> options = {"listening_ports",    ports.c_str(), "num_threads", "32",
                                        "request_timeout_ms", "3000",        nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = &Serve;
  mg_init_library(0);
  Context context(mg_start(&callbacks, &board, options.data()), &mg_stop);
  mg_server_port taken{};
  if (!context || mg_get_server_ports(context.get(), 1, &taken) != 1) {
    return absl::UnavailableError(fmt::format(
        "cannot listen on {}: the port is taken or forbidden, or the address is not this "
        "machine's; see --listen",
        ports));
  }
  return StatusServer(std::move(context), fmt::format("{}:{}", host, taken.port));
}

}  // namespace bellows::run
