#include "control/state/strategy_memory.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "base/contain.h"

namespace bellows::internal {
namespace {

// Matching is quadratic, so memory with more parts than this is taken whole or not at all.
constexpr std::size_t kMostParts = 256;

// This part holds only how many strategies follow, so there is nothing to hand over or to miss.
constexpr std::string_view kMaxPart = "max";
constexpr std::array<std::string_view, 9> kBuiltInParts = {
    kMaxPart,   "backlog",   "target",     "watermark",    "burst",
    "adaptive", "stabilize", "rate_limit", "scale_to_zero"};

struct Part {
  bool Resembles(const Part& other) const { return name == other.name && subject == other.subject; }

  // Empty for fields that no Begin() introduced.
  std::string name{};
  std::string subject{};
  std::string_view bytes{};
  // The index of its like on the other side.
  std::optional<std::size_t> like{};
};
using Parts = std::vector<Part>;

Parts CutIntoParts(std::string_view bytes, const std::vector<PartMark>& marks) {
  Parts parts;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::size_t start = marks[i].offset;
    const std::size_t end = i + 1 < marks.size() ? marks[i + 1].offset : bytes.size();
    if (end > start)
      parts.push_back({marks[i].name, marks[i].subject, bytes.substr(start, end - start)});
  }
  return parts.size() > kMostParts ? Parts{{.bytes = bytes}} : parts;
}

// For state without marks. A false find can only cost a part, which then fails to restore.
std::vector<PartMark> FindMarks(std::string_view bytes, const Parts& new_parts) {
  std::vector<std::string> names(kBuiltInParts.begin(), kBuiltInParts.end());
  for (const Part& part : new_parts) {
    if (!part.name.empty() && std::ranges::count(names, part.name) == 0) names.push_back(part.name);
  }
  std::vector<PartMark> marks(1);
  for (std::string& name : names) {
    Archive encoded;
    encoded(name);
    for (std::size_t at = bytes.find(encoded.bytes());
         at != std::string_view::npos && marks.size() <= 2 * kMostParts;
         at = bytes.find(encoded.bytes(), at + 1)) {
      marks.push_back({.offset = at, .name = name});
    }
  }
  std::ranges::stable_sort(marks, {}, &PartMark::offset);
  return marks;
}

// Among parts of one name, the closest likeness goes first, and then their order. What follows a
// combinator is what it wraps, and so tells two of those apart.
void MatchParts(Parts& old_parts, Parts& new_parts) {
  const auto likeness = [&](std::size_t from, std::size_t to) {
    if (old_parts[from].name != new_parts[to].name || old_parts[from].name == kMaxPart) return 0;
    if (!old_parts[from].Resembles(new_parts[to])) return 1;
    const bool same_next = from + 1 < old_parts.size() && to + 1 < new_parts.size() &&
                           old_parts[from + 1].Resembles(new_parts[to + 1]);
    const bool wraps = new_parts[to].name == "stabilize" || new_parts[to].name == "rate_limit" ||
                       new_parts[to].name == "scale_to_zero";
    return wraps && same_next ? 3 : 2;
  };
  for (const int wanted : {3, 2, 1}) {
    for (std::size_t to = 0; to < new_parts.size(); ++to) {
      for (std::size_t from = 0; from < old_parts.size() && !new_parts[to].like; ++from) {
        if (old_parts[from].like || likeness(from, to) != wanted) continue;
        old_parts[from].like = to;
        new_parts[to].like = from;
      }
    }
  }
}

// Two of one name have changed places, which restoring the whole would not notice.
bool AnySwapped(const Parts& new_parts) {
  for (auto part = new_parts.begin(); part != new_parts.end(); ++part) {
    const auto crosses = [&](const Part& before) {
      return before.name == part->name && part->like && before.like > part->like;
    };
    if (std::any_of(new_parts.begin(), part, crosses)) return true;
  }
  return false;
}

absl::Status RefuseLaterVersion(const Part& old_part, const Part& new_part) {
  if (new_part.name.empty()) return absl::OkStatus();
  std::string name;
  int version = 0;
  Archive(new_part.bytes)(name, version);
  Archive saved(old_part.bytes);
  return saved.Begin(name, version) > version ? saved.status() : absl::OkStatus();
}

bool Restores(Inner& strategy, std::string_view bytes) {
  Archive archive(bytes);
  return ContainVoid([&] { strategy.Persist(archive); }).ok() && archive.status().ok() &&
         archive.unread().empty();
}

std::string Splice(const Parts& old_parts, const Parts& new_parts) {
  std::string bytes;
  for (const Part& part : new_parts) bytes += part.like ? old_parts[*part.like].bytes : part.bytes;
  return bytes;
}

// Tries the matches one at a time, and undoes each that the strategy refuses.
void KeepMatchesThatRestore(Parts& old_parts, Parts& new_parts, Inner& strategy) {
  for (Part& part : new_parts) part.like.reset();
  for (std::size_t from = 0; from < old_parts.size(); ++from) {
    std::optional<std::size_t>& to = old_parts[from].like;
    if (!to) continue;
    new_parts[*to].like = from;
    if (Restores(strategy, Splice(old_parts, new_parts))) continue;
    new_parts[*to].like.reset();
    to.reset();
  }
  Restores(strategy, Splice(old_parts, new_parts));
}

}  // namespace

void StrategyMemory::Persist(Archive& archive, bool with_marks) {
  archive(bytes);
  if (!with_marks) return;
  archive.Each(marks, [&](PartMark& mark) { archive(mark.offset, mark.name, mark.subject); });
  archive.Require(std::ranges::is_sorted(marks, {}, &PartMark::offset) && !marks.empty() &&
                      marks.back().offset <= bytes.size(),
                  "the strategy's parts are out of place");
}

absl::StatusOr<StrategyMemory> MemoryOf(Inner& strategy) {
  Archive archive;
  RETURN_IF_ERROR(Blame("the strategy", ContainVoid([&] { strategy.Persist(archive); })));
  RETURN_IF_ERROR(archive.status());
  return StrategyMemory{archive.bytes(), PartMarks::Of(archive)};
}

absl::StatusOr<Handover> HandOver(const StrategyMemory& memory, Inner& strategy) {
  ASSIGN_OR_RETURN(const StrategyMemory cold, MemoryOf(strategy));
  Parts new_parts = CutIntoParts(cold.bytes, cold.marks);
  Parts old_parts = CutIntoParts(
      memory.bytes, memory.marks.empty() ? FindMarks(memory.bytes, new_parts) : memory.marks);
  MatchParts(old_parts, new_parts);
  for (const Part& part : new_parts) {
    if (part.like) RETURN_IF_ERROR(RefuseLaterVersion(old_parts[*part.like], part));
  }
  // The whole comes first, since the number of a strategy's parts may depend on what it remembers.
  if (!AnySwapped(new_parts) && Restores(strategy, memory.bytes)) return Handover();
  if (!Restores(strategy, Splice(old_parts, new_parts))) {
    KeepMatchesThatRestore(old_parts, new_parts, strategy);
  }

  Handover handover;
  for (const Part& part : old_parts) {
    if (part.like || part.name == kMaxPart) continue;
    handover.dropped.push_back(part.name.empty() ? "unnamed" : part.name);
  }
  handover.needs_gap = std::ranges::any_of(new_parts, [](const Part& part) {
    return !part.like && std::ranges::count(kBuiltInParts, part.name) == 0;
  });
  return handover;
}

}  // namespace bellows::internal
