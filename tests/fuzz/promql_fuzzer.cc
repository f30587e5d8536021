// Any bytes give a printable error or a query. As a variable's value they never change a query's
// form.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "adapters/promql/query_text.h"
#include "bellows/model/explain.h"

namespace bellows::promql_fuzzer {

void Require(bool condition) {
  if (!condition) std::abort();
}

void Scan(const std::string& text) {
  const auto query = internal::prom::ScanQuery(text, {{"pool", "a\"b"}});
  if (!query.ok()) {
    const std::string message(query.status().message());
    return Require(!message.empty() && internal::Printable(message) == message);
  }
  for (const internal::prom::Selector& selector : query->selectors) {
    Require(!selector.text.empty() && query->text.find(selector.text) != std::string::npos);
  }
}

void FillIn(const std::string& value) {
  for (const char* text : {R"(a{b="$v"})", "a{b=~'x${v}y'}", "a{b!=`$v`}"}) {
    const auto query = internal::prom::ScanQuery(text, {{"v", value}});
    if (query.ok())
      Require(query->selectors.size() == 1 && query->selectors[0].text == query->text);
  }
}

}  // namespace bellows::promql_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  bellows::promql_fuzzer::Scan(text);
  bellows::promql_fuzzer::FillIn(text);
  return 0;
}
