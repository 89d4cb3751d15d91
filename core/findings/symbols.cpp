#include "core/findings/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <memory>

#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct SymbolCache {
  // The sessions are kept, so that leak checkers see libdw's memory as reachable.
  std::map<const Library*, std::pair<Dwfl*, Dwfl_Module*>> modules;
  std::map<std::pair<const Library*, std::uintptr_t>, std::vector<Frame>> frames;
};

// Whether the file that a .gnu_debuglink section names is in one of its usual places.
bool has_linked_debug_file(const char* library, const char* link) {
  if (!library || !link) return false;
  const std::string_view path = library;
  const std::string folder(path.substr(0, path.rfind('/') + 1));
  for (const std::string& place : {folder, folder + ".debug/", "/usr/lib/debug" + folder}) {
    if (place + link != path && access((place + link).c_str(), R_OK) == 0) return true;
  }
  return false;
}

// Where the standard search finds nothing, it starts debuginfod's client. That may stall a report
// on the network, and it crashes in a leak report, which comes after OpenSSL has shut down.
int find_local_debug_info(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base,
                          const char* library, const char* link, GElf_Word checksum, char** found) {
  const auto search = has_linked_debug_file(library, link) && !std::getenv("DEBUGINFOD_URLS")
                          ? dwfl_standard_find_debuginfo
                          : dwfl_build_id_find_debuginfo;
  return search(module, data, name, base, library, link, checksum, found);
}

constexpr Dwfl_Callbacks local_debug_info_only{.find_elf = dwfl_build_id_find_elf,
                                               .find_debuginfo = find_local_debug_info,
                                               .section_address = dwfl_offline_section_address};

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
  return module;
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
void add_source_lines(Dwarf_Die* unit, Dwarf_Addr address, Frame& frame,
                      std::vector<Frame>& inlined) {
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
    inlined.push_back(frame);
    inlined.back().function = name_of(&call);
    set_file(dwarf_filesrc(files, number_of(&call, DW_AT_call_file), nullptr, nullptr));
    frame.line = static_cast<int>(number_of(&call, DW_AT_call_line));
  }
}

std::vector<Frame> look_up(const CodeAddress& address) {
  Frame frame{.library = address.library ? address.library->path : "", .offset = address.offset};
  std::vector<Frame> frames;
  if (Dwfl_Module* module = address.library ? module_of(*address.library) : nullptr) {
    frame.function = demangled(dwfl_module_addrname(module, address.offset));
    // libdw's own search for the unit needs .debug_aranges, which clang does not write.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias));) {
      if (dwarf_haspc(unit, address.offset - bias) != 1) continue;
      add_source_lines(unit, address.offset - bias, frame, frames);
      break;
    }
  }
  frames.push_back(std::move(frame));
  return frames;
}

}  // namespace

std::string demangled(const char* name) {
  if (!name) return {};
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

const std::vector<Frame>& symbolize(const CodeAddress& address) {
  auto& frames = immortal<SymbolCache>().frames[{address.library, address.offset}];
  if (frames.empty()) frames = look_up(address);
  return frames;
}

}  // namespace gpumock::core
