#include "core/report/symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "core/os/sanitizers.hpp"
#include "core/report/debug_file.hpp"
#include "core/report/python_stack.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct FunctionSymbol {
  GElf_Addr begin;
  GElf_Addr end;
  int weakness;  // of two names for one function, the global one is shown
  const char* name;
};

struct SymbolCache {
  // libdw reads the whole table for each address, which takes seconds for a stack through PyTorch.
  std::map<Dwfl_Module*, std::vector<FunctionSymbol>> functions;
  // The sessions are kept, so that leak checkers see libdw's memory as reachable.
  std::map<const Library*, std::pair<Dwfl*, Dwfl_Module*>> modules;
  std::map<std::pair<const Library*, std::uintptr_t>, Frames> frames;
};

// libdw's standard search ends in debuginfod's client. That may reach the network, and it crashes
// in a leak report, which comes after OpenSSL has shut down.
int find_local_debug_info(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base,
                          const char* library, const char* link, GElf_Word checksum, char** found) {
  const int file =
      dwfl_build_id_find_debuginfo(module, data, name, base, library, link, checksum, found);
  if (file >= 0 || !library || !link) return file;
  const std::string path = linked_debug_file(library, link, checksum);
  if (path.empty()) return -1;
  *found = strdup(path.c_str());
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

// Each module is reported with its file open. libdw's search for one ends in debuginfod's too.
int find_no_elf(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                char** /*found*/, Elf** /*elf*/) {
  return -1;
}

constexpr Dwfl_Callbacks local_debug_info_only{.find_elf = find_no_elf,
                                               .find_debuginfo = find_local_debug_info,
                                               .section_address = dwfl_offline_section_address};

bool is_what_was_loaded(Dwfl_Module* module, const Library& library) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = std::max(dwfl_module_build_id(module, &bytes, &address), 0);
  return library.build_id.empty() ||
         library.build_id == std::string_view(reinterpret_cast<const char*>(bytes), size);
}

Dwfl_Module* module_of(const Library& library) {
  const auto [entry, is_new] = immortal<SymbolCache>().modules.try_emplace(&library);
  auto& [session, module] = entry->second;
  if (!is_new) return module;
  session = dwfl_begin(&local_debug_info_only);
  const int file = session ? open(library.path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  module = dwfl_report_elf(session, "", library.path.c_str(), file, 0, /*add_p_vaddr=*/true);
  if (!module) close(file);
  dwfl_report_end(session, nullptr, nullptr);
  if (module && !is_what_was_loaded(module, library)) module = nullptr;
  return module;
}

std::vector<FunctionSymbol> functions_by_address(Dwfl_Module* module) {
  std::vector<FunctionSymbol> functions;
  for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr begin = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &begin, nullptr, nullptr, nullptr);
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (!name || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF || type == STT_OBJECT ||
        type == STT_TLS)
      continue;
    const int binding = GELF_ST_BIND(symbol.st_info);
    functions.push_back({begin, begin + symbol.st_size,
                         binding == STB_GLOBAL ? 0
                         : binding == STB_WEAK ? 1
                                               : 2,
                         name});
  }
  std::ranges::stable_sort(functions, {}, [](const FunctionSymbol& each) {
    return std::pair(each.begin, each.weakness);
  });
  const auto are_aliases = [](const FunctionSymbol& one, const FunctionSymbol& other) {
    return one.begin == other.begin;
  };
  functions.erase(std::unique(functions.begin(), functions.end(), are_aliases), functions.end());
  return functions;
}

// Null if there is none.
const char* symbol_at(Dwfl_Module* module, GElf_Addr address) {
  const auto [entry, is_new] = immortal<SymbolCache>().functions.try_emplace(module);
  std::vector<FunctionSymbol>& functions = entry->second;
  if (is_new) functions = functions_by_address(module);
  const auto next = std::ranges::upper_bound(functions, address, {}, &FunctionSymbol::begin);
  return next != functions.begin() && address < std::prev(next)->end ? std::prev(next)->name
                                                                     : nullptr;
}

std::string name_of(Dwarf_Die* function) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    if (dwarf_attr_integrate(function, name, &attribute)) {
      return demangled(dwarf_formstring(&attribute));
    }
  }
  return {};
}

Dwarf_Word number_of(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
  return value;
}

// Collects the inlined calls that hold `address`, innermost first. gcc nests a lambda's code inside
// entries that do not hold its address, so every entry is searched.
bool find_inlined_calls(Dwarf_Die* parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  for (int more = dwarf_child(parent, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
    const bool holds_address = dwarf_haspc(&child, address) == 1;
    if (!find_inlined_calls(&child, address, calls) && !holds_address) continue;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) calls.push_back(child);
    return true;
  }
  return false;
}

// Leaves `frame` at the line of the function that was not inlined.
void add_source_lines(Dwarf_Die* unit, Dwarf_Addr address, Frame& frame, Frames& inlined) {
  const auto set_file = [&](const char* file) { frame.file = file ? file : ""; };
  Dwarf_Line* line = dwarf_getsrc_die(unit, address);
  if (!line) return;
  set_file(dwarf_linesrc(line, nullptr, nullptr));
  dwarf_lineno(line, &frame.line);

  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(unit, &files, nullptr);
  std::vector<Dwarf_Die> calls;
  find_inlined_calls(unit, address, calls);
  for (Dwarf_Die& call : calls) {
    inlined.push_back(std::make_shared<Frame>(
        Frame{name_of(&call), frame.file, frame.line, frame.library, frame.offset}));
    set_file(dwarf_filesrc(files, number_of(&call, DW_AT_call_file), nullptr, nullptr));
    frame.line = static_cast<int>(number_of(&call, DW_AT_call_line));
  }
}

// ThreadSanitizer crashes on their thread-local blocks, unless these are allocated with care.
void start_thread_local_data_of_libdw() {
  thread_local bool is_started = false;
  if (!has_thread_sanitizer() || std::exchange(is_started, true)) return;
  for (int (*last_error)() : {dwarf_errno, elf_errno}) {
    prepare_small_thread_local_block();
    last_error();
  }
}

Frames look_up(const CodeAddress& address) {
  if (const Frame* frame = python_frame_at(address)) return {std::make_shared<Frame>(*frame)};
  start_thread_local_data_of_libdw();
  Frame frame{.library = address.library ? address.library->path : "", .offset = address.offset};
  Frames frames;
  if (Dwfl_Module* module = address.library ? module_of(*address.library) : nullptr) {
    frame.function = demangled(symbol_at(module, address.offset));
    // libdw's own search for the unit needs .debug_aranges, which clang does not write.
    Dwarf_Addr bias = 0;
    // Every stack ends in the C library, whose lines no report needs. Where they are installed,
    // unpacking them takes longer than all else in a short run.
    const bool needs_lines = !base_name(frame.library).starts_with("libc.so");
    for (Dwarf_Die* unit = nullptr;
         needs_lines && (unit = dwfl_module_nextcu(module, unit, &bias));) {
      if (dwarf_haspc(unit, address.offset - bias) != 1) continue;
      add_source_lines(unit, address.offset - bias, frame, frames);
      break;
    }
  }
  frames.push_back(std::make_shared<Frame>(std::move(frame)));
  return frames;
}

}  // namespace

const Frames& symbolize(const CodeAddress& address) {
  auto& frames = immortal<SymbolCache>().frames[{address.library, address.offset}];
  if (frames.empty()) frames = look_up(address);
  return frames;
}

}  // namespace gpumock::core
