#include <elf.h>

#include <algorithm>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/cubin_format.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::cuda::cubin {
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
  append(buffer, RecordHeader{format_sized, attribute, sizeof(T)});
  append(buffer, value);
}

Buffer kernel_records(const KernelSignature& kernel) {
  Buffer records;
  std::uint16_t ordinal = 0;
  for (const Parameter& parameter : kernel.parameters) {
    append_record(records, large_parameter_record,
                  ParameterRecord{0, ordinal++, static_cast<std::uint16_t>(parameter.offset),
                                  static_cast<std::uint32_t>(parameter.size)});
  }
  const auto append_extents = [&](Attribute attribute, const Extents& extents) {
    ExtentsRecord record;
    for (std::size_t i = 0; i < record.size(); ++i)
      record[i] = std::min<std::size_t>(extents[i], UINT32_MAX);
    if (record[0] != 0) append_record(records, attribute, record);
  };
  append_extents(max_threads_record, {kernel.max_group_size, 1, 1});
  append_extents(required_threads_record, kernel.required_group_size);
  append_extents(required_cluster_record, kernel.required_cluster);
  if (kernel.needs_cluster) append(records, RecordHeader{format_flag, explicit_cluster_record, 0});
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
    sections_[symbols_section].header.sh_link = strings_section;
    sections_[symbols_section].header.sh_entsize = sizeof(Elf64_Sym);
    append(sections_[symbols_section].data, Elf64_Sym{});
  }

  Buffer write() {
    // ELF lists the local symbols first.
    for (const bool is_local : {true, false}) {
      sections_[symbols_section].header.sh_info = symbol_count();
      for (const Symbol& symbol : unit_.symbols) {
        if (symbol.is_defined && (symbol.linkage == Linkage::internal) == is_local) add(symbol);
      }
    }
    for (const auto& source : unit_.sources)
      append_bytes(add_section(ptx_section, SHT_PROGBITS).data,
                   std::as_bytes(std::span(source->text)));
    return assemble();
  }

 private:
  enum : std::uint16_t {
    strings_section = 1,
    symbols_section,
    info_section,
    text_section,
    constants_section,
    initialised_section,
    zeroed_section
  };
  // An initialiser is stored with its zeros, so a short text could ask for a file of any size.
  static constexpr std::size_t max_data_bytes = std::size_t{256} << 20;

  struct Section {
    Elf64_Shdr header;
    Buffer data;
  };

  std::uint32_t symbol_count() const {
    return static_cast<std::uint32_t>(sections_[symbols_section].data.size() / sizeof(Elf64_Sym));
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
    Elf64_Sym entry =
        symbol.is_code() ? Elf64_Sym{.st_shndx = text_section} : place_variable(symbol);
    const unsigned binding = symbol.linkage == Linkage::internal ? STB_LOCAL : STB_GLOBAL;
    entry.st_name = add_string(symbol.name);
    entry.st_info = ELF64_ST_INFO(binding, symbol.is_code() ? STT_FUNC : STT_OBJECT);
    if (symbol.kind == SymbolKind::kernel) {
      entry.st_other = other_kernel;
      describe_kernel(symbol.name, symbol.code);
    }
    append(sections_[symbols_section].data, entry);
  }

  Elf64_Sym place_variable(const Symbol& symbol) {
    const Variable& storage = symbol.storage;
    const std::uint16_t index = symbol.kind == SymbolKind::constant ? constants_section
                                : storage.initial_bytes.empty()     ? zeroed_section
                                                                    : initialised_section;
    auto& [header, data] = sections_[index];
    const std::size_t offset = core::round_up(header.sh_size, storage.alignment);
    header.sh_size = offset + storage.size;
    header.sh_addralign = std::max<std::uint64_t>(header.sh_addralign, storage.alignment);
    if (header.sh_size < offset || (index != zeroed_section && header.sh_size > max_data_bytes)) {
      refuse(codes::out_of_memory, "'{}' takes the linked data over the limit of {} bytes",
             symbol.name, max_data_bytes);
    }
    if (index != zeroed_section) {
      data.resize(offset);
      append_bytes(data, storage.initial_bytes);
      data.resize(header.sh_size);
    }
    return {.st_other = static_cast<unsigned char>(storage.is_managed ? other_managed : 0),
            .st_shndx = index,
            .st_value = offset,
            .st_size = storage.size};
  }

  void describe_kernel(const std::string& name, const KernelSignature& kernel) {
    Buffer& info = sections_[info_section].data;
    append_record(info, register_count_record,
                  FunctionRecord{symbol_count(), static_cast<std::uint32_t>(kernel.registers)});
    append_record(info, stack_size_record,
                  FunctionRecord{symbol_count(), static_cast<std::uint32_t>(kernel.private_bytes)});
    add_section(".nv.info." + name, SHT_LOPROC).data = kernel_records(kernel);
    if (kernel.shared_bytes == 0) return;
    add_section(".nv.shared." + name, SHT_NOBITS).header.sh_size =
        kernel.shared_bytes + reserved_shared_bytes(unit_.binary_target);
  }

  Buffer assemble() {
    sections_[strings_section].data = std::move(strings_);
    Buffer file(sizeof(Elf64_Ehdr));
    for (auto& [header, data] : sections_) {
      if (header.sh_type == SHT_NULL) continue;
      header.sh_offset = file.size();
      if (header.sh_type != SHT_NOBITS) header.sh_size = data.size();
      append_bytes(file, data);
      file.resize(core::round_up(file.size(), 8));
    }
    const bool count_fits = sections_.size() < SHN_LORESERVE;
    sections_[0].header = {.sh_size = count_fits ? 0 : sections_.size()};
    const Elf64_Ehdr header{
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    old_os_abi, last_old_abi},
        .e_type = ET_EXEC,
        .e_machine = elf_machine,
        .e_version = EV_CURRENT,
        .e_shoff = file.size(),
        .e_flags = unit_.ptx_target << 16 | unit_.binary_target,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = static_cast<std::uint16_t>(count_fits ? sections_.size() : 0),
        .e_shstrndx = strings_section};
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

}  // namespace gpumock::device_code::cuda::cubin
