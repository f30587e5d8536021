// What a configuration allows, but its author probably did not mean.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "bellows/config/keys.h"
#include "config/reader.h"

namespace bellows::internal {

// A strategy or combinator of a configuration.
struct Layer {
  // As in KeyInfo. Empty for the choice of the largest among several strategies.
  std::string section{};
  // What its keys start with.
  std::string prefix{};
  // The prefix of the strategy that it is or wraps. Empty if it wraps them all.
  std::string owner{};
};

// `layers` are in the order in which they were built, so each comes before those around it.
std::vector<std::string> Warnings(const ConfigReader& reader, std::span<const Layer> layers);

// Whether a key is a share, and so large that a bare number would be taken for a slip.
bool IsLargeShare(const KeyInfo& info, std::span<const KeyInfo> keys);

}  // namespace bellows::internal
