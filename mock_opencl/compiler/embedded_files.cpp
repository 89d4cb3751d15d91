#include "mock_opencl/compiler/embedded_files.hpp"

#include <filesystem>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

using Path = std::filesystem::path;

// Whatever is quoted after the word "include". Finding too much does no harm.
std::vector<std::string_view> included_names(std::string_view source) {
  constexpr std::string_view directive = "include";
  std::vector<std::string_view> names;
  for (std::size_t at = 0; (at = source.find(directive, at)) != std::string_view::npos;) {
    at = source.find_first_not_of(" \t", at + directive.size());
    if (at == std::string_view::npos || (source[at] != '"' && source[at] != '<')) continue;
    const std::size_t end = source.find_first_of("\">\n", ++at);
    names.push_back(source.substr(at, end - at));
  }
  return names;
}

// clang finds a file in memory only by its exact path, so a spelling such as "lib/../a.h" gets a
// file of its own. That file includes the header, where a copy would defeat #pragma once.
FileContents forwarding_files(const FileContents& files) {
  FileContents forwarders;
  for (const auto& [includer, source] : files) {
    for (const std::string_view name : included_names(source)) {
      for (const Path& folder : {Path{includer}.parent_path(), Path{embedded_folder}}) {
        const Path spelled = folder / name;
        const std::string header = spelled.lexically_normal();
        if (header == spelled.native() || !files.contains(header)) continue;
        forwarders[spelled] = concat("#include \"", header, "\"\n");
      }
    }
  }
  return forwarders;
}

}  // namespace

FileContents embedded_files(std::string_view source, std::span<const Header> headers) {
  FileContents files;
  files.emplace(embedded_source_path, source);
  for (const Header& header : headers) {
    const Path path = (Path{embedded_folder} / header.name).lexically_normal();
    // Of several headers with one name, the first counts.
    if (path.has_filename()) files.emplace(path, header.source);
  }
  files.merge(forwarding_files(files));
  return files;
}

}  // namespace gpumock::opencl::compiler
