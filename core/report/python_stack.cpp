// Python's own functions for this need its global lock, for which a driver must never wait: its
// holder may be waiting for the driver, or for a lock of the driver's caller. But a thread's frames
// stand still while it is inside a call, so it can read them itself, as Python's faulthandler does.
#include "core/report/python_stack.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/os/guarded_access.hpp"
#include "core/os/python_symbol.hpp"
#include "core/report/folding.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// It takes more than these only to get out of installed packages, to the program's own line.
constexpr std::size_t enough_python_frames = 16;
constexpr std::size_t max_python_frames = 256;
constexpr std::uintptr_t python_frame_mark = std::uintptr_t{1} << 63;

// Offsets into structs that are private to a release of CPython.
struct PythonLayout {
  unsigned long version;
  std::size_t state_to_frame;
  std::optional<std::size_t> link_to_frame;  // where that leads to a _PyCFrame first
  std::size_t frame_to_code;
  std::size_t frame_to_caller;
};

constexpr PythonLayout python_layouts[] = {{0x030b, 56, 8, 32, 48},
                                           {0x030c, 56, 0, 0, 8},
                                           {0x030d, 72, std::nullopt, 0, 8},
                                           {0x030e, 72, std::nullopt, 0, 8},
                                           {0x030f, 72, std::nullopt, 0, 8}};
constexpr std::size_t frame_to_instruction = 56;
constexpr std::size_t object_to_type = 8;
constexpr std::size_t type_to_basic_size = 32;
constexpr std::size_t code_to_file = 112;
constexpr std::size_t code_to_name = 128;
constexpr std::size_t string_to_flags = 32;
constexpr unsigned ascii_string_flag = 1U << 6;
constexpr std::uintptr_t reference_tag_bits = 3;

template <typename T = std::uintptr_t>
T member_at(std::uintptr_t object, std::size_t offset) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(object + offset), sizeof value);
  return value;
}

// None of these takes Python's lock, or allocates.
struct PythonFunctions {
  int (*is_running)() = python_symbol<int (*)()>("Py_IsInitialized");
  void* (*thread_state)() = python_symbol<void* (*)()>("PyGILState_GetThisThreadState");
  int (*line_at)(void*, int) = python_symbol<int (*)(void*, int)>("PyCode_Addr2Line");
  long (*length_of)(void*) = python_symbol<long (*)(void*)>("PyUnicode_GetLength");
  char32_t (*letter_at)(void*,
                        long) = python_symbol<char32_t (*)(void*, long)>("PyUnicode_ReadChar");
  const char* (*ascii_of)(void*) = python_symbol<const char* (*)(void*)>("PyUnicode_AsUTF8");
  std::uintptr_t code_type = python_symbol<std::uintptr_t>("PyCode_Type");
};

const PythonLayout* find_python_layout() {
  const auto* version = python_symbol<const unsigned long*>("Py_Version");
  const auto type_type = python_symbol<std::uintptr_t>("PyType_Type");
  // The objects of a free-threaded build start otherwise.
  if (!version || !type_type || sizeof(void*) != 8 ||
      member_at(type_type, object_to_type) != type_type)
    return nullptr;
  const auto* layout = std::ranges::find(python_layouts, *version >> 16, &PythonLayout::version);
  return layout == std::end(python_layouts) ? nullptr : layout;
}

const PythonLayout* const python_layout = find_python_layout();
// dlsym must not be called under the machine's lock.
const std::optional<PythonFunctions> python =
    python_layout ? std::optional(PythonFunctions{}) : std::nullopt;

using TextBuffer = std::array<char, 1024>;

std::string_view python_text(std::uintptr_t string, TextBuffer& buffer) {
  void* object = reinterpret_cast<void*>(string);
  const long length = python->length_of(object);
  std::size_t size = 0;
  if ((member_at<unsigned>(string, string_to_flags) & ascii_string_flag) != 0) {
    size = std::min<std::size_t>(length, buffer.size());
    std::memcpy(buffer.data(), python->ascii_of(object), size);
    return {buffer.data(), size};
  }
  for (long index = 0; index < length && size + 4 <= buffer.size(); ++index) {
    const char32_t letter = python->letter_at(object, index);
    // Python stands these surrogates in for the bytes of a path that are not UTF-8.
    const bool is_byte = letter < 0x80 || (letter >= 0xdc80 && letter <= 0xdcff);
    int trailing = is_byte ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    buffer[size++] =
        static_cast<char>(is_byte ? letter : 0xff80 >> trailing | letter >> 6 * trailing);
    while (trailing-- > 0)
      buffer[size++] = static_cast<char>(0x80 | (letter >> 6 * trailing & 0x3f));
  }
  return {buffer.data(), size};
}

class PythonFrames {
 public:
  std::uintptr_t intern(int line, std::string_view function, std::string_view file) {
    if (const auto known = indices_.find({line, function, file}); known != indices_.end()) {
      return known->second;
    }
    const Frame& frame =
        frames_.emplace_back(Frame{std::string(function), std::string(file), line,
                                   interpreter->path, static_cast<std::uintptr_t>(line)});
    is_installed_.push_back(is_library_source(file));
    return indices_[{line, frame.function, frame.file}] = frames_.size() - 1;
  }

  const Frame& operator[](std::uintptr_t index) const { return frames_[index]; }

  bool is_installed(std::uintptr_t index) const { return is_installed_[index]; }

  bool is_interpreters(void* return_address) {
    const auto [known, is_new] = is_interpreters_.try_emplace(return_address);
    if (is_new) known->second = locate_code(return_address).library == interpreter;
    return known->second;
  }

  const Library* const interpreter = locate_code(reinterpret_cast<void*>(python->line_at)).library;
  const Library of_all_frames{"python"};

 private:
  std::deque<Frame> frames_;
  std::vector<bool> is_installed_;
  std::map<std::tuple<int, std::string_view, std::string_view>, std::uintptr_t> indices_;
  std::unordered_map<void*, bool> is_interpreters_;
};

std::uintptr_t innermost_python_frame() {
  const auto state = reinterpret_cast<std::uintptr_t>(python->thread_state());
  if (state == 0) return 0;
  const std::uintptr_t next = member_at(state, python_layout->state_to_frame);
  return python_layout->link_to_frame ? member_at(next, *python_layout->link_to_frame) : next;
}

std::vector<void*> python_return_addresses() {
  std::vector<void*> addresses;
  std::uintptr_t frame = 0;
  bool has_own_line = false;
  // As Python shuts down, it frees the frames of the threads that are still running.
  if (python->is_running() == 0 || !run_guarded([&] { frame = innermost_python_frame(); }))
    return {};
  for (std::size_t steps = 0; frame != 0 && steps < max_python_frames; ++steps) {
    TextBuffer buffers[2];
    std::string_view function;
    std::string_view file;
    int line = 0;
    const bool was_read = run_guarded([&] {
      const std::uintptr_t code =
          member_at(frame, python_layout->frame_to_code) & ~reference_tag_bits;
      const std::uintptr_t instruction = member_at(frame, frame_to_instruction);
      frame = member_at(frame, python_layout->frame_to_caller);
      if (code == 0 || member_at(code, object_to_type) != python->code_type) return;
      const std::uintptr_t first_instruction =
          code + member_at(python->code_type, type_to_basic_size);
      line = python->line_at(reinterpret_cast<void*>(code),
                             static_cast<int>(instruction - first_instruction));
      function = python_text(member_at(code, code_to_name), buffers[0]);
      file = python_text(member_at(code, code_to_file), buffers[1]);
    });
    // What calls a test says nothing about its bug.
    if (!was_read || file.find("/_pytest/") != std::string_view::npos) break;
    if (line <= 0 || file == "<shim>") continue;
    const std::uintptr_t index = immortal<PythonFrames>().intern(line, function, file);
    addresses.push_back(reinterpret_cast<void*>(python_frame_mark | index));
    has_own_line = has_own_line || !immortal<PythonFrames>().is_installed(index);
    if (addresses.size() >= enough_python_frames && has_own_line) break;
  }
  return addresses;
}

bool is_python_or_its_library(std::string_view path) {
  return base_name(path).starts_with("python") || base_name(path).starts_with("libpython");
}

}  // namespace

bool runs_python() { return python.has_value(); }

std::vector<void*> with_python_frames(std::span<void* const> return_addresses) {
  auto& frames = immortal<PythonFrames>();
  // In a program that has the interpreter linked in, its frames cannot be told from the program's.
  const bool stands_apart =
      frames.interpreter && is_python_or_its_library(frames.interpreter->path);
  std::vector<void*> pending = stands_apart ? python_return_addresses() : std::vector<void*>{};
  if (pending.empty()) return {return_addresses.begin(), return_addresses.end()};
  // The interpreter takes other paths once it has warmed up, which would keep findings from
  // folding.
  std::vector<void*> merged;
  for (void* address : return_addresses) {
    if (frames.is_interpreters(address)) {
      merged.insert(merged.end(), pending.begin(), pending.end());
      pending.clear();
    } else {
      merged.push_back(address);
    }
  }
  merged.insert(merged.end(), pending.begin(), pending.end());
  return merged;
}

std::optional<CodeAddress> locate_python_frame(const void* return_address) {
  const auto value = reinterpret_cast<std::uintptr_t>(return_address);
  // A broken stack may hold any value.
  if (!python || value >> 32 != python_frame_mark >> 32) return std::nullopt;
  return CodeAddress{&immortal<PythonFrames>().of_all_frames, value & ~python_frame_mark};
}

const Frame* python_frame_at(const CodeAddress& place) {
  if (!python || place.library != &immortal<PythonFrames>().of_all_frames) return nullptr;
  return &immortal<PythonFrames>()[place.offset];
}

bool is_python_frame(const Frame& frame) {
  return frame.line > 0 && frame.offset == static_cast<std::uintptr_t>(frame.line) &&
         is_python_or_its_library(frame.library);
}

}  // namespace gpumock::core
