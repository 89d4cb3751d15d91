#include <functional>
#include <unordered_set>

#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/fatbin.hpp"
#include "device_code/cuda/grid_barrier.hpp"
#include "device_code/cuda/merger.hpp"
#include "device_code/cuda/ptx/module.hpp"
#include "device_code/cuda/ptx/program.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::cuda {
namespace {

std::string list_contents(const std::vector<fatbin::Entry>& entries) {
  std::string list;
  for (const fatbin::Entry& entry : entries) {
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", entry.architecture.name(),
                        entry.kind == fatbin::Entry::Kind::ptx ? "PTX" : "cubin");
  }
  return list.empty() ? "no PTX or cubin" : list;
}

void add_program(Image& image, Unit unit) {
  auto program = std::make_shared<ptx::Program>(std::move(unit));
  std::vector<Variable> variables = program->take_variables();
  std::unordered_set<std::string> names;
  for (const Variable& variable : variables) names.insert(variable.name);
  for (Variable& variable : image.variables) {
    if (!names.contains(variable.name)) variables.push_back(std::move(variable));
  }
  image.variables = std::move(variables);
  image.program = std::move(program);
}

Image read_ptx(Unit unit) {
  Image image = to_image(unit);
  add_program(image, std::move(unit));
  return image;
}

// The driver would run the machine code, so nothing about the PTX beside it may fail the load.
template <typename Read>
void try_ptx(Image& image, Read read) {
  try {
    read();
  } catch (const Refusal& refusal) {
    image.ptx_problem = refusal.reason;
  }
}

using Sources = std::vector<std::shared_ptr<const Source>>;

Sources ptx_of(std::span<const Bytes> fatbins, const Target& target) {
  Sources sources;
  for (const Bytes input : fatbins) {
    if (std::string text = fatbin::closest_ptx(fatbin::entries(input), target); !text.empty())
      sources.push_back(std::make_shared<Source>(Source{std::move(text)}));
  }
  return sources;
}

Unit link_ptx(const Sources& sources, const Target& target) {
  Merger merger;
  for (const auto& source : sources) merger.merge(ptx::read_relocatable(source->text, target));
  add_grid_barrier(merger, target);
  Unit unit = merger.unit();
  unit.binary_target = target.architecture;
  return unit;
}

// `read_better` is for PTX from outside the cubin, which has line directives where the cubin's own
// has none.
Image read_cubin(Bytes bytes, const Target& target,
                 const std::function<void(Image&)>& read_better = {}) {
  Unit unit = cubin::read(bytes, target);
  const Sources own = std::move(unit.sources);
  Image image = to_image(std::move(unit));
  if (read_better) try_ptx(image, [&] { read_better(image); });
  if (!image.program && !own.empty())
    try_ptx(image, [&] { add_program(image, link_ptx(own, target.beside_machine_code())); });
  return image;
}

// If the chosen entry is damaged, the driver does not try another.
Image read_fatbin(Bytes bytes, const Target& target, std::span<const Bytes> linked_from) {
  const std::vector<fatbin::Entry> entries = fatbin::entries(bytes);
  const fatbin::Entry* entry = fatbin::choose(entries, target);
  if (entry == nullptr) {
    // The driver links the inputs again.
    if (const Sources inputs = ptx_of(linked_from, target); !inputs.empty())
      return read_ptx(link_ptx(inputs, target));
    refuse(codes::no_binary_for_gpu, "the fatbin has nothing for this sm_{} device: it holds {}",
           target.architecture, list_contents(entries));
  }
  std::vector<std::byte> storage;
  const Bytes code = fatbin::expand(*entry, storage);
  if (entry->kind == fatbin::Entry::Kind::ptx)
    return read_ptx(ptx::read_whole_program(before_nul(code), target));
  return read_cubin(code, target, [&](Image& image) {
    if (const Sources inputs = ptx_of(linked_from, target); !inputs.empty())
      return add_program(image, link_ptx(inputs, target.beside_machine_code()));
    const std::string text = fatbin::closest_ptx(entries, target.beside_machine_code());
    if (text.empty()) return;
    Unit unit = ptx::read_whole_program(text, target.beside_machine_code());
    // Libraries size their launches by the PTX version and the attributes of the code that runs.
    if (unit.ptx_target == image.ptx_target) return add_program(image, std::move(unit));
    image = read_ptx(std::move(unit));
  });
}

Image read_any_image(Bytes image, const Target& target, std::span<const Bytes> linked_from) {
  if (is_elf(image)) return read_cubin(image, target);
  if (fatbin::is_fatbin(image)) return read_fatbin(image, target, linked_from);
  if (fatbin::is_wrapper(image))
    malformed("the image is the CUDA runtime's wrapper, not the fatbin in it");
  if (!ptx::is_module(before_nul(image))) {
    malformed("the image is not a cubin, a fatbin, or PTX that starts with .version");
  }
  return read_ptx(ptx::read_whole_program(before_nul(image), target));
}

}  // namespace

Outcome load(Bytes image, const Target& target, std::span<const Bytes> linked_from) {
  return catch_refusal([&] { return read_any_image(image, target, linked_from); });
}

}  // namespace gpumock::device_code::cuda
