// zeGraphDumpContentsExt: a graph in Graphviz's DOT language.
#include <fstream>

#include "core/support/escape.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/objects/graph.hpp"
#include "mock_level_zero/objects/module.hpp"

namespace gpumock::level_zero {
namespace {

std::string describe_launch(const core::Launch& launch, bool is_detailed) {
  std::string text = "\\n" + core::dot_text(launch.readable_name(), core::DotShape::plain);
  for (size_t i = 0; is_detailed && i < launch.arguments.size(); ++i) {
    const core::Argument& argument = launch.arguments[i];
    text += fmt::format("\\nargument {}: ", i);
    if (argument.bytes.empty()) text += fmt::format("{} local bytes", argument.local_size);
    for (const std::byte byte : argument.bytes) text += fmt::format("{:02x}", unsigned(byte));
  }
  return text;
}

std::string label_of(const core::Work& work, bool is_detailed) {
  std::string label = core::work_type_name(work.type);
  const core::Action& action = work.commands.front().action;
  if (const auto* launch = std::get_if<core::Launch>(&action)) {
    label += describe_launch(*launch, is_detailed);
  } else if (const auto* copy = std::get_if<core::Copy>(&action); copy && is_detailed) {
    label += fmt::format("\\n{} bytes", copy->extent.bytes());
  } else if (const auto* fill = std::get_if<core::Fill>(&action); fill && is_detailed) {
    label += fmt::format("\\n{} bytes", fill->extent.bytes());
  }
  return label;
}

// A node that stands for another graph comes after that graph's own.
void write_nodes(std::ostream& out, const core::Graph& graph, bool is_detailed) {
  for (const core::Node* node : graph.nodes()) {
    const uint64_t id = node->identity().id;
    if (node->child()) {
      out << fmt::format("subgraph cluster_{} {{\n", id);
      write_nodes(out, *node->child(), is_detailed);
    }
    out << fmt::format("n{} [label=\"{}\"];\n", id, label_of(node->work, is_detailed));
    if (node->child()) out << "}\n";
    for (const core::Link& link : node->dependencies()) {
      out << fmt::format("n{} -> n{};\n", link.node->identity().id, id);
    }
  }
}

}  // namespace

Result<> graph_dump_contents(Graph& graph, const char* path_pointer, const void* next) {
  const std::string path =
      TRY(core::host_string(path_pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "filePath"));
  const OneValue* mode =
      TRY(find_extension(next, ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_DUMP_DESC));
  if (!mode) mode = TRY(find_extension(next, ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXP_DUMP_DESC));
  REQUIRE_VALID(!mode || mode->value <= 3, "the mode is {}, which is none", mode->value);
  std::ofstream out(path);
  out << fmt::format("digraph graph_{} {{\n", graph.graph_id());
  write_nodes(out, graph, !mode || mode->value % 2 == 0);
  out << "}\n" << std::flush;
  REQUIRE(out.good(), ZE_RESULT_ERROR_UNKNOWN, "cannot write {}", path);
  return {};
}

}  // namespace gpumock::level_zero
