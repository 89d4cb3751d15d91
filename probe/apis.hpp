// What the probe can do with each API. Every task first says which library, drivers and devices it
// has found.
#pragma once

#include <array>
#include <stdexcept>
#include <string>

namespace gpumock::probe {

enum class Task {
  describe,
  exercise,  // makes a context, and moves bytes through it
  record,    // says the API's section of a profile
};

// `platform` is a number or a part of a name; empty for all.
void probe_opencl(Task task, const std::string& platform);
void probe_cuda(Task task);
void probe_cudart(Task task);
void probe_level_zero(Task task);
void probe_hip(Task task);

// The bytes that an exercise sends to the device and back.
struct RoundTrip {
  using Bytes = std::array<char, 8>;
  static constexpr std::size_t size = sizeof(Bytes);

  void verify() const {
    if (received != sent) throw std::runtime_error("bytes did not come back as they were written");
  }

  Bytes sent{"gpumock"};
  Bytes received{};
};

}  // namespace gpumock::probe
