#include "core/report/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/os/descriptors.hpp"
#include "core/os/memory_limits.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

// The texts lie behind an index, so a writer that dies half way hides no other writer's.
struct Journal::Header {
  static constexpr std::size_t max_records = 65'536;

  struct Record {
    Counter count;
    Extent text;
  };

  std::uint64_t magic;
  Counters counters;
  // An atomic addition would take a tenth of a call's time, so processes count apart while they
  // can.
  Counter counting_processes;
  std::array<Counter, 256> calls_of_process;
  Counter calls_of_later_processes;
  Counter record_count;
  Counter text_bytes;
  pid_t first_process;
  std::atomic<int> exit_status_plus_one;
  std::pair<dev_t, ino_t> first_standard_error;
  std::array<Record, max_records> records;
  std::array<std::atomic<bool>, max_records> is_unseen;
};

namespace {

constexpr std::uint64_t journal_magic = 0x336b636f6d757067;
// Only the pages that are written take memory.
constexpr std::size_t max_journal_bytes = std::size_t{1} << 30;
constexpr std::size_t journal_page_bytes = std::size_t{1} << 16;  // no system's are larger
constexpr std::size_t journal_text_start = 18 * journal_page_bytes;
constexpr int no_journal_status = 2;

[[noreturn]] void refuse_journal(const std::string& limits) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot open the journal" + limits);
}

int new_journal_file(const std::string& name) {
  // A file that grows beyond the limit would get the process killed.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const auto size = static_cast<off_t>(std::min<rlim_t>(limit.rlim_cur, max_journal_bytes));
  if (size < static_cast<off_t>(journal_text_start + journal_page_bytes)) {
    errno = EFBIG;
    refuse_journal(fmt::format(", under a limit of {} (ulimit -f)", counted(size, "byte")));
  }
  const int file = moved_above_standard_error(memfd_create(name.c_str(), 0));
  if (file < 0 || ftruncate(file, size) != 0 ||
      pwrite(file, &journal_magic, sizeof journal_magic, 0) < 0) {
    refuse_journal("");
  }
  return file;
}

std::pair<dev_t, ino_t> file_behind(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return {status.st_dev, status.st_ino};
}

bool is_journal_file(int file) {
  std::uint64_t magic = 0;
  return pread(file, &magic, sizeof magic, 0) == sizeof magic && magic == journal_magic;
}

// A child may have closed the inherited descriptor, or be unable to see its parent in /proc.
std::optional<int> open_journal_file(const std::string& path, int inherited_file) {
  const int file = is_journal_file(inherited_file) ? fcntl(inherited_file, F_DUPFD_CLOEXEC, 0)
                                                   : open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (is_journal_file(file)) return file;
  if (file >= 0) close(file);
  return std::nullopt;
}

void* map_journal_part(int file, std::size_t offset, std::size_t size) {
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
  if (memory == MAP_FAILED) refuse_journal(describe_memory_limits());
  return memory;
}

// Empty if the variables name no file. The last is for a test runner that has none to name.
std::string name_for_shared_files() {
  std::string paths;
  for (const char* variable : {"GPUMOCK_JSON", "GPUMOCK_SARIF", "GPUMOCK_TRACE", "GPUMOCK_SUPPRESS",
                               "GPUMOCK_BASELINE", "GPUMOCK_RUN"}) {
    const char* value = std::getenv(variable);
    std::error_code error;
    if (value && *value != '\0')
      paths += std::filesystem::absolute(value, error).lexically_normal();
  }
  return paths.empty() ? "" : fmt::format("gpumock-journal-{:x}", std::hash<std::string>{}(paths));
}

pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  pid_t parent = 0;
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) parent = static_cast<pid_t>(std::strtol(&line[5], nullptr, 10));
  }
  return parent;
}

// A variable cannot point to it: setting one is unsafe in a program that has threads, and those
// that start others often pass on a copy of the environment, and close descriptors.
std::string memory_file_among_ancestors(const std::string& name) {
  const std::string target = fmt::format("/memfd:{} (deleted)", name);
  for (pid_t process = getpid(); process > 0; process = parent_of(process)) {
    std::error_code error;
    std::filesystem::directory_iterator file(fmt::format("/proc/{}/fd", process), error);
    for (; !error && file != end(file); file.increment(error)) {
      std::error_code closed;
      if (read_symlink(file->path(), closed) == target) return file->path();
    }
  }
  return {};
}

const Journal* open_own_journal() noexcept try {
  return new Journal(Journal::open_from_environment());
} catch (const std::exception& error) {
  print_error(error.what());
  _exit(no_journal_status);
}

struct OwnJournal {
  const Journal* first = open_own_journal();  // which leak checkers must still be able to reach
  const Journal* current = first;
};

}  // namespace

Journal::Journal(int file, Origin origin)
    : header_(static_cast<Header*>(map_journal_part(file, 0, journal_text_start))),
      texts_(static_cast<char*>(map_journal_part(file, journal_text_start, journal_page_bytes)),
             journal_page_bytes),
      text_capacity_(lseek(file, 0, SEEK_END) - journal_text_start),
      file_(file),
      origin_(origin) {
  static_assert(sizeof(Header) <= journal_text_start);
  if (origin != Origin::inherited) header_->first_standard_error = file_behind(STDERR_FILENO);
  if (origin == Origin::named_process || origin == Origin::lone_process) {
    header_->first_process = getpid();
  }
  if (origin == Origin::inherited || origin == Origin::lone_process)
    close(std::exchange(file_, -1));
}

Journal::~Journal() {
  munmap(header_, journal_text_start);
  munmap(texts_.data(), texts_.size());
  if (file_ >= 0) close(file_);
}

Journal Journal::create_shared() { return {new_journal_file("gpumock-journal"), Origin::run}; }

Journal Journal::open_from_environment() {
  if (const char* path = std::getenv(variable)) {
    const auto inherited = static_cast<int>(parse_unsigned(base_name(path)).value_or(-1));
    if (const auto file = open_journal_file(path, inherited)) return {*file, Origin::inherited};
  }
  const std::string name = name_for_shared_files();
  if (name.empty()) return {new_journal_file("gpumock-journal"), Origin::lone_process};
  if (const auto file = open_journal_file(memory_file_among_ancestors(name), -1)) {
    return {*file, Origin::inherited};
  }
  return {new_journal_file(name), Origin::named_process};
}

std::string Journal::path() const { return fmt::format("/proc/{}/fd/{}", holder_, file_); }

std::optional<int> Journal::exit_status(std::optional<int> own) const {
  if (header_->first_process == 0) return own;
  if (own && getpid() == header_->first_process) header_->exit_status_plus_one = *own + 1;
  const int stored = header_->exit_status_plus_one;
  return stored == 0 ? std::nullopt : std::optional(stored - 1);
}

bool Journal::is_closed_by_this_process() const { return header_->first_process == getpid(); }

Journal::Counters& Journal::counters() const { return header_->counters; }

void Journal::count_call() const {
  Counter* shared = &header_->calls_of_later_processes;
  if (!own_calls_) [[unlikely]] {
    const std::uint64_t index = header_->counting_processes++;
    auto& counters = header_->calls_of_process;
    own_calls_ = index < counters.size() ? &counters[index] : shared;
  }
  if (own_calls_ == shared) {
    ++*shared;
  } else {
    own_calls_->store(own_calls_->load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
}

void Journal::add_calls(std::uint64_t count) const { header_->calls_of_later_processes += count; }

std::uint64_t Journal::calls() const {
  std::uint64_t sum = header_->calls_of_later_processes;
  for (const Counter& counter : header_->calls_of_process) sum += counter;
  return sum;
}

// mremap needs no descriptor, and the program may have closed them all.
bool Journal::map_texts_up_to(std::uint64_t end) const {
  if (end <= texts_.size()) return true;
  const std::size_t size = round_up(end + end / 8, journal_page_bytes);
  void* memory = mremap(texts_.data(), texts_.size(), size, MREMAP_MAYMOVE);
  if (memory != MAP_FAILED) texts_ = {static_cast<char*>(memory), size};
  return memory != MAP_FAILED;
}

Journal::Extent Journal::store(std::string_view text) const {
  const std::uint64_t offset = header_->text_bytes.fetch_add(text.size());
  if (!fits_within(offset, text.size(), text_capacity_) || !map_texts_up_to(offset + text.size())) {
    return {};
  }
  std::ranges::copy(text, &texts_[offset]);
  return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(text.size())};
}

Journal::Counter* Journal::append(std::string_view text) const {
  const Extent extent = header_->record_count < Header::max_records ? store(text) : Extent{};
  if (extent.size == 0) return nullptr;
  const std::uint64_t index = header_->record_count++;
  if (index >= Header::max_records) return nullptr;
  header_->records[index].text = extent;
  return &header_->records[index].count;
}

void Journal::set_unseen(const Counter* count, bool is_unseen) const {
  const std::size_t index = (reinterpret_cast<std::uintptr_t>(count) -
                             reinterpret_cast<std::uintptr_t>(header_->records.data())) /
                            sizeof(Header::Record);
  // It may be null, or of the journal that a forked child has left.
  if (index < Header::max_records) header_->is_unseen[index] = is_unseen;
}

bool Journal::is_first_standard_error(int descriptor) const {
  return file_behind(descriptor) == header_->first_standard_error;
}

std::size_t Journal::map_texts_of_records() const {
  // Read first, so that the texts of all these records are among those that are mapped.
  const std::size_t records = std::min<std::size_t>(header_->record_count, Header::max_records);
  if (!map_texts_up_to(std::min(header_->text_bytes.load(), text_capacity_))) {
    refuse_journal(describe_memory_limits());
  }
  return records;
}

std::vector<Journal::Entry> Journal::entries() const {
  const std::size_t records = map_texts_of_records();
  std::vector<Entry> entries;
  for (std::size_t index = 0; index < records; ++index) {
    const Header::Record& record = header_->records[index];
    if (const std::uint64_t count = record.count)
      entries.push_back({text_at(record.text), count, header_->is_unseen[index]});
  }
  return entries;
}

std::vector<std::string_view> Journal::texts_from(std::size_t first) const {
  const std::size_t records = map_texts_of_records();
  std::vector<std::string_view> texts;
  for (std::size_t index = first; index < records; ++index)
    texts.push_back(text_at(header_->records[index].text));
  return texts;
}

std::string_view Journal::text_at(Extent extent) const {
  if (!fits_within(extent.offset, extent.size, std::min(texts_.size(), text_capacity_))) return {};
  return {texts_.data() + extent.offset, extent.size};
}

const Journal& journal() { return *immortal<OwnJournal>().current; }

void switch_journal(const Journal& other) { immortal<OwnJournal>().current = &other; }

}  // namespace gpumock::core
