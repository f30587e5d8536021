#include "bellows/adapters/kubernetes/kubeconfig.h"

#include <cstdlib>
#include <string>

#include "kubernetes/support.h"
#include "support/utf16.h"

namespace bellows::kubeconfig_test {

using namespace kubernetes;
using namespace kubernetes_support;
using Code = absl::StatusCode;

std::string File(const std::string& user, const std::string& cluster = "") {
  return "current-context: work\n"
         "contexts:\n"
         "- {name: work, context: {cluster: one, user: me, namespace: shop}}\n"
         "- {name: bare, context: {cluster: one}}\n"
         "clusters:\n"
         "- {name: one, cluster: {server: 'https://127.0.0.1:6443', " +
         cluster + "}}\nusers:\n- {name: me, user: {" + user + "}}\n";
}

class Kubeconfig : public testing::Test {
 protected:
  absl::StatusOr<Connection> Load(const std::string& text, const std::string& context = "") const {
    return LoadKubeconfig({.path = folder_.Write("config", text), .context = context});
  }

  TempFolder folder_;
};

TEST_F(Kubeconfig, GivesAContextsServerNamespaceAndCredentials) {
  const Connection token = Must(Load(File("token: abc", "certificate-authority-data: Q0E=")));
  EXPECT_EQ(token.server, "https://127.0.0.1:6443");
  EXPECT_EQ(token.namespace_name, "shop");
  EXPECT_EQ(token.token, "abc");
  EXPECT_EQ(token.ca_pem, "CA");
  EXPECT_EQ(Must(Load(File("token: abc"), "bare")).token, "");
  const std::string text = File("token: abc");
  const std::u16string wide = u"\uFEFF" + std::u16string(text.begin(), text.end());
  EXPECT_EQ(Must(Load(support::Utf16(wide, /*big_endian=*/false))).token, "abc");
}

TEST_F(Kubeconfig, APathStartsAtItsFileAndInlineDataWins) {
  folder_.Write("me.crt", "CERT");
  const Connection connection = Must(Load(
      File("client-certificate: me.crt, client-key: absent, client-key-data: S0VZ, tokenFile: t")));
  EXPECT_EQ(connection.client_certificate_pem, "CERT");
  EXPECT_EQ(connection.client_key_pem, "KEY");
  EXPECT_EQ(connection.token_file, folder_.path() + "/t");
}

TEST_F(Kubeconfig, OfSeveralFilesTheFirstWins) {
  const std::string list = folder_.path() + "/absent:" +
                           folder_.Write("mine", "users: [{name: me, user: {token: mine}}]") + ":" +
                           folder_.Write("team", File("token: theirs"));
  setenv("KUBECONFIG", list.c_str(), 1);
  const absl::StatusOr<Connection> connection = LoadKubeconfig();
  unsetenv("KUBECONFIG");
  EXPECT_EQ(Must(connection).token, "mine");
}

TEST_F(Kubeconfig, SaysWhatItCannotHonour) {
  const auto lacks = [](const std::string& what) { return Fails(Code::kUnimplemented, what); };
  EXPECT_THAT(Load(File("exec: {command: aws}")).status(), lacks("credential plugin \"aws\""));
  EXPECT_THAT(Load(File("auth-provider: {name: oidc}")).status(), lacks("plugin \"oidc\""));
  EXPECT_THAT(Load(File("username: me, password: x")).status(), lacks("a password"));
  EXPECT_THAT(Load(File("token: abc, as: you")).status(), lacks("impersonates"));
  EXPECT_THAT(Load(File("", "insecure-skip-tls-verify: true")).status(), lacks("always verified"));
  EXPECT_THAT(Load(File("", "proxy-url: 'socks5://127.0.0.1'")).status(), lacks("proxy-url"));
  EXPECT_THAT(Load(File("", "tls-server-name: api")).status(), lacks("tls-server-name"));
}

TEST_F(Kubeconfig, NamesWhatIsMissingOrMalformed) {
  EXPECT_THAT(Load(File(""), "home").status(),
              Fails(Code::kNotFound, R"(no context "home"; there is "work" or "bare")"));
  EXPECT_THAT(Load("").status(), Fails(Code::kInvalidArgument, "no current-context"));
  EXPECT_THAT(Load("a: [").status(), Fails(Code::kInvalidArgument, "line "));
  EXPECT_THAT(Load(File("client-key-data: '-----BEGIN!'")).status(),
              Fails(Code::kInvalidArgument, "client-key-data is not base64"));
  EXPECT_THAT(Load(File("", "certificate-authority: absent")).status(),
              Fails(Code::kNotFound, "/absent"));
}

}  // namespace bellows::kubeconfig_test
