// Resolves the symbols of several units against each other.
#pragma once

#include "device_code/cuda/unit.hpp"

namespace gpumock::device_code::cuda {

[[noreturn]] inline void refuse_link(const std::string& why) {
  refuse_with_log(codes::invalid_source, "nvlink", why);
}

class Merger {
 public:
  void merge(Unit input);
  // The inputs so far, as one.
  const Unit& unit() const { return unit_; }

 private:
  std::size_t place_of(const Symbol& symbol);

  Unit unit_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace gpumock::device_code::cuda
