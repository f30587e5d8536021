// Splits a stream into rows and cells, whatever its line ends, in UTF-8 or UTF-16. It holds one
// row at a time, and the first few lines, in which the caller looks for the header. It also keeps
// the first error and the warnings, its own and the caller's.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/encoding.h"

namespace bellows::internal {

// Tab comes first, so that a comma never splits a table of one column.
inline constexpr std::string_view kCsvSeparators = "\t,;|";

struct CsvLine {
  std::int64_t number = 0;
  std::string text{};
};

// Without quotes or outer space, and without the empty cells at the end of the row.
using CsvCells = std::vector<std::string>;

class CsvReader {
 public:
  static constexpr std::size_t kHeadLines = 100;

  // `source` names the table in messages. status() tells if it cannot be read.
  CsvReader(std::istream& in, std::string_view source);
  explicit CsvReader(const std::string& path);

  // The first lines that are not blank.
  std::span<const CsvLine> head() const { return head_; }

  // Rows are read from this line of the head on.
  void Start(std::size_t head_index, char separator);

  // Skips blank rows, comments and code fences. False at the end, and if status() is an error.
  bool Next(CsvCells& cells);

  // Where the last row began.
  std::int64_t line() const { return row_line_; }

  // Messages read "SOURCE, line N: text". Line 0 stands for the whole table.
  absl::Status Error(std::int64_t line, std::string_view text,
                     absl::StatusCode code = absl::StatusCode::kInvalidArgument) const;
  // Makes that error the status(), unless there is an earlier one.
  void Fail(std::int64_t line, std::string_view text,
            absl::StatusCode code = absl::StatusCode::kInvalidArgument);
  // Fails at the last row: "`column` is `cell`, but must be `allowed`".
  void Refuse(std::string_view column, std::string_view cell, std::string_view allowed);
  void Warn(std::int64_t line, std::string_view text);

  const absl::Status& status() const { return status_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::string Message(std::int64_t line, std::string_view text) const;
  void ReadHead();
  bool Fill();
  bool ReadLine(CsvLine& line);
  bool NextLine();

  // Gives the next bytes: fewer than asked for only at the end.
  std::function<absl::StatusOr<std::string>(std::size_t)> read_;
  std::string source_;
  absl::Status status_;
  std::vector<std::string> warnings_;
  std::optional<Encoding> encoding_;
  // The start of a character that the last block cut in two.
  std::string undecoded_;
  std::string block_;
  std::size_t offset_ = 0;
  bool after_carriage_return_ = false;
  std::int64_t lines_read_ = 0;
  std::vector<CsvLine> head_;
  std::size_t next_head_ = 0;
  char separator_ = ',';
  CsvLine line_;
  std::int64_t row_line_ = 0;
};

// The cells of one line; none if its quotes do not pair up.
CsvCells SplitCsvLine(std::string_view line, char separator);

// Lower-case words: "Start-Time (ms)" and "startTimeMs" both give start, time, ms.
std::vector<std::string> ColumnWords(std::string_view name);

}  // namespace bellows::internal
