#include "level_zero/record_replay.hpp"

namespace gpumock::rt::detail::zero {
namespace {

// Asking an older driver for zeGraphGetIdExt corrupts memory.
constexpr driver_version first_with_graph_ids{1, 15, 38921};

// The experimental answer, and the stable one. Some stable functions give the former.
bool is_query_answer(ze_result_t code, bool answer) {
  const std::uint32_t value = static_cast<std::uint32_t>(code) - (answer ? 0 : 1);
  return value == 0x7fff0000 || value == 0x78000022;
}

}  // namespace

record_replay::record_replay(platform owner, bool is_experimental, bool handles_are_wrapped)
    : platform_(std::move(owner)),
      is_experimental_(is_experimental),
      handles_are_wrapped_(handles_are_wrapped) {}

std::optional<record_replay> record_replay::find(const platform& owner) {
  const bool has_stable = owner.has_extension("ZE_extension_record_replay_graph") &&
                          find_in_loader("zeGraphCreateExt") != nullptr;
  const bool has_experimental = owner.has_extension("ZE_experimental_record_replay_graph");
  if (!has_stable && !has_experimental) return std::nullopt;
  // The loader cannot unwrap a graph for zeGraphGetIdExt, and never wraps an experimental one.
  const bool wraps = has_wrapped_handles(owner);
  return record_replay(owner, has_experimental && (wraps || !has_stable), wraps);
}

template <typename... Parameters>
entry_point<ze_result_t(Parameters...)> record_replay::function(const names& both) const {
  const char* name = is_experimental_ ? both.experimental : both.stable;
  void* address = is_experimental_ ? fetch_by_name(platform_, name) : find_in_loader(name);
  if (!address) {
    throw exception(errc::feature_not_supported, std::string("the loader has no ") + name);
  }
  return {name, reinterpret_cast<ze_result_t (*)(Parameters...)>(address)};
}

template <typename Output, typename Input>
Output record_replay::produce(const names& both, Input input) const {
  Output made = nullptr;
  if (is_experimental_) {
    function<Input, Output*, void*>(both)(input, &made, nullptr);
  } else {
    function<Input, const void*, Output*>(both)(input, nullptr, &made);
  }
  return made;
}

bool record_replay::works_on(const device& target) const {
  constexpr std::uint32_t immutable_or_mutable = 0b11;
  struct {
    std::uint32_t stype;
    void* next = nullptr;
    std::uint32_t flags = 0;
  } graphs{is_experimental_ ? 0x00030029U : 0x00020047U};
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &graphs};
  api().zeDeviceGetProperties(handle_of(target), &properties);
  return (graphs.flags & immutable_or_mutable) != 0;
}

std::string record_replay::id_obstacle() const {
  const driver_version version = version_of(platform_);
  if (version.is_before(first_with_graph_ids)) {
    return "zeGraphGetIdExt needs driver " + first_with_graph_ids.text() + ", and this is " +
           version.text();
  }
  if (is_experimental_ || !handles_are_wrapped_) return {};
  return "with several drivers, the loader hides the handle that zeGraphGetIdExt needs";
}

owned<ze_graph_handle_t> record_replay::create(const context& owner) const {
  const auto destroy = function<ze_graph_handle_t>({"zeGraphDestroyExt", "zeGraphDestroyExp"});
  return {produce<ze_graph_handle_t>({"zeGraphCreateExt", "zeGraphCreateExp"},
                                     translate(ZEL_HANDLE_CONTEXT, handle_of(owner))),
          destroy.unchecked};
}

std::uint64_t record_replay::id_of(ze_graph_handle_t graph) const {
  using get_id = ze_result_t(ze_graph_handle_t, std::uint64_t*);
  constexpr const char* name = "zeGraphGetIdExt";
  std::uint64_t id = 0;
  entry_point<get_id>{name, reinterpret_cast<get_id*>(fetch_by_name(platform_, name))}(graph, &id);
  return id;
}

void record_replay::begin(ze_command_list_handle_t list, ze_graph_handle_t graph) const {
  function<ze_command_list_handle_t, ze_graph_handle_t, const void*>(
      {"zeCommandListBeginCaptureIntoGraphExt", "zeCommandListBeginCaptureIntoGraphExp"})(
      translate(ZEL_HANDLE_COMMAND_LIST, list), graph, nullptr);
}

bool record_replay::is_capturing(ze_command_list_handle_t list) const {
  const auto ask = function<ze_command_list_handle_t>(
      {"zeCommandListIsGraphCaptureEnabledExt", "zeCommandListIsGraphCaptureEnabledExp"});
  const ze_result_t code = ask.unchecked(translate(ZEL_HANDLE_COMMAND_LIST, list));
  if (is_query_answer(code, true)) return true;
  if (is_query_answer(code, false)) return false;
  throw call_failure(ask.name, code);
}

ze_graph_handle_t record_replay::end(ze_command_list_handle_t list) const {
  return produce<ze_graph_handle_t>(
      {"zeCommandListEndGraphCaptureExt", "zeCommandListEndGraphCaptureExp"},
      translate(ZEL_HANDLE_COMMAND_LIST, list));
}

void record_replay::abandon(ze_command_list_handle_t list, ze_graph_handle_t spared) const {
  if (!is_capturing(list)) return;
  const auto destroy = function<ze_graph_handle_t>({"zeGraphDestroyExt", "zeGraphDestroyExp"});
  try {
    ze_graph_handle_t graph = end(list);
    if (graph != spared) destroy.unchecked(graph);
  } catch (const exception&) {
    // A broken capture ends with an error too, but it does end.
    if (is_capturing(list)) throw;
  }
}

owned<ze_executable_graph_handle_t> record_replay::instantiate(ze_graph_handle_t graph) const {
  const auto destroy = function<ze_executable_graph_handle_t>(
      {"zeExecutableGraphDestroyExt", "zeExecutableGraphDestroyExp"});
  return {produce<ze_executable_graph_handle_t>(
              {"zeGraphInstantiateExt", "zeCommandListInstantiateGraphExp"}, graph),
          destroy.unchecked};
}

void record_replay::append(ze_command_list_handle_t list,
                           ze_executable_graph_handle_t graph) const {
  function<ze_command_list_handle_t, ze_executable_graph_handle_t, const void*, ze_event_handle_t,
           std::uint32_t, ze_event_handle_t*>(
      {"zeCommandListAppendGraphExt", "zeCommandListAppendGraphExp"})(
      translate(ZEL_HANDLE_COMMAND_LIST, list), graph, nullptr, nullptr, 0, nullptr);
}

}  // namespace gpumock::rt::detail::zero
