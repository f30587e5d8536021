// Readings that are old, repeated or impossible, and options that are mistyped.

#include "bellows/config/config.h"
#include "hazards/every_setting.h"

namespace bellows::hazards {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> WarningsOf(std::string_view text) {
  return BuildConfig(Settings::FromText(text, "pool.conf").value()).value().warnings;
}

TEST(Readings, AShareWithoutItsPercentSignLoadsWithAWarning) {
  EXPECT_THAT(WarningsOf("strategy = target\ntarget.target = 70"),
              ElementsAre("pool.conf, line 2: target.target is 70, which means 7000%; did you mean "
                          "70%? If not, write it with a % sign"));
  for (const std::string line :
       {"spare.share = 20", "tolerance.grow = 10", "target.tolerance.shrink = 1",
        "target.also.cpu.target = 50", "burst.utilization = 70", "rate_limit.grow_share = 50",
        "burst.spare.share = 10", "adaptive.objective.late_share = 1"}) {
    const std::string strategies = "strategy = target, burst, adaptive\n";
    EXPECT_THAT(WarningsOf(strategies + line), ::testing::Contains(HasSubstr("did you mean")))
        << line;
    EXPECT_THAT(WarningsOf(strategies + line + "%"),
                ::testing::Each(::testing::Not(HasSubstr("did you mean"))))
        << line;
  }
  EXPECT_THAT(WarningsOf("strategy = target\nkind = average_value\ntarget.target = 70"), IsEmpty());
}

TEST(Readings, HoursWithHalfADayOnOneEndLoadWithAWarning) {
  const std::string hours = "strategy = schedule\nwindow.a.instances = 3\nwindow.a.hours = ";
  EXPECT_THAT(WarningsOf(hours + "1:00-5:00pm"),
              ElementsAre("pool.conf, line 3: schedule.window.a.hours is 1:00-5:00pm, which means "
                          "01:00-17:00; put am or pm on both times or neither"));
  EXPECT_THAT(WarningsOf(hours + "9 AM to 5:00"), ElementsAre(HasSubstr("means 09:00-05:00")));
  EXPECT_THAT(WarningsOf(hours + "1pm-5pm"), IsEmpty());
  EXPECT_THAT(WarningsOf(hours + "13:00-17:00"), IsEmpty());
}

TEST(Readings, AShareThatIsMeantToBeLargeReadsBackWithoutAWarning) {
  const Config config =
      BuildConfig(Settings({{"strategy", "target"}, {"target.target", "250%"}})).value();
  EXPECT_THAT(WarningsOf(ConfigText(config)), IsEmpty());
}

TEST(Readings, ALimitThatAnOuterPartCanOverrideGetsAWarningWithTheRemedy) {
  const std::string limited = "strategy = target\ntarget.shrink.policies = 1 per 60s\n";
  EXPECT_THAT(WarningsOf(limited), IsEmpty());
  EXPECT_THAT(WarningsOf(limited + "spare.instances = 2"), IsEmpty());
  EXPECT_THAT(
      WarningsOf(limited + "scale_to_zero.idle_timeout = 1min"),
      ElementsAre(HasSubstr("line 2: target.shrink.policies can be overridden: scale_to_zero "
                            "may shrink the pool faster. To limit the whole pool, set "
                            "rate_limit.shrink_instances")));
  EXPECT_THAT(
      WarningsOf(limited + "scale_to_zero.idle_timeout = 1min\nrate_limit.shrink_instances = 1"),
      IsEmpty());
  EXPECT_THAT(WarningsOf("backlog.rate_limit.grow_instances = 1\naligned.units = 12"),
              ElementsAre(HasSubstr("aligned may grow the pool faster")));
  EXPECT_THAT(WarningsOf("rate_limit.grow_instances = 1\naligned.units = 12"), IsEmpty());
  EXPECT_THAT(WarningsOf(limited + "aligned.units = 12\naligned.mode = off"), IsEmpty());
}

TEST(Readings, ARolloutsSurgeDoesNotGrowAPoolBelowItsTarget) {
  for (const bool lists_instances : {true, false}) {
    CountRig rig({}, Target({.metrics = {{.signal = "memory"}}}), {.instances = 20});
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      snapshot.observed_instances = snapshot.ready_instances = snapshot.requested_instances * 5 / 4;
      snapshot.signals = {{"memory", 0.68}};
      snapshot.instances.clear();
      for (int i = 0; lists_instances && i < snapshot.observed_instances; ++i) {
        snapshot.instances.push_back({.id = std::to_string(i), .signals = snapshot.signals});
      }
    });
    EXPECT_EQ(Changes(rig.RunFor(5min)), 0);
  }
}

// The snapshot's signal "cpu" is measured once a minute, from `work` instances' worth.
template <typename Rig>
void MeasureEachMinute(Rig& rig, double work) {
  rig.pool->EditSnapshots([&rig, work, cpu = 0.0](Snapshot& snapshot) mutable {
    const Duration age = rig.pool->now().steady.time_since_epoch() % 1min;
    if (age == 0s) cpu = work / snapshot.ready_instances.value();
    snapshot.signals = {{"cpu", cpu, age}};
  });
}

TEST(Readings, ASampleFromBeforeAChangeIsNotAppliedToTheNewSize) {
  OnEachPool([]<typename Rig>() {
    for (const MetricKind kind :
         {MetricKind::kUtilization, MetricKind::kAverageValue, MetricKind::kValue}) {
      Rig rig({}, Target({.metrics = {{.signal = "cpu", .kind = kind, .target = 0.5}}}),
              {.instances = 4});
      MeasureEachMinute(rig, 4);
      EXPECT_EQ(Peak(rig.RunFor(10min)), 8);
    }
    Rig rig({}, Watermark({.signal = "cpu", .layout = DataLayout::kLocal, .settle_time = 0s}),
            {.instances = 4});
    MeasureEachMinute(rig, 3);
    EXPECT_EQ(Peak(rig.RunFor(10min)), 5);
  });
}

TEST(Readings, TotalsThatRefreshSeldomGiveTheSameSizeAsFreshOnes) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    std::vector<int> sizes;
    for (const Duration refresh : {15s, 60s}) {
      Rig rig({}, make(), {.instances = 31});
      rig.pool->SetDemand(21);
      rig.pool->EditSnapshots([&, cached = Load()](Snapshot& snapshot) mutable {
        const Duration age = rig.pool->now().steady.time_since_epoch() % refresh;
        if (age == 0s) cached = snapshot.load.value();
        snapshot.load.emplace(cached).age = age;
      });
      rig.RunFor(3h);
      EXPECT_EQ(Changes(rig.RunFor(1h)), 0);
      sizes.push_back(rig.pool->size());
    }
    EXPECT_NEAR(sizes[0], sizes[1], 1);
  });
}

struct Lie {
  std::string cause;
  std::function<void(LoadTotals& totals, const LoadTotals& before)> tell;
};

const std::vector<Lie> kLies = {
    {"must be running totals",
     [](LoadTotals& totals, const LoadTotals& before) {
       totals = {totals.arrivals - before.arrivals,       totals.starts - before.starts,
                 totals.late_starts - before.late_starts, totals.completions - before.completions,
                 totals.busy_time - before.busy_time,     totals.queued_time - before.queued_time};
     }},
    {"too fast to be in seconds",
     [](LoadTotals& totals, const LoadTotals& /*before*/) { totals.busy_time *= 1000; }},
    {"too slowly to be in seconds",
     [](LoadTotals& totals, const LoadTotals& /*before*/) { totals.busy_time /= 60; }},
    {"more late starts than starts",
     [](LoadTotals& totals, const LoadTotals& /*before*/) {
       totals.late_starts = 9 * totals.starts;
     }},
};

TEST(Readings, TotalsThatCannotBeTrueAreReportedAndShrinkNothing) {
  for (const Lie& lie : kLies) {
    SCOPED_TRACE(lie.cause);
    InEverySetting([&]<typename Rig>(const MakeOne& make) {
      // Jobs of 5 s make each round's counts the same, and jobs of 7 s do not.
      for (const Duration job : {5s, 7s}) {
        Rig rig({.warm_up = 2min}, make(), {.instances = 40});
        rig.pool->SetDemand(8, job);
        bool lies = true;
        rig.pool->EditSnapshots([&, before = LoadTotals()](Snapshot& snapshot) mutable {
          LoadTotals& totals = snapshot.load->totals.value();
          if (lies) lie.tell(totals, std::exchange(before, totals));
        });
        const std::vector<Decision> decisions = rig.RunFor(15min);
        EXPECT_EQ(Trough(decisions), 40);
        EXPECT_TRUE(decisions.back().blind);
        EXPECT_THAT(Explain(decisions.back()), HasSubstr(lie.cause));
        lies = false;
        EXPECT_LT(rig.RunFor(20min).back().target_instances, 40);
      }
    });
  }
}

TEST(Readings, TotalsThatStartOverOnceAreBelieved) {
  CountRig rig({}, Burst(), {.instances = 12});
  rig.pool->SetDemand(8);
  rig.RunFor(5min);
  rig.pool->EditSnapshots([start = rig.pool->load().totals.value()](Snapshot& snapshot) {
    kLies[0].tell(snapshot.load->totals.value(), start);
  });
  for (const Decision& decision : rig.RunFor(10min)) EXPECT_FALSE(decision.blind);
}

TEST(Readings, ASignalThatCannotBeTrueIsReportedAndShrinksNothing) {
  const std::vector<MakeOne> readers = {
      [] { return Target({.metrics = {{.signal = "x"}}}); },
      [] { return Target({.metrics = {{.signal = "x", .kind = MetricKind::kTotalPerInstance}}}); },
      [] { return Burst({.signal = "x"}); },
      [] { return Watermark({.signal = "x", .layout = DataLayout::kLocal}); },
      [] { return ScaleToZero(Fixed(10), {.triggers = {{.signal = "x"}}}); }};
  for (const MakeOne& make : readers) {
    for (const Signal& signal : {Signal{"x", -1}, Signal{"x", 0, -1h}}) {
      CountRig rig({}, make(), {.instances = 10});
      rig.pool->SetSignal(signal);
      const std::vector<Decision> decisions = rig.RunFor(20min);
      EXPECT_EQ(Changes(decisions), 0);
      EXPECT_EQ(decisions.back().cause.reason, Reason::kBadSample);
    }
  }
}

TEST(Readings, AToleranceLetsBurstRestOnAMultipleOfItsTarget) {
  const auto changes = [](double tolerance) {
    CountRig rig({}, Burst({.signal = "x", .target = 10, .shrink_tolerance = tolerance}),
                 {.instances = 11});
    rig.pool->EditSnapshots([round = 0](Snapshot& snapshot) mutable {
      snapshot.signals = {{"x", ++round / 5 % 2 == 0 ? 100.1 : 99.9}};
    });
    return Changes(rig.RunFor(1h));
  };
  EXPECT_GT(changes(0), 20);
  EXPECT_EQ(changes(0.05), 0);
}

TEST(Readings, AlignedNeverKeepsMoreInstancesThanUnits) {
  CountRig rig({}, Aligned(Fixed(30), {.units = 8}), {.instances = 12});
  EXPECT_EQ(rig.Tick().target_instances, 8);
}

TEST(Readings, EveryCombinatorKeepsTheRawWish) {
  for (const auto& combinator : built_ins::kCombinators) {
    CountRig rig({.max_instances = 4}, combinator.make(Backlog()), {.instances = 4});
    rig.pool->SetDemand(20);
    EXPECT_EQ(rig.RunFor(10min).back().wanted_instances, 20) << combinator.name;
  }
}

TEST(Readings, NoVictimGoesWhoseSlotsTheSameLoadWouldLaunchAgain) {
  WithEachStrategy([](const MakeOne& make) {
    for (const int demand : {15, 19, 22}) {
      InstanceRig rig({}, make(), {.boot_time = 30s});
      for (const char* id : {"a", "b", "c"}) rig.pool->Add({.id = id, .slots = 8});
      rig.pool->SetDemand(demand);
      rig.RunFor(1h);
      EXPECT_LE(rig.pool->calls(Call::kLaunch), 12) << demand;
      const int launches = rig.pool->calls(Call::kLaunch);
      rig.RunFor(2h);
      EXPECT_EQ(rig.pool->calls(Call::kLaunch), launches) << demand;
    }
  });
}

TEST(Readings, NoVictimGoesWhoseSlotsTheSameSignalWouldLaunchAgain) {
  InstanceRig rig({}, Target({.metrics = {{.signal = "memory"}}}), {.boot_time = 30s});
  rig.pool->Add({.id = "a", .slots = 6});
  rig.pool->Add({.id = "b", .slots = 1});
  rig.pool->EditSnapshots([](Snapshot& snapshot) {
    double slots = 0;
    for (const Instance& each : snapshot.instances) slots += each.slots.value_or(1);
    snapshot.signals = {{"memory", 2 / slots}};
  });
  EXPECT_EQ(Changes(rig.RunFor(1h)), 0);
}

TEST(Readings, OnesThatRefreshFarMoreSlowlyThanABootStillGrowThePool) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({.interval = 2s}, make(), {.instances = 4});
    std::optional<Load> measured;
    Time measured_at;
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      const Time now = rig.pool->now().steady;
      if (!measured || now - measured_at >= 1min) {
        measured = snapshot.load;
        measured_at = now;
      }
      snapshot.load = measured;
      snapshot.load->age = now - measured_at;
    });
    rig.pool->SetDemand(8, 1min);
    EXPECT_GE(rig.RunFor(15min).back().target_instances, 8);
  });
}

}  // namespace
}  // namespace bellows::hazards
