// Raises `race` for a command that uses bytes which the host has mapped for writing.
#pragma once

#include "core/order/footprint.hpp"
#include "core/order/task.hpp"

namespace gpumock::core {

class MappedRange : public RefCounted {
 public:
  MappedRange(Ref<Object> owner, const Access& bytes) : owner_(std::move(owner)), bytes_(bytes) {}

  // Call these when the map and unmap commands finish, not when they are enqueued, so that the
  // verdict follows the order of commands.
  void open(SiteId mapped_at);
  void close();
  const Access& bytes() const { return bytes_; }

  // Call this for every command that is not a map or an unmap.
  static void check(const Footprint& footprint, const Task& task) {
    if (open_count_ != 0) check_against_open(footprint, task);
  }
  static void forget_all();

 private:
  static void check_against_open(const Footprint& footprint, const Task& task);
  std::optional<ByteRange> overlap_with(const Access& access) const;

  static std::size_t open_count_;

  Ref<Object> owner_;
  Access bytes_;
  SiteId mapped_at_ = no_site;
  std::uint64_t number_ = 0;
  bool is_closed_ = false;
};

}  // namespace gpumock::core
