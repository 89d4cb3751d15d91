#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::options {

TEST(CompilerOptions, AcceptsTheSpecificationsAndVendorsOptions) {
  for (const char* options :
       {"-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp",
        "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only",
        " \t-cl-fast-relaxed-math\n-w -Werror -cl-std=CL1.1 -cl-kernel-arg-info -g ",
        "-O2 -cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level 3",
        "-cl-intel-no-prera-scheduling"}) {
    EXPECT_TRUE(is_clean(build(request("kernel void k() {}", options)))) << options;
    EXPECT_TRUE(is_clean(build(Module{}, options, request("").target))) << options;
  }
}

TEST(CompilerOptions, RejectsAnyOtherOptionByName) {
  for (const char* option :
       {"-cl-fast", "-Xclang", "-include", "stray", "@file", "-cl-std=CL9.9", "-cl-std=", "-D",
        "-I", "-D 1x", "-D -w", "-DA=\"open", "-create-library", "-enable-link-options"}) {
    const std::string options = std::string{"-g "} + option;
    EXPECT_TRUE(ends_in(compile(request("", options)), Verdict::invalid_options, option));
    EXPECT_TRUE(ends_in(build(request("", options)), Verdict::invalid_options, option));
    EXPECT_TRUE(ends_in(build(Module{}, options, {}), Verdict::invalid_options, option));
  }
}

TEST(CompilerOptions, DefinesMacros) {
  const std::pair<const char*, const char*> cases[] = {
      {"-DA -D B", "A == 1 && B == 1"},
      {"-D A=2 -DB=-3 -DEMPTY=", "A + B EMPTY == -1"},
      {"-w -DA=1 -DA=2", "A == 2"},
      {R"(-DA="1 + 2" -D "B=3 + 4" -DC='5 + 6')", "A + B + C == 21"},
      {"-DTWICE(x)=2*(x)", "TWICE(4) == 8"},
      {R"(-DA='a' -DB='\n' -DC=' ')", "A == 97 && B == 10 && C == 32"},
      {"-cl-fast-relaxed-math", "__FAST_RELAXED_MATH__ == 1"},
      {"", "!defined __FAST_RELAXED_MATH__"}};
  for (const auto& [options, condition] : cases) {
    EXPECT_TRUE(is_clean(build(request(requiring(condition), options)))) << options;
  }
}

TEST(CompilerOptions, EscapedQuotesMakeAString) {
  for (const char* options : {R"(-DTEXT=\"abc\")", R"(-DTEXT="\"a c\"")", R"(-DTEXT='"a c"')"}) {
    EXPECT_TRUE(is_clean(build(request("typedef int check[sizeof(TEXT) == 4 ? 1 : -1];", options))))
        << options;
  }
}

TEST(CompilerOptions, SinglePrecisionConstantsAreFloats) {
  const char* source = "typedef int check[sizeof(1.0) == 4 ? 1 : -1];";
  EXPECT_TRUE(fails(build(request(source)), "negative size"));
  EXPECT_TRUE(is_clean(build(request(source, "-cl-single-precision-constant"))));
}

TEST(CompilerOptions, LinkingTakesOnlyLinkOptions) {
  const Module object = compile(request("kernel void k() {}")).module;
  for (const char* options :
       {"-cl-denorms-are-zero -cl-no-signed-zeros -cl-unsafe-math-optimizations",
        "-cl-finite-math-only -cl-fast-relaxed-math -cl-no-subgroup-ifp", "-create-library",
        "-enable-link-options -create-library"}) {
    EXPECT_TRUE(is_clean(link_all({object}, options))) << options;
  }
  for (const char* option :
       {"-enable-link-options", "-DA", "-Ifolder", "-cl-std=CL1.2", "-cl-mad-enable", "-invalid"}) {
    EXPECT_TRUE(ends_in(link_all({object}, option), Verdict::invalid_options, option));
  }
}

}  // namespace gpumock::opencl::compiler::test::options
