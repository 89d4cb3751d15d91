#include "mock_cuda/driver/objects/library.hpp"

#include <functional>

#include "core/os/lock.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/jit.hpp"

namespace gpumock::cuda {
namespace {

Result<> load_library(CUlibrary* handle, GivenImage image, CUjit_option* jit_names,
                      void** jit_values, unsigned jit_count, CUlibraryOption* names, void** values,
                      unsigned count) {
  TRY(given(handle, "library"));
  TRY(JitOptions::read(jit_count, jit_names, jit_values));
  TRY(given_array(values, count, "libraryOptionValues"));
  for (const CUlibraryOption& name : TRY(given_array(names, count, "libraryOptions"))) {
    TRY(require_between("a library option", number(name), 0, CU_LIBRARY_NUM_OPTIONS - 1));
  }
  return give(handle, handle_of(create<Library>(load_image(std::move(image)))));
}

Result<Module&> current_module_of(CUlibrary handle) {
  Library& library = TRY(lookup<Library>(handle));
  return library.module_in(TRY(current_context()));
}

}  // namespace

Result<> library_load_data(CUlibrary* handle, const void* code, CUjit_option* jit_names,
                           void** jit_values, unsigned jit_count, CUlibraryOption* names,
                           void** values, unsigned count) {
  std::vector<device_code::Bytes> linked_from;
  if (code) {
    code = core::without_lock([&] {
      linked_from = images::linked_fatbins(code, core::is_readable);
      return images::unwrap(code, core::is_readable);
    });
  }
  GivenImage image = TRY(image_at(code));
  image.linked_from = std::move(linked_from);
  return load_library(handle, std::move(image), jit_names, jit_values, jit_count, names, values,
                      count);
}

Result<> library_load_from_file(CUlibrary* handle, const char* path, CUjit_option* jit_names,
                                void** jit_values, unsigned jit_count, CUlibraryOption* names,
                                void** values, unsigned count) {
  return load_library(handle, TRY(read_image_file(path)), jit_names, jit_values, jit_count, names,
                      values, count);
}

Result<> library_unload(CUlibrary handle) {
  Library& library = TRY(lookup_for_destroy<Library>(handle));
  REQUIRE(!library.is_driver_owned(), Library::invalid, "{} holds the program's own kernels",
          library.describe());
  TRY(check_unsafe_call());
  const auto contexts = library.contexts();
  library.release();
  for (const Ref<Context>& context : contexts) TRY(context->await_work());
  return {};
}

Result<> library_get_kernel(CUkernel* output, CUlibrary handle, const char* given_name) {
  Library& library = TRY(lookup<Library>(handle));
  TRY(given(output, "pKernel"));
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "name"));
  const auto& indices = TRY(library.image()).kernel_indices;
  const auto found = indices.find(name);
  if (found == indices.end()) return Failure{CUDA_ERROR_NOT_FOUND};
  return give(output, handle_of(library.kernel(found->second)));
}

Result<> library_get_kernel_count(unsigned* count, CUlibrary handle) {
  return give(count,
              static_cast<unsigned>(TRY(TRY(lookup<Library>(handle)).image()).kernels.size()));
}

Result<> library_enumerate_kernels(CUkernel* kernels, unsigned room, CUlibrary handle) {
  Library& library = TRY(lookup<Library>(handle));
  return give_handles(kernels, room, TRY(library.image()).kernels.size(),
                      std::bind_front(&Library::kernel, &library));
}

Result<> library_get_module(CUmodule* module, CUlibrary handle) {
  return give(module, handle_of(TRY(current_module_of(handle))));
}

Result<> library_get_global(CUdeviceptr* address, size_t* size, CUlibrary handle,
                            const char* name) {
  return TRY(current_module_of(handle)).give_variable(address, size, name, /*only_managed=*/false);
}

Result<> library_get_managed(CUdeviceptr* address, size_t* size, CUlibrary handle,
                             const char* name) {
  return TRY(current_module_of(handle)).give_variable(address, size, name, /*only_managed=*/true);
}

}  // namespace gpumock::cuda
