#include "layer/observers.hpp"

#include <map>

#include "core/support/immortal.hpp"

namespace gpumock::layer {
namespace {

// Complete once the library is loaded.
struct Observers : std::map<std::string_view, core::AnyFunction> {};

}  // namespace

void add_observer(std::string_view function, core::AnyFunction observer) {
  core::immortal<Observers>()[function] = observer;
}

core::AnyFunction find_observer(std::string_view function) {
  const auto& observers = core::immortal<Observers>();
  const auto found = observers.find(function);
  return found == observers.end() ? nullptr : found->second;
}

}  // namespace gpumock::layer
