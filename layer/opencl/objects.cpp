#include "layer/opencl/objects.hpp"

#include <algorithm>

#include "core/os/guarded_access.hpp"

namespace gpumock::layer::opencl {
namespace {

// Every object begins with its driver's table of functions, and a free often overwrites that.
const void* marker_of(const void* handle) {
  const void* marker = nullptr;
  core::run_guarded([&] {
    marker = reinterpret_cast<const void*>(
        (*static_cast<const cl_icd_dispatch* const*>(handle))->clGetPlatformInfo);
  });
  return marker;
}

std::string name_of_kernel(cl_kernel kernel) {
  const core::MachineUnlock unlock;
  std::size_t size = 0;
  driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::string name(size, '\0');
  driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  name.resize(std::min(name.size(), name.find('\0')));
  return name;
}

}  // namespace

cl_icd_dispatch driver;

Plain::Plain(const Kind& kind, Home its_home, Object* parent) : Object(kind), home(its_home) {
  if (parent) add_parent(*parent);
  if (&kind == &context_type) home.context = this;
}

Queue::Queue(Home its_home, Object* parent, bool is_in_order)
    : core::Queue(queue_type, is_in_order), home(its_home) {
  require_flushes();
  if (parent) add_parent(*parent);
}

Home home_of(const Object& object) {
  return is_a(object, queue_type) ? static_cast<const Queue&>(object).home
                                  : static_cast<const Plain&>(object).home;
}

Result<Place> Buffer::place(std::size_t offset, const core::Shape& shape) {
  if (identity().bytes != 0)
    TRY(core::require_within(*this, identity().bytes, offset, shape.span(), CL_INVALID_VALUE));
  return Place{this, &whole->bytes_, origin + offset, shape};
}

void Buffer::on_retire() {
  bytes_.forget();
  reservation = {};
  for (const auto& [pointer, mapping] : std::exchange(mappings, {})) {
    if (mapping.written) mapping.written->close();
  }
}

Object& adopt(const HandleType& type, void* handle, Home home, Object* parent) {
  if (!home.driver) home.driver = marker_of(handle);
  if (&type == &event_type) return create<Event>(handle, home, parent);
  if (&type == &buffer_type) return create<Buffer>(handle, home, parent);
  if (&type == &command_buffer_type)
    return create<CommandBuffer>(handle, home, static_cast<Queue*>(parent));
  const core::Hold<Object> keep = parent;
  if (&type == &queue_type) {
    const auto flags = ask<cl_command_queue_properties>(
        driver.clGetCommandQueueInfo, static_cast<cl_command_queue>(handle), CL_QUEUE_PROPERTIES);
    return create<Queue>(handle, home, parent,
                         (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0);
  }
  if (&type != &kernel_type) return create<Plain>(handle, type, home, parent);
  const std::string name = name_of_kernel(static_cast<cl_kernel>(handle));
  auto& kernel = create<Kernel>(handle, home, parent);
  kernel.set_name(name);
  return kernel;
}

const void* driver_of(const void* handle) {
  const void* marker = marker_of(handle);
  std::array<cl_platform_id, 32> platforms{};
  core::without_lock(
      [&] { return driver.clGetPlatformIDs(platforms.size(), platforms.data(), nullptr); });
  const auto has_it = [&](cl_platform_id each) { return each && marker_of(each) == marker; };
  return std::ranges::any_of(platforms, has_it) ? marker : nullptr;
}

}  // namespace gpumock::layer::opencl
