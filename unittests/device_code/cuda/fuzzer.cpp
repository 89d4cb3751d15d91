// A libFuzzer target. The images that the tests build make a good first corpus.
#include <cstdio>
#include <cstdlib>

#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string broken =
      gpumock::device_code::cuda::exercise(std::as_bytes(std::span(data, size)));
  if (broken.empty()) return 0;
  std::fprintf(stderr, "%s\n", broken.c_str());
  std::abort();
}
