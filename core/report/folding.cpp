#include "core/report/folding.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <span>
#include <utility>

#include "core/report/python_stack.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_frames_shown = 8;
// Of a stack that has none of the program's, and of a module that would crowd out its caller.
constexpr std::size_t max_library_frames_shown = 3;

using Texts = std::span<const std::string_view>;

constexpr std::string_view system_folders[] = {
    "/usr/include/",   "/usr/lib",  "/usr/local/include/", "/usr/local/lib",
    "/usr/local/cuda", "/opt/rocm", "/opt/intel/",         "/lib/",
    "/lib64/",         "<frozen "};
constexpr std::string_view package_folders[] = {"/site-packages/", "/dist-packages/",
                                                "/lib/python3"};
// Wherever these are installed or copied to.
constexpr std::string_view header_folders[] = {
    "/include/c++/",        "/lib/clang/",   "/thrust/",    "/cub/",
    "/cuda/std/",           "/libcudacxx/",  "/cccl/cuda/", "-linux/include/",
    "/cooperative_groups/", "/include/crt/", "/CL/",        "/include/sycl/",
    "/include/hip/",        "/boost/",       "/gtest/",     "/gmock/"};
constexpr std::string_view source_endings[] = {".c",  ".cc",  ".cpp", ".cxx",
                                               ".cu", ".hip", ".cl",  ".py"};
constexpr std::string_view library_names[] = {"libc.so", "libstdc++", "libc++",  "libgomp",
                                              "libomp",  "libffi",    "libsycl", "libur_",
                                              "libumf",  "libcudart."};
// For code with no debug information.
constexpr std::string_view library_scopes[] = {
    "std::",       "__gnu_cxx::", "thrust::", "cub::",    "cl::",
    "cuda::std::", "sycl::",      "boost::",  "testing::"};

bool starts_with_any(std::string_view text, Texts starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool contains_any(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_installed(std::string_view path) {
  return starts_with_any(path, system_folders) || contains_any(path, package_folders);
}

bool is_library_frame(const Frame& frame) {
  if (is_python_frame(frame)) return is_library_source(frame.file);
  if (frame.file.find("harness/gtest/") != std::string::npos || is_installed(frame.library) ||
      starts_with_any(base_name(frame.library), library_names))
    return true;
  if (!frame.file.empty()) return is_library_source(frame.file);
  return is_cuda_runtimes(frame) ||
         starts_with_any(bare_function_name(frame.function), library_scopes);
}

// Frames that only start a program or a test say nothing about the bug.
bool is_scaffolding(const SharedFrame& frame) {
  return frame->function.find("testing::internal::Handle") != std::string::npos ||
         frame->function == "_start" || frame->function.starts_with("__libc_start");
}

// Which frames get a row.
std::vector<bool> choose_frames(std::span<const SharedFrame> frames) {
  std::vector<bool> shown(frames.size());
  const Frame* caller_with_line = nullptr;
  for (std::size_t at = frames.size(); at-- > 0;) {
    const Frame& frame = *frames[at];
    // A module that the program calls, and that has no lines, is most likely someone else's.
    const bool is_foreign =
        frame.file.empty() && caller_with_line && caller_with_line->library != frame.library;
    shown[at] = !is_foreign && !is_library_frame(frame);
    if (shown[at] && !frame.file.empty()) caller_with_line = &frame;
  }
  if (std::ranges::count(shown, true) == 0) {
    for (std::size_t at = 0; at < frames.size(); ++at) shown[at] = is_python_frame(*frames[at]);
  }
  if (std::ranges::count(shown, true) == 0) {
    std::fill_n(shown.begin(), std::min(shown.size(), max_library_frames_shown), true);
    return shown;
  }
  if (std::cmp_less_equal(std::ranges::count(shown, true), max_frames_shown)) return shown;
  std::size_t last = frames.size() - 1;
  while (!shown[last]) --last;
  std::size_t inner = 0;
  for (std::size_t at = 0; frames[at]->library != frames[last]->library; ++at) {
    if (shown[at] && ++inner > max_library_frames_shown) shown[at] = false;
  }
  return shown;
}

}  // namespace

bool is_cuda_runtimes(const Frame& frame) {
  constexpr std::string_view own_names[] = {"libcudart_static_", "__cuda", "cudart::"};
  const std::string& name = frame.function;
  const bool is_public =
      name.starts_with("cuda") && std::isupper(name[4]) != 0 && name.find('(') == std::string::npos;
  return frame.file.empty() && (is_public || starts_with_any(name, own_names));
}

bool is_library_source(std::string_view file) {
  const bool is_normal = file.find("/.") == file.npos && file.find("//") == file.npos;
  const std::string path =
      is_normal ? std::string(file) : std::filesystem::path(file).lexically_normal().string();
  const bool is_header =
      std::ranges::none_of(source_endings, [&](auto end) { return path.ends_with(end); });
  return is_installed(path) || (is_header && contains_any(path, header_folders));
}

std::vector<ShownFrame> fold(const Frames& frames) {
  if (frames.empty()) return {};
  const std::span telling(frames.begin(),
                          std::find_if(frames.begin() + 1, frames.end(), is_scaffolding));
  const std::vector<bool> shown = choose_frames(telling);
  std::vector<ShownFrame> rows;
  Frames folded;
  for (std::size_t at = 0; at < telling.size() && rows.size() < max_frames_shown; ++at) {
    if (shown[at]) {
      rows.push_back({telling[at], std::exchange(folded, {})});
    } else {
      folded.push_back(telling[at]);
    }
  }
  return rows;
}

SharedFrame leading_frame(const Frames& frames) {
  const std::vector<ShownFrame> rows = fold(frames);
  return rows.empty() ? nullptr : rows.front().frame;
}

bool has_source_file(const Frame& frame) {
  return !frame.file.empty() && !frame.file.starts_with('<') && frame.line > 0;
}

SharedFrame blamed_frame(const Finding& finding) {
  SharedFrame first;
  for (const Stack& stack : finding.stacks) {
    SharedFrame frame = leading_frame(stack.frames);
    if (frame && has_source_file(*frame)) return frame;
    if (!first) first = std::move(frame);
  }
  return first;
}

}  // namespace gpumock::core
