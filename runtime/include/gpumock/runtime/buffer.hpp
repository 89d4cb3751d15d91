// Device memory.
#pragma once

#include <cstddef>

#include <gpumock/runtime/context.hpp>

namespace gpumock::rt {

class buffer_slice;

// Untyped device memory. It may be dropped while commands that use it are pending.
class buffer : public detail::object {
 public:
  buffer(const context& owner, std::size_t byte_size);

  context get_context() const;
  std::size_t byte_size() const;
  buffer_slice slice(std::size_t byte_offset, std::size_t byte_size) const;

 private:
  friend detail::access;
  explicit buffer(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

// The bytes that a copy or a fill works on: a whole buffer, or a part of one.
class buffer_slice {
 public:
  buffer_slice(const buffer& whole);
  buffer_slice(const buffer& whole, std::size_t byte_offset, std::size_t byte_size);

  const buffer& get_buffer() const noexcept { return buffer_; }
  std::size_t byte_offset() const noexcept { return byte_offset_; }
  std::size_t byte_size() const noexcept { return byte_size_; }

 private:
  buffer buffer_;
  std::size_t byte_offset_;
  std::size_t byte_size_;
};

}  // namespace gpumock::rt
