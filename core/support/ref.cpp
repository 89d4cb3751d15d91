#include "core/support/ref.hpp"

namespace gpumock::core {

[[gnu::noinline]] void RefCounted::delete_self() { delete this; }

}  // namespace gpumock::core
