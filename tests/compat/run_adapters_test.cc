// The names that `bellows run` brought to the library. Nothing here contacts a server.

#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bellows/config/amoro.h"
#include "bellows/control/plan.h"
#include "bellows/control/pool_options.h"
#include "bellows/control/shared.h"
#include "compat/enums.h"
#include "compat/fields.h"
#ifdef BELLOWS_WITH_KUBERNETES
#include "bellows/adapters/kubernetes/kubeconfig.h"
#endif
#ifdef BELLOWS_WITH_PROMQL
#include "bellows/adapters/promql.h"
#endif

namespace compat::run_adapters {

using namespace bellows;
using namespace std::chrono_literals;

TEST(CompatShared, ConvertsToAndFromASharedPointer) {
  const std::shared_ptr<Quota> quota = Quota::Create({}).value();
  PoolOptions options = {.quota = quota, .journal = nullptr};
  const std::shared_ptr<Quota> back = options.quota;
  EXPECT_EQ(back, quota);
  EXPECT_TRUE(options.quota && options.quota == quota && options.journal == nullptr);
  EXPECT_EQ(options.quota.get(), &*options.quota);
  EXPECT_EQ(options.quota->Update({}), absl::OkStatus());
  options.quota = Shared<Quota>();
  EXPECT_FALSE(options.quota);
}

TEST(CompatShared, LeavesTheStructsOfTheFirstReleaseConstant) {
  static constexpr Plan kPlan{};
  static_assert(kPlan.actions.empty());
#ifndef __clang__
  // Only g++ has constant strings.
  static constexpr PoolOptions kPool = {.name = "etl", .max_instances = 40};
  static constexpr AmoroImport kImport{};
  static_assert(kPool.max_instances == 40 && !kImport.enabled);
#endif
}

#ifdef BELLOWS_WITH_KUBERNETES
TEST(CompatAdapters, Kubeconfigs) {
  using namespace bellows::kubernetes;
  Fields connection(&Connection::service_account_folder);
  EXPECT_EQ(connection.Next<std::string>(&Connection::ca_pem), "");
  EXPECT_EQ(connection.Next<std::string>(&Connection::client_certificate_pem), "");
  EXPECT_EQ(connection.Next<std::string>(&Connection::client_key_pem), "");
  Fields<KubeconfigOptions> options;
  EXPECT_EQ(options.Next<std::string>(&KubeconfigOptions::path), "");
  EXPECT_EQ(options.Next<std::string>(&KubeconfigOptions::context), "");
  static_assert(std::is_same_v<decltype(LoadKubeconfig()), absl::StatusOr<Connection>>);
  EXPECT_FALSE(LoadKubeconfig({.path = ::testing::TempDir() + "absent", .context = "any"}).ok());
}
#endif

#ifdef BELLOWS_WITH_PROMQL
TEST(CompatAdapters, PromqlFields) {
  using namespace bellows::promql;
  static_assert(InOrder({Scope::kPool, Scope::kInstance}));
  Fields<Connection> connection;
  for (const auto field :
       {&Connection::server, &Connection::ca_file, &Connection::token, &Connection::token_file}) {
    EXPECT_EQ(connection.Next<std::string>(field), "");
  }
  EXPECT_EQ(connection.Next<Duration>(&Connection::timeout), 5s);

  Fields<Query> query;
  EXPECT_EQ(query.Next<std::string>(&Query::text), "");
  EXPECT_EQ(query.Next<Scope>(&Query::scope), Scope::kPool);

  Fields<TotalQueries> totals;
  for (const auto field :
       {&TotalQueries::arrivals, &TotalQueries::starts, &TotalQueries::late_starts,
        &TotalQueries::completions, &TotalQueries::abandoned, &TotalQueries::busy_time,
        &TotalQueries::queued_time}) {
    EXPECT_EQ(totals.Next<std::string>(field), "");
  }

  Fields<Queries> queries;
  EXPECT_EQ(queries.Next<Query>(&Queries::queued).text, "");
  EXPECT_EQ(queries.Next<Query>(&Queries::busy_slots).text, "");
  EXPECT_EQ(queries.Next<std::string>(&Queries::oldest_wait), "");
  EXPECT_EQ(queries.Next<TotalQueries>(&Queries::totals).arrivals, "");
  EXPECT_TRUE((queries.Next<std::map<std::string, Query>>(&Queries::signals).empty()));
  EXPECT_EQ(queries.Next<std::string>(&Queries::instance_label), "pod");
  EXPECT_TRUE((queries.Next<std::map<std::string, std::string>>(&Queries::variables).empty()));
  EXPECT_EQ(queries.Next<Duration>(&Queries::max_signal_age), 1min);

  Fields<Answer> answer;
  EXPECT_EQ(answer.Next<std::string>(&Answer::name), "");
  EXPECT_EQ(answer.Next<absl::Status>(&Answer::status), absl::OkStatus());
  EXPECT_EQ(answer.Next<int>(&Answer::series), 0);
  EXPECT_EQ(answer.Next<double>(&Answer::value), 0);
  EXPECT_EQ(answer.Next<Duration>(&Answer::age), 0s);
}

TEST(CompatAdapters, PromqlReaders) {
  using namespace bellows::promql;
  const absl::StatusOr<Server> opened = Server::Open({.server = "http://127.0.0.1"});
  ASSERT_EQ(opened.status(), absl::OkStatus());
  const std::vector<Server> copies = {*opened};
  absl::StatusOr<Reader> made = Reader::Create(copies.front(), Queries());
  ASSERT_EQ(made.status(), absl::OkStatus());
  Reader reader = *std::move(made);
  reader = Reader::Create(*opened, {}).value();
  Snapshot snapshot;
  const std::vector<Answer> answers = reader.Read(snapshot);
  EXPECT_TRUE(answers.empty());
}
#endif

}  // namespace compat::run_adapters
