// Properties that are enabled and accepted give sound options. Each line is one key=value, where a
// leading dot stands for Amoro's prefix.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

#include "bellows/config/amoro.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream lines(std::string(data, data + size));
  std::map<std::string, std::string> properties;
  for (std::string key; std::getline(lines, key, '=');) {
    std::getline(lines, properties[key.starts_with('.') ? "dynamic-allocation" + key : key]);
  }
  const bellows::AmoroImport group = bellows::ImportAmoro(properties);
  const auto is_control = [](unsigned char c) { return c < ' '; };
  for (const bellows::AmoroError& error : group.errors) {
    if (std::any_of(error.message.begin(), error.message.end(), is_control)) std::abort();
  }
  if (!group.enabled || !group.status().ok()) return 0;
  if (!Check(group.pool).ok() || !Backlog(group.backlog)->Check().ok()) std::abort();
  return 0;
}
