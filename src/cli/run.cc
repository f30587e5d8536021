#include "cli/run.h"

#include "base/status.h"
#include "cli/console.h"
#include "cli/manifest_hint.h"

namespace bellows::cli {

#ifdef BELLOWS_WITH_RUN

absl::Status RunPools(const Flags& flags) {
  run::Options options = flags.run;
  options.sets = flags.strategy.sets;
  RETURN_IF_ERROR(RefuseManifest(options.path));
  return run::Run(options);
}

std::optional<absl::Status> CheckIfRunFile(const Settings& settings, const Flags& flags) {
  if (!flags.live && !run::IsRunFile(settings)) return std::nullopt;
  const absl::StatusOr<run::CheckedFile> checked = run::Check(settings);
  if (!checked.ok()) return checked.status();
  for (const std::string& warning : checked->warnings) PrintWarning(warning);
  if (flags.live) return run::CheckLive(settings, flags.run.cluster, PrintResult);
  PrintResult(checked->text);
  return absl::OkStatus();
}

#else

absl::Status RunPools(const Flags& /*flags*/) {
  return absl::UnimplementedError(
      "run and check --live need a build with BELLOWS_WITH_KUBERNETES, BELLOWS_WITH_PROMQL, "
      "BELLOWS_WITH_PROMETHEUS and BELLOWS_WITH_SPDLOG all ON, as in the preset release");
}

std::optional<absl::Status> CheckIfRunFile(const Settings& /*settings*/, const Flags& flags) {
  return flags.live ? std::optional(RunPools(flags)) : std::nullopt;
}

#endif

}  // namespace bellows::cli
