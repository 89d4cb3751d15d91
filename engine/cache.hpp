// Compiled code on disk, for later processes. Any problem with the folder or a file in it is just a
// cache miss.
#pragma once

#include <initializer_list>
#include <optional>

#include "engine/module.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine {

// A hash of everything that an entry depends on.
std::string cache_key(std::initializer_list<std::string_view> parts);

class Cache {
 public:
  // The cache that the options name. Unlike the other functions, this needs the machine's lock.
  static Cache chosen();
  // With no folder, it keeps nothing.
  explicit Cache(std::string folder = {}) : folder_(std::move(folder)) {}

  // For a Built or a CompiledKernel.
  template <typename T>
  std::optional<T> find(const std::string& key) const;
  template <typename T>
  void keep(const std::string& key, const T& value) const;

 private:
  std::string path_of(const std::string& key) const;

  std::string folder_;
};

}  // namespace gpumock::engine
