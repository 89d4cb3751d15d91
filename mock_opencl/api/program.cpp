#include "mock_opencl/api/program.hpp"

#include "core/os/lock.hpp"
#include "core/support/text.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl {
namespace {

using Binary = std::vector<std::byte>;

// One for each device. Releases the lock meanwhile.
std::vector<Binary> binaries_of(const Program& program) {
  return core::without_lock([builds = program.builds()] {
    std::vector<Binary> binaries;
    binaries.reserve(builds.size());
    for (const Program::Build& build : builds) {
      binaries.push_back(build.module ? compiler::to_binary(*build.module) : Binary{});
    }
    return binaries;
  });
}

Result<> answer_binary_sizes(const Program& program, const Query& query) {
  std::vector<size_t> sizes;
  for (const Binary& binary : binaries_of(program)) sizes.push_back(binary.size());
  return query.answer_list(sizes);
}

// Unlike any other query, this one reads param_value: it holds where each binary is to go.
Result<> answer_binaries(const Program& program, const Query& query) {
  const size_t count = program.builds().size();
  if (!query.value || query.capacity < count * sizeof(unsigned char*)) {
    return query.answer_list(std::vector<unsigned char*>(count));
  }
  const auto targets = TRY(core::host_array(static_cast<unsigned char**>(query.value), count,
                                            CL_INVALID_VALUE, "param_value"));
  const std::vector<Binary> binaries = binaries_of(program);
  for (size_t i = 0; i < count; ++i) {
    if (!targets[i]) continue;
    const Binary& binary = binaries[i];
    TRY(core::host_array(targets[i], binary.size(), CL_INVALID_VALUE, {"param_value", i}));
    std::ranges::copy(binary, reinterpret_cast<std::byte*>(targets[i]));
  }
  if (query.size_out) *query.size_out = targets.size_bytes();
  return {};
}

cl_program_binary_type binary_type_of(const Program::Build& build) {
  if (!build.module) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (build.module->kind == compiler::ModuleKind::object)
    return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return build.module->kind == compiler::ModuleKind::library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                             : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

size_t global_variable_bytes(const Program::Build& build) {
  size_t total = 0;
  if (!build.module) return total;
  for (const device_code::Variable& variable : build.module->variables)
    total += variable.is_constant ? 0 : variable.size;
  return total;
}

Result<compiler::Module> read_binary(const unsigned char* binary, size_t length, size_t index) {
  REQUIRE(length > 0, CL_INVALID_VALUE, "lengths[{}] is 0", index);
  const auto bytes = TRY(core::host_bytes(binary, length, CL_INVALID_VALUE, {"binaries", index}));
  auto module = core::without_lock([&] { return compiler::from_binary(bytes); });
  REQUIRE(module, CL_INVALID_BINARY,
          "binaries[{}] is damaged, or is not from this release of gpumock", index);
  return std::move(*module);
}

// A length of 0 means that the string ends with a NUL. Releases the lock meanwhile.
Result<std::string_view> read_source_string(const char* text, size_t length, const Role& role) {
  if (length != 0) {
    TRY(core::host_bytes(text, length, CL_INVALID_VALUE, role));
    return std::string_view(text, length);
  }
  const auto found =
      text ? core::without_lock([&] { return core::readable_length(text); }) : std::nullopt;
  return std::string_view(
      text, found ? *found : TRY(core::host_string(text, CL_INVALID_VALUE, role)).size());
}

}  // namespace

Result<> require_compiler(const Context& context) {
  REQUIRE(context.limits().get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE), CL_COMPILER_NOT_AVAILABLE,
          "the device has no compiler");
  return {};
}

Result<std::vector<Device*>> select_devices(const core::Object& owner,
                                            const std::vector<Device*>& available, cl_uint count,
                                            const cl_device_id* handles) {
  REQUIRE((count == 0) == (handles == nullptr), CL_INVALID_VALUE,
          "num_devices is {}, but device_list is {}", count, handles ? "not null" : "null");
  if (count == 0) return available;
  TRY(core::host_array(handles, count, CL_INVALID_VALUE, "device_list"));
  std::vector<Device*> devices;
  devices.reserve(count);
  for (cl_uint i = 0; i < count; ++i) {
    devices.push_back(&TRY(lookup_device_of(owner, available, handles[i], {"device_list", i})));
  }
  return devices;
}

Result<cl_program> create_program_with_source(Context& context, cl_uint count, const char** strings,
                                              const size_t* lengths) {
  REQUIRE(count > 0, CL_INVALID_VALUE, "count is 0");
  TRY(core::host_array(strings, count, CL_INVALID_VALUE, "strings"));
  if (lengths) TRY(core::host_array(lengths, count, CL_INVALID_VALUE, "lengths"));
  const core::Hold<Context> held = &context;
  std::vector<std::string_view> pieces(count);
  for (cl_uint i = 0; i < count; ++i) {
    pieces[i] = TRY(read_source_string(strings[i], lengths ? lengths[i] : 0, {"strings", i}));
  }
  std::string source = core::without_lock([&] {
    std::string whole;
    // Lengths often count the terminator, which real drivers put up with.
    for (const std::string_view piece : pieces) whole += piece.substr(0, piece.find('\0'));
    return whole;
  });
  return handle_of(
      create<Program>(context, context.devices(), Program::Origin::source, std::move(source)));
}

Result<cl_program> create_program_with_binary(Context& context, cl_uint count,
                                              const cl_device_id* handles, const size_t* lengths,
                                              const unsigned char** binaries, cl_int* statuses) {
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_devices is 0");
  const auto devices = TRY(select_devices(context, context.devices(), count, handles));
  TRY(core::host_array(lengths, count, CL_INVALID_VALUE, "lengths"));
  TRY(core::host_array(binaries, count, CL_INVALID_VALUE, "binaries"));
  if (statuses) TRY(core::host_array(statuses, count, CL_INVALID_VALUE, "binary_status"));

  // Reading releases the lock.
  std::vector<core::Hold<core::Object>> held(devices.begin(), devices.end());
  held.emplace_back(&context);
  std::vector<Result<compiler::Module>> modules;
  for (cl_uint i = 0; i < count; ++i) {
    const auto& module = modules.emplace_back(read_binary(binaries[i], lengths[i], i));
    if (statuses)
      statuses[i] = module.ok() ? CL_SUCCESS : static_cast<cl_int>(module.failure().code);
  }
  for (const auto& module : modules) {
    if (!module.ok()) return module.failure();
  }
  Program& program = create<Program>(context, devices, Program::Origin::binary);
  for (cl_uint i = 0; i < count; ++i) {
    program.build_for(*devices[i]).module = std::make_shared<compiler::Module>(modules[i].take());
  }
  return handle_of(program);
}

Result<cl_program> create_program_with_built_in_kernels(Context& context, cl_uint count,
                                                        const cl_device_id* handles,
                                                        const char* kernel_names) {
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_devices is 0");
  TRY(select_devices(context, context.devices(), count, handles));
  const std::string names = TRY(core::host_string(kernel_names, CL_INVALID_VALUE, "kernel_names"));
  REQUIRE(!context.limits().text(CL_DEVICE_BUILT_IN_KERNELS).empty(), CL_INVALID_VALUE,
          "the device has no built-in kernel \"{}\"", names);
  return core::unsupported(CL_INVALID_VALUE, "built-in kernels");
}

Result<> retain_program(cl_program handle) { return retain<Program>(handle); }

Result<> release_program(cl_program handle) { return release<Program>(handle); }

Result<> get_program_info(Program& program, const Query& query) {
  switch (query.name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return query.answer<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT:
      return query.answer<cl_context>(handle_of(program.context()));
    case CL_PROGRAM_NUM_DEVICES:
      return query.answer<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return query.answer_list(handles_of(program.devices()));
    case CL_PROGRAM_SOURCE:
      return query.answer_text(program.source());
    case CL_PROGRAM_IL:
      return query.answer_list(program.il.bytes);
    case CL_PROGRAM_BINARY_SIZES:
      return answer_binary_sizes(program, query);
    case CL_PROGRAM_BINARIES:
      return answer_binaries(program, query);
    case CL_PROGRAM_NUM_KERNELS:
      return query.answer<size_t>(TRY(program.executable()).kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return query.answer_text(core::join(kernel_names_of(TRY(program.executable())), ";"));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      TRY(program.executable());
      return query.answer<cl_bool>(CL_FALSE);
    default:
      return query.unknown();
  }
}

Result<> get_program_build_info(Program& program, cl_device_id device, const Query& query) {
  const Program::Build& build =
      program.build_for(TRY(lookup_device_of(program, program.devices(), device)));
  switch (query.name) {
    case CL_PROGRAM_BUILD_STATUS:
      return query.answer<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return query.answer_text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return query.answer_text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return query.answer<cl_program_binary_type>(binary_type_of(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return query.answer<size_t>(global_variable_bytes(build));
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
