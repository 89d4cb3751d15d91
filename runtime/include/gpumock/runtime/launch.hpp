// The sizes and the arguments of a kernel launch.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <variant>

#include <gpumock/runtime/buffer.hpp>
#include <gpumock/runtime/raw_kernel_arg.hpp>

namespace gpumock::rt {

// A number of work-items in one to three dimensions. Dimension 0 is x, as in the native APIs.
class range {
 public:
  explicit constexpr range(std::size_t x) : sizes_{x, 1, 1}, dimensions_(1) {}
  explicit constexpr range(std::size_t x, std::size_t y) : sizes_{x, y, 1}, dimensions_(2) {}
  explicit constexpr range(std::size_t x, std::size_t y, std::size_t z)
      : sizes_{x, y, z}, dimensions_(3) {}

  constexpr unsigned dimensions() const noexcept { return dimensions_; }
  // Unused dimensions are 1.
  constexpr const std::array<std::size_t, 3>& sizes() const noexcept { return sizes_; }
  constexpr std::size_t operator[](std::size_t dimension) const { return sizes_.at(dimension); }

  friend bool operator==(const range&, const range&) = default;

 private:
  std::array<std::size_t, 3> sizes_;
  unsigned dimensions_;
};

// All the work-items of a launch, and optionally the size of each work-group.
class nd_range {
 public:
  constexpr nd_range(std::size_t global) : global_(global) {}
  constexpr nd_range(const range& global, const std::optional<range>& local = std::nullopt)
      : global_(global), local_(local) {}

  constexpr const range& get_global_range() const noexcept { return global_; }
  constexpr const std::optional<range>& get_local_range() const noexcept { return local_; }

 private:
  range global_;
  std::optional<range> local_;
};

// The argument for a __local parameter. On CUDA and HIP it stands for no parameter, and adds to the
// launch's dynamic shared memory.
struct local_memory {
  std::size_t byte_size = 0;
};

namespace detail {
using argument = std::variant<buffer, local_memory, raw_kernel_arg>;
}

// A buffer, local memory, raw bytes, or a copy of a value.
class kernel_arg {
 public:
  kernel_arg(buffer memory) : value_(std::move(memory)) {}
  kernel_arg(local_memory memory) : value_(memory) {}
  kernel_arg(raw_kernel_arg bytes) : value_(std::move(bytes)) {}
  template <device_copyable T>
  kernel_arg(const T& value) : value_(std::in_place_type<raw_kernel_arg>, value) {}

 private:
  friend detail::access;
  detail::argument value_;
};

}  // namespace gpumock::rt
