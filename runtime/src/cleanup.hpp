// Driver calls whose failure cannot be thrown.
#pragma once

#include <functional>
#include <utility>

namespace gpumock::rt::detail {

// For destructors and catch blocks. A failure goes to the cleanup error handler, and the step is
// tried once more, since giving up would leak or leave a capture open. So it must be repeatable.
void clean_up(const std::function<void()>& step) noexcept;

// Runs `body`. If that throws, cleans up with `undo` and lets the exception go on.
void undo_on_failure(auto&& body, auto&& undo) {
  try {
    body();
  } catch (...) {
    clean_up(undo);
    throw;
  }
}

// A native handle, and the function that destroys it: none if it is only borrowed.
template <typename Handle, typename Code>
class unique_handle {
 public:
  using destroyer = Code(Handle);

  unique_handle() = default;
  unique_handle(Handle handle, destroyer* destroy) noexcept : handle_(handle), destroy_(destroy) {}
  unique_handle(unique_handle&& other) noexcept { *this = std::move(other); }
  unique_handle& operator=(unique_handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  // The result is dropped: nothing can repair a failed release, and at exit they are to be
  // expected. The other side's function may have been declared with other handle types of the same
  // size.
#ifdef __clang__
  __attribute__((no_sanitize("function")))
#endif
  ~unique_handle() {
    if (destroy_) destroy_(handle_);
  }

  const Handle& get() const noexcept { return handle_; }
  bool is_owner() const noexcept { return destroy_ != nullptr; }
  // For when the driver has destroyed it.
  void forget() noexcept { destroy_ = nullptr; }

 private:
  Handle handle_{};
  destroyer* destroy_ = nullptr;
};

}  // namespace gpumock::rt::detail
