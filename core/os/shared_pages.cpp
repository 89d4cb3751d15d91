// Pages for export are a file in memory: a page of header, and then the bytes. Each process holds a
// lock on the byte with its number, which the system drops however the process ends.
#include "core/os/shared_pages.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <new>
#include <optional>

#include "core/os/guarded_access.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {

struct SharedPages::Header {
  static constexpr std::uint32_t remembered_members = 1024;

  std::uint64_t token;
  std::uint64_t size;
  std::atomic<std::uint32_t> members;
  std::array<std::atomic<bool>, remembered_members> is_present;
  alignas(std::uint64_t) Note note;
};

namespace {

constexpr const char* shared_file_name = "gpumock-shared";

struct OpenSharedPages : std::map<std::uint64_t, std::weak_ptr<SharedPages>> {};  // by token

constinit std::atomic<bool> has_used_shared_pages = false;

// The header is the last page, since a program may map the descriptor itself.
std::size_t with_header(std::size_t size) { return round_up(size, page_size()) + page_size(); }

off_t header_offset(std::size_t size) { return static_cast<off_t>(round_up(size, page_size())); }

std::string path_of_own_file(int file) { return fmt::format("/proc/self/fd/{}", file); }

// A wild name or descriptor must not open some other file, or a device.
int open_if_shared_file(const std::string& path) {
  std::error_code error;
  const std::string target = std::filesystem::read_symlink(path, error);
  if (!target.starts_with(fmt::format("/memfd:{} ", shared_file_name))) return -1;
  return ::open(path.c_str(), O_RDWR | O_CLOEXEC);
}

struct HeaderStart {
  std::uint64_t token;
  std::uint64_t size;
};

std::optional<HeaderStart> read_header_start(int file) {
  HeaderStart start{};
  struct stat status {};
  if (fstat(file, &status) != 0 ||
      pread(file, &start, sizeof start, status.st_size - static_cast<off_t>(page_size())) !=
          sizeof start)
    return std::nullopt;
  return start;
}

}  // namespace

SharedPages::SharedPages(int file, std::size_t size)
    : file_(file), size_(size), process_(getpid()) {
  void* memory = mmap(nullptr, with_header(size), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  if (memory == MAP_FAILED) {
    if (file >= 0) close(file);
    throw std::bad_alloc();
  }
  bytes_ = static_cast<std::byte*>(memory);
  header_ = reinterpret_cast<Header*>(bytes_ + header_offset(size));
  has_used_shared_pages = true;
}

SharedPages::~SharedPages() {
  if (is_for_export()) {
    if (process_ == getpid() && member_ < Header::remembered_members)
      header_->is_present[member_] = false;
    auto& all = immortal<OpenSharedPages>();
    if (const auto own = all.find(header_->token); own != all.end() && own->second.expired())
      all.erase(own);
    close(file_);
  }
  munmap(bytes_, with_header(size_));
}

std::shared_ptr<SharedPages> SharedPages::create_for_this_process(std::size_t size) {
  return std::shared_ptr<SharedPages>(new SharedPages(-1, size));
}

std::shared_ptr<SharedPages> SharedPages::create_for_export(std::size_t size) {
  // A file that grows beyond the limit would get the process killed.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  HeaderStart start{.size = size};
  const int file =
      with_header(size) > limit.rlim_cur ? -1 : memfd_create(shared_file_name, MFD_CLOEXEC);
  if (file < 0) throw std::bad_alloc();
  if (getrandom(&start.token, sizeof start.token, 0) < 0 ||
      ftruncate(file, static_cast<off_t>(with_header(size))) != 0 ||
      pwrite(file, &start, sizeof start, header_offset(size)) < 0) {
    close(file);
    throw std::bad_alloc();
  }
  return join(file, size);
}

std::shared_ptr<SharedPages> SharedPages::join(int file, std::size_t size) {
  std::shared_ptr<SharedPages> pages(new SharedPages(file, size));
  Header& header = *pages->header_;
  pages->member_ = header.members++;
  struct flock lock {
    .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = pages->member_, .l_len = 1
  };
  if (fcntl(file, F_OFD_SETLK, &lock) != 0) throw std::bad_alloc();
  if (pages->member_ < Header::remembered_members) header.is_present[pages->member_] = true;
  immortal<OpenSharedPages>()[header.token] = pages;
  return pages;
}

std::shared_ptr<SharedPages> SharedPages::open(int file) {
  // A duplicate would share its locks with the descriptor that the application passes around.
  const int own = open_if_shared_file(path_of_own_file(file));
  if (own < 0) return nullptr;
  const std::optional<HeaderStart> start = read_header_start(own);
  const auto& all = immortal<OpenSharedPages>();
  const auto known = start ? all.find(start->token) : all.end();
  auto pages = known == all.end() ? nullptr : known->second.lock();
  if (start && (!pages || pages->process_ != getpid())) return join(own, start->size);
  close(own);
  return pages;
}

std::shared_ptr<SharedPages> SharedPages::open(const Name& name) {
  const int file = open_if_shared_file(fmt::format("/proc/{}/fd/{}", name.process, name.file));
  if (file < 0) return nullptr;
  const std::optional<HeaderStart> start = read_header_start(file);
  auto pages = start && start->token == name.token ? open(file) : nullptr;
  close(file);
  return pages;
}

void SharedPages::show_at(void* address, std::size_t offset, std::size_t size,
                          int protection) const {
  // With an old size of 0, this maps the same pages again, and needs no descriptor.
  if (mremap(bytes_ + offset, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED ||
      mprotect(address, size, protection) != 0)
    throw std::bad_alloc();
}

SharedPages::Name SharedPages::name() const { return {header_->token, getpid(), file_}; }

int SharedPages::new_file() const { return open_if_shared_file(path_of_own_file(file_)); }

SharedPages::Note& SharedPages::note() const { return header_->note; }

bool SharedPages::is_locked(off_t first, off_t count) const {
  struct flock lock {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = count
  };
  return fcntl(file_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool SharedPages::is_open_in(std::uint32_t member) const {
  return member == member_ || is_locked(member, 1);
}

bool SharedPages::is_open_elsewhere() const { return is_locked(0, 0); }

bool SharedPages::has_lost_member() const {
  const std::uint32_t members = std::min(header_->members.load(), Header::remembered_members);
  for (std::uint32_t member = 0; member < members; ++member) {
    // One that leaves in between has cleared its flag first.
    if (header_->is_present[member] && !is_open_in(member) && header_->is_present[member])
      return true;
  }
  return false;
}

bool SharedPages::may_have_peer() {
  return std::ranges::any_of(immortal<OpenSharedPages>(), [](const auto& entry) {
    const auto pages = entry.second.lock();
    return pages && (pages->header_->members == 1 || pages->is_open_elsewhere());
  });
}

bool SharedPages::were_used() { return has_used_shared_pages.load(std::memory_order_relaxed); }

}  // namespace gpumock::core
