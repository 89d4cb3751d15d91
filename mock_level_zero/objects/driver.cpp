#include "mock_level_zero/objects/driver.hpp"

#include "core/ledger/wrapped_handles.hpp"
#include "mock_level_zero/abi/loader_wrappers.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

Driver::Driver() : Object(kind) {
  make_permanent();
  for (unsigned index = 0; index < profile().devices; ++index) {
    devices_.push_back(&Device::create_root(index));
  }
  core::set_unwrapper(unwrap_loader_handle);
}

Driver& Driver::instance() {
  static Driver& driver = create<Driver>();
  return driver;
}

}  // namespace gpumock::level_zero
