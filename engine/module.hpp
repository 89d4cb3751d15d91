// Device code that a front end has read: LLVM bitcode, and what the host knows of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device_code/module_interface.hpp"

namespace gpumock::engine {

struct Module : device_code::ModuleInterface {
  std::string bitcode;

  bool operator==(const Module&) const = default;
};

struct Built {
  std::optional<Module> module;
  std::string log;  // has at least one error if there is no module
};

struct SourceFile {
  std::string name;
  std::string text;
};

struct ClangSource {
  std::string text;
  std::vector<SourceFile> headers;  // these are found before any file
  std::vector<std::string> arguments;
  std::string name = "<source>";
};

// Its arguments are those of `clang -cc1`, for the language and the device.
using OpenClSource = ClangSource;

struct ClangOutput {
  std::string bitcode;  // empty after an error
  std::string log;
  bool is_repeatable = true;  // false if it read a user's file or the time; not cached then
  // The symbol that each variable's initial value points to, if it does.
  std::map<std::string, std::string> pointees;
};

}  // namespace gpumock::engine
