#include "access.hpp"

namespace gpumock::rt::detail {

void throw_empty_object() {
  throw exception(errc::invalid,
                  "the object is empty: it was moved from, or is a default-constructed event");
}

native_handle export_handle(const object& value) {
  object_impl& impl = impl_of(value);
  impl.expose();
  return impl.id.handle;
}

void require_handle(native_handle native) {
  if (native == 0) throw exception(errc::invalid, "the native handle is null");
}

backend object::get_backend() const { return impl_of(*this).id.api; }

bool same_native_object(const object& left, const object& right) noexcept {
  const object_impl* first = access::pointer(left).get();
  const object_impl* second = access::pointer(right).get();
  return first && second && first->id == second->id;
}

std::size_t hash_native_object(const object& value) noexcept {
  return is_empty(value) ? 0 : std::hash<std::uintptr_t>{}(access::pointer(value)->id.handle);
}

void require_backend(const object& value, backend expected) {
  const backend actual = value.get_backend();
  if (actual == expected) return;
  throw exception(errc::backend_mismatch, "the object belongs to " +
                                              std::string(to_string(actual)) + ", not to " +
                                              std::string(to_string(expected)));
}

}  // namespace gpumock::rt::detail
