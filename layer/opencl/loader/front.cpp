// Goes by the name of OpenCL's loader, and puts the layer in front of one that has no layers, such
// as NVIDIA's.
#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "core/os/layers.hpp"

#define DEFINE_JUMP(name)                                                        \
  [[gnu::used]] void* name##_target asm("gpumock_" #name);                       \
  asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name \
      ":\nendbr64\njmp *gpumock_" #name "(%rip)\n.size " #name ", .-" #name "\n.popsection");

// Calls SLOT for each function of the dispatch table.
#define ROW_slot(name) SLOT(name)
#define ROW_extension(name)
#define ROW_command(name)

#define SLOT DEFINE_JUMP
#define MODELLED(name, body, purpose, risk, form, reach, ...) ROW_##reach(name)
#define NOT_MODELLED(name, ...) SLOT(name)
#include "mock_opencl/abi/entry_points.def"
#undef SLOT

namespace {

void* open_or_exit(const char* path) {
  void* library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (library) return library;
  std::fprintf(stderr, "gpumock: cannot put the layer in front of OpenCL's loader: %s\n",
               path ? dlerror() : "its path is not known");
  std::_Exit(2);
}

[[gnu::constructor]] void stand_before_loader() {
  void* loader = open_or_exit(std::getenv(gpumock::core::real_opencl_variable));
  cl_icd_dispatch below{};
#define SLOT(name) below.name = reinterpret_cast<decltype(below.name)>(dlsym(loader, #name));
#define MODELLED(name, body, purpose, risk, form, reach, ...) ROW_##reach(name)
#define NOT_MODELLED(name, ...) SLOT(name)
#include "mock_opencl/abi/entry_points.def"
#undef SLOT
  dlerror();
  void* layer = open_or_exit(gpumock::core::opencl_layer_path().c_str());
  const cl_icd_dispatch* above = &below;
  cl_uint count = sizeof below / sizeof(void*);
  reinterpret_cast<pfn_clInitLayer>(dlsym(layer, "clInitLayer"))(count, &below, &count, &above);
#define SLOT(name) name##_target = reinterpret_cast<void*>(above->name);
#define MODELLED(name, body, purpose, risk, form, reach, ...) ROW_##reach(name)
#define NOT_MODELLED(name, ...) SLOT(name)
#include "mock_opencl/abi/entry_points.def"
}

}  // namespace
