#include "bellows/control/drain_gate.h"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

namespace bellows::drain_gate_test {

TEST(DrainGate, ClosedGateGivesNoTicketUntilItReopens) {
  DrainGate gate;
  DrainGate::Ticket ticket = gate.TryEnter();
  gate.Close();
  EXPECT_FALSE(gate.TryEnter());
  const Instance described = gate.Describe({.id = "w"});
  EXPECT_EQ(described.state, InstanceState::kDraining);
  EXPECT_EQ(described.busy_slots, 1);
  ticket.Return();
  EXPECT_TRUE(gate.view().drained());
  gate.Reopen();
  EXPECT_TRUE(gate.TryEnter());
  EXPECT_EQ(gate.view().tickets_taken, 2);
}

TEST(DrainGate, AssigningATicketReturnsTheOldOne) {
  DrainGate gate;
  DrainGate::Ticket ticket = gate.TryEnter();
  ticket = gate.TryEnter();
  EXPECT_EQ(gate.view().tickets_out, 1);
}

// The counters are not atomic: only the gate keeps the closer from racing with the workers.
TEST(DrainGate, DrainedMeansThatNoWorkerIsInside) {
  DrainGate gate;
  std::vector<std::int64_t> jobs(8);
  std::vector<std::jthread> workers;
  workers.reserve(jobs.size());
  for (std::int64_t& own_jobs : jobs) {
    workers.emplace_back([&gate, &own_jobs](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const DrainGate::Ticket ticket = gate.TryEnter()) ++own_jobs;
        std::this_thread::yield();
      }
    });
  }
  std::int64_t counted = 0;
  for (int round = 0; round < 300; ++round) {
    while (gate.view().tickets_taken == counted) std::this_thread::yield();
    gate.Close();
    while (!gate.view().drained()) std::this_thread::yield();
    counted = 0;
    for (const std::int64_t own_jobs : jobs) counted += own_jobs;
    ASSERT_EQ(counted, gate.view().tickets_taken);
    gate.Reopen();
  }
}

// The sanitizers fail this on a leak, a double free or a use after free.
TEST(DrainGate, TicketsMayOutliveTheirGate) {
  for (int round = 0; round < 100; ++round) {
    auto gate = std::make_unique<DrainGate>();
    std::vector<std::jthread> holders;
    holders.reserve(3);
    for (int i = 0; i < 3; ++i) {
      holders.emplace_back([ticket = gate->TryEnter()]() mutable { ticket.Return(); });
    }
    EXPECT_EQ(gate->view().tickets_taken, 3);
    gate.reset();
  }
}

}  // namespace bellows::drain_gate_test
