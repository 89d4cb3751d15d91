// The kernels' signatures, from a code object's MessagePack metadata.
#include <nlohmann/json.hpp>

#include "core/support/checked_math.hpp"
#include "mock_hip/code_object.hpp"

namespace gpumock::hip {
namespace {

using core::images::malformed;

// Far above what a compiler writes, and low enough that no image can exhaust stack or memory.
constexpr std::size_t max_nesting = 16;
constexpr std::uint64_t max_argument_bytes = 1 << 20;
constexpr std::uint64_t max_kernel_figure = INT32_MAX;

constexpr std::pair<std::string_view, std::size_t KernelInfo::*> kernel_figures[] = {
    {".max_flat_workgroup_size", &KernelInfo::max_threads},
    {".group_segment_fixed_size", &KernelInfo::shared_bytes},
    {".private_segment_fixed_size", &KernelInfo::private_bytes},
    {".vgpr_count", &KernelInfo::vector_registers},
    {".sgpr_count", &KernelInfo::scalar_registers}};

// Takes the parser's events, so that no document is built.
class MetadataReader {
 public:
  CodeObject code;

  bool start_object(std::size_t /*size*/) {
    enter();
    if (in_kernel()) code.kernels.emplace_back();
    if (in_argument()) argument_ = {};
    return true;
  }
  bool end_object() {
    if (in_argument()) add_argument();
    if (in_kernel() && code.kernels.back().name.empty()) malformed("a kernel has no name");
    return end_array();
  }
  bool start_array(std::size_t /*size*/) {
    enter();
    path_.back().is_array = true;
    return true;
  }
  bool end_array() {
    path_.pop_back();
    return true;
  }
  bool key(std::string& name) {
    path_.back().key = name;
    return true;
  }

  bool string(std::string& text) {
    if (path_.size() == 1 && last_key() == "amdhsa.target") code.target = text;
    if (in_kernel() && last_key() == ".name") code.kernels.back().name = text;
    if (in_argument() && last_key() == ".value_kind") argument_.kind = text;
    return true;
  }
  bool number_unsigned(std::uint64_t value) {
    if (in_argument() && last_key() == ".offset") argument_.offset = value;
    if (in_argument() && last_key() == ".size") argument_.size = value;
    for (const auto& [name, figure] : kernel_figures) {
      if (!in_kernel() || last_key() != name) continue;
      if (value > max_kernel_figure) malformed("a kernel's {} is {}", name, value);
      code.kernels.back().*figure = value;
    }
    return true;
  }
  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return true; }
  static bool parse_error(std::size_t at, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    malformed("the metadata is not MessagePack at byte {}", at);
  }

 private:
  struct Level {
    bool is_array = false;
    std::string key;  // the latest, in a map
  };

  struct Argument {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string kind;
  };

  void enter() {
    if (path_.size() == max_nesting) malformed("the metadata is nested too deeply");
    path_.emplace_back();
  }
  const std::string& last_key() const { return path_.back().key; }
  // Whether level `at` leads, by this key, to an array of maps.
  bool lists_maps(std::size_t at, std::string_view name) const {
    return path_[at].key == name && path_[at + 1].is_array && !path_[at + 2].is_array;
  }
  bool in_kernel() const { return path_.size() == 3 && lists_maps(0, "amdhsa.kernels"); }
  bool in_argument() const {
    return path_.size() == 5 && lists_maps(0, "amdhsa.kernels") && lists_maps(2, ".args");
  }

  void add_argument() {
    if (argument_.kind.starts_with("hidden_")) return;
    auto& parameters = code.kernels.back().parameters;
    const std::size_t end =
        parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
    if (argument_.offset < end ||
        !core::fits_within(argument_.offset, argument_.size, max_argument_bytes)) {
      malformed("argument {} of a kernel has {} bytes at offset {}", parameters.size(),
                argument_.size, argument_.offset);
    }
    parameters.push_back({argument_.offset, argument_.size, argument_.kind != "global_buffer"});
  }

  std::vector<Level> path_;
  Argument argument_;
};

}  // namespace

CodeObject read_metadata(core::images::Bytes document) {
  const std::string_view bytes = core::images::as_text(document);
  MetadataReader reader;
  nlohmann::json::sax_parse(bytes.begin(), bytes.end(), &reader,
                            nlohmann::json::input_format_t::msgpack, /*strict=*/false);
  return std::move(reader.code);
}

}  // namespace gpumock::hip
