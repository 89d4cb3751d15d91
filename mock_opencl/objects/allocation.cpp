#include "mock_opencl/objects/allocation.hpp"

#include "core/order/in_use.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::opencl {

Allocation::Allocation(const core::Kind& kind, size_t size, Context& context, Device* device,
                       cl_bitfield flags)
    : core::Allocation(kind, size, context), device_(device), flags_(flags) {
  if (device && std::ranges::count(context.devices(), device) == 0) add_parent(*device);
}

Result<void*> Allocation::enter(size_t alignment) {
  auto reservation = core::reserve_device_memory(is(host_usm_kind) ? 0 : size());
  if (!reservation) return Failure{CL_OUT_OF_RESOURCES};
  reservation_ = std::move(*reservation);
  allocate(is(device_usm_kind) ? core::Visibility::device_only : core::Visibility::host,
           std::max(alignment, sizeof(cl_long16)));
  return reinterpret_cast<void*>(start());
}

void Allocation::free_now() {
  if (!core::report_if_in_use(*this, "freed") && is(svm_kind) && holds() > 0) {
    core::raise(Rule::destroyed_in_use,
                fmt::format("{} is freed, but a cl_mem that was made over it has not been released",
                            describe()),
                {{"freed at", core::current_site()}, {"created at", identity().created}});
  }
  release();
}

void Allocation::on_death() {
  core::Allocation::on_death();
  for (const auto& [pointer, written] : std::exchange(mappings, {})) {
    if (written) written->close();
  }
  reservation_ = {};
}

Allocation* as_allocation(core::Object* object) {
  const core::Kind* kind = object ? object->identity().kind : nullptr;
  const bool is_own = kind == &svm_kind || kind == &host_usm_kind || kind == &device_usm_kind ||
                      kind == &shared_usm_kind;
  return is_own ? static_cast<Allocation*>(object) : nullptr;
}

Allocation* find_own_allocation(const void* pointer) {
  return as_allocation(core::find_allocation(pointer));
}

}  // namespace gpumock::opencl
