#include <gtest/gtest.h>

#include "test_locations.hpp"
#include "unittests/support/shell.hpp"

namespace process_tests {

class CppBindings : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    if (sizeof BINDINGS_HELLO == 1) GTEST_SKIP() << "needs CL/opencl.hpp (opencl-clhpp-headers)";
    variables_["HELLO"] = BINDINGS_HELLO;
  }

  void expect_hello_under(const std::string& profile) {
    variables_["PROFILE"] = profile;
    EXPECT_EQ(output_of(R"(gpumock run --profile "$PROFILE" -- "$HELLO")"), "hello\n") << profile;
  }
};

TEST_F(CppBindings, HelloWorldRunsOnEveryBuiltInProfile) {
  for (const auto& file :
       std::filesystem::directory_iterator(GPUMOCK_TEST_TESTS_DIR "/../profiles")) {
    if (file.path().extension() == ".json") expect_hello_under(file.path().stem());
  }
}

TEST_F(CppBindings, HelloWorldRunsOnPoclAndOnItsRecordedProfile) {
  if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  const std::string on_pocl = R"(OCL_ICD_VENDORS="$PWD/icds/" POCL_CACHE_DIR="$PWD/cache" )";
  output_of("mkdir icds; echo libpocl.so.2 >icds/pocl.icd");
  EXPECT_EQ(output_of(on_pocl + R"("$HELLO")"), "hello\n");
  output_of(on_pocl + "gpumock profile --api opencl -o pocl.json");
  expect_hello_under("./pocl.json");
}

}  // namespace process_tests
