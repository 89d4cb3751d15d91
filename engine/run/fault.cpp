#include "engine/run/fault.hpp"

#include <fmt/format.h>

#include <cctype>

#include "core/os/guarded_access.hpp"
#include "core/support/text.hpp"
#include "engine/run/memory.hpp"

namespace gpumock::engine {
namespace {

// An address below this is a null pointer, and an offset from one.
constexpr std::uint64_t lowest_address = 1 << 16;

core::Evidence evidence_of(const char* label, const Location* location,
                           const core::Launch& launch) {
  core::Evidence evidence{label};
  if (!location) return evidence;
  for (const SourceFrame& frame : location->frames) {
    const std::string& function = frame.function.empty() ? launch.readable_name() : frame.function;
    evidence.in_kernel.push_back(
        std::make_shared<core::Frame>(core::Frame{function, frame.file, frame.line}));
  }
  return evidence;
}

template <typename T>
std::string spell_point(const std::array<T, 3>& point, std::size_t dimensions) {
  if (dimensions == 1) return std::to_string(point[0]);
  return fmt::format("({})", fmt::join(point.begin(), point.begin() + dimensions, ", "));
}

std::string describe_item(const device_code::Extents& item, const core::Launch& launch,
                          bool is_cuda) {
  const core::Geometry& geometry = launch.geometry;
  device_code::Extents group{};
  device_code::Extents local{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    group[axis] = (item[axis] - geometry.global_offset[axis]) / geometry.local_size[axis];
    local[axis] = (item[axis] - geometry.global_offset[axis]) % geometry.local_size[axis];
  }
  if (is_cuda)
    return fmt::format("thread {} in block {}", spell_point(local, geometry.dimensions),
                       spell_point(group, geometry.dimensions));
  return fmt::format("work-item {} (group {}, local id {})", spell_point(item, geometry.dimensions),
                     spell_point(group, geometry.dimensions),
                     spell_point(local, geometry.dimensions));
}

const char* verb_of(core::AccessKind access) {
  constexpr const char* verbs[] = {"reads", "atomically accesses", "writes"};
  return verbs[static_cast<int>(access)];
}

std::string describe_memory(const Fault& fault) {
  const bool has_name = fault.name && !fault.name->empty();
  // PTX has only the numbers of a kernel's parameters.
  const char* quote =
      has_name && std::isdigit(static_cast<unsigned char>(fault.name->front())) != 0 ? "" : "\"";
  const std::string named =
      has_name ? fmt::format("{0} {1}{2}{1}", fault.role, quote, *fault.name) : "";
  if (fault.owner)
    return fault.owner->describe() + (has_name ? fmt::format(", its {}", named) : "");
  return fmt::format("{} ({})", has_name ? named : fmt::format("a {}", fault.role),
                     core::counted(fault.size, "byte"));
}

std::string describe_access(const Fault& fault) {
  const std::string access =
      fmt::format("{} {}", verb_of(fault.access), core::counted(fault.bytes, "byte"));
  if (fault.kind != Fault::Kind::no_memory) {
    return fmt::format("{} at offset {} of {}", access,
                       static_cast<std::int64_t>(fault.address - fault.begin),
                       describe_memory(fault));
  }
  if (fault.address < lowest_address) return access + " through a null pointer";
  if (const std::uint64_t shared = fault.address - abi::shared_window; shared <= UINT32_MAX) {
    const std::uint64_t tag = shared >> abi::shared_rank_shift;
    return tag == 0 ? fmt::format("{} at shared address {:#x}, which is in no shared variable",
                                  access, shared)
                    : fmt::format(
                          "{} in the shared memory of block {} of its cluster, which is not "
                          "running or has no variable there",
                          access, tag - 1);
  }
  if (core::is_readable(reinterpret_cast<const void*>(fault.address), 1)) {
    return fmt::format(
        "{} at {:#x}, which is pageable host memory; the device can reach only what the driver has "
        "allocated or registered",
        access, fault.address);
  }
  return fmt::format("{} at {:#x}, which is in no memory that the device can reach", access,
                     fault.address);
}

std::pair<core::Rule, std::string> verdict_on(const Fault& fault, const core::Launch& launch,
                                              bool is_cuda) {
  using core::Rule;
  switch (fault.kind) {
    case Fault::Kind::out_of_bounds:
    case Fault::Kind::no_memory:
      return {Rule::out_of_bounds, describe_access(fault)};
    case Fault::Kind::after_release:
      return {Rule::use_after_release, fmt::format("{}, which has been {}", describe_access(fault),
                                                   fault.owner->identity().kind->ended)};
    case Fault::Kind::foreign_memory:
      return {Rule::wrong_context,
              describe_access(fault) +
                  (is_cuda ? ", which is another device's, and peer access to it is not enabled"
                           : ", which belongs to another context")};
    case Fault::Kind::obstacle:
      return {fault.obstacle->rule,
              fmt::format("{}, {}", describe_access(fault), fault.obstacle->text)};
    case Fault::Kind::race:
      return {Rule::kernel_race,
              fmt::format("{}, which {} {}, and nothing orders the two", describe_access(fault),
                          describe_item(fault.other_item, launch, is_cuda),
                          verb_of(fault.other_access))};
    case Fault::Kind::unwritten:
      return {Rule::uninitialized_read, describe_access(fault)};
    case Fault::Kind::misaligned:
      return {Rule::kernel_fault, describe_access(fault) + ", which is not aligned for its type"};
    case Fault::Kind::outside_image:
      return {Rule::out_of_bounds,
              fmt::format(
                  "{} element {} of {}, whose size is {}", verb_of(fault.access),
                  spell_point(fault.coordinates, fault.dimensions), describe_memory(fault),
                  fmt::join(fault.bounds.begin(), fault.bounds.begin() + fault.dimensions, " x "))};
    case Fault::Kind::trap:
      return {Rule::kernel_fault, "traps, or comes to code that is marked as unreachable"};
    case Fault::Kind::failed_assertion:
      return {Rule::kernel_fault,
              fault.name ? "fails the assertion " + *fault.name : "fails an assertion"};
    case Fault::Kind::endless_loop:
      return {Rule::deadlock,
              "is in a loop that can never end, since nothing that it tests changes"};
    case Fault::Kind::endless_wait:
      return {Rule::deadlock, "goes round in a loop, and nothing changes what it waits for"};
    case Fault::Kind::missed_barrier:
      return {Rule::kernel_fault,
              "has ended without coming to a barrier or a collective function that others of its "
              "group wait at"};
    case Fault::Kind::other_barrier:
      return {Rule::kernel_fault,
              "waits at another barrier or collective function than others of its group"};
    case Fault::Kind::missed_warp_function:
      return {Rule::kernel_fault,
              "calls a warp function whose mask names a lane that does not come to one with the "
              "same mask"};
    case Fault::Kind::stuck_barrier:
      return {Rule::deadlock, "waits at a barrier that too few threads come to"};
    case Fault::Kind::stack_overflow:
      return {Rule::kernel_fault, "recurses so deep that its stack overflows"};
    case Fault::Kind::bad_free:
      return {Rule::kernel_fault,
              fmt::format("frees {:#x}, which malloc() in a kernel did not return", fault.address)};
    case Fault::Kind::second_free:
      return {Rule::double_release, fmt::format("frees {} a second time", fault.owner->describe())};
    case Fault::Kind::foreign_condition:
      return {Rule::invalid_handle,
              fmt::format("sets condition {}, but is in no graph that has a node with that handle",
                          fault.address)};
    case Fault::Kind::no_texture:
      return {
          Rule::invalid_handle,
          fmt::format("uses {:#x} as a texture or surface object, which it is not", fault.address)};
    case Fault::Kind::destroyed_texture:
      return {Rule::use_after_release,
              fmt::format("uses {}, which has been destroyed", fault.owner->describe())};
    case Fault::Kind::destroyed_early:
      return {Rule::destroyed_in_use,
              fmt::format("uses {}, which was destroyed with no wait for the launch",
                          fault.owner->describe())};
    case Fault::Kind::other_shape:
      return {
          Rule::kernel_fault,
          fmt::format("samples {} with a function for another kind of texture, and so gets zeros",
                      fault.owner->describe())};
    case Fault::Kind::anisotropy:
      return {Rule::kernel_not_run, fmt::format("samples {} by gradients, and gpumock has no "
                                                "anisotropic filter; set its maxAnisotropy to 1",
                                                fault.owner->describe())};
    case Fault::Kind::lost_memory:
      break;
  }
  return {Rule::use_after_release,
          "or another of its group uses memory that the application has unmapped"};
}

}  // namespace

bool Fault::repeats(const Fault& other) const {
  const auto name_in = [](const Fault& one) { return one.name ? std::string_view(*one.name) : ""; };
  if (kind != other.kind) return false;
  const auto is_same_line = [](const SourceFrame& one, const SourceFrame& its) {
    return one.line == its.line && one.file == its.file;
  };
  // Each variant of a kernel has its own.
  const auto is_same = [&](const Location* one, const Location* its) {
    return one == its || (one && its && std::ranges::equal(one->frames, its->frames, is_same_line));
  };
  const bool is_alike =
      kind == Kind::race
          ? (is_same(location, other.location) && is_same(other_location, other.other_location)) ||
                (is_same(location, other.other_location) && is_same(other_location, other.location))
          : access == other.access && is_same(location, other.location);
  return is_alike && name_in(*this) == name_in(other);
}

Fault fault_in(const abi::Region& region, Fault::Kind kind, core::AccessKind access,
               std::uint64_t address, std::size_t bytes) {
  const RegionDetails& details = details_of(region);
  return {.kind = kind,
          .access = access,
          .address = address,
          .bytes = bytes,
          .owner = details.owner,
          .name = details.name,
          .role = details.role,
          .begin = region.begin + details.lead,
          .size = region.size,
          .obstacle = details.obstacle_to(access)};
}

CudaGrid::Failure failure_of(Fault::Kind kind) {
  using Failure = CudaGrid::Failure;
  switch (kind) {
    case Fault::Kind::misaligned:
      return Failure::misaligned_address;
    case Fault::Kind::failed_assertion:
      return Failure::assertion;
    case Fault::Kind::trap:
      return Failure::trap;
    case Fault::Kind::endless_loop:
    case Fault::Kind::endless_wait:
    case Fault::Kind::stuck_barrier:
      return Failure::timeout;
    case Fault::Kind::bad_free:
    case Fault::Kind::second_free:
      return Failure::other;
    default:
      return Failure::illegal_address;
  }
}

core::RunResult::Mishap describe(const Fault& fault, const core::Launch& launch, bool is_cuda) {
  const auto [rule, deed] = verdict_on(fault, launch, is_cuda);
  core::RunResult::Mishap mishap{
      rule, fmt::format("{} of kernel \"{}\" {}", describe_item(fault.item, launch, is_cuda),
                        launch.readable_name(), deed)};
  if (fault.location && !fault.location->text.empty())
    mishap.message += fmt::format(": `{}`", fault.location->text);
  if (fault.location && !fault.location->frames.empty() &&
      fault.location->frames[0].file == ptx_file_name)
    mishap.message += " (compile with -lineinfo to see the line of the source)";
  mishap.count = fault.count;
  mishap.before_launch = {
      evidence_of("in the kernel", fault.location, launch),
      evidence_of(fault.kind == Fault::Kind::race ? "the other access" : "others wait at",
                  fault.other_location, launch)};
  if (!fault.owner) return mishap;
  const bool names_end = fault.obstacle || fault.kind == Fault::Kind::destroyed_texture ||
                         fault.kind == Fault::Kind::destroyed_early;
  if (fault.kind == Fault::Kind::after_release || (names_end && !fault.owner->is_live()))
    mishap.after_launch.push_back({fmt::format("{} at", fault.owner->identity().kind->ended),
                                   fault.owner->identity().released});
  mishap.after_launch.push_back({"created at", fault.owner->identity().created});
  return mishap;
}

}  // namespace gpumock::engine
