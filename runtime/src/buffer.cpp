#include "access.hpp"

namespace gpumock::rt {
namespace {

buffer create_checked_buffer(const context& owner, std::size_t byte_size) {
  if (byte_size == 0) throw exception(errc::invalid, "a buffer cannot have 0 bytes");
  return driver_of(owner).create_buffer(owner, byte_size);
}

}  // namespace

buffer::buffer(const context& owner, std::size_t byte_size)
    : buffer(create_checked_buffer(owner, byte_size)) {}

context buffer::get_context() const { return detail::info(*this).owner; }
std::size_t buffer::byte_size() const { return detail::info(*this).byte_size; }

buffer_slice buffer::slice(std::size_t byte_offset, std::size_t byte_size) const {
  return {*this, byte_offset, byte_size};
}

buffer_slice::buffer_slice(const buffer& whole) : buffer_slice(whole, 0, whole.byte_size()) {}

buffer_slice::buffer_slice(const buffer& whole, std::size_t byte_offset, std::size_t byte_size)
    : buffer_(whole), byte_offset_(byte_offset), byte_size_(byte_size) {
  const std::size_t limit = whole.byte_size();
  if (byte_offset > limit || byte_size > limit - byte_offset) {
    throw exception(errc::invalid, std::to_string(byte_size) + " bytes at offset " +
                                       std::to_string(byte_offset) + " leave a buffer of " +
                                       std::to_string(limit) + " bytes");
  }
}

}  // namespace gpumock::rt
