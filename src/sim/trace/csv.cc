#include "sim/trace/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <istream>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "bellows/model/cause.h"
#include "bellows/model/explain.h"
#include "bellows/sim/trace.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kCsvBlockBytes = std::size_t{64} * 1024;
constexpr std::string_view kCsvByteOrderMark = "\xEF\xBB\xBF";

std::string_view TrimCsvSpace(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

// Reads up to and including the closing quote.
template <typename MoreLines>
bool TakeQuotedCell(std::string_view& rest, std::string& cell, MoreLines& more_lines) {
  while (true) {
    const std::size_t quote = rest.find('"');
    cell += rest.substr(0, quote);
    if (quote == std::string_view::npos) {
      if (!more_lines(rest)) return false;
      cell += '\n';
      continue;
    }
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) return true;
    cell += '"';
    rest.remove_prefix(1);
  }
}

// `more_lines` replaces its argument with the next line, for a cell that holds a line break.
template <typename MoreLines>
bool SplitCsvRow(std::string_view rest, char separator, CsvCells& cells, MoreLines more_lines) {
  cells.clear();
  while (true) {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    std::string& cell = cells.emplace_back();
    const bool quoted = rest.starts_with('"');
    if (quoted) {
      rest.remove_prefix(1);
      if (!TakeQuotedCell(rest, cell, more_lines)) return false;
    }
    const std::size_t end = rest.find(separator);
    const std::string_view plain = TrimCsvSpace(rest.substr(0, end));
    if (quoted && !plain.empty()) return false;
    cell = quoted ? std::string(TrimCsvSpace(cell)) : std::string(plain);
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

void AppendCodePoint(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned trailing = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned i = trailing; i-- > 0;) out += static_cast<char>(0x80U | ((code >> (6 * i)) & 63U));
}

}  // namespace

CsvReader::CsvReader(std::istream& in, std::string_view source)
    : in_(in), source_(Printable(source)) {
  std::size_t bytes = 0;
  while (head_.size() < kHeadLines && bytes < sim::kMaxRowBytes && ReadLine(line_)) {
    bytes += line_.text.size();
    if (!TrimCsvSpace(line_.text).empty()) head_.push_back(line_);
  }
  if (status_.ok() && head_.empty()) status_ = Error(0, "the file is empty");
}

void CsvReader::Start(std::size_t head_index, char separator) {
  next_head_ = head_index;
  separator_ = separator;
}

bool CsvReader::Next(CsvCells& cells) {
  while (NextLine()) {
    if (line_.text.starts_with("```") || line_.text.starts_with("# ")) continue;
    row_line_ = line_.number;
    std::size_t bytes = line_.text.size();
    const bool split = SplitCsvRow(line_.text, separator_, cells, [&](std::string_view& rest) {
      if (!NextLine()) return false;
      rest = line_.text;
      bytes += rest.size() + 1;
      return bytes <= sim::kMaxRowBytes;
    });
    if (!split) {
      status_.Update(Error(row_line_, "a quote opens a cell, but none closes it at its end"));
      return false;
    }
    if (!cells.empty()) return true;
  }
  return false;
}

std::string CsvReader::Message(std::int64_t line, std::string_view text) const {
  if (line == 0) return fmt::format("{}: {}", source_, text);
  return fmt::format("{}, line {}: {}", source_, line, text);
}

absl::Status CsvReader::Error(std::int64_t line, std::string_view text,
                              absl::StatusCode code) const {
  return {code, Message(line, text)};
}

bool CsvReader::Fill() {
  block_.resize(kCsvBlockBytes);
  in_.read(block_.data(), static_cast<std::streamsize>(block_.size()));
  block_.resize(static_cast<std::size_t>(in_.gcount()));
  offset_ = 0;
  if (in_.bad()) status_ = Error(0, "reading failed", absl::StatusCode::kDataLoss);
  if (encoding_ == Encoding::kUnknown) DetectEncoding();
  if (encoding_ != Encoding::kBytes) DecodeUtf16();
  return status_.ok() && !block_.empty();
}

void CsvReader::DetectEncoding() {
  const auto starts_with_zero_at = [&](std::size_t i) {
    return block_.size() >= 4 && block_[i] == 0 && block_[i + 2] == 0 && block_[1 - i] != 0;
  };
  encoding_ = Encoding::kBytes;
  if (block_.starts_with("\xFF\xFE") || starts_with_zero_at(1)) encoding_ = Encoding::kUtf16Little;
  if (block_.starts_with("\xFE\xFF") || starts_with_zero_at(0)) encoding_ = Encoding::kUtf16Big;
  if (block_.starts_with("\x1F\x8B")) {
    status_ = Error(0, "the file is compressed with gzip; unpack it first");
  } else if (block_.starts_with("PK\x03\x04")) {
    status_ = Error(0, "the file is a workbook or a zip archive; save the table as CSV");
  }
}

void CsvReader::DecodeUtf16() {
  const std::size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  std::string text;
  for (std::size_t i = 0; i + 1 < block_.size(); i += 2) {
    const auto byte = [&](std::size_t at) -> char32_t {
      return static_cast<unsigned char>(block_[i + at]);
    };
    const char32_t unit = byte(high) << 8U | byte(1 - high);
    if ((unit & 0xFC00U) == 0xD800) {
      high_surrogate_ = unit & 0x3FFU;
    } else if ((unit & 0xFC00U) == 0xDC00) {
      AppendCodePoint(0x10000 + (high_surrogate_ << 10U | (unit & 0x3FFU)), text);
    } else {
      AppendCodePoint(unit, text);
    }
  }
  block_ = std::move(text);
}

bool CsvReader::ReadLine(CsvLine& line) {
  line.text.clear();
  line.number = ++lines_read_;
  bool ended = false;
  while (!ended && status_.ok() && (offset_ < block_.size() || Fill())) {
    if (std::exchange(after_carriage_return_, false) && block_[offset_] == '\n') ++offset_;
    std::size_t end = offset_;
    while (end < block_.size() && block_[end] != '\n' && block_[end] != '\r') ++end;
    line.text.append(block_, offset_, end - offset_);
    ended = end < block_.size();
    after_carriage_return_ = ended && block_[end] == '\r';
    offset_ = end + 1;
    if (line.text.size() > sim::kMaxRowBytes) {
      status_ =
          Error(line.number,
                fmt::format("the line is longer than the limit of {} bytes", sim::kMaxRowBytes),
                absl::StatusCode::kOutOfRange);
    }
  }
  if (line.text.find('\0') != std::string::npos) {
    status_.Update(Error(line.number, "there is a zero byte, so this is not a text table"));
  }
  if (line.text.starts_with(kCsvByteOrderMark)) line.text.erase(0, kCsvByteOrderMark.size());
  return status_.ok() && (ended || !line.text.empty());
}

bool CsvReader::NextLine() {
  if (next_head_ >= head_.size()) return ReadLine(line_);
  line_ = head_[next_head_++];
  return status_.ok();
}

CsvCells SplitCsvLine(std::string_view line, char separator) {
  CsvCells cells;
  if (!SplitCsvRow(line, separator, cells, [](std::string_view&) { return false; })) cells.clear();
  return cells;
}

std::vector<std::string> ColumnWords(std::string_view name) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  const auto in_word = [](unsigned char c) { return absl::ascii_isalnum(c) || c >= 0x80; };
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool hump = absl::ascii_isupper(byte) && absl::ascii_islower(previous);
    if (in_word(byte)) {
      if (!in_word(previous) || hump) words.emplace_back();
      words.back() += absl::ascii_tolower(byte);
    }
    previous = byte;
  }
  return words;
}

std::string QuotedCell(std::string_view text) {
  const ShortName cut(text);
  return fmt::format("\"{}{}\"", Printable(cut.view()), cut.view() == text ? "" : "...");
}

absl::StatusOr<std::ifstream> OpenTable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    return absl::InvalidArgumentError(fmt::format("{}: is a folder, not a file", Printable(path)));
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    return absl::NotFoundError(
        fmt::format("{}: {}", Printable(path), std::generic_category().message(errno)));
  }
  return file;
}

}  // namespace bellows::internal
