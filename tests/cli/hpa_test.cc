#include <gmock/gmock.h>

#include <string>

#include "cli/command_runner.h"

#ifdef BELLOWS_WITH_KUBERNETES
#include "bellows/adapters/kubernetes/hpa.h"
#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#endif

namespace bellows::hpa_test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using HpaFlag = command_runner::CommandFixture;

#ifndef BELLOWS_WITH_KUBERNETES

TEST_F(HpaFlag, SaysHowToGetIt) {
  const command_runner::Finished run = Bellows("check --hpa web.yaml");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("BELLOWS_WITH_KUBERNETES"));
}

#else

const std::string kPlain = R"(apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 45
  metrics:
  - type: Resource
    resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
)";
const std::string kElaborate = kPlain + R"(  - type: External
    external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 500m}}
  behavior:
    scaleUp:
      selectPolicy: Min
      policies: [{type: Pods, value: 3, periodSeconds: 30}, {type: Percent, value: 40, periodSeconds: 60}]
    scaleDown: {stabilizationWindowSeconds: 90, policies: [{type: Pods, value: 2, periodSeconds: 45}]}
)";

TEST_F(HpaFlag, RunsExactlyTheManifestsStrategy) {
  const auto jobs = sim::MakeJobs({.shape = sim::Shape::kStep, .span = std::chrono::hours(1)});
  for (const std::string& manifest : {kPlain, kElaborate}) {
    const auto hpa = kubernetes::ParseHpa(manifest, {.input = kubernetes::HpaInput::kLoad});
    ASSERT_TRUE(hpa.ok()) << hpa.status();
    const auto expected =
        sim::Simulate(jobs.value(), Target(hpa->target),
                      {.pool = {.min_instances = 2, .max_instances = 45}, .initial_instances = 5});
    Write("web.yaml", manifest);
    const auto score = Json("simulate --hpa web.yaml --shape step --span 1h --initial 5").at(0);
    EXPECT_EQ(score.at("cost_ms"), expected.value().cost.count());
    EXPECT_EQ(score.at("launches"), expected.value().launches);
    EXPECT_GT(score.at("launches"), 20);
  }
}

TEST_F(HpaFlag, ComparesWithAdaptiveWithinTheSameBounds) {
  Write("web.yaml", kPlain);
  const auto scores = Json("compare --hpa web.yaml --shape step --span 30min");
  ASSERT_EQ(scores.size(), 2U);
  EXPECT_EQ(scores[0].at("strategy"), "hpa web");
  EXPECT_EQ(scores[1], Json("simulate --min 2 --max 45 --shape step --span 30min").at(0));
}

TEST_F(HpaFlag, ChecksToAConfigurationFile) {
  Write("web.yaml", kElaborate);
  const command_runner::Finished run = Bellows("check --hpa web.yaml");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, AllOf(HasSubstr("max_instances = 45\n"), HasSubstr("target.signal = cpu\n"),
                             HasSubstr("target.grow.policies = 3 per 30s, 40% per 1min\n")));
  EXPECT_THAT(run.err, HasSubstr("in a simulation: "));
  Write("web.conf", run.out);
  EXPECT_EQ(Bellows("check web.conf").out, run.out);

  Write("twice.yaml", kPlain + "  maxReplicas: 5\n");
  EXPECT_THAT(Bellows("check --hpa twice.yaml").err,
              AllOf(HasSubstr("line 11"), HasSubstr("maxReplicas")));
}

#endif

}  // namespace bellows::hpa_test
