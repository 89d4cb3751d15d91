#include "core/report/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

// The records lie behind an index, so a writer that dies half way hides no other writer's.
struct Journal::Header {
  static constexpr std::uint64_t expected_magic = 0x316b636f6d757067;
  static constexpr std::size_t max_records = 65'536;

  std::uint64_t magic;
  Counters counters;
  // An atomic addition would take a tenth of a call's time, so processes count apart while they
  // can.
  Counter counting_processes;
  std::array<Counter, 256> calls_of_process;
  Counter calls_of_later_processes;
  Counter records;
  Counter text_bytes;
  pid_t first_process;
  std::atomic<int> exit_status_plus_one;
};

struct Journal::Record {
  Counter count;
  std::uint64_t text_offset;
  std::uint64_t text_size;
};

namespace {

// Only the pages that are written take memory.
constexpr std::size_t journal_bytes = std::size_t{256} << 20;
constexpr std::size_t journal_text_start = std::size_t{2} << 20;

void* map_journal(int file) {
  const int flags = MAP_SHARED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
  void* memory = mmap(nullptr, journal_bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

void* map_if_journal(int file, std::uint64_t expected_magic) {
  struct stat status {};
  std::uint64_t magic = 0;
  const bool is_journal = fstat(file, &status) == 0 && status.st_size == journal_bytes &&
                          pread(file, &magic, sizeof magic, 0) == sizeof magic &&
                          magic == expected_magic;
  return is_journal ? map_journal(file) : nullptr;
}

// Empty if the variables name no file.
std::string name_for_output_files() {
  std::string paths;
  for (const char* variable : {"GPUMOCK_JSON", "GPUMOCK_TRACE"}) {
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

struct OwnJournal {
  Journal opened = Journal::open_from_environment();
};

Journal& own_journal() { return immortal<OwnJournal>().opened; }

}  // namespace

Journal Journal::create(const char* name) {
  int file = name ? memfd_create(name, 0) : -1;
  // The program would print into it.
  if (file >= 0 && file <= STDERR_FILENO) {
    ::close(std::exchange(file, fcntl(file, F_DUPFD, STDERR_FILENO + 1)));
  }
  void* memory = !name || ftruncate(file, journal_bytes) == 0 ? map_journal(file) : nullptr;
  if (!memory) throw std::system_error(errno, std::generic_category(), "cannot make the journal");
  static_cast<Header*>(memory)->magic = Header::expected_magic;
  return {memory, file};
}

Journal Journal::create_shared() { return create("gpumock-journal"); }

std::optional<Journal> Journal::join(const std::string& path, int inherited_file) {
  // A child may have closed the inherited descriptor, or be unable to see its parent in /proc.
  void* memory = map_if_journal(inherited_file, Header::expected_magic);
  if (const int file = memory ? -1 : open(path.c_str(), O_RDWR | O_CLOEXEC); file >= 0) {
    memory = map_if_journal(file, Header::expected_magic);
    ::close(file);
  }
  if (!memory) return std::nullopt;
  return Journal(memory, -1, /*is_inherited=*/true);
}

Journal Journal::open_from_environment() {
  if (const char* path = std::getenv(variable)) {
    const auto inherited = static_cast<int>(parse_unsigned(base_name(path)).value_or(-1));
    if (const auto joined = join(path, inherited)) return *joined;
  }
  const std::string name = name_for_output_files();
  if (!name.empty()) {
    if (const auto joined = join(memory_file_among_ancestors(name), -1)) return *joined;
  }
  const Journal created = create(name.empty() ? nullptr : name.c_str());
  created.header_->first_process = getpid();
  return created;
}

void Journal::close() const {
  munmap(header_, journal_bytes);
  if (file_ >= 0) ::close(file_);
}

std::string Journal::path() const { return fmt::format("/proc/{}/fd/{}", holder_, file_); }

std::optional<int> Journal::exit_status(std::optional<int> own) const {
  if (header_->first_process == 0) return own;
  if (own && getpid() == header_->first_process) header_->exit_status_plus_one = *own + 1;
  const int stored = header_->exit_status_plus_one;
  return stored == 0 ? std::nullopt : std::optional(stored - 1);
}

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

std::uint64_t Journal::calls() const {
  std::uint64_t sum = header_->calls_of_later_processes;
  for (const Counter& counter : header_->calls_of_process) sum += counter;
  return sum;
}

Journal::Counter* Journal::append(std::string_view text) const {
  static_assert(sizeof(Header) + Header::max_records * sizeof(Record) <= journal_text_start);
  const std::uint64_t index = header_->records++;
  const std::uint64_t offset = journal_text_start + header_->text_bytes.fetch_add(text.size());
  if (index >= Header::max_records || !fits_within(offset, text.size(), journal_bytes)) {
    return nullptr;
  }
  std::memcpy(reinterpret_cast<char*>(header_) + offset, text.data(), text.size());
  Record& record = reinterpret_cast<Record*>(header_ + 1)[index];
  record.text_offset = offset;
  record.text_size = text.size();
  return &record.count;
}

std::vector<Journal::Entry> Journal::entries() const {
  std::vector<Entry> entries;
  const std::size_t records = std::min<std::size_t>(header_->records, Header::max_records);
  for (std::size_t index = 0; index < records; ++index) {
    const Record& record = reinterpret_cast<const Record*>(header_ + 1)[index];
    const std::uint64_t count = record.count;
    if (count == 0 || !fits_within(record.text_offset, record.text_size, journal_bytes)) continue;
    const char* text = reinterpret_cast<const char*>(header_) + record.text_offset;
    entries.push_back({{text, record.text_size}, count});
  }
  return entries;
}

const Journal& journal() { return own_journal(); }

void switch_journal(const Journal& other) {
  own_journal() = other;
  own_journal().forget_own_counter();
}

}  // namespace gpumock::core
