// Run with: gpumock run --profile intel-gpu-1.14
#include <level_zero/ze_api.h>

#include "example.h"

static ze_driver_handle_t first_driver(void) {
  ze_driver_handle_t driver = NULL;
  uint32_t count = 1;
  zeInit(0);
  zeDriverGet(&count, &driver);
  return driver;
}

void wrong(void) {
  ze_driver_handle_t driver = first_driver();
  void* function = NULL;
  // The driver may be too old to be asked for this.
  zeDriverGetExtensionFunctionAddress(driver, "zeGraphGetIdExt", &function);
}

void right(void) {
  ze_driver_handle_t driver = first_driver();
  void* function = NULL;
  ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  zeDriverGetProperties(driver, &properties);
  if (properties.driverVersion >= (1 << 24 | 15 << 16 | 38921)) {
    zeDriverGetExtensionFunctionAddress(driver, "zeGraphGetIdExt", &function);
  }
}
