#include "base/encoding.h"

#include <gmock/gmock.h>

#include "support/utf16.h"

namespace bellows::internal::encoding_test {

using support::Utf16;
using ::testing::HasSubstr;

TEST(Encoding, ReadsUtf16WithOrWithoutItsMark) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(DecodeText(Utf16(u"a=\u00E9\u6C60\U0001F525", big_endian)).value(),
              "a=\u00E9\u6C60\U0001F525");
    EXPECT_EQ(DecodeText(Utf16(u"\uFEFF\u6C60", big_endian)).value(), "\uFEFF\u6C60");
  }
  EXPECT_EQ(DecodeText("").value(), "");
}

TEST(Encoding, WhatIsMalformedStaysSo) {
  EXPECT_EQ(DecodeText("caf\xE9").value(), "caf\xE9");
  EXPECT_EQ(DecodeText(Utf16(u"ab\xD800z\xDC00", false)).value(), "ab\xFFz\xFF");
}

TEST(Encoding, RefusesWhatIsNoTextOrIsCutOff) {
  EXPECT_THAT(DecodeText({"a\0b", 3}).status().ToString(), HasSubstr("zero byte"));
  EXPECT_THAT(DecodeText(Utf16(u"max=4", false) + "0").status().ToString(),
              HasSubstr("ends within a character"));
}

TEST(Encoding, AStreamMayBeCutAnywhere) {
  const std::string bytes = Utf16(u"a\U0001F525\u6C60", true);
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    std::string_view first = std::string_view(bytes).substr(0, cut);
    const std::string text = TakeText(first, Encoding::kUtf16Big).value();
    std::string_view second = std::string_view(bytes).substr(cut - first.size());
    EXPECT_EQ(text + TakeText(second, Encoding::kUtf16Big).value(), "a\U0001F525\u6C60") << cut;
  }
}

}  // namespace bellows::internal::encoding_test
