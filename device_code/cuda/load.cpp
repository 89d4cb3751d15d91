#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/fatbin.hpp"
#include "device_code/cuda/ptx/module.hpp"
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

// If the chosen entry is damaged, the driver does not try another.
Unit read_best_entry(Bytes image, const Target& target) {
  const std::vector<fatbin::Entry> entries = fatbin::entries(image);
  const fatbin::Entry* entry = fatbin::choose(entries, target);
  if (entry == nullptr) {
    refuse(codes::no_binary_for_gpu, "the fatbin has nothing for this sm_{} device: it holds {}",
           target.architecture, list_contents(entries));
  }
  std::vector<std::byte> storage;
  const Bytes code = fatbin::expand(*entry, storage);
  if (entry->kind == fatbin::Entry::Kind::cubin) return cubin::read(code, target);
  return ptx::read_whole_program(before_nul(code), target);
}

Unit read_any_image(Bytes image, const Target& target) {
  if (is_elf(image)) return cubin::read(image, target);
  if (fatbin::is_fatbin(image)) return read_best_entry(image, target);
  if (fatbin::is_wrapper(image))
    malformed("the image is the CUDA runtime's wrapper, not the fatbin in it");
  if (!ptx::is_module(before_nul(image))) {
    malformed("the image is not a cubin, a fatbin, or PTX that starts with .version");
  }
  return ptx::read_whole_program(before_nul(image), target);
}

}  // namespace

Outcome load(Bytes image, const Target& target) {
  return catch_refusal([&] { return to_image(read_any_image(image, target)); });
}

}  // namespace gpumock::device_code::cuda
