// Serves a Board over HTTP, on threads of its own.

#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "run/board.h"

struct mg_context;  // NOLINT(readability-identifier-naming)

namespace bellows::run {

class StatusServer {
 public:
  // `listen` is [HOST:]PORT. The board must outlive the server.
  static absl::StatusOr<StatusServer> Start(const std::string& listen, Board& board);

  // HOST:PORT, with the port that was really taken.
  const std::string& address() const { return address_; }

 private:
  using Context = std::unique_ptr<mg_context, void (*)(mg_context*)>;
  StatusServer(Context context, std::string address)
      : context_(std::move(context)), address_(std::move(address)) {}

  Context context_;
  std::string address_;
};

}  // namespace bellows::run
