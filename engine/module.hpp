// Device code that a front end has read: LLVM bitcode, and what the host knows of it.
#pragma once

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

struct OpenClSource {
  std::string text;
  std::vector<SourceFile> headers;     // these are found before any file
  std::vector<std::string> arguments;  // of `clang -cc1`, for the language and the device
};

}  // namespace gpumock::engine
