// Remembers in a file which peer won on each load, since finding it takes hundreds of runs.
//
// A load is known by a fingerprint of its jobs, its options and the grid. The winner is run again
// each time, and the search is repeated if its cost has changed. After any other change to the
// peers or the search, delete the file. Threads: any.

#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "bench/quality/peers.h"

namespace bellows::quality {

class PeerCache {
 public:
  // Makes the file if there is none.
  explicit PeerCache(const std::string& path);

  // Whether the file can be written, and holds nothing else.
  const absl::Status& status() const { return status_; }

  // Like TunePeers().
  absl::StatusOr<Peer> Tune(std::span<const sim::Job> jobs, const sim::Options& options,
                            const PeerGrid& grid);

 private:
  struct Winner {
    std::int64_t cost_ms = 0;
    std::string strategy{};
  };

  absl::Status status_;
  // As the file was at the start.
  std::map<std::uint64_t, Winner> winners_;
  std::mutex file_mutex_;
  std::ofstream file_;
};

}  // namespace bellows::quality
