#include "mock_cuda/driver/objects/library.hpp"

#include "core/sim/driver_threads.hpp"

namespace gpumock::cuda {

Library::Library(images::Outcome outcome)
    : Object(kind),
      load_code_(outcome.code),
      load_error_(std::move(outcome.reason)),
      image_(std::make_shared<images::Image>(std::move(outcome.image))) {}

Library::~Library() {
  const size_t kernels = image_ ? image_->kernels.size() : 0;
  core::drop_code(std::move(image_), kernels);
}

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

Module& Library::oldest_module() const {
  return **std::ranges::find_if(modules_,
                                [](const Ref<Module>& module) { return module->is_live(); });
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

}  // namespace gpumock::cuda
