#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/architecture.hpp"
#include "device_code/cuda/cubin.hpp"
#include "device_code/cuda/cubin_format.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::cuda::cubin {
namespace {

void check_identity(Bytes image) {
  if (!is_elf(image)) malformed("the cubin does not start as ELF does");
  const auto header = read_at<Elf64_Ehdr>(image, 0, "the ELF header");
  const unsigned elf_class = header.e_ident[EI_CLASS];
  if (header.e_machine != elf_machine) {
    malformed("the ELF image is not a cubin: its machine is {}, not {}", header.e_machine,
              elf_machine);
  }
  if (elf_class != ELFCLASS64)
    refuse(codes::unknown, "the cubin's ELF class is {}, not 2 (64-bit)", elf_class);
}

// A power of two that divides `value`, and is at most `limit`.
std::size_t alignment_of(std::uint64_t value, std::uint64_t limit) {
  return std::uint64_t{1} << std::countr_zero(value | std::max<std::uint64_t>(limit, 1) | 1U << 31);
}

class CubinReader {
 public:
  explicit CubinReader(Bytes image) : elf_(image) {}

  Unit read(const Target& target) {
    unit_.is_relocatable = elf_.header().e_type == ET_REL;
    const Architecture architecture = read_architecture();
    if (!architecture.binary_runs_on(target.architecture)) {
      refuse(codes::no_binary_for_gpu, "the cubin is for {}, which this sm_{} device cannot run",
             architecture.name(), target.architecture);
    }
    entries_ = elf_.symbols();
    for (const ElfSymbol& entry : entries_) indices_.push_back(add_symbol(entry));
    read_function_records();
    if (unit_.is_relocatable) read_uses();
    for (const ElfSection& section : elf_.sections()) {
      if (section.name != ptx_section && !section.name.starts_with(debug_ptx_section)) continue;
      elf_.charge(section.header.sh_size);
      std::string text(as_text(elf_.contents(section)));
      std::ranges::replace(text, '\0', '\n');
      unit_.sources.push_back(std::make_shared<Source>(Source{std::move(text)}));
    }
    return std::move(unit_);
  }

 private:
  template <class Visit>
  void for_each_record(const std::string& section_name, Visit visit) {
    const ElfSection* section = elf_.find(section_name);
    const Bytes records = section != nullptr ? elf_.contents(*section) : Bytes{};
    elf_.charge(records.size());
    for (std::size_t at = 0; at < records.size();) {
      const auto header = read_at<RecordHeader>(records, at, "a cubin attribute");
      const std::size_t size = header.format == format_sized ? header.value : 0;
      visit(header, slice(records, at + sizeof(header), size, "a cubin attribute"));
      at += sizeof(header) + size;
    }
  }

  Architecture read_architecture() {
    const std::uint32_t flags = elf_.header().e_flags;
    const bool is_old = elf_.header().e_ident[EI_ABIVERSION] <= last_old_abi;
    unit_.binary_target = (is_old ? flags : flags >> 8) & 0xff;
    unit_.ptx_target = is_old ? flags >> 16 & 0xff : unit_.binary_target;
    bool is_exact = (flags & (is_old ? old_flag_exact : flag_exact)) != 0;
    for_each_record(".nv.compat", [&](RecordHeader header, Bytes) {
      if (header.attribute == exact_target_record) is_exact = header.value != 0;
    });
    for (const char* name : {".note.nv.cuver", ".note.nv.cuinfo"}) {
      const ElfSection* section = elf_.find(name);
      if (section == nullptr || is_old) continue;
      const Bytes note = elf_.contents(*section);
      const auto header = read_at<Elf64_Nhdr>(note, 0, "the cubin's note");
      const std::size_t after_version = sizeof(header) + core::round_up(header.n_namesz, 4) + 2;
      unit_.ptx_target = read_at<std::uint16_t>(note, after_version, "the cubin's note");
    }
    using Scope = Architecture::Scope;
    return {unit_.binary_target, is_exact ? Scope::exact : Scope::portable};
  }

  static std::optional<SymbolKind> kind_of(const ElfSymbol& symbol) {
    const unsigned type = ELF64_ST_TYPE(symbol.entry.st_info), other = symbol.entry.st_other;
    if (type == STT_FUNC)
      return (other & other_kernel) != 0 ? SymbolKind::kernel : SymbolKind::function;
    if (type != STT_OBJECT && type != relocatable_object) return std::nullopt;
    if ((other & other_space) == space_shared) return SymbolKind::shared;
    if (symbol.section == nullptr)
      return (other & other_space) == space_constant ? SymbolKind::constant : SymbolKind::global;
    // The other constant banks hold parameters and the compiler's own tables.
    if (symbol.section->name == ".nv.constant3") return SymbolKind::constant;
    if (symbol.section->name.starts_with(".nv.global")) return SymbolKind::global;
    return std::nullopt;
  }

  std::optional<std::size_t> add_symbol(const ElfSymbol& source) {
    const auto kind = kind_of(source);
    if (!kind || source.name.empty()) return std::nullopt;
    const unsigned binding = ELF64_ST_BIND(source.entry.st_info);
    const bool is_common = source.entry.st_shndx == SHN_COMMON;
    Symbol symbol{.name = std::string(source.name),
                  .kind = *kind,
                  .linkage = binding == STB_LOCAL               ? Linkage::internal
                             : binding == STB_WEAK || is_common ? Linkage::weak
                                                                : Linkage::visible,
                  .is_defined = source.section != nullptr || is_common};
    if (symbol.is_defined && symbol.kind == SymbolKind::kernel)
      read_kernel(symbol.name, symbol.code);
    if (symbol.is_defined && !symbol.is_code()) symbol.storage = read_storage(source, *kind);
    unit_.symbols.push_back(std::move(symbol));
    return unit_.symbols.size() - 1;
  }

  Variable read_storage(const ElfSymbol& source, SymbolKind kind) {
    const Elf64_Sym& entry = source.entry;
    Variable storage{.size = entry.st_size, .is_managed = (entry.st_other & other_managed) != 0};
    if (source.section == nullptr || kind == SymbolKind::shared) {
      // These have no place yet, and their value is their alignment.
      storage.alignment = alignment_of(0, entry.st_value);
      return storage;
    }
    const Elf64_Shdr& section = source.section->header;
    if (entry.st_value > section.sh_size || entry.st_size > section.sh_size - entry.st_value)
      malformed("the cubin's variable '{}' overruns its section", source.name);
    storage.alignment = alignment_of(entry.st_value, section.sh_addralign);
    if (source.section->name != ".nv.global" && section.sh_type != SHT_NOBITS) {
      const Bytes initial = elf_.contents(*source.section).subspan(entry.st_value, entry.st_size);
      elf_.charge(initial.size());
      storage.initial_bytes.assign(initial.begin(), initial.end());
    }
    return storage;
  }

  void read_kernel(const std::string& name, KernelSignature& kernel) {
    std::map<unsigned, Parameter> parameters;
    for_each_record(".nv.info." + name, [&](RecordHeader header, Bytes data) {
      const auto extents = [&] {
        const auto [x, y, z] = read_at<ExtentsRecord>(data, 0, "a kernel's extents");
        return Extents{x, y, z};
      };
      if (header.attribute == max_threads_record) kernel.max_group_size = volume_of(extents());
      if (header.attribute == required_threads_record) kernel.required_group_size = extents();
      if (header.attribute == required_cluster_record) kernel.required_cluster = extents();
      if (header.attribute == explicit_cluster_record) kernel.needs_cluster = true;
      if (header.attribute == parameter_record || header.attribute == large_parameter_record) {
        const auto record = read_at<ParameterRecord>(data, 0, "a kernel's parameter");
        parameters[record.ordinal] = {
            .kind = ParameterKind::untyped,
            .size = header.attribute == parameter_record ? record.size >> 18 : record.size & 0xffff,
            .offset = record.offset};
      }
    });
    for (const auto& [ordinal, parameter] : parameters) {
      if (ordinal != kernel.parameters.size() || parameter.offset < kernel.parameter_bytes()) {
        malformed("parameter {} of the cubin's kernel '{}' is missing or misplaced",
                  kernel.parameters.size(), name);
      }
      kernel.parameters.push_back(parameter);
    }
    // Until it is linked, a kernel's shared memory is the variables that it uses.
    const ElfSection* shared = elf_.find(".nv.shared." + name);
    if (shared != nullptr && !unit_.is_relocatable) {
      const std::size_t size = shared->header.sh_size;
      kernel.shared_bytes = size - std::min(size, reserved_shared_bytes(unit_.binary_target));
    }
  }

  Symbol* symbol_at(std::uint64_t entry) {
    if (entry >= indices_.size()) return nullptr;
    const std::optional<std::size_t> index = indices_[entry];
    return index ? &unit_.symbols[*index] : nullptr;
  }

  void read_function_records() {
    constexpr std::uint32_t unbounded = 0xffffffff;  // the stack of a recursive kernel
    for_each_record(".nv.info", [&](RecordHeader header, Bytes data) {
      const bool is_stack = header.attribute == frame_size_record ||
                            (header.attribute == stack_size_record && !unit_.is_relocatable);
      if (!is_stack && header.attribute != register_count_record) return;
      const auto record = read_at<FunctionRecord>(data, 0, "a function's attribute");
      Symbol* function = symbol_at(record.symbol);
      if (function == nullptr || record.value == unbounded) return;
      KernelSignature& code = function->code;
      if (is_stack) code.private_bytes = std::max<std::size_t>(code.private_bytes, record.value);
      if (!is_stack) code.registers = record.value;
    });
  }

  // A function uses what the relocations of its section name.
  void read_uses() {
    std::map<const ElfSection*, Symbol*> owners;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      Symbol* symbol = symbol_at(i);
      if (symbol != nullptr && symbol->is_code() && entries_[i].entry.st_value == 0)
        owners.emplace(entries_[i].section, symbol);
    }
    const std::vector<ElfSection>& sections = elf_.sections();
    for (const ElfSection& section : sections) {
      const Elf64_Shdr& header = section.header;
      if (header.sh_type != SHT_REL && header.sh_type != SHT_RELA) continue;
      if (header.sh_info >= sections.size()) continue;
      const auto owner = owners.find(&sections[header.sh_info]);
      if (owner == owners.end()) continue;
      const Bytes table = elf_.contents(section);
      elf_.charge(table.size());
      const std::size_t step = header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
      for (std::size_t at = 0; at < table.size(); at += step) {
        const auto relocation = read_at<Elf64_Rel>(table, at, "a relocation");
        if (const Symbol* used = symbol_at(ELF64_R_SYM(relocation.r_info)))
          owner->second->uses.push_back(used - unit_.symbols.data());
      }
    }
  }

  ElfFile elf_;
  Unit unit_;
  std::vector<ElfSymbol> entries_;
  std::vector<std::optional<std::size_t>> indices_;  // of each entry's symbol in the unit
};

}  // namespace

Unit read(Bytes image, const Target& target) {
  check_identity(image);
  return CubinReader(image).read(target);
}

}  // namespace gpumock::device_code::cuda::cubin
