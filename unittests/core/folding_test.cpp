// Which frames a report shows.
#include <gmock/gmock.h>

#include "core/report/finding.hpp"

namespace gpumock::tests::folding_test {

using core::Frame;
using testing::HasSubstr;

const Frame own{"main", "/src/app.cu", 12, "/src/app"};
const Frame thrust{"void thrust::THRUST_300001_SM_900_NS::sort<int*>(int*, int*)",
                   "/deps/thrust/detail/sort.inl", 5, "/src/app"};
const Frame python{"<module>", "/src/app.py", 3, "/usr/bin/python3", 3};

// Each frame stands there that often.
std::string text_of(const std::vector<std::pair<Frame, int>>& runs) {
  core::Stack stack{"at"};
  for (const auto& [frame, count] : runs)
    stack.frames.insert(stack.frames.end(), count, std::make_shared<Frame>(frame));
  return core::to_text({stack});
}

TEST(Folding, TheProgramsLineLeadsHoweverDeepTheLibraryIs) {
  EXPECT_EQ(text_of({{thrust, 100}, {own, 1}}),
            "  at  main  app.cu:12  via thrust::sort<...>, 100 frames to sort.inl:5\n");
}

TEST(Folding, WhatCountsAsALibrary) {
  for (const Frame& library : std::vector<Frame>{
           {"f", "/usr/include/CL/opencl.hpp", 1, "/src/app"},
           {"f", "/usr/bin/../lib/gcc/12/../../../include/c++/12/vector", 1, "/src/app"},
           {"f", "/opt/conda/targets/x86_64-linux/include/cuda_fp16.hpp", 1, "/src/app"},
           {"exit", "./stdlib/exit.c", 1, "/lib/x86_64-linux-gnu/libc.so.6"},
           {"std::vector<int> cl::make<int>()", "", 0, "/src/app"},
           {"", "", 0, "/opt/libblas.so"}}) {
    EXPECT_THAT(text_of({{library, 1}, {own, 1}}), testing::StartsWith("  at  main"))
        << library.file;
  }
  for (const Frame& ours : std::vector<Frame>{{"f", "/src/thrust/testing/sort.cu", 1, "/src/app"},
                                              {"f", "/usr/src/app/include/pool.hpp", 1, "/src/app"},
                                              {"f", "/src/cuda/kernels.cuh", 1, "/src/libours.so"},
                                              {"f", "", 0, "/src/app"}}) {
    EXPECT_THAT(text_of({{ours, 1}, {own, 1}}), testing::StartsWith("  at  f ")) << ours.file;
  }
}

TEST(Folding, AFunctorInsideALibraryAndItsCallerBothShow) {
  EXPECT_EQ(text_of({{{"twice", "/src/app.cu", 4}, 1}, {thrust, 9}, {own, 1}, {thrust, 2}}),
            "  at  twice  app.cu:4\n"
            "      main   app.cu:12  via thrust::sort<...>, 9 frames to sort.inl:5\n");
}

TEST(Folding, ALibraryWithLinesDoesNotCrowdOutItsCaller) {
  EXPECT_THAT(text_of({{{"gemm", "/src/blas/gemm.cpp", 7, "/src/libblas.so"}, 20}, {own, 1}}),
              HasSubstr("main  app.cu:12  via gemm, 17 frames to gemm.cpp:7\n"));
}

TEST(Folding, AStackWithNoFrameOfTheProgramsShowsItsInnermost) {
  EXPECT_EQ(std::ranges::count(text_of({{thrust, 20}}), '\n'), 3);
}

TEST(Folding, PythonKeepsTheNativeLibrary) {
  const Frame native{"", "", 0, "/venv/lib/python3.11/site-packages/cupy/runtime.so", 0x10};
  const Frame package{"zeros", "/venv/lib/python3.11/site-packages/cupy/basic.py", 9,
                      "/usr/bin/python3", 9};
  EXPECT_EQ(text_of({{native, 2}, {package, 1}, {python, 1}}),
            "  at  <module>  app.py:3  via zeros, 3 frames to runtime.so+0x10\n");
}

}  // namespace gpumock::tests::folding_test
