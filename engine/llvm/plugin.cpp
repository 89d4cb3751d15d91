// The library's one export, and the loading of object code with ORC.
#include <dlfcn.h>
#include <llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "core/os/guarded_access.hpp"
#include "core/support/terminal.hpp"
#include "engine/llvm/amdgpu/translate.hpp"
#include "engine/llvm/breakpoint.hpp"
#include "engine/llvm/compile.hpp"
#include "engine/llvm/link.hpp"
#include "engine/llvm/passes.hpp"
#include "engine/llvm/ptx/translate.hpp"
#include "engine/plugins.hpp"

namespace gpumock::engine::ir {
namespace {

// What generated code calls by name: mathematics, copies, and arithmetic that the processor lacks.
constexpr const char* system_libraries[] = {"libm.so.6", "libc.so.6", "libgcc_s.so.1"};

// Only if the work is gpumock's does it not return. Another user of LLVM ends the process, as it
// would have.
void give_up(void* /*context*/, const char* reason, bool /*wants_diagnosis*/) {
  core::print_error("LLVM gives up: " + StringRef(reason).split('\n').first.str());
  core::leave_guarded_body();
}

class Plugin final : public LlvmPlugin {
 public:
  Plugin()
      : session_(std::make_unique<orc::UnsupportedExecutorProcessControl>()),
        layer_(session_, cantFail(jitlink::InProcessMemoryManager::Create())),
        system_(session_.createBareJITDylib("system")) {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    core::make_kernel_breakpoint = make_breakpoint;
    install_fatal_error_handler(give_up);
    install_bad_alloc_error_handler([](void* /*context*/, const char* /*reason*/,
                                       bool /*wants_diagnosis*/) { throw std::bad_alloc(); });
    session_.setErrorReporter(consumeError);
    for (const char* name : system_libraries)
      system_.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
          sys::DynamicLibrary(dlopen(name, RTLD_LAZY | RTLD_LOCAL)), '\0'));
  }

  Built link(std::span<const std::string_view> bitcodes,
             std::span<const device_code::spirv::InlinedLines> lines) const override {
    return link_modules(bitcodes, lines);
  }
  Built translate(std::span<const device_code::cuda::ptx::Definition> definitions) const override {
    return ptx::translate_kernel(definitions);
  }
  Built translate_amdgpu(std::span<const std::string_view> bitcodes) const override {
    return amdgpu::translate_module(bitcodes);
  }
  CompiledKernel compile(const KernelRequest& request) const override {
    return compile_kernel(request);
  }
  const std::string& host() const override { return host_description(); }

  LoadedCode load(std::string_view object_code) const override {
    const std::lock_guard one_at_a_time(mutex_);
    orc::JITDylib& library = session_.createBareJITDylib(std::to_string(++libraries_));
    library.addToLinkOrder(system_);
    Error error = layer_.add(library, MemoryBuffer::getMemBufferCopy(object_code));
    auto entry = error ? Expected<JITEvaluatedSymbol>(std::move(error))
                       : session_.lookup({&library}, entry_name);
    if (!entry)
      return {nullptr, &library,
              "its machine code cannot be loaded: " + toString(entry.takeError())};
    return {reinterpret_cast<abi::Entry>(entry->getAddress()), &library};
  }

  void unload(void* handle) const override {
    const std::lock_guard one_at_a_time(mutex_);
    consumeError(session_.removeJITDylib(*static_cast<orc::JITDylib*>(handle)));
  }

 private:
  mutable std::mutex mutex_;
  mutable orc::ExecutionSession session_;
  mutable orc::ObjectLinkingLayer layer_;
  orc::JITDylib& system_;
  mutable std::uint64_t libraries_ = 0;
};

}  // namespace

// Never destroyed, and its code with it: applications launch kernels from static destructors.
extern "C" [[gnu::visibility("default")]] const LlvmPlugin* gpumock_plugin() {
  static const auto* plugin = new Plugin;
  return plugin;
}

}  // namespace gpumock::engine::ir
