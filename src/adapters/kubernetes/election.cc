#include "bellows/adapters/kubernetes/election.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "adapters/kubernetes/api_client.h"
#include "adapters/kubernetes/names.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/count.h"
#include "bellows/model/explain.h"

namespace bellows::kubernetes {
namespace {

using internal::ApiClient;
using internal::ApiObject;
using internal::ApiRequest;

// By convention, a lease that is given up has no holder and lasts this long.
constexpr std::chrono::seconds kGivenUpDuration{1};

absl::Status CheckElectionOptions(const ElectionOptions& options) {
  return internal::OptionCheck("election")
      .Require(internal::IsDnsName(options.lease_name), "lease_name",
               internal::QuotedText(options.lease_name), internal::kDnsNameRule)
      .Require(
          options.identity.size() <= 253 &&
              std::ranges::all_of(options.identity, [](char c) { return c >= ' ' && c < '\x7F'; }),
          "identity", internal::QuotedText(options.identity),
          "at most 253 printable ASCII characters")
      .AtLeast("retry_period", options.retry_period, std::chrono::milliseconds(1))
      .Above("renew_deadline", options.renew_deadline, options.retry_period)
      .Above("lease_duration", options.lease_duration, options.renew_deadline)
      .Between("lease_duration", options.lease_duration, std::chrono::seconds(1),
               std::chrono::hours(24))
      .status();
}

// Two copies with one identity would both take the lease for their own.
std::string UniqueIdentity(std::string name) {
  if (name.empty()) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    name = host.data();
    std::erase_if(name, [](char c) { return c < ' ' || c >= '\x7F'; });
  }
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", name, random(), random());
}

// Only for people to read. The server insists on exactly six digits of fraction.
std::string LeaseTimestamp() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
}

// Zero if it is missing or no count.
int LeaseNumber(const ApiObject& lease, const char* key) {
  const nlohmann::json& value = lease.At({"spec", key});
  return value.is_number() ? internal::FloorToCount(value.get<double>()) : 0;
}

}  // namespace

class Election::Impl {
 public:
  Impl(ApiClient client, ElectionOptions options)
      : options_(std::move(options)),
        identity_(UniqueIdentity(options_.identity)),
        path_(client.Path("coordination.k8s.io/v1", "leases", options_.lease_name)),
        client_(std::move(client)),
        thread_([this] { Run(); }) {}

  ~Impl() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    thread_.join();
  }

  std::optional<Term> term() const {
    const std::lock_guard lock(mutex_);
    return LeadsAt(Clock::now()) ? term_ : std::nullopt;
  }

  absl::Status status() const {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  const std::string& identity() const { return identity_; }

 private:
  using Clock = std::chrono::steady_clock;

  void Run() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      lock.unlock();
      next_try_ = After(Clock::now(), options_.retry_period);
      absl::Status status = Guarded(&Impl::Campaign);
      lock.lock();
      status_ = std::move(status);
      wake_.wait_until(lock, next_try_, [this] { return stopping_; });
    }
    lock.unlock();
    resigning_ = true;
    // If this fails, the others wait out the lease.
    Guarded(&Impl::Resign).IgnoreError();
  }

  // An exception that left this thread would end the host's process.
  absl::Status Guarded(absl::Status (Impl::*step)()) {
    try {
      return (this->*step)();
    } catch (const std::exception& error) {
      return absl::InternalError("election: " + internal::Printable(error.what()));
    }
  }

  absl::Status Campaign() {
    absl::StatusOr<ApiObject> lease = Get();
    if (absl::IsNotFound(lease.status())) return Create();
    if (!lease.ok()) return lease.status();
    if (Holds(*lease)) return Claim(*std::move(lease));

    EndTerm();
    const Time now = Clock::now();
    if (lease->version != seen_version_) {
      seen_version_ = lease->version;
      seen_since_ = now;
    }
    // The holder's own duration counts, since its renew deadline was chosen to fit that.
    const std::chrono::seconds stated(LeaseNumber(*lease, "leaseDurationSeconds"));
    const Duration wait = stated.count() > 0 ? stated : options_.lease_duration;
    const Time lapse = After(seen_since_, wait);
    // A lease that has merely lost its holder's name may still have a leader.
    const bool given_up =
        lease->TextAt({"spec", "holderIdentity"}).empty() && stated == kGivenUpDuration;
    if (given_up || now >= lapse) return Claim(*std::move(lease));
    next_try_ = std::min(next_try_, lapse);
    return absl::OkStatus();
  }

  // With PUT, because RBAC can limit that to one name, which it cannot do for POST.
  absl::Status Create() {
    ApiObject lease;
    lease.json = {{"apiVersion", "coordination.k8s.io/v1"},
                  {"kind", "Lease"},
                  {"metadata", {{"name", options_.lease_name}}}};
    absl::Status status = Claim(std::move(lease));
    // The loser of a race is told that its write lacks a version.
    if (absl::IsInvalidArgument(status) && Get().ok()) return absl::OkStatus();
    return status;
  }

  absl::Status Claim(ApiObject lease) {
    const bool missing = lease.version.empty();
    const bool renewal = Holds(lease);
    const int transitions = LeaseNumber(lease, "leaseTransitions");
    nlohmann::json& spec = lease.json["spec"];
    if (!spec.is_object()) spec = nlohmann::json::object();
    spec["holderIdentity"] = identity_;
    spec["leaseDurationSeconds"] = options_.lease_duration.count();
    spec["renewTime"] = LeaseTimestamp();
    if (!renewal) {
      spec["acquireTime"] = spec["renewTime"];
      spec["leaseTransitions"] = missing ? 0 : internal::ToCount(std::int64_t{transitions} + 1);
    }
    // Noted before the write, which may be applied even if its reply is lost.
    if (missing) found_missing_ = true;
    may_hold_ = true;

    const Time sent = Clock::now();
    const absl::StatusOr<ApiObject> written = Put(lease);
    if (!written.ok()) {
      return absl::IsAborted(written.status()) ? absl::OkStatus() : written.status();
    }
    ExtendTerm(sent, std::exchange(found_missing_, false) || written->created);
    return absl::OkStatus();
  }

  // Needs mutex_.
  bool LeadsAt(Time now) const { return term_ && term_->since <= now && now < term_->until; }

  void ExtendTerm(Time sent, bool lease_is_new) {
    const std::lock_guard lock(mutex_);
    const Time now = Clock::now();
    const bool leading = LeadsAt(now);
    // A missing lease may have been deleted under a leader that has yet to notice.
    if (lease_is_new && !leading) not_before_ = After(now, options_.lease_duration);
    if (!leading) term_ = Term{.since = std::max(now, not_before_)};
    term_->until = After(sent, options_.renew_deadline);
  }

  void EndTerm() {
    const std::lock_guard lock(mutex_);
    term_.reset();
    may_hold_ = false;
    // Whoever created the lease does the waiting that a new one calls for.
    found_missing_ = false;
  }

  absl::Status Resign() {
    // While a former leader may still act, the lease must run its course.
    if (!may_hold_ || found_missing_ || Clock::now() < not_before_) return absl::OkStatus();
    ASSIGN_OR_RETURN(ApiObject lease, Get());
    if (!Holds(lease)) return absl::OkStatus();
    lease.json["spec"]["holderIdentity"] = "";
    lease.json["spec"]["leaseDurationSeconds"] = kGivenUpDuration.count();
    return Put(lease).status();
  }

  bool Holds(const ApiObject& lease) const {
    return lease.TextAt({"spec", "holderIdentity"}) == identity_;
  }

  // One request that hangs must leave time for another before the term ends.
  Time RequestDeadline() const { return After(Clock::now(), options_.renew_deadline / 2); }

  // A Retry-After may outlast the term, and would then leave the pool with no leader at all.
  bool Urgent() const {
    const std::lock_guard lock(mutex_);
    return resigning_ || (term_ && Clock::now() < term_->until);
  }

  absl::StatusOr<ApiObject> Get() {
    return client_.Call({.path = path_, .deadline = RequestDeadline(), .urgent = Urgent()});
  }

  absl::StatusOr<ApiObject> Put(const ApiObject& lease) {
    return client_.Call({.verb = ApiRequest::Verb::kPut,
                         .path = path_,
                         .body = internal::ToJsonText(lease.json),
                         .deadline = RequestDeadline(),
                         .urgent = Urgent()});
  }

  const ElectionOptions options_;
  const std::string identity_;
  const std::string path_;

  // These belong to the thread.
  ApiClient client_;
  std::string seen_version_;
  Time seen_since_;
  Time not_before_;
  Time next_try_;
  bool found_missing_ = false;
  bool may_hold_ = false;
  bool resigning_ = false;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::optional<Term> term_;
  absl::Status status_;

  std::thread thread_;
};

absl::StatusOr<std::shared_ptr<Election>> Election::Join(const Connection& connection,
                                                         ElectionOptions options) {
  RETURN_IF_ERROR(CheckElectionOptions(options));
  ASSIGN_OR_RETURN(ApiClient client, ApiClient::Create(connection));
  try {
    auto impl = std::make_unique<Impl>(std::move(client), std::move(options));
    return std::shared_ptr<Election>(new Election(std::move(impl)));
  } catch (const std::exception& error) {
    return absl::ResourceExhaustedError(fmt::format("election: cannot start: {}", error.what()));
  }
}

Election::Election(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Election::~Election() = default;

std::optional<Term> Election::term() const { return impl_->term(); }
absl::Status Election::status() const { return impl_->status(); }
const std::string& Election::identity() const { return impl_->identity(); }

}  // namespace bellows::kubernetes
