#include "control/state/envelope.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>

namespace bellows::internal {
namespace {

constexpr std::string_view kStateMagic = "bellows\n";
constexpr std::uint32_t kStateFormat = 1;
constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kHeaderBytes = kStateMagic.size() + 2 * kWordBytes;
constexpr std::size_t kFrameBytes = kHeaderBytes + kWordBytes;

// The CRC-32 of zip and PNG. The oldest abseil that we support has no checksum.
std::uint32_t Crc32(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      std::uint32_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0xEDB88320U : 0U);
      table[byte] = crc;
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc = (crc >> 8U) ^ kTable[(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
  }
  return ~crc;
}

void AppendWord(std::uint32_t word, std::string& out) {
  for (std::size_t i = 0; i < kWordBytes; ++i) out += static_cast<char>(word >> (8 * i));
}

std::uint32_t WordAt(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < kWordBytes; ++i) {
    word |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  }
  return word;
}

absl::Status StateTooLarge(std::size_t bytes) {
  return absl::OutOfRangeError(
      fmt::format("saved state is {} bytes, but must be at most {}", bytes, kMaxStateBytes));
}

}  // namespace

absl::StatusOr<std::string> SealState(std::string_view payload) {
  if (payload.size() > kMaxStateBytes - kFrameBytes) {
    return StateTooLarge(payload.size() + kFrameBytes);
  }
  std::string state(kStateMagic);
  AppendWord(kStateFormat, state);
  AppendWord(static_cast<std::uint32_t>(payload.size()), state);
  state += payload;
  AppendWord(Crc32(state), state);
  return state;
}

absl::StatusOr<std::string_view> OpenState(std::string_view state) {
  if (state.size() > kMaxStateBytes) return StateTooLarge(state.size());
  if (!kStateMagic.starts_with(state.substr(0, kStateMagic.size()))) {
    return absl::FailedPreconditionError("saved state is foreign: bellows did not write it");
  }
  if (state.size() < kFrameBytes) {
    return absl::DataLossError(
        fmt::format("saved state is truncated: it has only {} bytes", state.size()));
  }
  const std::uint32_t format = WordAt(state, kStateMagic.size());
  if (format > kStateFormat) {
    return absl::FailedPreconditionError(fmt::format(
        "saved state is newer: it has format {}, and this build reads {}", format, kStateFormat));
  }
  const std::size_t length = WordAt(state, kStateMagic.size() + kWordBytes);
  if (state.size() - kFrameBytes < length) {
    return absl::DataLossError(fmt::format("saved state is truncated: it has {} of {} bytes",
                                           state.size(), length + kFrameBytes));
  }
  const std::size_t end = kHeaderBytes + length;
  if (format == 0 || state.size() != end + kWordBytes ||
      WordAt(state, end) != Crc32(state.substr(0, end))) {
    return absl::DataLossError("saved state is corrupt: its checksum or length does not match");
  }
  return state.substr(kHeaderBytes, length);
}

}  // namespace bellows::internal
