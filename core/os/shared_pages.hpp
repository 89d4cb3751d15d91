// Pages that can appear at several addresses, and in several processes.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace gpumock::core {

// All but bytes() need the machine's lock.
class SharedPages {
 public:
  // By which another process opens them, while the one that gave the name has them open.
  struct Name {
    std::uint64_t token = 0;
    std::int32_t process = 0;
    std::int32_t file = 0;
  };
  // For an API to tell the importer what the pages stand for.
  using Note = std::array<std::byte, 256>;

  // Each gives zeros that take no memory until they are touched. They throw std::bad_alloc.
  static std::shared_ptr<SharedPages> create_for_this_process(std::size_t size);
  static std::shared_ptr<SharedPages> create_for_export(std::size_t size);
  // Each gives null for anything that is not such pages. `file` stays the caller's.
  static std::shared_ptr<SharedPages> open(const Name& name);
  static std::shared_ptr<SharedPages> open(int file);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  std::byte* bytes() const { return bytes_; }
  std::size_t size() const { return size_; }
  // In place of whatever is at `address`. All three are multiples of the page size. Throws
  // std::bad_alloc.
  void show_at(void* address, std::size_t offset, std::size_t size, int protection) const;

  // The rest is only for pages that other processes can open.
  bool is_for_export() const { return file_ >= 0; }
  Name name() const;
  // A descriptor that is the caller's to close; negative if there can be none.
  int new_file() const;
  Note& note() const;
  // The processes that open them are numbered, from 0 for the one that made them.
  std::uint32_t member() const { return member_; }
  bool is_open_in(std::uint32_t member) const;
  bool is_open_elsewhere() const;
  // Whether a process has ended while it had them open.
  bool has_lost_member() const;

  // Whether another process has, or may yet open, any pages that this one has.
  static bool may_have_peer();
  // Whether this process has ever had any that appear twice. It needs no lock.
  static bool were_used();

 private:
  struct Header;

  SharedPages(int file, std::size_t size);
  static std::shared_ptr<SharedPages> join(int file, std::size_t size);
  bool is_locked(off_t first, off_t count) const;

  int file_;
  std::size_t size_;
  Header* header_ = nullptr;
  std::byte* bytes_ = nullptr;
  std::uint32_t member_ = 0;
  pid_t process_;
};

}  // namespace gpumock::core
