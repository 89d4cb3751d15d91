// Memory that a real driver has handed out by its address, and where a transfer reads or writes.
#pragma once

#include "core/order/footprint.hpp"
#include "core/report/usage.hpp"
#include "layer/layer.hpp"

namespace gpumock::layer {

enum class Location : std::uint8_t {
  device,
  shared,  // the host and kernels may both use it at any time
  pinned,
  pageable,
};

class Memory : public core::Region {
 public:
  static Memory& create(const Kind& kind, Location location, const void* address, std::size_t size,
                        Object& owner);
  // Live or freed; null if there is none, or if it is another API's.
  static Memory* around(const void* address);

  Location location() const { return location_; }

  core::TrackedBytes bytes;
  // So a change to it need not be the host's.
  bool was_given_to_kernel = false;

 private:
  Memory(const Kind& kind, Location location, std::size_t size, Object& owner);
  void on_retire() override {
    bytes.forget();
    reservation_ = {};
  }

  const void* maker_;
  Location location_;
  core::Reservation reservation_;
};

// One side of a transfer.
struct Place {
  static Place on_host(const void* address, const core::Shape& shape) {
    return {.shape = shape, .host = static_cast<const std::byte*>(address)};
  }
  // Fails with `code`, and out-of-bounds, unless the bytes lie in it.
  static Result<Place> in(Memory& memory, const void* address, const core::Shape& shape, Code code);

  core::Access access(core::AccessKind kind) const {
    return {owner.get(), bytes, bytes ? offset : reinterpret_cast<std::uintptr_t>(host), shape,
            kind};
  }

  Ref<Object> owner;                    // null for the application's own memory
  core::TrackedBytes* bytes = nullptr;  // likewise
  std::size_t offset = 0;
  core::Shape shape;
  const std::byte* host = nullptr;  // null unless the host can reach it
  bool kernels_may_write = false;
};

}  // namespace gpumock::layer
