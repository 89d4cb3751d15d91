#include "mock_cuda/driver/library.hpp"

#include <functional>

#include "core/ledger/large_input.hpp"
#include "mock_cuda/driver/entry_points.hpp"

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

Library::Library(images::Outcome outcome)
    : Object(kind),
      load_code_(outcome.code),
      load_error_(std::move(outcome.reason)),
      image_(std::make_shared<images::Image>(std::move(outcome.image))) {}

Result<const images::Image&> Library::image() const {
  REQUIRE(load_code_ == CUDA_SUCCESS, load_code_, "the image of {} is unusable: {}", describe(),
          load_error_);
  return *image_;
}

Kernel& Library::kernel(size_t index) {
  Ref<Kernel>& kernel = kernels_[index];
  if (!kernel) kernel = &create<Kernel>(*this, image_, index);
  return *kernel;
}

Result<Module&> Library::module_in(Context& context) {
  TRY(image());
  std::erase_if(modules_, [](const Ref<Module>& module) { return !module->is_live(); });
  for (const Ref<Module>& module : modules_) {
    if (&module->context() == &context) return *module;
  }
  Module& module = TRY(Module::load(context, image_, this));
  module.make_driver_owned();
  modules_.emplace_back(&module);
  return module;
}

std::vector<Ref<Context>> Library::contexts() const {
  std::vector<Ref<Context>> contexts;
  for (const Ref<Module>& module : modules_) {
    if (module->is_live()) contexts.emplace_back(&module->context());
  }
  return contexts;
}

void Library::on_death() {
  for (const Ref<Module>& module : std::exchange(modules_, {})) module->destroy();
  for (const auto& [index, kernel] : std::exchange(kernels_, {})) kernel->destroy();
}

Result<Function&> function_of(const Kernel& kernel, Context& context) {
  Function& function = TRY(kernel.library().module_in(context)).function(kernel.index());
  function.is_loaded = true;
  return function;
}

Result<> library_load_data(CUlibrary* handle, const void* code, CUjit_option* jit_names,
                           void** jit_values, unsigned jit_count, CUlibraryOption* names,
                           void** values, unsigned count) {
  if (code) code = core::without_lock([&] { return images::unwrap(code, core::is_readable); });
  GivenImage image = TRY(image_at(code));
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
