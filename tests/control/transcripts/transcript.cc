#include "control/transcripts/transcript.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <regex>
#include <sstream>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "bellows/config/config.h"
#include "bellows/config/values.h"
#include "bellows/control/planner.h"
#include "bellows/control/state_file.h"

namespace bellows::transcript {
namespace {

using internal::SplitList;

absl::Status Unknown(std::string_view word) {
  return absl::InvalidArgumentError("what is " + internal::QuotedText(word) + "?");
}

std::string LongId(std::string_view id) {
  const auto launch = id.starts_with('L') ? internal::ParseWhole(id.substr(1)) : std::nullopt;
  return launch ? fmt::format("{:06}-00000000", *launch) : std::string(id);
}

std::string WithShortIds(const std::string& text) {
  return std::regex_replace(text, std::regex("0*([1-9][0-9]*)-00000000"), "L$1");
}

absl::StatusOr<Instance> ParseInstance(std::string_view text) {
  const std::map<std::string_view, InstanceState> states = {{"booting", InstanceState::kBooting},
                                                            {"draining", InstanceState::kDraining},
                                                            {"unready", InstanceState::kUnready},
                                                            {"failed", InstanceState::kFailed}};
  const std::vector<std::string_view> words = SplitList(text, " ");
  Instance instance = {.id = LongId(words.front())};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (states.contains(words[i])) {
      instance.state = states.at(words[i]);
    } else if (words[i] == "busy") {
      instance.busy_slots = 1;
    } else if (words[i] == "unmanaged") {
      instance.managed = false;
    } else if (words[i] == "from" && i + 1 < words.size()) {
      instance.launch_id = LongId(words[++i]);
    } else {
      return Unknown(words[i]);
    }
  }
  return instance;
}

class Player {
 public:
  explicit Player(Restores restores) : restores_(restores) {
    settings_.Set("strategy", "wanted");
    const auto wanted = [this](const Snapshot& /*pool*/, const Context& /*context*/) {
      return Proposal::Size(wanted_);
    };
    registry_.Add("wanted", "", [=](Keys& /*keys*/) { return MakeStrategy(wanted); }).IgnoreError();
  }

  absl::Status Run(std::string_view line) {
    text_ += fmt::format("{}\n", line);
    if (line.empty() || line.starts_with('#')) return absl::OkStatus();
    const std::vector<std::string_view> parts = SplitList(line, ":");
    if (absl::Status status = parts.size() > 1 ? List(parts[1]) : absl::OkStatus(); !status.ok()) {
      return status;
    }
    const std::string_view verb = parts.front().substr(0, parts.front().find(' '));
    const std::string_view rest = internal::TrimSpace(parts.front().substr(verb.size()));
    if (verb == "set" || verb == "pool") return Assign(verb == "set", rest);
    if (verb == "reply") return SetReply(rest);
    if (verb == "want" && internal::ParseWhole(rest)) {
      wanted_ = std::stoi(std::string(rest));
    } else if (parts.front() == "kind count") {
      kind_ = PoolKind::kCount;
    } else {
      const absl::Status made = planner_ ? absl::OkStatus() : Configure();
      return made.ok() ? Drive(*planner_, verb, rest) : made;
    }
    return absl::OkStatus();
  }

  const std::string& text() const { return text_; }

 private:
  absl::Status List(std::string_view list) {
    snapshot_.instances.clear();
    for (const std::string_view item : SplitList(list == "none" ? "" : list)) {
      const absl::StatusOr<Instance> instance = ParseInstance(item);
      if (!instance.ok()) return instance.status();
      snapshot_.instances.push_back(*instance);
    }
    return absl::OkStatus();
  }

  absl::Status Assign(bool to_settings, std::string_view assignments) {
    for (const std::string_view assignment : SplitList(assignments, " ")) {
      const std::vector<std::string_view> sides = SplitList(assignment, "=");
      if (sides.size() != 2) return Unknown(assignment);
      if (to_settings) {
        settings_.Set(sides[0], sides[1]);
      } else if (!SetInSnapshot(sides[0], ParseQuantity(sides[1]).value_or(-1))) {
        return Unknown(assignment);
      }
    }
    return to_settings && planner_ ? Configure() : absl::OkStatus();
  }

  bool SetInSnapshot(std::string_view name, double value) {
    Load load = snapshot_.load.value_or(Load());
    const auto whole = static_cast<int>(value);
    if (name == "size") {
      snapshot_.requested_instances = whole;
    } else if (name == "data_floor") {
      snapshot_.data_floor_instances = whole;
    } else if (name == "memory") {
      snapshot_.signals = {{"memory", value}};
    } else if (name == "busy" || name == "queued") {
      (name == "busy" ? load.busy_slots : load.queued) = whole;
      snapshot_.load = load;
    } else {
      return false;
    }
    return value >= 0;
  }

  absl::Status SetReply(std::string_view word) {
    const std::map<std::string_view, std::optional<absl::Status>> replies = {
        {"ok", absl::OkStatus()},
        {"unavailable", absl::UnavailableError("")},
        {"not_found", absl::NotFoundError("")},
        {"aborted", absl::AbortedError("")},
        {"never", std::nullopt}};
    if (!replies.contains(word)) return Unknown(word);
    reply_ = replies.at(word);
    reply_word_ = word == "never" ? "no reply" : word;
    return absl::OkStatus();
  }

  absl::Status Configure() {
    absl::StatusOr<Config> config = BuildConfig(settings_, registry_);
    if (!config.ok()) return config.status();
    config->pool.launch_id_seed = 0;
    if (planner_) return planner_->Update(config->pool);
    auto planner = Planner::Create(config->pool, std::move(config->strategy), kind_);
    if (!planner.ok()) return planner.status();
    planner_ = *std::move(planner);
    return absl::OkStatus();
  }

  absl::Status Drive(Planner& planner, std::string_view verb, std::string_view rest) {
    Plan plan;
    absl::Status status;
    if (verb == "restore") {
      const auto state =
          ReadStateFile(BELLOWS_SOURCE_DIR "/tests/compat/state/" + std::string(rest));
      if (restores_ == Restores::kDone)
        status = state.ok() ? planner.Restore(*state) : state.status();
    } else if (const absl::StatusOr<Duration> at = ParseDuration(rest); verb == "at" && at.ok()) {
      // A later process has another steady clock than the one that saved a sample.
      status = planner.Next(snapshot_, {Time(*at - std::chrono::hours(100)), WallTime(*at)}, plan);
      Say(Summary(plan.decision));
    } else if (verb == "look" && rest == "again") {
      status = planner.ReleaseDrained(snapshot_, plan);
    } else if (verb == "stop") {
      planner.TakeBackDrains(plan);
    } else {
      return Unknown(verb);
    }
    SayEvents(planner, std::move(plan.events));
    for (const Action& action : plan.actions) {
      const std::string object = action.id.empty() ? std::to_string(action.instances) : action.id;
      Say(fmt::format("{} {}: {}", Name(action.kind), object, reply_word_));
      if (reply_) planner.Confirm(action, *reply_);
      SayEvents(planner, {});
    }
    return status;
  }

  // Without the wording of the cause, which may change.
  static std::string Summary(const Decision& decision) {
    std::string text = decision.holds()
                           ? fmt::format("hold {}", decision.current_instances)
                           : fmt::format("{} {} -> {}", decision.grows() ? "grow" : "shrink",
                                         decision.current_instances, decision.target_instances);
    if (decision.held_by != Guard::kNone)
      text += fmt::format(", held by {}", Name(decision.held_by));
    if (decision.objective && decision.objective->budget_left) {
      text += fmt::format(", budget left {:.2f}", *decision.objective->budget_left);
    }
    return text;
  }

  void SayEvents(Planner& planner, std::vector<Event> events) {
    planner.CollectEvents(events);
    for (const Event& event : events) Say("(" + Explain(event) + ")");
  }

  void Say(const std::string& line) { text_ += fmt::format("  {}\n", WithShortIds(line)); }

  Restores restores_;
  StrategyRegistry registry_;
  Settings settings_;
  PoolKind kind_ = PoolKind::kInstances;
  std::optional<Planner> planner_;
  int wanted_ = 0;
  Snapshot snapshot_;
  std::optional<absl::Status> reply_ = absl::OkStatus();
  std::string reply_word_ = "ok";
  std::string text_;
};

}  // namespace

absl::StatusOr<std::string> Play(std::string_view story, Restores restores) {
  Player player(restores);
  std::istringstream lines{std::string(story)};
  for (std::string line; std::getline(lines, line);) {
    const absl::Status status = line.starts_with(' ') ? absl::OkStatus() : player.Run(line);
    if (!status.ok()) return internal::Prefixed(line, status);
  }
  return player.text();
}

}  // namespace bellows::transcript
