// An HTTP server on loopback, for replies that a real API server cannot be made to give.

#pragma once

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bellows/adapters/kubernetes/connection.h"

namespace bellows::kubernetes_support {

struct StubReply {
  std::string bytes{};
  // Sent again and again, until the client hangs up.
  std::string endless{};
  bool hang_up = false;
};

inline StubReply Http(int code, const std::string& body, const std::string& headers = "") {
  return {fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", code, headers, body.size(),
                      body)};
}

inline StubReply Scale(const std::string& replicas, int version = 7) {
  return Http(200, fmt::format(R"({{"kind":"Scale","metadata":{{"resourceVersion":"{}"}},)"
                               R"("spec":{{"replicas":{}}}}})",
                               version, replicas));
}

class StubServer {
 public:
  // Gets the whole request. Calls are serial.
  using Handler = std::function<StubReply(const std::string&)>;

  explicit StubServer(Handler handler)
      : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    port_ = ntohs(address.sin_port);
    acceptor_ = std::thread([this] { Accept(); });
  }

  ~StubServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    for (const int client : clients_) shutdown(client, SHUT_RDWR);
    for (std::thread& thread : threads_) thread.join();
    for (const int client : clients_) close(client);
    close(listener_);
  }

  kubernetes::Connection connection() const {
    return {.server = fmt::format("http://127.0.0.1:{}", port_),
            .timeout = std::chrono::minutes(1)};
  }
  std::vector<std::string> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }
  std::size_t connections() const {
    const std::lock_guard lock(mutex_);
    return clients_.size();
  }

 private:
  void Accept() {
    for (int client; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      const std::lock_guard lock(mutex_);
      clients_.push_back(client);
      threads_.emplace_back([this, client] {
        while (Serve(client)) {
        }
        shutdown(client, SHUT_RDWR);
      });
    }
  }

  bool Serve(int client) {
    std::string request;
    for (char c = 0; !request.ends_with("\r\n\r\n"); request += c) {
      if (recv(client, &c, 1, 0) != 1) return false;
    }
    if (const std::size_t at = request.find("Content-Length: "); at != std::string::npos) {
      std::string body(std::stoul(request.substr(at + 16)), '\0');
      if (recv(client, body.data(), body.size(), MSG_WAITALL) <= 0) return false;
      request += body;
    }
    std::unique_lock lock(mutex_);
    requests_.push_back(request);
    const StubReply reply = handler_(request);
    lock.unlock();
    send(client, reply.bytes.data(), reply.bytes.size(), MSG_NOSIGNAL);
    while (!reply.endless.empty()) {
      if (send(client, reply.endless.data(), reply.endless.size(), MSG_NOSIGNAL) < 0) return false;
    }
    return !reply.hang_up;
  }

  Handler handler_;
  int listener_;
  int port_ = 0;
  std::thread acceptor_;
  mutable std::mutex mutex_;
  std::vector<int> clients_;
  std::vector<std::thread> threads_;
  std::vector<std::string> requests_;
};

}  // namespace bellows::kubernetes_support
