// A short, repeatable run of what fuzzer.cpp does at length.
#include <random>

#include "exercise.hpp"
#include "support.hpp"

namespace gpumock::device_code::cuda::mutation_test {

void mutate(std::string& data, std::mt19937& random) {
  const std::size_t at = random() % data.size(), from = random() % data.size();
  const std::size_t length = std::min<std::size_t>(1 + random() % 8, data.size() - at);
  switch (random() % 8) {
    case 0:
      data.resize(at + 1);
      break;
    case 1:
      data.insert(at, data.substr(from, length));
      break;
    case 2:
      data.replace(at, length, length, '\xff');
      break;
    case 3:
      data.replace(at, length, length, '\0');
      break;
    case 4:
      data[at] = data[from];
      break;
    default:
      data[at] = static_cast<char>(data[at] ^ 1 << random() % 8);
  }
}

void exercise_mutants(const std::string& original) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string data = original;
    for (int edits = 1 + round % 4; edits > 0; --edits) mutate(data, random);
    // An exact allocation, so that a sanitizer sees any read past the end.
    const std::vector<char> exact(data.begin(), data.end());
    ASSERT_EQ(exercise(std::as_bytes(std::span(exact))), "") << "round " << round;
  }
}

TEST(MutatedPtx, IsReadOrRejected) {
  exercise_mutants(ptx_with(R"(.global .u32 v[2][2] = {{1 + 2, 3}, {4}};
    .func f() { .local .b8 frame[8]; ret; }
    .entry k(.param .align 8 .b8 p[24]) .maxntid 32 { .reg .b32 r<2>; L: ld.u32 r1, [v]; call f; bra L; })"));
}

using MutatedImages = BuiltImages;

TEST_F(MutatedImages, AreReadOrRejected) {
  for (const char* name : {"kernels.ptx", "kernels.cubin", "relocatable.cubin", "none.fatbin",
                           "speed.fatbin", "size.fatbin", "helper.a"}) {
    SCOPED_TRACE(name);
    exercise_mutants(built(name));
  }
}

}  // namespace gpumock::device_code::cuda::mutation_test
