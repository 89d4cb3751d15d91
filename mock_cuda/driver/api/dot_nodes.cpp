#include "mock_cuda/driver/api/dot_nodes.hpp"

#include "core/support/escape.hpp"
#include "mock_cuda/driver/api/graph_memory.hpp"
#include "mock_cuda/driver/api/launch.hpp"
#include "mock_cuda/driver/api/value_operations.hpp"

namespace gpumock::cuda {
namespace {

std::string hex(std::uint64_t value) { return fmt::format("0x{:016X}", value); }
std::string hex(const void* pointer) { return hex(as_device(pointer)); }

std::string dimensions_text(const cuda_hip::Dimensions& sizes) {
  if (sizes[1] == 1 && sizes[2] == 1) return std::to_string(sizes[0]);
  return sizes[2] == 1 ? fmt::format("\\{{{},{}\\}}", sizes[0], sizes[1])
                       : fmt::format("\\{{{},{},{}\\}}", sizes[0], sizes[1], sizes[2]);
}

const char* memory_type_name(CUmemorytype type) {
  return type == CU_MEMORYTYPE_HOST ? "HOST" : type == CU_MEMORYTYPE_DEVICE ? "DEVICE" : "UNIFIED";
}

const char* operation_name(const CUstreamBatchMemOpParams& operation) {
  switch (operation.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return "WAIT_VALUE_32";
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return "WAIT_VALUE_64";
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return "WRITE_VALUE_32";
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return "WRITE_VALUE_64";
    default:
      return "BARRIER";
  }
}

class DotNode {
 public:
  DotNode(const Node& node, const std::string& id, unsigned flags)
      : node_(node), id_(id), flags_(flags) {}

  std::string attributes() const {
    const core::Work& work = node_.work;
    switch (work.type) {
      case WorkType::kernel:
        return kernel();
      case WorkType::copy:
        return copy();
      case WorkType::fill:
        return fill();
      case WorkType::host:
        return host();
      case WorkType::child_graph:
        return box(fmt::format("graph_{}", node_.child()->graph_id()));
      case WorkType::wait_event:
        return event("EVENT_WAIT");
      case WorkType::record_event:
        return event("EVENT_RECORD");
      case WorkType::allocate:
        return allocation();
      case WorkType::free:
        return free();
      case WorkType::value_operations:
        return operations();
      case WorkType::conditional:
        return conditional();
      default:
        return box("EMPTY");
    }
  }

 private:
  template <typename Details>
  const Details& details() const {
    return std::any_cast<const Details&>(node_.work.details);
  }
  bool wants(unsigned flag) const {
    return (flags_ & (flag | CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE)) != 0;
  }
  bool shows_handles() const { return wants(CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES); }
  std::string handle_line() const {
    return shows_handles() ? "node handle: " + hex(node_.address()) + "\n" : "";
  }
  // The first cells of a record's names, and of its values.
  std::string id_names() const { return shows_handles() ? "ID | node handle" : "ID"; }
  std::string id_values() const {
    return shows_handles() ? id_ + " | " + hex(node_.address()) : id_;
  }

  std::string box(std::string_view title, std::string_view more = "") const {
    return fmt::format("style=\"solid\" shape=\"rectangle\" label=\"{}\n{}\n{}{}\"", id_, title,
                       handle_line(), more);
  }

  std::string record(std::string_view title, std::string_view rows) const {
    return fmt::format(
        "style=\"solid\" shape=\"record\" label=\"{{\n{}\n| {{{{{}}} | {{{}}}}}\n{}}}\"", title,
        id_names(), id_values(), rows);
  }

  std::string kernel_name() const {
    if (const auto& function = details<KernelDetails>().function) return function->signature().name;
    const auto* launch = std::get_if<core::Launch>(&node_.work.commands[0].action);
    return launch ? launch->kernel : "";
  }

  std::string kernel() const {
    const auto& kernel = details<KernelDetails>();
    const std::string name = core::dot_text(kernel_name(), core::DotShape::record);
    const std::string geometry =
        fmt::format(R"(\<\<\<{},{},{}\>\>\>)", dimensions_text(kernel.grid),
                    dimensions_text(kernel.block), kernel.shared_bytes);
    const std::string function = hex(kernel.function ? kernel.function->address() : nullptr);
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_ATTRIBUTES)) {
      return fmt::format("style=\"bold\" shape=\"octagon\" label=\"{}\n{}\n{}{}\"", id_, name,
                         shows_handles() ? handle_line() + "func handle: " + function + "\n" : "",
                         wants(CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS) ? geometry : "");
    }
    const auto window =
        kernel.attributes.get(CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW).accessPolicyWindow;
    const auto letter = [](const CUaccessProperty& property) {
      return "NSP"[std::clamp(number(property), 0, 2)];
    };
    return fmt::format(
        "style=\"bold\" shape=\"record\" label=\"{{KERNEL\n| {{ID | {} | {}{}}}\n{}"
        "| {{accessPolicyWindow | {{base_ptr | num_bytes | hitRatio | hitProp | missProp}} | "
        "{{{} | {} | {:f} | {} | {}}}}}\n| {{cooperative | {}}}\n| {{priority | {}}}\n}}\"",
        id_, name, wants(CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS) ? geometry : "",
        shows_handles() ? fmt::format("| {{{{node handle | func handle}} | {{{} | {}}}}}\n",
                                      hex(node_.address()), function)
                        : "",
        hex(window.base_ptr), window.num_bytes, window.hitRatio, letter(window.hitProp),
        letter(window.missProp), kernel.attributes.is_cooperative() ? 1 : 0,
        kernel.attributes.priority());
  }

  std::string copy() const {
    const auto& p = details<CUDA_MEMCPY3D>();
    const auto& copy = std::get<core::Copy>(node_.work.commands[0].action);
    const auto found_type = [](const core::Place& place) {
      return Operand{place}.is_on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    };
    const char* from = memory_type_name(found_type(copy.source));
    const char* to = memory_type_name(found_type(copy.destination));
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_MEMCPY_NODE_PARAMS)) {
      return fmt::format("style=\"solid\" shape=\"trapezium\"label=\"{}\nMEMCPY\n{}({}to{},{})\n\"",
                         id_, handle_line(), from[0], to[0], copy.extent.bytes());
    }
    constexpr std::string_view names =
        "MemoryType | Array | Host | Device | XInBytes | Y | Z | Pitch | Height | LOD";
    constexpr std::string_view side = "{} ({}) | {} | {} | {} | {} | {} | {} | {} | {} | {}";
    return record(
        "MEMCPY",
        fmt::format("| {{{{src | dst}} | {{ {0} | {0}}} | {{{1} | {2}}}}}\n"
                    "| {{Extent | {{WidthInBytes | Height | Depth}} | {{{3} | {4} | {5}}}}}\n",
                    names,
                    fmt::format(side, memory_type_name(p.srcMemoryType), from, hex(p.srcArray),
                                hex(p.srcHost), hex(p.srcDevice), p.srcXInBytes, p.srcY, p.srcZ,
                                p.srcPitch, p.srcHeight, p.srcLOD),
                    fmt::format(side, memory_type_name(p.dstMemoryType), to, hex(p.dstArray),
                                hex(p.dstHost), hex(p.dstDevice), p.dstXInBytes, p.dstY, p.dstZ,
                                p.dstPitch, p.dstHeight, p.dstLOD),
                    p.WidthInBytes, p.Height, p.Depth));
  }

  std::string fill() const {
    const auto& p = details<CUDA_MEMSET_NODE_PARAMS>();
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS)) {
      return fmt::format("style=\"solid\" shape=\"invtrapezium\"label=\"{}\nMEMSET\n{}({},{})\n\"",
                         id_, handle_line(), p.value, p.width * p.height * p.elementSize);
    }
    return fmt::format(
        "style=\"solid\" style=\"solid\" shape=\"record\" label=\"{{MEMSET\n| {{{{{} | dptr | "
        "pitch | value | "
        "elementSize | width | height}} | {{{} | {} | {} | {} | {} | {} | {}}}}}}}\"",
        id_names(), id_values(), hex(p.dst), p.pitch, p.value, p.elementSize, p.width, p.height);
  }

  std::string host() const {
    const auto& p = details<CUDA_HOST_NODE_PARAMS>();
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_HOST_NODE_PARAMS)) return box("HOST");
    return box("HOST", fmt::format("fn: {}\nuserData: {}\n", hex(reinterpret_cast<void*>(p.fn)),
                                   hex(p.userData)));
  }

  std::string event(std::string_view title) const {
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_EVENT_NODE_PARAMS)) return box(title);
    return box(title, "event: " + hex(node_.work.event->address()) + "\n");
  }

  std::string allocation() const {
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_MEM_ALLOC_NODE_PARAMS)) return box("MEM_ALLOC");
    const auto& p = details<AllocationDetails>().parameters;
    return record(
        "MEM_ALLOC",
        fmt::format(
            "| {{{{{{poolProps | {{allocType | handleTypes | {{location | {{type | id}}}}}} | "
            "{{PINNED | NONE | DEVICE | {}}}}}}}}}\n| {{{{bytesize | dptr}} | {{{} | {}}}}}\n",
            p.poolProps.location.id, p.bytesize, hex(p.dptr)));
  }

  std::string free() const {
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_MEM_FREE_NODE_PARAMS)) return box("MEM_FREE");
    return record("MEM_FREE",
                  fmt::format("| {{{{dptr}} | {{{}}}}}\n", hex(node_.work.memory.get()->start())));
  }

  std::string operations() const {
    if (!wants(CU_GRAPH_DEBUG_DOT_FLAGS_BATCH_MEM_OP_NODE_PARAMS)) return box("BATCH_MEM_OP");
    const auto& list = *details<ValueOperations>().list;
    std::string rows;
    for (size_t i = 0; i < list.size(); ++i) {
      const auto& word = list[i].waitValue;
      const bool is_wide = word.operation == CU_STREAM_MEM_OP_WAIT_VALUE_64 ||
                           word.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
      rows += fmt::format(
          "| {{{{{{paramArray[{}] | {{op | addr | val | flags }}}}}}\n| {{{} | {} | {} | {}}}}}\n",
          i, operation_name(list[i]), hex(word.address), hex(is_wide ? word.value64 : word.value),
          word.flags == 0 ? "DEFAULT" : std::to_string(word.flags));
    }
    return fmt::format(
        "style=\"solid\" shape=\"record\" label=\"{{\nBATCH_MEM_OP\n| {{{{{} | count | flags }} | "
        "{{{} | {} | {} }}}}\n{}}}\"",
        id_names(), id_values(), list.size(), hex(nullptr), rows);
  }

  std::string conditional() const {
    const core::Branching& branching = *node_.work.branching();
    constexpr const char* kinds[] = {"IF", "WHILE", "SWITCH"};
    std::string rows = fmt::format("| {{ID | {}}}\n", id_);
    if (shows_handles()) {
      rows += fmt::format("| {{node handle| {}}}\n| {{Conditional Handle|{}}}\n",
                          hex(node_.address()), branching.condition.handle);
    }
    rows += fmt::format("| {{Conditional Type| {}}}\n", kinds[static_cast<int>(branching.kind)]);
    const auto& bodies = node_.child()->nodes();
    for (size_t i = 0; i < bodies.size(); ++i) {
      const std::string label = bodies.size() == 1 ? "True|"
                                : branching.kind == core::Branching::Kind::one_of
                                    ? fmt::format("{}|", i)
                                : i == 0 ? "True | "
                                         : "False| ";
      rows += fmt::format("| {{{}graph_{}}}\n", label, bodies[i]->child()->graph_id());
    }
    return fmt::format("style=\"bold\" shape=\"record\" label=\"{{\nCONDITIONAL\n{}}}\n\"", rows);
  }

  const Node& node_;
  const std::string& id_;
  unsigned flags_;
};

}  // namespace

std::string dot_attributes(const Node& node, const std::string& id, unsigned flags) {
  return DotNode(node, id, flags).attributes();
}

}  // namespace gpumock::cuda
