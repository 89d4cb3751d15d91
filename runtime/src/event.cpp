#include <exception>

#include "access.hpp"

namespace gpumock::rt {

void event::wait() const {
  if (!is_empty(*this)) detail::impl_as<detail::event_impl>(*this).wait();
}

void event::wait(list_view<event> events) {
  // One failure must not leave the other commands running on the caller's memory.
  std::exception_ptr first_failure;
  for (const event& each : events) {
    try {
      each.wait();
    } catch (const exception&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

bool event::is_complete() const {
  return is_empty(*this) || detail::impl_as<detail::event_impl>(*this).is_complete();
}

}  // namespace gpumock::rt
