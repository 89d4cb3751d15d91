// A kernel argument whose type the caller does not know at compile time.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

struct gpumock_rt_raw_arg;

namespace gpumock::rt {

// A type whose bytes mean the same on a device: no pointer, and no view such as a span.
template <typename T>
concept device_copyable = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                          !std::is_null_pointer_v<T> && !std::ranges::enable_borrowed_range<T>;

namespace detail {
template <typename T>
std::span<const std::byte> bytes_of(const T& value) {
  return {reinterpret_cast<const std::byte*>(std::addressof(value)), sizeof value};
}
}  // namespace detail

// Owns a copy of the bytes, so the source may change or go at once. There must be at least one.
class raw_kernel_arg {
 public:
  raw_kernel_arg(const void* bytes, std::size_t byte_size);
  template <typename T, std::size_t Extent>
  requires device_copyable<std::remove_const_t<T>>
  explicit raw_kernel_arg(std::span<T, Extent> values)
      : raw_kernel_arg(values.data(), values.size_bytes()) {}
  template <device_copyable T>
  explicit raw_kernel_arg(const T& value)
      : bytes_(reinterpret_cast<const char*>(std::addressof(value)), sizeof value) {}

  std::span<const std::byte> bytes() const noexcept { return std::as_bytes(std::span(bytes_)); }

  friend bool operator==(const raw_kernel_arg&, const raw_kernel_arg&) = default;

 private:
  // A string, since it holds a scalar without allocating.
  std::string bytes_;
};

// The argument behind a handle of <gpumock/runtime/raw_kernel_arg.h>, to pass to a launch.
const raw_kernel_arg& unwrap(const gpumock_rt_raw_arg* handle);

}  // namespace gpumock::rt
