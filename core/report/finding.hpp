// A finding as the user sees it.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/report/rule.hpp"

namespace gpumock::core {

// What is not known is empty.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string library;
  std::uintptr_t offset = 0;  // in the library
};

// Most frames are in many stacks, and their names and paths are long.
using SharedFrame = std::shared_ptr<const Frame>;
using Frames = std::vector<SharedFrame>;

struct Stack {
  std::string label;  // "created at"
  Frames frames;

  auto operator<=>(const Stack&) const = default;
};

struct Finding {
  std::uint64_t id = 0;
  Rule rule{};
  Severity severity{};
  std::string api;
  std::string function;
  std::string message;
  std::vector<Stack> stacks;
  std::uint64_t count = 0;
  bool is_unseen = false;  // in a journal: it was held back, or printed where the user may not look
  std::vector<std::string> remarks;  // lines that are printed with it, and not kept in reports

  // Whether it is about objects that were left, which `count` then counts.
  bool is_about_leftovers() const { return rule == Rule::leak || rule == Rule::kept_at_exit; }
};

// "clCreateBuffer: cl_mem #5 was never released"
std::string headline_of(const Finding& finding);
// Without the ids, sizes and addresses, in which two reports of one mistake differ.
std::string without_numbers(std::string_view message);
std::string to_text(const Finding& finding);
std::string to_text(const std::vector<Stack>& stacks);
// "pipeline.cpp:88", or the library and offset.
std::string place_of(const Frame& frame);
// With no return type, template arguments or parameters: "thrust::sort<...>".
std::string bare_function_name(const std::string& function);
// The ways in which someone might write a frame's function: in full, as reports show it, and
// without its parameters.
std::vector<std::string> spellings_of(const std::string& function);

}  // namespace gpumock::core
