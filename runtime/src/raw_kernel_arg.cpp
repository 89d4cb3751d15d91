#include <exception>

#include <gpumock/runtime/error.hpp>
#include <gpumock/runtime/raw_kernel_arg.h>
#include <gpumock/runtime/raw_kernel_arg.hpp>

struct gpumock_rt_raw_arg {
  gpumock::rt::raw_kernel_arg value;
};

namespace gpumock::rt {

raw_kernel_arg::raw_kernel_arg(const void* bytes, std::size_t byte_size) {
  if (byte_size == 0) throw exception(errc::invalid, "a raw argument cannot have 0 bytes");
  if (!bytes) throw exception(errc::invalid, "the raw argument's pointer is null");
  bytes_.assign(static_cast<const char*>(bytes), byte_size);
}

const raw_kernel_arg& unwrap(const gpumock_rt_raw_arg* handle) {
  if (!handle) throw exception(errc::invalid, "the raw argument's handle is null");
  return handle->value;
}

}  // namespace gpumock::rt

gpumock_rt_raw_arg* gpumock_rt_raw_arg_create(const void* bytes, size_t size) {
  try {
    return new gpumock_rt_raw_arg{{bytes, size}};
  } catch (const std::exception&) {
    return nullptr;
  }
}

gpumock_rt_status gpumock_rt_raw_arg_set(gpumock_rt_raw_arg* argument, const void* bytes,
                                         size_t size) {
  if (!argument) return GPUMOCK_RT_INVALID;
  try {
    argument->value = {bytes, size};
    return GPUMOCK_RT_OK;
  } catch (const gpumock::rt::exception&) {
    return GPUMOCK_RT_INVALID;
  } catch (const std::exception&) {
    return GPUMOCK_RT_OUT_OF_MEMORY;
  }
}

void gpumock_rt_raw_arg_delete(gpumock_rt_raw_arg* argument) { delete argument; }

const void* gpumock_rt_raw_arg_data(const gpumock_rt_raw_arg* argument) {
  return argument ? argument->value.bytes().data() : nullptr;
}

size_t gpumock_rt_raw_arg_size(const gpumock_rt_raw_arg* argument) {
  return argument ? argument->value.bytes().size() : 0;
}
