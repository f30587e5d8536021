#include "sim/trace/csv.h"

#include <fmt/core.h>

#include <istream>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"
#include "bellows/sim/trace.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kCsvBlockBytes = std::size_t{64} * 1024;

// Reads up to and including the closing quote.
template <typename MoreLines>
bool TakeQuotedText(std::string_view& rest, std::string& cell, MoreLines& more_lines) {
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
      if (!TakeQuotedText(rest, cell, more_lines)) return false;
    }
    const std::size_t end = rest.find(separator);
    const std::string_view plain = TrimSpace(rest.substr(0, end));
    if (quoted && !plain.empty()) return false;
    cell = quoted ? std::string(TrimSpace(cell)) : std::string(plain);
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

}  // namespace

CsvReader::CsvReader(std::istream& in, std::string_view source) : source_(Printable(source)) {
  read_ = [&in](std::size_t most_bytes) -> absl::StatusOr<std::string> {
    std::string bytes(most_bytes, '\0');
    in.read(bytes.data(), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(in.gcount()));
    if (in.bad()) return absl::DataLossError("reading failed");
    return bytes;
  };
  ReadHead();
}

CsvReader::CsvReader(const std::string& path) : source_(Printable(path)) {
  const auto file = std::make_shared<absl::StatusOr<File>>(File::Open(path));
  read_ = [file](std::size_t most_bytes) {
    return file->ok() ? (*file)->Read(most_bytes) : file->status();
  };
  ReadHead();
}

void CsvReader::ReadHead() {
  std::size_t bytes = 0;
  while (head_.size() < kHeadLines && bytes < sim::kMaxRowBytes && ReadLine(line_)) {
    bytes += line_.text.size();
    if (!TrimSpace(line_.text).empty()) head_.push_back(line_);
  }
  if (head_.empty()) Fail(0, "the file is empty");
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
      Fail(row_line_, "a quote opens a cell, but none closes it at its end");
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

void CsvReader::Fail(std::int64_t line, std::string_view text, absl::StatusCode code) {
  status_.Update(Error(line, text, code));
}

void CsvReader::Refuse(std::string_view column, std::string_view cell, std::string_view allowed) {
  Fail(row_line_, fmt::format("{} is {}, but must be {}", column,
                              cell.empty() ? "empty" : QuotedText(cell), allowed));
}

void CsvReader::Warn(std::int64_t line, std::string_view text) {
  warnings_.push_back(Message(line, text));
}

bool CsvReader::Fill() {
  absl::StatusOr<std::string> block = read_(kCsvBlockBytes);
  if (block.ok() && !encoding_) {
    encoding_ = EncodingOf(*block);
    if (block->starts_with("\x1F\x8B")) {
      Fail(0, "the file is compressed with gzip; unpack it first");
    } else if (block->starts_with("PK\x03\x04")) {
      Fail(0, "the file is a workbook or a zip archive; save the table as CSV");
    }
  }
  if (block.ok() && block->empty() && !undecoded_.empty()) {
    Fail(0, "the file is in UTF-16, but ends within a character, so it was cut off");
  } else if (block.ok()) {
    const std::string bytes = undecoded_ + *block;
    std::string_view rest = bytes;
    block = TakeText(rest, *encoding_);
    undecoded_ = rest;
  }
  status_.Update(Prefixed(source_, block.status()));
  block_ = std::move(block).value_or("");
  offset_ = 0;
  return status_.ok() && !block_.empty();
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
      Fail(line.number,
           fmt::format("the line is longer than the limit of {} bytes", sim::kMaxRowBytes),
           absl::StatusCode::kOutOfRange);
    }
  }
  if (line.text.find('\0') != std::string::npos) {
    Fail(line.number, "there is a zero byte, so this is not a text table");
  }
  if (line.text.starts_with(kByteOrderMark)) line.text.erase(0, kByteOrderMark.size());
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

}  // namespace bellows::internal
