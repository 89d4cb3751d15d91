#include "core/report/report_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>

#include "core/config/options.hpp"
#include "core/os/memory_limits.hpp"
#include "core/report/finding_json.hpp"
#include "core/support/escape.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::uint64_t most_findings_of_small_report = 32;
constexpr std::string_view after_last_finding = "\n  ],\n  \"summary\": ";

[[noreturn]] void refuse_report(const std::string& path) {
  const char* why = std::strerror(errno);
  throw InputError(fmt::format("cannot write the report {}: {}", printable(path), why));
}

void write_file(const std::string& path, const std::function<void(std::FILE*)>& write) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(path == standard_output_name
                                                           ? fdopen(dup(STDOUT_FILENO), "w")
                                                           : std::fopen(path.c_str(), "we"),
                                                       std::fclose);
  if (file) write(file.get());
  if (!file || std::ferror(file.get()) != 0 || std::fclose(file.release()) != 0)
    refuse_report(path);
}

std::string nested_text(const Json& json, std::size_t depth) {
  std::string text;
  for (const char letter : json_text(json, 2)) {
    text += letter;
    if (letter == '\n') text.append(2 * depth, ' ');
  }
  return text;
}

std::string finding_text(const Finding& finding) {
  return "\n    " + nested_text(finding_to_json(finding), 2);
}

std::string closing_text(const Json& summary, bool has_findings) {
  return fmt::format("{}{}\n}}\n", after_last_finding.substr(has_findings ? 0 : 3),
                     nested_text(summary, 1));
}

// The file of the `json` option. Its lock keeps the processes that share it from writing at once,
// or an older state over a newer.
class SharedReport {
 public:
  SharedReport() {
    struct stat status {};
    if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    file_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    const struct flock whole_file { .l_type = F_WRLCK };
    TEMP_FAILURE_RETRY(fcntl(file_, F_OFD_SETLKW, &whole_file));
    read_summary();
  }
  SharedReport(const SharedReport&) = delete;
  SharedReport& operator=(const SharedReport&) = delete;
  ~SharedReport() {
    if (file_ >= 0) close(file_);
  }

  // 0 if the file does not end as a report with findings does.
  std::uint64_t findings() const {
    if (!summary_.is_object()) return 0;
    return summary_.value("errors", std::uint64_t{0}) +
           summary_.value("warnings", std::uint64_t{0});
  }

  void rewrite(const Ending& ending = {}) const {
    write_report_file(path_, read_run_report(journal()),
                      {journal().exit_status(ending.exit_status), ending.signal});
  }

  void append(const Finding& finding, bool is_listed) {
    Json& total = summary_[finding.severity == Severity::error ? "errors" : "warnings"];
    total = total.get<std::uint64_t>() + 1;
    const std::string text =
        (is_listed ? "," + finding_text(finding) : "") + closing_text(summary_, true);
    if (pwrite(file_, text.data(), text.size(), end_of_findings_) != std::ssize(text)) {
      refuse_report(path_);
    }
  }

 private:
  void read_summary() {
    std::string tail(1024, '\0');
    const off_t start = std::max<off_t>(lseek(file_, 0, SEEK_END) - std::ssize(tail), 0);
    tail.resize(std::max<ssize_t>(pread(file_, tail.data(), tail.size(), start), 0));
    const std::size_t at = tail.rfind(after_last_finding);
    if (at == std::string::npos) return;
    end_of_findings_ = start + static_cast<off_t>(at);
    tail.erase(0, at + after_last_finding.size());
    summary_ = Json::parse(tail.substr(0, tail.rfind('}')), nullptr, /*allow_exceptions=*/false);
  }

  const std::string& path_ = options().json_file;
  int file_ = -1;
  off_t end_of_findings_ = 0;
  Json summary_;
};

// A report that cannot be written is no reason to fail the program's call.
void with_shared_report(const std::function<void(SharedReport&)>& change) try {
  if (options().json_file.empty() || options().json_file == standard_output_name) return;
  SharedReport report;
  change(report);
} catch (const std::bad_alloc&) {
  print_error("no memory to write the report" + describe_memory_limits());
} catch (const std::exception& error) {
  print_error(error.what());
}

}  // namespace

// One finding at a time, since all of them as JSON may take hundreds of megabytes.
void write_report_file(const std::string& path, const RunReport& report, const Ending& ending) {
  const Json summary = {{"errors", report.errors},
                        {"warnings", report.warnings},
                        {"suppressed", report.suppressed},
                        {"in_baseline", report.in_baseline},
                        {"processes", report.processes},
                        {"calls", report.calls},
                        {"launches", report.launches},
                        {"launches_without_stand_in", report.launches_without_stand_in},
                        {"bytes_copied", report.bytes_copied},
                        {"peak_device_bytes", report.peak_device_bytes},
                        {"exit_status", number_or_null(ending.exit_status)},
                        {"signal", number_or_null(ending.signal)}};
  write_file(path, [&](std::FILE* file) {
    std::fprintf(file, "{\n  \"version\": %d,\n  \"findings\": [", report_format_version);
    for (const Finding& finding : report.findings) {
      if (&finding != report.findings.data()) std::fputc(',', file);
      std::fputs(finding_text(finding).c_str(), file);
    }
    std::fputs(closing_text(summary, !report.findings.empty()).c_str(), file);
  });
}

void write_report_file(const std::string& path, const std::string& text) {
  write_file(path, [&](std::FILE* file) { std::fputs(text.c_str(), file); });
}

void update_report_file(const Ending& ending) {
  with_shared_report([&](const SharedReport& report) { report.rewrite(ending); });
}

void add_to_report_file(const Finding& finding, bool is_in_journal) {
  if (!is_in_journal && finding.severity != Severity::error) return;
  with_shared_report([&](SharedReport& report) {
    if (report.findings() <= most_findings_of_small_report) return report.rewrite();
    report.append(finding, is_in_journal);
  });
}

void note_dismissal_in_report_file() {
  static std::uint64_t still_in_file = 0;
  with_shared_report([&](const SharedReport& report) {
    if (report.findings() > std::max(2 * ++still_in_file, most_findings_of_small_report)) return;
    report.rewrite();
    still_in_file = 0;
  });
}

}  // namespace gpumock::core
