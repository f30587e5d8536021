// Plays a story against a real Planner. A story is commands, each followed by what it caused:
//
//   want 1
//   at 15s: a busy, b
//     shrink 2 -> 1
//     drain b: ok
//
// Indented lines are output, and lines that start with '#' are comments.
//
//   set KEY=VALUE ...    Configuration keys; later on, an Update() of the pool's own. The strategy
//                        is whatever `want` says, unless the key `strategy` names another.
//   kind count           The pool has only a count, rather than instances.
//   restore FILE         Restores a sample from tests/compat/state/.
//   want N               What the strategy proposes from now on.
//   pool NAME=N ...      The snapshot's size, busy, queued, memory or data_floor from now on.
//   reply WORD           How calls end from now on: ok, unavailable, not_found, aborted or never.
//   at TIME[: LIST]      A round. Without a list, the instances are as before.
//   look again: LIST     The second snapshot of a round, for ReleaseDrained().
//   stop                 TakeBackDrains().
//
// A LIST is "none", or ids with commas between them. An id may be followed by booting, draining,
// unready or failed; by busy; by unmanaged; and by "from LAUNCH_ID". L1, L2 and so on stand for the
// ids of launches.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bellows::transcript {

enum class Restores : bool { kIgnored, kDone };

// `story` with its output written anew. An error names the line that is no command.
absl::StatusOr<std::string> Play(std::string_view story, Restores restores = Restores::kDone);

}  // namespace bellows::transcript
