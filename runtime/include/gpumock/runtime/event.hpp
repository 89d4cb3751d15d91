// Events.
#pragma once

#include <gpumock/runtime/list_view.hpp>
#include <gpumock/runtime/object.hpp>

namespace gpumock::rt {

// The completion of one command. Each function throws errc::event if that command failed.
class event : public detail::object {
 public:
  // An event that is already complete. It has no back end and no native handle.
  event() = default;

  void wait() const;
  static void wait(list_view<event> events);
  // Never blocks. Polling is enough to make the command run.
  bool is_complete() const;

 private:
  friend detail::access;
  explicit event(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

}  // namespace gpumock::rt
