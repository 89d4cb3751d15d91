#include "mock_level_zero/api/context.hpp"

#include "core/order/in_use.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/objects/driver.hpp"
#include "mock_level_zero/objects/engine.hpp"

namespace gpumock::level_zero {

Result<Device&> lookup_device_of(const Context& context, ze_device_handle_t handle,
                                 const Role& device_role) {
  Device& device = TRY(lookup<Device>(handle, device_role));
  if (context.includes(device)) return device;
  return core::reject(Rule::wrong_context, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                      fmt::format("{} is {}, which is not a device of {}", device_role.text(),
                                  device.describe(), context.describe()),
                      {&context});
}

Result<> context_create_ex(Driver& driver, const ze_context_desc_t* desc, uint32_t count,
                           ze_device_handle_t* handles, ze_context_handle_t* output) {
  TRY(require_at_most("desc->flags", TRY(given(desc, "desc")).flags, 0x1));
  auto& context = TRY(given(output, "phContext"));
  std::vector<Device*> devices;
  for (ze_device_handle_t handle : TRY(counted_array(handles, count, "phDevices"))) {
    devices.push_back(&TRY(lookup<Device>(handle, {"phDevices", devices.size()})));
  }
  context = handle_of(create<Context>(devices.empty() ? driver.cards() : devices));
  return {};
}

Result<> context_create(Driver& driver, const ze_context_desc_t* desc,
                        ze_context_handle_t* output) {
  return context_create_ex(driver, desc, 0, nullptr, output);
}

Result<ze_context_handle_t> runtime_get_default_context() {
  static const Context& context = []() -> Context& {
    Context& made = create<Context>(Driver::instance().cards());
    made.make_driver_owned();
    return made;
  }();
  return handle_of(context);
}

Result<ze_context_handle_t> driver_get_default_context(Driver& /*driver*/) {
  return runtime_get_default_context();
}

// The specification sets no order for a context and its objects. Those that stay are leaks.
Result<> context_destroy(ze_context_handle_t handle) {
  Context& context = TRY(lookup_to_destroy<Context>(handle));
  REQUIRE_VALID(!context.is_driver_owned(), "{} is the driver's default context",
                context.describe());
  for (const Engine* engine : Engine::all()) {
    if (&engine->context() == &context) core::report_if_in_use(*engine, "left without its context");
  }
  context.release();
  return {};
}

Result<> context_get_status(Context& /*context*/) { return {}; }

// As Intel's driver answers.
Result<> context_system_barrier(Context& context, ze_device_handle_t device) {
  TRY(lookup_device_of(context, device));
  return Failure{ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
}

}  // namespace gpumock::level_zero
