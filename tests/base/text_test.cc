#include "base/text.h"

#include <gtest/gtest.h>

namespace bellows::internal::text_test {

TEST(Text, TrimsPastedSpacesButNoPartOfACharacter) {
  EXPECT_EQ(TrimSpace("\uFEFF \u00A0a b\u200B\t\u3000\r\n"), "a b");
  EXPECT_EQ(TrimSpace(" \u00A0 "), "");
  // Its last byte is that of a no-break space.
  EXPECT_EQ(TrimSpace("\u00E0"), "\u00E0");
}

TEST(Text, QuotesOneShortLineOfWholeCharacters) {
  EXPECT_EQ(QuotedText("a\nb\xE9"), R"("a\x0ab\xe9")");
  EXPECT_EQ(Excerpt("a\u6C60b", 3), "a...");
  EXPECT_EQ(Excerpt("a\u6C60", 4), "a\u6C60");
  EXPECT_EQ(QuotedText(std::string(1000, 'x')), '"' + std::string(80, 'x') + "...\"");
}

TEST(Text, KnowsUtf8) {
  EXPECT_TRUE(IsUtf8("\n\u0085\u2028\U0001F525"));
  for (const char* text : {"\xE9", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE6\xB1"}) {
    EXPECT_FALSE(IsUtf8(text)) << text;
  }
}

}  // namespace bellows::internal::text_test
