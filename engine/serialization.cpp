#include "engine/serialization.hpp"

#include "device_code/message_pack.hpp"

// As arrays, which are far quicker to read than objects.
#define AS_ARRAY(Type, ...)                                                                     \
  template <>                                                                                   \
  struct nlohmann::adl_serializer<gpumock::Type> {                                              \
    static void to_json(json& array, const gpumock::Type& v) { array = std::tie(__VA_ARGS__); } \
    static void from_json(const json& array, gpumock::Type& v) {                                \
      std::size_t next = 0;                                                                     \
      std::apply([&](auto&... field) { (array.at(next++).get_to(field), ...); },                \
                 std::tie(__VA_ARGS__));                                                        \
    }                                                                                           \
  };

// A change to a module's fields or to its bitcode needs new magic strings in the fakes, and higher
// driver versions in the profiles: clients key their caches by those.
AS_ARRAY(device_code::Parameter, v.name, v.type_name, v.kind, v.size, v.shape, v.access, v.is_const,
         v.is_restrict, v.is_volatile, v.offset)
AS_ARRAY(device_code::KernelSignature, v.name, v.parameters, v.required_group_size,
         v.group_size_hint, v.required_sub_group_size, v.needs_uniform_groups, v.shared_bytes,
         v.variables, v.attributes, v.has_argument_info, v.max_group_size)
AS_ARRAY(device_code::Variable::Pointer, v.offset, v.target)
AS_ARRAY(device_code::Variable, v.name, v.size, v.alignment, v.initial_bytes, v.is_constant,
         v.pointers)
AS_ARRAY(engine::Module, v.kernels, v.variables, v.functions, v.exports, v.weak_exports, v.imports,
         v.bitcode)

AS_ARRAY(engine::SourceFrame, v.function, v.file, v.line)
AS_ARRAY(engine::Location, v.frames, v.text)
AS_ARRAY(engine::Uses, v.loads, v.reads_plainly, v.writes_plainly, v.changes_atomically,
         v.is_constant)
AS_ARRAY(engine::MemoryObject, v.name, v.offset, v.size, v.uses)
AS_ARRAY(engine::Site, v.kind, v.location, v.access, v.space, v.alignment, v.variable,
         v.variable_size, v.sharing, v.loads, v.may_race, v.is_in_step, v.acquires, v.signals)
AS_ARRAY(engine::Point, v.kind, v.is_for_sub_group, v.needs_all, v.operation, v.number, v.identity,
         v.has_mask, v.location)
AS_ARRAY(engine::Plan, v.locations, v.sites, v.points, v.objects, v.private_variables,
         v.argument_bytes, v.local_bytes, v.frame_bytes, v.saved_bytes, v.exchange_bytes,
         v.uniform_bytes, v.stack_bytes, v.instructions, v.needs_groups, v.may_wait,
         v.is_order_free, v.has_stray_pointers, v.uses_cluster, v.may_signal_host, v.has_shadow,
         v.has_fine_order, v.barriers_publish, v.atomics_all_change, v.stray_uses)
AS_ARRAY(engine::CompiledKernel, v.problem, v.plan, v.object_code)

#undef AS_ARRAY

// Only a build that has succeeded is kept.
template <>
struct nlohmann::adl_serializer<gpumock::engine::Built> {
  static void to_json(json& array, const gpumock::engine::Built& built) {
    array = std::tie(built.log, built.module.value());
  }
  static void from_json(const json& array, gpumock::engine::Built& built) {
    array.at(0).get_to(built.log);
    array.at(1).get_to(built.module.emplace());
  }
};

namespace gpumock::engine {
namespace {

// A right checksum does not prove that to_bytes() wrote an application's binary.
bool is_sound(const Module& module) {
  using namespace device_code;
  const auto has_sound_kinds = [](const Parameter& parameter) {
    return parameter.kind <= ParameterKind::device_queue && parameter.shape <= ImageShape::volume &&
           parameter.access <= Access::read_write;
  };
  const auto is_sound_kernel = [&](const KernelSignature& kernel) {
    return std::ranges::all_of(kernel.parameters, has_sound_kinds) &&
           std::ranges::all_of(kernel.variables,
                               [&](std::size_t index) { return index < module.variables.size(); });
  };
  const auto is_sound_variable = [](const Variable& variable) {
    return variable.initial_bytes.size() <= variable.size &&
           std::ranges::all_of(variable.pointers, [&](const Variable::Pointer& pointer) {
             return core::fits_within(pointer.offset, sizeof(void*), variable.size);
           });
  };
  return std::ranges::all_of(module.kernels, is_sound_kernel) &&
         std::ranges::all_of(module.variables, is_sound_variable);
}

}  // namespace

template <typename T>
std::vector<std::byte> to_bytes(std::string_view magic, const T& value) {
  return device_code::seal(magic, value);
}

template <typename T>
std::optional<T> from_bytes(std::string_view magic, std::span<const std::byte> bytes) try {
  const auto document = device_code::unseal(magic, bytes);
  if (!document) return std::nullopt;
  T value = document->get<T>();
  if constexpr (std::is_same_v<T, Module>) {
    if (!is_sound(value)) return std::nullopt;
  }
  return value;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

template std::vector<std::byte> to_bytes(std::string_view, const Module&);
template std::vector<std::byte> to_bytes(std::string_view, const Built&);
template std::vector<std::byte> to_bytes(std::string_view, const device_code::KernelSignature&);
template std::vector<std::byte> to_bytes(std::string_view, const CompiledKernel&);
template std::optional<Module> from_bytes(std::string_view, std::span<const std::byte>);
template std::optional<Built> from_bytes(std::string_view, std::span<const std::byte>);
template std::optional<CompiledKernel> from_bytes(std::string_view, std::span<const std::byte>);

}  // namespace gpumock::engine
