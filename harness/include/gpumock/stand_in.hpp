// C++ functions that run in place of kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpumock/control.h>

namespace gpumock {

struct Launch {
  std::string kernel;
  unsigned dimensions = 1;
  std::array<std::size_t, 3> global_size{};  // in work-items; unused dimensions are 1
  std::array<std::size_t, 3> local_size{};
  std::array<std::size_t, 3> global_offset{};
  std::vector<std::vector<std::byte>> arguments;  // as passed; empty for local memory
  std::string source_name;       // "scale<float>" for a mangled kernel; otherwise its name
  std::size_t shared_bytes = 0;  // CUDA's dynamic shared memory

  std::array<std::size_t, 3> grid_size() const;  // in groups
  std::size_t work_items() const { return global_size[0] * global_size[1] * global_size[2]; }
};

std::ostream& operator<<(std::ostream& out, const Launch& launch);

// The parameter type for a __local argument.
struct LocalMemory {
  std::size_t size = 0;
};

// The test's launches that have run, with or without a stand-in, oldest first.
std::vector<Launch> launches();

namespace detail {
using StandInBody = std::function<void(const Launch&, const gpumock_launch&)>;
void set_stand_in(const std::string& kernel, std::size_t parameters, StandInBody body);
void let_stand_in_wait(const std::string& kernel);

// These throw if the kernel's argument is not what the stand-in takes it for.
std::span<std::byte> memory_argument(const gpumock_launch& launch, std::size_t index, bool writes,
                                     std::size_t element_size);
void touch(std::span<const std::byte> bytes, bool writes);
const void* value_argument(const gpumock_launch& launch, std::size_t index, std::size_t size);
std::span<std::byte> device_bytes(std::uint64_t address);
LocalMemory local_argument(const gpumock_launch& launch, std::size_t index);

template <typename T>
inline constexpr bool is_span = false;
template <typename T>
inline constexpr bool is_span<std::span<T>> = true;

template <typename T>
T argument_as(const gpumock_launch& launch, std::size_t index) {
  if constexpr (is_span<T>) {
    using Element = typename T::element_type;
    const auto bytes = memory_argument(launch, index, !std::is_const_v<Element>, sizeof(Element));
    return {reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(Element)};
  } else if constexpr (std::is_same_v<T, LocalMemory>) {
    return local_argument(launch, index);
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "a stand-in takes memory as std::span, and other arguments by value");
    T value;
    std::memcpy(&value, value_argument(launch, index, sizeof value), sizeof value);
    return value;
  }
}

template <typename... Parameters>
void bind_stand_in(const std::string& kernel,
                   std::function<void(const Launch&, Parameters...)> body) {
  set_stand_in(kernel, sizeof...(Parameters),
               [body = std::move(body)](const Launch& launch, const gpumock_launch& raw) {
                 [&]<std::size_t... Index>(std::index_sequence<Index...>) {
                   body(launch, argument_as<std::decay_t<Parameters>>(raw, Index)...);
                 }
                 (std::index_sequence_for<Parameters...>{});
               });
}
}  // namespace detail

// The memory behind a CUDA device address, up to the end of its allocation: for a stand-in that
// finds the address inside a struct, or a test that looks at a module's variable.
template <typename T>
std::span<T> device_span(std::uint64_t address) {
  const auto bytes = detail::device_bytes(address);
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Call these inside a stand-in to declare exactly which parts of an argument the kernel uses.
// Without them, a launch counts as using an unknown part of each span, which finds fewer races. If
// the launch has at least as many work-items as a span has elements, the elements that the stand-in
// changes also count as written.
//   gpumock::writes(values.subspan(offset, count));
template <typename T, std::size_t Extent>
void reads(std::span<T, Extent> part) {
  detail::touch(std::as_bytes(part), false);
}
template <typename T, std::size_t Extent>
void writes(std::span<T, Extent> part) {
  detail::touch(std::as_bytes(part), true);
}

// Runs `body` once for each launch of `kernel`, until the test ends. After the Launch it takes the
// kernel's arguments: std::span<const T> for memory that it reads, std::span<T> for memory that it
// writes, LocalMemory, or a value. On a real driver the kernel itself runs instead.
//   stand_in("scale", [](const Launch&, std::span<float> values, float factor) { ... });
template <typename Body>
void stand_in(const std::string& kernel, Body body) {
  detail::bind_stand_in(kernel, std::function{std::move(body)});
}

// Like stand_in(), for a kernel that waits for something that the host does after the launch, such
// as setting a flag. The launch counts as ordered after all that the host has waited for by the
// time `body` returns.
template <typename Body>
void waiting_stand_in(const std::string& kernel, Body body) {
  stand_in(kernel, std::move(body));
  detail::let_stand_in_wait(kernel);
}

}  // namespace gpumock
