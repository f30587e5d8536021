#include "bellows/strategy/archive.h"

#include <fmt/core.h>

#include <bit>

#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows {

int Archive::Begin(std::string_view name, int version) {
  std::string saved_name(name);
  if (!restoring_) marks_.push_back({.offset = written_.size(), .name = saved_name});
  int saved_version = version;
  (*this)(saved_name, saved_version);
  if (!status_.ok()) return version;
  if (saved_name != name) {
    status_ = absl::FailedPreconditionError(
        fmt::format("saved state is foreign: it holds \"{}\" where \"{}\" is expected",
                    internal::Excerpt(saved_name), internal::Printable(name)));
  } else if (saved_version > version) {
    status_ = absl::FailedPreconditionError(
        fmt::format("saved state is newer: it has version {} of \"{}\", and this build reads {}",
                    saved_version, internal::Printable(name), version));
  }
  return saved_version;
}

bool Archive::Require(bool condition, std::string_view problem) {
  if (!condition && restoring_ && status_.ok()) {
    status_ = absl::DataLossError(fmt::format("saved state is corrupt: {}", problem));
  }
  return status_.ok();
}

// Zigzag, then seven bits to a byte, lowest first.
void Archive::Integer(std::int64_t& value) {
  if (!restoring_) {
    auto bits = static_cast<std::uint64_t>(value) << 1U;
    if (value < 0) bits = ~bits;
    for (; bits >= 0x80; bits >>= 7U) written_ += static_cast<char>(bits | 0x80U);
    written_ += static_cast<char>(bits);
    return;
  }
  std::uint64_t bits = 0;
  for (unsigned shift = 0; Require(!unread_.empty(), "it ends early"); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(unread_.front());
    unread_.remove_prefix(1);
    if (!Require(shift < 63 || byte <= 1, "a number is too long")) return;
    bits |= (byte & 0x7FU) << shift;
    if (byte < 0x80) {
      value = static_cast<std::int64_t>((bits & 1U) != 0 ? ~(bits >> 1U) : bits >> 1U);
      return;
    }
  }
}

void Archive::Field(double& value) {
  auto bits = std::bit_cast<std::int64_t>(value);
  Integer(bits);
  value = std::bit_cast<double>(bits);
}

void Archive::Field(std::string& value) {
  const std::size_t size = Size(value.size());
  if (!restoring_) {
    written_ += value;
  } else if (status_.ok()) {
    value = unread_.substr(0, size);
    unread_.remove_prefix(size);
  }
}

std::size_t Archive::Size(std::size_t size) {
  Field(size);
  return Require(size <= unread_.size(), "a length runs past the end") ? size : 0;
}

}  // namespace bellows
