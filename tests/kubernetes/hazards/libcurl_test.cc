// What libcurl may do to its host: signals, proxies, and a start that is not thread-safe.

#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "bellows/adapters/kubernetes/workload.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_libcurl_test {

std::atomic<int> starts = 0;
std::atomic<bool> breaking_pipes = false;

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void MaybeBreakPipe() {
  if (breaking_pipes) raise(SIGPIPE);
}

}  // namespace bellows::kubernetes_libcurl_test

// These stand in front of the installed libcurl, and give it the faults of release 7.81.
extern "C" {

curl_version_info_data* curl_version_info(CURLversion age) {
  using bellows::kubernetes_libcurl_test::Real;
  static curl_version_info_data info = *Real<decltype(curl_version_info)>(__func__)(age);
  info.features &= ~(1 << 30);  // CURL_VERSION_THREADSAFE
  return &info;
}

CURLcode curl_global_init(long flags) {
  using namespace bellows::kubernetes_libcurl_test;
  ++starts;
  return Real<decltype(curl_global_init)>(__func__)(flags);
}

CURLcode curl_easy_perform(CURL* curl) {
  using namespace bellows::kubernetes_libcurl_test;
  MaybeBreakPipe();
  return Real<decltype(curl_easy_perform)>(__func__)(curl);
}

void curl_easy_cleanup(CURL* curl) {
  using namespace bellows::kubernetes_libcurl_test;
  MaybeBreakPipe();
  Real<decltype(curl_easy_cleanup)>(__func__)(curl);
}

}  // extern "C"

namespace bellows::kubernetes_libcurl_test {

using namespace kubernetes;
using namespace kubernetes_support;

absl::Status LookOnce(const Connection& connection) {
  return Look(*Must(OpenWorkload(connection, {.name = "web"}))).status();
}

TEST(KubernetesLibcurl, OneThatIsNotThreadSafeIsStartedBeforeMain) {
  EXPECT_EQ(starts, 1);
  const StubServer server([](const std::string&) { return Scale("2"); });
  EXPECT_EQ(LookOnce(server.connection()), absl::OkStatus());
  EXPECT_EQ(starts, 1);
}

class KubernetesSigpipe : public testing::Test {
 protected:
  void SetUp() override {
    former_ = std::signal(SIGPIPE, [](int) { ++delivered; });
    delivered = 0;
    breaking_pipes = true;
  }
  void TearDown() override {
    breaking_pipes = false;
    std::signal(SIGPIPE, former_);
  }

  static inline std::atomic<int> delivered = 0;
  const StubServer server_{[](const std::string&) { return Scale("2"); }};

 private:
  void (*former_)(int) = nullptr;
};

TEST_F(KubernetesSigpipe, LibcurlsNeverReachesTheHostButItsOwnStillDoes) {
  EXPECT_EQ(LookOnce(server_.connection()), absl::OkStatus());
  EXPECT_EQ(delivered, 0);
  raise(SIGPIPE);
  EXPECT_EQ(delivered, 1);
}

TEST_F(KubernetesSigpipe, OneThatTheHostHasBlockedStaysBlockedAndPending) {
  sigset_t sigpipe;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, nullptr);
  raise(SIGPIPE);
  EXPECT_EQ(LookOnce(server_.connection()), absl::OkStatus());
  EXPECT_EQ(delivered, 0);
  pthread_sigmask(SIG_UNBLOCK, &sigpipe, nullptr);
  EXPECT_EQ(delivered, 1);
}

TEST(KubernetesLibcurl, EachDocumentedProxyVariableAppliesExceptOnLoopback) {
  const auto variables = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"};
  for (const char* name : variables) unsetenv(name);
  for (const char* name : {"no_proxy", "NO_PROXY"}) unsetenv(name);
  for (const char* name : variables) {
    const StubServer proxy([](const std::string&) { return Http(502, ""); });
    const StubServer local([](const std::string&) { return Scale("2"); });
    const std::string url = proxy.connection().server;
    setenv(name, url.c_str(), 1);
    EXPECT_EQ(LookOnce(local.connection()), absl::OkStatus()) << name;
    // Not loopback to bellows, yet it could lead nowhere but to the stub.
    const std::string host = "api.localhost" + url.substr(url.rfind(':'));
    EXPECT_FALSE(LookOnce({.server = "https://" + host, .timeout = std::chrono::minutes(1)}).ok());
    unsetenv(name);
    EXPECT_THAT(proxy.requests(), testing::ElementsAre(testing::StartsWith("CONNECT " + host)))
        << name;
  }
}

}  // namespace bellows::kubernetes_libcurl_test
