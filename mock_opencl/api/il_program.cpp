// Programs made from SPIR-V.

#include "core/os/lock.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/program.hpp"

namespace gpumock::opencl {
namespace {

namespace spirv = device_code::spirv;

Result<> require_il_support(const Context& context) {
  REQUIRE(!context.limits().text(CL_DEVICE_IL_VERSION).empty(), CL_INVALID_OPERATION,
          "no device of {} takes an intermediate language", context.describe());
  return {};
}

Result<> check_consumable(const Context& context, const spirv::Header& module) {
  const std::string version =
      fmt::format("SPIR-V_{}.{}", module.major_version, module.minor_version);
  const std::string supported = context.limits().text(CL_DEVICE_IL_VERSION);
  REQUIRE((supported + ' ').find(version + ' ') != std::string::npos, CL_INVALID_VALUE,
          "il is {}, but the device takes {}", version, supported);
  const auto address_bits = context.limits().get<cl_uint>(CL_DEVICE_ADDRESS_BITS);
  REQUIRE(module.address_bits == address_bits, CL_INVALID_VALUE,
          "il has {}-bit addresses, but the device has {}-bit ones", module.address_bits,
          address_bits);
  return {};
}

}  // namespace

Result<cl_program> create_program_with_il(Context& context, const void* il, size_t length) {
  TRY(require_il_support(context));
  REQUIRE(length > 0, CL_INVALID_VALUE, "length is 0");
  const core::Hold<Context> held = &context;
  const auto bytes = TRY(core::host_bytes(il, length, CL_INVALID_VALUE, "il"));
  REQUIRE(spirv::has_magic_number(bytes), CL_INVALID_VALUE,
          "il does not start with SPIR-V's magic number");
  auto copy = core::without_lock([&] { return std::vector(bytes.begin(), bytes.end()); });
  // Other damage fails the build, which has a log to explain it.
  const auto header = core::without_lock([&] { return spirv::read_header(copy); });
  if (header) TRY(check_consumable(context, *header));
  Program& program = create<Program>(context, context.devices(), Program::Origin::il);
  program.il.bytes = std::move(copy);
  if (header) program.il.constants = header->specialization_constants;
  return handle_of(program);
}

Result<> set_program_specialization_constant(Program& program, cl_uint id, size_t size,
                                             const void* value) {
  TRY(require_il_support(program.context()));
  REQUIRE(program.origin() == Program::Origin::il, CL_INVALID_PROGRAM,
          "{} was not made from an intermediate language", program.describe());
  TRY(require_compiler(program.context()));
  const auto constant =
      std::ranges::find(program.il.constants, id, &spirv::SpecializationConstant::id);
  REQUIRE(constant != program.il.constants.end(), CL_INVALID_SPEC_ID,
          "{} has no specialization constant {}", program.describe(), id);
  REQUIRE(size == constant->size, CL_INVALID_VALUE, "spec_size is {}, but constant {} takes {}",
          size, id, constant->size);
  TRY(core::require_host_range(value, size, CL_INVALID_VALUE, "spec_value"));
  spirv::Specialization given{id};
  std::memcpy(&given.bits, value, std::min(size, sizeof given.bits));
  std::erase_if(program.il.values, [id](const auto& earlier) { return earlier.id == id; });
  program.il.values.push_back(given);
  return {};
}

}  // namespace gpumock::opencl
