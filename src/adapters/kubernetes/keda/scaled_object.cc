#include "adapters/kubernetes/keda/scaled_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <utility>

#include "adapters/kubernetes/hpa_spec.h"
#include "adapters/kubernetes/keda/scalers.h"
#include "adapters/kubernetes/keda/triggers.h"
#include "base/either_pause.h"
#include "bellows/config/values.h"
#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

constexpr int kKedaMaxReplicas = 100;
constexpr std::chrono::seconds kKedaPollingInterval{30};
constexpr std::chrono::seconds kKedaCooldown{300};
constexpr std::string_view kKedaAnnotationPrefix = "autoscaling.keda.sh/";

std::chrono::seconds ReadKedaSeconds(const ManifestField& field, std::chrono::seconds usual,
                                     int least = 0) {
  return field.present() ? std::chrono::seconds(field.Whole(least, kMaxCount)) : usual;
}

ManifestField KedaAnnotation(const ManifestField& root, const char* name) {
  return root["metadata"]["annotations"][std::string(kKedaAnnotationPrefix) + name];
}

void ReadKedaWorkload(const ManifestField& field, kubernetes::Hpa::Workload& workload) {
  if (!field.ExpectMap({"name", "kind", "apiVersion", "envSourceContainerName"})) return;
  workload.name = field["name"].Name();
  workload.kind = field["kind"].text().empty() ? "Deployment" : field["kind"].Name();
  workload.api_version =
      field["apiVersion"].text().empty() ? "apps/v1" : field["apiVersion"].Name();
}

void ReadKedaAdvanced(const ManifestField& advanced, TargetOptions& target) {
  advanced.OptionalMap(
      {"horizontalPodAutoscalerConfig", "restoreToOriginalReplicaCount", "scalingModifiers"});
  const ManifestField config = advanced["horizontalPodAutoscalerConfig"];
  config.OptionalMap({"name", "behavior"});
  ReadHpaBehavior(config["behavior"], target);
  if (const ManifestField restore = advanced["restoreToOriginalReplicaCount"];
      IsKedaTrue(restore)) {
    restore.Note("not honoured: when bellows stops, the pool keeps its size");
  }
}

// Sets the bounds, and the sleep if they allow one.
void ReadKedaSizes(const ManifestField& spec, Manifest& manifest) {
  const ManifestField min_field = spec["minReplicaCount"];
  const ManifestField max_field = spec["maxReplicaCount"];
  const ManifestField idle_field = spec["idleReplicaCount"];
  const int min = min_field.present() ? min_field.Whole(0, max_field.present() ? kMaxPoolInstances
                                                                               : kKedaMaxReplicas)
                                      : 0;
  const int active = std::max(min, 1);
  const int idle = idle_field.present() ? idle_field.Whole(0, active - 1) : min;
  if (idle_field.present() && idle > 0) {
    idle_field.Note("honoured here, but KEDA supports only 0: its HPA keeps undoing any other");
  }
  manifest.hpa.min_instances = idle;
  manifest.hpa.max_instances =
      max_field.present() ? ReadHpaMaximum(max_field, min) : kKedaMaxReplicas;
  const std::chrono::seconds cooldown = ReadKedaSeconds(spec["cooldownPeriod"], kKedaCooldown);
  if (idle < active) {
    manifest.sleep = {.idle_timeout = cooldown, .active_instances = active, .idle_instances = idle};
  } else if (spec["cooldownPeriod"].present()) {
    spec["cooldownPeriod"].Note("no effect, as in KEDA: it delays only the step to zero or idle");
  }
}

void StayAwake(const ManifestField& cause, std::string_view why, Manifest& manifest) {
  if (!manifest.sleep) return;
  manifest.hpa.min_instances = manifest.sleep->active_instances;
  manifest.sleep.reset();
  cause.Note(fmt::format("the minimum is {}, because {}", manifest.hpa.min_instances, why));
}

void SettleKedaSleep(const ManifestField& root, const KedaTriggers& triggers, Manifest& manifest) {
  const ManifestField list = root["spec"]["triggers"];
  if (const ManifestField forced = KedaAnnotation(root, "force-activation"); IsKedaTrue(forced)) {
    StayAwake(forced, "this keeps the workload active", manifest);
  }
  if (!manifest.sleep) return;
  manifest.sleep->triggers = triggers.activations;
  // With no metric at all, the schedules alone let the pool fall to its minimum.
  if (!triggers.activations.empty() || triggers.metrics.empty()) return;
  if (triggers.crons.empty()) {
    return StayAwake(list, "cpu and memory cannot wake a workload, so KEDA keeps it active",
                     manifest);
  }
  std::optional<LimitSchedule> ceiling =
      CeilingBetweenCronTriggers(triggers.crons, *manifest.sleep);
  if (!ceiling) {
    return StayAwake(list, "no one schedule can say when all these cron triggers let it sleep",
                     manifest);
  }
  manifest.ceiling = *std::move(ceiling);
}

// Where bellows wakes or sleeps at other moments than KEDA.
void NoteKedaTiming(const ManifestField& spec, const KedaTriggers& triggers,
                    kubernetes::HpaInput input, const Manifest& manifest) {
  const ManifestField polling = spec["pollingInterval"];
  const ManifestField initial = spec["initialCooldownPeriod"];
  const std::chrono::seconds polling_interval = ReadKedaSeconds(polling, kKedaPollingInterval, 1);
  const std::chrono::seconds initial_cooldown = ReadKedaSeconds(initial, {});
  if (!manifest.sleep) return;
  if (polling_interval != kHpaInterval) {
    polling.Note(fmt::format(
        "KEDA looks every {} whether to wake or sleep; bellows does so in each round, every {}",
        DurationText(polling_interval), DurationText(kHpaInterval)));
  }
  if (initial_cooldown >
      (triggers.activations.empty() ? Duration() : manifest.sleep->idle_timeout)) {
    initial.Note("not honoured: the first sleep is like any other");
  }
  const auto reads = [&](auto test) { return std::ranges::any_of(triggers.metrics, test); };
  const bool has_threshold = std::ranges::any_of(
      triggers.activations, [](const ActivationTrigger& each) { return each.threshold > 0; });
  if (input != kubernetes::HpaInput::kSignals && !triggers.activations.empty() &&
      reads([](const TargetMetric& each) { return each.load != LoadPart::kBusyAndQueued; })) {
    spec["triggers"].Note("both running and queued jobs count towards activation");
  }
  if (!triggers.crons.empty() && !triggers.activations.empty() &&
      (has_threshold || triggers.metrics.size() > triggers.activations.size())) {
    spec["triggers"].Note(
        "while only cron is active, the pool keeps to desiredReplicas; KEDA would let the other "
        "triggers add to that");
  }
}

void ReadKedaFallback(const ManifestField& block, const KedaTriggers& triggers,
                      Manifest& manifest) {
  using Mode = MetricFallback::Mode;
  if (!block.OptionalMap({"failureThreshold", "replicas", "behavior"})) return;
  MetricFallback fallback = {.instances = block["replicas"].Whole(0, kMaxPoolInstances),
                             .failure_threshold = block["failureThreshold"].Whole(0, kMaxCount)};
  if (const ManifestField behavior = block["behavior"]; !behavior.text().empty()) {
    constexpr std::array kModes = {Mode::kStatic, Mode::kCurrent, Mode::kCurrentIfHigher,
                                   Mode::kCurrentIfLower};
    const std::size_t mode = behavior
                                 .OneOf({"static", "currentReplicas", "currentReplicasIfHigher",
                                         "currentReplicasIfLower", "scalingModifiers"})
                                 .value_or(0);
    if (mode == kModes.size()) {
      return behavior.Note("not honoured: the formula's result must allow for failed triggers");
    }
    fallback.mode = kModes[mode];
  }
  if (triggers.activations.empty()) {
    return block.Note("no effect: it needs a trigger other than cpu, memory and cron");
  }
  manifest.hpa.target.fallback = fallback;
  if (triggers.metrics.size() > triggers.activations.size()) {
    block.Note("unlike in KEDA, it also applies when cpu or memory cannot be read");
  }
  if (manifest.sleep) {
    block.Note(
        "unlike in KEDA, it does not shrink a pool that may sleep unless a trigger is active");
  }
}

void ReadKedaPause(const ManifestField& root, Manifest& manifest) {
  constexpr std::array<std::pair<const char*, Paused>, 3> kPauses = {
      {{"paused", Paused::kFully},
       {"paused-scale-in", Paused::kShrinking},
       {"paused-scale-out", Paused::kGrowing}}};
  for (const auto& [name, paused] : kPauses) {
    if (const ManifestField flag = KedaAnnotation(root, name); IsKedaTrue(flag)) {
      manifest.paused = EitherPause(manifest.paused, paused);
      flag.Note("this pause is honoured; remove it to see the autoscaler at work");
    }
  }
  const ManifestField replicas = KedaAnnotation(root, "paused-replicas");
  if (!replicas.present()) return;
  const int size = replicas.Whole(0, kMaxPoolInstances);
  manifest.fixed_instances = size;
  manifest.hpa.min_instances = std::min(manifest.hpa.min_instances, size);
  manifest.hpa.max_instances = std::max(manifest.hpa.max_instances, size);
  replicas.Note(
      fmt::format("the size is fixed at {}; remove this to see the autoscaler at work", size));
}

void NoteOtherKedaAnnotations(const ManifestField& annotations) {
  constexpr std::array<std::string_view, 5> kHonoured = {
      "paused", "paused-scale-in", "paused-scale-out", "paused-replicas", "force-activation"};
  for (const std::string& key : annotations.Keys()) {
    const bool honoured =
        key.starts_with(kKedaAnnotationPrefix) &&
        std::ranges::count(kHonoured, key.substr(kKedaAnnotationPrefix.size())) > 0;
    if (!honoured && key.find("autoscal") != std::string::npos) {
      annotations[key].Note("this annotation is not honoured");
    }
  }
}

}  // namespace

void ReadScaledObject(const ManifestField& root, kubernetes::HpaInput input, Manifest& manifest) {
  const ManifestField spec = root["spec"];
  if (!spec.ExpectMap({"scaleTargetRef", "pollingInterval", "cooldownPeriod",
                       "initialCooldownPeriod", "idleReplicaCount", "minReplicaCount",
                       "maxReplicaCount", "fallback", "advanced", "triggers"})) {
    return;
  }
  TargetOptions& target = manifest.hpa.target;
  NoteOtherKedaAnnotations(root["metadata"]["annotations"]);
  ReadKedaWorkload(spec["scaleTargetRef"], manifest.hpa.workload);
  ReadKedaSizes(spec, manifest);
  ReadKedaAdvanced(spec["advanced"], target);

  const KedaTriggers triggers = ReadKedaTriggers(spec, input, target.tolerance);
  target.metrics = triggers.metrics;
  SettleKedaSleep(root, triggers, manifest);
  ScheduleCronTriggers(triggers.crons, manifest);
  NoteKedaTiming(spec, triggers, input, manifest);
  ReadKedaFallback(spec["fallback"], triggers, manifest);
  ReadKedaPause(root, manifest);

  if (const auto& behavior = target.behavior;
      behavior && !triggers.crons.empty() && (manifest.sleep || target.metrics.empty()) &&
      (!behavior->shrink.policies.empty() || behavior->shrink.select == PolicyChoice::kDisabled)) {
    spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"]["scaleDown"].Note(
        "its policies do not slow the fall when a cron trigger ends and no other is active");
  }
  // The schedules and the ceiling have taken over what there was to do.
  if (triggers.activations.empty()) manifest.sleep.reset();
}

}  // namespace bellows::internal
