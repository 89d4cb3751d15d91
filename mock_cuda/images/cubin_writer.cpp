#include <elf.h>

#include <algorithm>

#include "mock_cuda/images/bytes.hpp"
#include "mock_cuda/images/cubin.hpp"
#include "mock_cuda/images/cubin_format.hpp"

namespace gpumock::cuda::images::cubin {
namespace {

using Buffer = std::vector<std::byte>;

void append_bytes(Buffer& buffer, Bytes bytes) {
  buffer.resize(buffer.size() + bytes.size());
  std::copy_backward(bytes.begin(), bytes.end(), buffer.end());
}

template <class T>
void append(Buffer& buffer, const T& value) {
  append_bytes(buffer, std::as_bytes(std::span(&value, 1)));
}

template <class T>
void append_record(Buffer& buffer, Attribute attribute, const T& value) {
  append(buffer, RecordHeader{kFormatSized, attribute, sizeof(T)});
  append(buffer, value);
}

Buffer kernel_records(const Kernel& kernel) {
  Buffer records;
  std::uint16_t ordinal = 0;
  for (const Parameter& parameter : kernel.parameters) {
    append_record(records, kLargeParameter,
                  ParameterRecord{0, ordinal++, static_cast<std::uint16_t>(parameter.offset),
                                  static_cast<std::uint32_t>(parameter.size)});
  }
  for (const auto& [attribute, extents] : {std::pair{kMaxThreads, kernel.max_threads},
                                           {kRequiredThreads, kernel.required_threads},
                                           {kRequiredCluster, kernel.required_cluster}}) {
    if (extents[0] != 0) append_record(records, attribute, extents);
  }
  if (kernel.needs_cluster) append(records, RecordHeader{kFormatFlag, kExplicitCluster, 0});
  return records;
}

class CubinWriter {
 public:
  explicit CubinWriter(const Unit& unit) : unit_(unit) {
    add_section("", SHT_NULL);
    add_section(".strtab", SHT_STRTAB);
    add_section(".symtab", SHT_SYMTAB);
    add_section(".nv.info", SHT_LOPROC);
    add_section(".text", SHT_PROGBITS);
    add_section(".nv.constant3", SHT_PROGBITS);
    add_section(".nv.global.init", SHT_PROGBITS);
    add_section(".nv.global", SHT_NOBITS);
    sections_[kSymbols].header.sh_link = kStrings;
    sections_[kSymbols].header.sh_entsize = sizeof(Elf64_Sym);
    append(sections_[kSymbols].data, Elf64_Sym{});
  }

  Buffer write() {
    // ELF lists the local symbols first.
    for (const bool is_local : {true, false}) {
      sections_[kSymbols].header.sh_info = symbol_count();
      for (const Symbol& symbol : unit_.symbols) {
        if (symbol.is_defined && (symbol.linkage == Linkage::internal) == is_local) add(symbol);
      }
    }
    return assemble();
  }

 private:
  enum : std::uint16_t { kStrings = 1, kSymbols, kInfo, kText, kConstants, kInitialised, kZeroed };
  // An initialiser is stored with its zeros, so a short text could ask for a file of any size.
  static constexpr std::size_t kMaxDataBytes = std::size_t{256} << 20;

  struct Section {
    Elf64_Shdr header;
    Buffer data;
  };

  std::uint32_t symbol_count() const {
    return static_cast<std::uint32_t>(sections_[kSymbols].data.size() / sizeof(Elf64_Sym));
  }

  std::uint32_t add_string(const std::string& text) {
    const auto offset = static_cast<std::uint32_t>(strings_.size());
    append_bytes(strings_, std::as_bytes(std::span(text.c_str(), text.size() + 1)));
    return offset;
  }

  Section& add_section(const std::string& name, std::uint32_t type) {
    sections_.push_back({{.sh_name = add_string(name), .sh_type = type, .sh_addralign = 1}});
    return sections_.back();
  }

  void add(const Symbol& symbol) {
    if (symbol.kind == SymbolKind::shared || symbol.kind == SymbolKind::opaque) return;
    Elf64_Sym entry = symbol.is_code() ? Elf64_Sym{.st_shndx = kText} : place_variable(symbol);
    const unsigned binding = symbol.linkage == Linkage::internal ? STB_LOCAL : STB_GLOBAL;
    entry.st_name = add_string(symbol.name);
    entry.st_info = ELF64_ST_INFO(binding, symbol.is_code() ? STT_FUNC : STT_OBJECT);
    if (symbol.kind == SymbolKind::kernel) {
      entry.st_other = kOtherKernel;
      describe_kernel(symbol.name, symbol.code);
    }
    append(sections_[kSymbols].data, entry);
  }

  Elf64_Sym place_variable(const Symbol& symbol) {
    const Variable& storage = symbol.storage;
    const std::uint16_t index = symbol.kind == SymbolKind::constant ? kConstants
                                : storage.initial.empty()           ? kZeroed
                                                                    : kInitialised;
    auto& [header, data] = sections_[index];
    const std::size_t offset = round_up(header.sh_size, storage.alignment);
    header.sh_size = offset + storage.size;
    header.sh_addralign = std::max<std::uint64_t>(header.sh_addralign, storage.alignment);
    if (header.sh_size < offset || (index != kZeroed && header.sh_size > kMaxDataBytes)) {
      reject(CUDA_ERROR_OUT_OF_MEMORY, "'{}' takes the linked data over the limit of {} bytes",
             symbol.name, kMaxDataBytes);
    }
    if (index != kZeroed) {
      data.resize(offset);
      append_bytes(data, storage.initial);
      data.resize(header.sh_size);
    }
    return {.st_other = static_cast<unsigned char>(storage.is_managed ? kOtherManaged : 0),
            .st_shndx = index,
            .st_value = offset,
            .st_size = storage.size};
  }

  void describe_kernel(const std::string& name, const Kernel& kernel) {
    Buffer& info = sections_[kInfo].data;
    append_record(info, kRegisterCount, FunctionRecord{symbol_count(), kernel.registers});
    append_record(info, kStackSize,
                  FunctionRecord{symbol_count(), static_cast<std::uint32_t>(kernel.local_bytes)});
    add_section(".nv.info." + name, SHT_LOPROC).data = kernel_records(kernel);
    if (kernel.static_shared_bytes == 0) return;
    add_section(".nv.shared." + name, SHT_NOBITS).header.sh_size =
        kernel.static_shared_bytes + reserved_shared_bytes(unit_.binary_target);
  }

  Buffer assemble() {
    sections_[kStrings].data = std::move(strings_);
    Buffer file(sizeof(Elf64_Ehdr));
    for (auto& [header, data] : sections_) {
      if (header.sh_type == SHT_NULL) continue;
      header.sh_offset = file.size();
      if (header.sh_type != SHT_NOBITS) header.sh_size = data.size();
      append_bytes(file, data);
      file.resize(round_up(file.size(), 8));
    }
    const bool count_fits = sections_.size() < SHN_LORESERVE;
    sections_[0].header = {.sh_size = count_fits ? 0 : sections_.size()};
    const Elf64_Ehdr header{
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    kOldOsAbi, kLastOldAbi},
        .e_type = ET_EXEC,
        .e_machine = kMachine,
        .e_version = EV_CURRENT,
        .e_shoff = file.size(),
        .e_flags = unit_.ptx_target << 16 | unit_.binary_target,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = static_cast<std::uint16_t>(count_fits ? sections_.size() : 0),
        .e_shstrndx = kStrings};
    std::memcpy(file.data(), &header, sizeof(header));
    for (const Section& section : sections_) append(file, section.header);
    return file;
  }

  const Unit& unit_;
  std::vector<Section> sections_;
  Buffer strings_;
};

}  // namespace

std::vector<std::byte> write(const Unit& unit) { return CubinWriter(unit).write(); }

}  // namespace gpumock::cuda::images::cubin
