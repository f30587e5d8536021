#include "adapters/http/client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <new>
#include <utility>

#include "adapters/http/sigpipe_guard.h"
#include "base/status.h"
#include "bellows/model/explain.h"
#include "bellows/version.h"

namespace bellows::internal {
namespace {

// Never undone, because the host may use libcurl too.
bool StartCurl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return started == CURLE_OK;
}

// Asks the library that is loaded, which may be older than its headers.
bool CurlStartsSafelyAmongThreads() {
  constexpr int kThreadSafe = 1 << 30;  // CURL_VERSION_THREADSAFE, which came with 7.84.
  return (curl_version_info(CURLVERSION_NOW)->features & kThreadSafe) != 0;
}

// Any other libcurl is started as the program loads, before the host has threads.
[[maybe_unused]] const bool kCurlStartedEarly = !CurlStartsSafelyAmongThreads() && StartCurl();

// Closing a TLS connection writes to it.
void CloseCurl(void* curl) {
  const SigpipeGuard guard;
  curl_easy_cleanup(curl);
}

CURLcode PerformCurl(CURL* curl) {
  const SigpipeGuard guard;
  return curl_easy_perform(curl);
}

struct HttpDownload {
  std::string body;
  std::size_t bytes = 0;
  int requests = 0;
};

int CountHttpRequest(void* download, char* /*ip*/, char* /*own_ip*/, int /*port*/,
                     int /*own_port*/) {
  ++static_cast<HttpDownload*>(download)->requests;
  return CURL_PREREQFUNC_OK;
}

// Taking fewer bytes than were offered ends the transfer.
std::size_t CountHttpBytes(char* /*data*/, std::size_t /*one*/, std::size_t size, void* download) {
  std::size_t& bytes = static_cast<HttpDownload*>(download)->bytes;
  bytes += size;
  return bytes <= kMaxHttpReplyBytes ? size : 0;
}

std::size_t KeepHttpBytes(char* data, std::size_t one, std::size_t size, void* download) noexcept {
  if (CountHttpBytes(data, one, size, download) == 0) return 0;
  static_cast<HttpDownload*>(download)->body.append(data, size);
  return size;
}

absl::Status HttpFailure(CURLcode code, const char* detail, const HttpDownload& download) {
  if (download.bytes > kMaxHttpReplyBytes) {
    return absl::ResourceExhaustedError(
        fmt::format("the reply is larger than {} MiB", kMaxHttpReplyBytes >> 20));
  }
  const std::string text = Printable(*detail != '\0' ? detail : curl_easy_strerror(code));
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return absl::DeadlineExceededError(text);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return absl::FailedPreconditionError("cannot verify the server's certificate: " + text);
    case CURLE_SSL_CERTPROBLEM:
      return absl::FailedPreconditionError("cannot use the client certificate: " + text);
    default:
      return absl::UnavailableError(text);
  }
}

// libcurl does not copy `pem`.
bool SetPem(CURL* curl, CURLoption option, const std::string& pem) {
  curl_blob blob = {const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
  return pem.empty() || curl_easy_setopt(curl, option, &blob) == CURLE_OK;
}

absl::Status SetUpCurl(CURL* curl, const HttpOptions& options) {
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "bellows/" BELLOWS_VERSION);
  // HTTP/2 would keep using a dead connection after a request on it has timed out.
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, &CountHttpRequest);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &CountHttpBytes);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &KeepHttpBytes);
  if (options.direct) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  const bool takes_certificates =
      (options.ca_file.empty() ||
       curl_easy_setopt(curl, CURLOPT_CAINFO, options.ca_file.c_str()) == CURLE_OK) &&
      SetPem(curl, CURLOPT_CAINFO_BLOB, options.ca_pem) &&
      SetPem(curl, CURLOPT_SSLCERT_BLOB, options.client_certificate_pem) &&
      SetPem(curl, CURLOPT_SSLKEY_BLOB, options.client_key_pem);
  if (!takes_certificates) {
    return absl::FailedPreconditionError("this libcurl cannot be given certificates");
  }
  if (!options.ca_file.empty() || !options.ca_pem.empty()) {
    // They replace the system's certificates, and do not add to them.
    curl_easy_setopt(curl, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
#if LIBCURL_VERSION_NUM >= 0x075700
    // So that a new connection sees a rotated CA.
    curl_easy_setopt(curl, CURLOPT_CA_CACHE_TIMEOUT, 0L);
#endif
  }
  return absl::OkStatus();
}

absl::StatusOr<HttpReply> Exchange(CURL* curl, const char* method, const std::string& url,
                                   std::span<const std::string> headers, const std::string& body,
                                   Time deadline) {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list(nullptr, &curl_slist_free_all);
  for (const std::string& header : headers) {
    curl_slist* head = curl_slist_append(list.get(), header.c_str());
    if (head == nullptr) return absl::ResourceExhaustedError("out of memory");
    if (!list) list.reset(head);
  }
  // To libcurl a timeout of zero means none.
  const auto left = std::chrono::floor<std::chrono::milliseconds>(
      Elapsed(Time(std::chrono::steady_clock::now()), deadline));
  if (left.count() == 0) return absl::DeadlineExceededError("no time was left to send it");

  HttpDownload download;
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  if (body.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(left.count()));
  curl_easy_setopt(curl, CURLOPT_PREREQDATA, &download);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &download);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = PerformCurl(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  if (code != CURLE_OK) return HttpFailure(code, detail.data(), download);

  HttpReply reply{.body = std::move(download.body), .repeated = download.requests > 1};
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.code);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  reply.retry_after = std::chrono::seconds(retry_after);
  return reply;
}

}  // namespace

absl::StatusOr<std::shared_ptr<HttpClient>> HttpClient::Create(HttpOptions options) {
  const std::shared_ptr<HttpClient> client(new HttpClient(std::move(options)));
  ASSIGN_OR_RETURN(Handle first, client->Borrow());
  client->GiveBack(std::move(first));
  return client;
}

absl::StatusOr<HttpReply> HttpClient::Send(const char* method, const std::string& url,
                                           std::span<const std::string> headers,
                                           const std::string& body, Time deadline) {
  ASSIGN_OR_RETURN(Handle handle, Borrow());
  absl::StatusOr<HttpReply> reply = Exchange(handle.get(), method, url, headers, body, deadline);
  GiveBack(std::move(handle));
  return reply;
}

absl::StatusOr<HttpClient::Handle> HttpClient::Borrow() {
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }
  Handle handle(StartCurl() ? curl_easy_init() : nullptr, &CloseCurl);
  if (!handle) return absl::InternalError("libcurl did not start");
  RETURN_IF_ERROR(SetUpCurl(handle.get(), options_));
  return handle;
}

void HttpClient::GiveBack(Handle handle) {
  // Many requests overlap while a server hangs. Their connections need not outlast that.
  constexpr std::size_t kMostIdle = 8;
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(handle));
}

std::string PercentEncoded(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), &curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

}  // namespace bellows::internal
