// Any bytes are either refused in printable lines, or give a sound configuration that prints as a
// file which builds the same again.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "bellows/config/config.h"

namespace {

absl::StatusOr<bellows::Config> Build(const std::string& text) {
  const absl::StatusOr<bellows::Settings> settings = bellows::Settings::FromText(text);
  if (!settings.ok()) return settings.status();
  return bellows::BuildConfig(*settings);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const absl::StatusOr<bellows::Config> config = Build(std::string(data, data + size));
  if (!config.ok()) {
    const std::string error(config.status().message());
    const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
    if (error.empty() || std::any_of(error.begin(), error.end(), is_control)) std::abort();
    return 0;
  }
  if (!Check(config->pool).ok() || !config->strategy->Check().ok()) std::abort();
  config->strategy->Propose({}, {.now = {.wall = bellows::WallTime(std::chrono::days(20'541))}});
  const std::string printed = ConfigText(*config, bellows::ConfigDetail::kSetKeys);
  const absl::StatusOr<bellows::Config> again = Build(printed);
  if (!again.ok() || ConfigText(*again) != ConfigText(*config)) std::abort();
  return 0;
}
