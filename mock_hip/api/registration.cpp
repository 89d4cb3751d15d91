#include "mock_hip/api/registration.hpp"

#include <bit>
#include <list>

#include "core/sim/launches.hpp"
#include "core/sim/unread_errors.hpp"
#include "core/support/immortal.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/thread_state.hpp"

namespace gpumock::hip {
namespace {

// What the compiler puts around a translation unit's offload bundle.
struct BundleWrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const void* bundle;
};

constexpr std::uint32_t wrapper_magic = 0x48495046;

struct FatBinary {
  const void* bundle;
  std::map<const Device*, Ref<Module>> modules;
};

struct HostSymbol {
  FatBinary* binary;
  std::string name;
  Ref<Memory> managed;  // one for all devices
};

struct Registry {
  std::list<FatBinary> binaries;  // newest first
  std::map<const void*, HostSymbol> functions;
  std::map<const void*, HostSymbol> variables;
};

Registry& registry() { return core::immortal<Registry>(); }

Result<FatBinary&> lookup_binary(const void* handle) {
  for (FatBinary& binary : registry().binaries) {
    if (&binary == handle) return binary;
  }
  return core::reject(Rule::invalid_handle, hipErrorInvalidValue,
                      fmt::format("{} is no registered fat binary", handle));
}

Result<HostSymbol> read_symbol(const void* binary, const char* name) {
  HostSymbol symbol{&TRY(lookup_binary(binary))};
  symbol.name = TRY(core::host_string(name, hipErrorInvalidValue, "the name"));
  return symbol;
}

// Releases the lock meanwhile, so another thread may load it too, or unregister it.
Result<Module&> module_of(FatBinary* binary, Device& device) {
  if (!binary->modules.contains(&device)) {
    Module& module = TRY(Module::load(binary->bundle, device));
    module.make_driver_owned();
    const Result<FatBinary&> still_there = lookup_binary(binary);
    if (!still_there.ok() || !binary->modules.try_emplace(&device, &module).second)
      module.destroy();
    TRY(still_there);
    for (const auto& [address, symbol] : registry().variables) {
      if (symbol.binary == binary && symbol.managed)
        TRY(binary->modules.at(&device)->share_managed(symbol.name, *symbol.managed));
    }
  }
  return *binary->modules.at(&device);
}

}  // namespace

bool is_registered_function(const void* host_function) {
  return registry().functions.contains(host_function);
}

Result<Function&> registered_function(const void* host_function, Device& device) {
  REQUIRE(is_registered_function(host_function), hipErrorInvalidDeviceFunction,
          "{} is no kernel that the program has registered", host_function);
  Module& module = TRY(module_of(registry().functions.at(host_function).binary, device));
  const HostSymbol& symbol = registry().functions.at(host_function);
  auto function = module.function(symbol.name);
  REQUIRE(function.ok(), hipErrorInvalidDeviceFunction, "the code object lacks kernel \"{}\"",
          symbol.name);
  return function;
}

Result<Memory&> registered_variable(const void* host_variable) {
  const auto found = registry().variables.find(host_variable);
  REQUIRE(found != registry().variables.end(), hipErrorInvalidSymbol,
          "{} is no device variable that the program has registered", host_variable);
  const HostSymbol symbol = found->second;
  if (symbol.managed) return *symbol.managed;
  auto variable = TRY(module_of(symbol.binary, current_device())).variable(symbol.name);
  REQUIRE(variable.ok() || variable.failure().code != hipErrorNotFound, hipErrorInvalidSymbol,
          "the code object lacks variable \"{}\"", symbol.name);
  return variable;
}

// Nothing is read yet, so that a test can still choose its profile.
Result<void**> register_fat_binary(const void* data) {
  const auto wrapper = TRY(given_as<BundleWrapper>(data, "the fat binary"));
  REQUIRE_VALID(wrapper.magic == wrapper_magic && wrapper.version == 1,
                "the fat binary's wrapper has magic {:#x} and version {}", wrapper.magic,
                wrapper.version);
  registry().binaries.push_front({wrapper.bundle});
  return reinterpret_cast<void**>(&registry().binaries.front());
}

Result<> unregister_fat_binary(void** handle) {
  FatBinary* binary = &TRY(lookup_binary(handle));
  for (const auto& [device, module] : binary->modules) module->destroy();
  for (const auto& [address, symbol] : registry().variables) {
    if (symbol.binary == binary && symbol.managed) symbol.managed->destroy();
  }
  const auto is_its = [&](const auto& entry) { return entry.second.binary == binary; };
  std::erase_if(registry().functions, is_its);
  std::erase_if(registry().variables, is_its);
  registry().binaries.remove_if([&](const FatBinary& other) { return &other == binary; });
  return {};
}

// An inline kernel is registered by each translation unit that has it, and the first counts.
Result<> register_function(void** binary, const void* host_function, char* /*stub_name*/,
                           const char* name, unsigned /*thread_limit*/, void* /*thread_id*/,
                           void* /*block_id*/, dim3* /*block*/, dim3* /*grid*/, int* /*warp*/) {
  registry().functions.emplace(host_function, TRY(read_symbol(binary, name)));
  core::note_kernel(name);
  return {};
}

Result<> register_var(void** binary, void* host_variable, char* name, char* /*device_name*/,
                      int /*is_extern*/, size_t /*size*/, int /*is_constant*/, int /*is_global*/) {
  registry().variables.emplace(host_variable, TRY(read_symbol(binary, name)));
  return {};
}

Result<> register_managed_var(void* binary, void** pointer, void* initial_value, const char* name,
                              size_t size, unsigned alignment) {
  HostSymbol symbol = TRY(read_symbol(binary, name));
  TRY(given(pointer, "the variable"));
  REQUIRE_VALID(size > 0 && std::has_single_bit(alignment), "the size is {}, and the alignment {}",
                size, alignment);
  const auto initial_bytes =
      TRY(given_array(static_cast<const std::byte*>(initial_value), size, "the initial value"));
  symbol.managed =
      &TRY(allocate(memory_kinds.variable, Location::managed, size, current_device(), alignment));
  symbol.managed->make_driver_owned();
  symbol.managed->define_contents();
  symbol.managed->set_name(symbol.name);
  *pointer = symbol.managed->pointer();
  std::ranges::copy(initial_bytes, symbol.managed->place_of(*pointer).bytes());
  // Host code reads the pointer wherever it names the variable, and so also where it names the
  // symbol.
  registry().variables.emplace(*pointer, symbol);
  registry().variables.emplace(pointer, symbol);
  return {};
}

Result<> push_call_configuration(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
  this_thread().configurations.push_back({grid, block, shared_bytes, stream});
  return {};
}

Result<> pop_call_configuration(dim3* grid, dim3* block, size_t* shared_bytes,
                                hipStream_t* stream) {
  auto& stack = this_thread().configurations;
  REQUIRE(!stack.empty(), hipErrorMissingConfiguration, "a kernel is called without <<<>>>");
  const CallConfiguration configuration = stack.back();
  stack.pop_back();
  core::expect_launch_without_code();
  TRY(give(grid, configuration.grid));
  TRY(give(block, configuration.block));
  TRY(give(shared_bytes, configuration.shared_bytes));
  return give(stream, configuration.stream);
}

Result<> get_symbol_address(void** pointer, const void* symbol) {
  TRY(given(pointer, "devPtr"));
  return give(pointer, TRY(registered_variable(symbol)).pointer());
}

Result<> get_symbol_size(size_t* size, const void* symbol) {
  TRY(given(size, "size"));
  return give(size, TRY(registered_variable(symbol)).size());
}

Result<> get_func_by_symbol(hipFunction_t* function, const void* host_function) {
  return give(function, handle_of(TRY(registered_function(host_function, current_device()))));
}

}  // namespace gpumock::hip
