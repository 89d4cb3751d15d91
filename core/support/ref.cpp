#include "core/support/ref.hpp"

namespace gpumock::core {

void RefCounted::remove_owner() {
  if (--owners_ == 0) delete this;
}

}  // namespace gpumock::core
