// Compiled code on disk, for the next process. Whatever is wrong with the folder or with a file in
// it only makes a miss.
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
  // The one that the options name. It needs the machine's lock, unlike the other functions.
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
