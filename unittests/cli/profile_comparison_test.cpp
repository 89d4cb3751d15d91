// A real driver, and the fake under its recorded profile, are asked the same questions.
#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "unittests/support/shell.hpp"

namespace process_tests::profile_comparison {

// The words of each line, by the first of them after clinfo's "[POCL/0]".
using Answers = std::map<std::string, Strings>;

Answers answers_in(const std::string& text) {
  Answers answers;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.starts_with('[') ? line.substr(line.find(']') + 1) : line);
    std::string key;
    if (!(words >> key) || key.starts_with("CL_ICDL")) continue;
    std::copy_if(std::istream_iterator<std::string>(words), {}, std::back_inserter(answers[key]),
                 [](const std::string& word) { return word != "|"; });
  }
  return answers;
}

// Answers whose names begin so may differ. Words that begin so may be missing from the fake's.
struct Allowed {
  const char* start;
  const char* reason;
};

// Each allowance must be needed, so that the lists say what does differ.
void expect_same(const std::string& real_text, const std::string& fake_text,
                 const std::vector<Allowed>& allowances) {
  std::vector<bool> is_needed(allowances.size());
  const auto is_allowed = [&](const std::string& text) {
    const auto found = std::ranges::find_if(
        allowances, [&](const Allowed& allowed) { return text.starts_with(allowed.start); });
    if (found != allowances.end()) is_needed[found - allowances.begin()] = true;
    return found != allowances.end();
  };
  Answers real = answers_in(real_text);
  Answers fake = answers_in(fake_text);
  ASSERT_GE(real.size(), 30U) << real_text;
  size_t equal = 0;
  for (auto& [key, words] : real) {
    const auto own = fake.extract(key);
    if (own && own.mapped() == words) {
      ++equal;
    } else if (!is_allowed(key)) {
      std::erase_if(words, is_allowed);
      EXPECT_TRUE(own) << "the fake does not answer " << key;
      EXPECT_EQ(own ? own.mapped() : words, words) << key;
    }
  }
  for (const auto& answer : fake) ADD_FAILURE() << "only the fake answers " << answer.first;
  for (size_t i = 0; i < allowances.size(); ++i) {
    EXPECT_TRUE(is_needed[i]) << allowances[i].start << " is alike now: " << allowances[i].reason;
  }
  std::printf("%zu of %zu answers are equal\n", equal, real.size());
}

class ProfileOfPocl : public ShellTest {
 protected:
  void SetUp() override {
    if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
    output_of("mkdir icds; echo libpocl.so.2 >icds/pocl.icd");
    variables_["OCL_ICD_VENDORS"] = "icds/";
    // Otherwise its memory size may follow what is free.
    variables_["POCL_MEMORY_LIMIT"] = "1";
    output_of("gpumock profile --api opencl -o pocl.json");
  }

  void compare(const std::string& command, const std::vector<Allowed>& allowances) const {
    expect_same(output_of(command), output_of("gpumock run --profile pocl.json -- " + command),
                allowances);
  }
};

TEST_F(ProfileOfPocl, GivesTheSameClinfo) {
  if (!has_program("clinfo")) GTEST_SKIP() << "clinfo is not installed";
  if (sh("grep -q 'PoCL 3\\.1' pocl.json").status != 0) {
    GTEST_SKIP() << "the allowed differences are those of PoCL 3.1";
  }
  compare("clinfo --raw -a", {{"cl_khr_spir", "the fake reads SPIR-V, but not SPIR"},
                              {"CL_DEVICE_SPIR_VERSIONS", "a query of that extension"},
                              {"cl_pocl_content_size", "its function is not modelled"},
                              {"CL_DEVICE_BUILT_IN_KERNELS", "the fake has none to create"}});
}

TEST_F(ProfileOfPocl, GivesTheSameImageFormats) { compare("image_formats", {}); }

class ProfileOfH200 : public ShellTest {
 protected:
  void compare(const std::string& name, const std::string& arguments,
               const std::vector<Allowed>& allowances) const {
    expect_same(output_of("cat \"$TESTS\"/cli/profile_recordings/h200_" + name + ".txt"),
                output_of("gpumock run --profile h200 -- " + name + arguments), allowances);
  }
};

TEST_F(ProfileOfH200, GivesTheSameClinfo) {
  if (sh("clinfo --version | grep -q 3.0.23.01.25").status != 0) {
    GTEST_SKIP() << "the recording has the questions of clinfo 3.0.23.01.25";
  }
  compare("clinfo", " --raw -a",
          {{"CL_DEVICE_UUID_KHR", "it identifies one card, and so is not recorded"},
           {"CL_DRIVER_UUID_KHR", "NVIDIA gives the card's"},
           {"CL_DEVICE_LUID_KHR", "both say that it is not valid"},
           {"cl_khr_gl_event", "sharing with graphics APIs is not modelled"},
           {"cl_khr_external_", "external memory and semaphores are not modelled"},
           {"CL_PLATFORM_EXTERNAL_MEMORY", "a query of those extensions"},
           {"CL_DEVICE_EXTERNAL_MEMORY", "a query of those extensions"},
           {"cl_khr_semaphore", "its functions are not modelled"},
           {"CL_PLATFORM_SEMAPHORE", "queries of the semaphore extensions"},
           {"CL_DEVICE_SEMAPHORE", "queries of the semaphore extensions"},
           {"cl_nv_copy_opts", "the fake has no such options"},
           {"cl_nv_create_buffer", "its function is not modelled"},
           {"cl_nv_kernel_attribute", "the fake has no such attributes"}});
}

TEST_F(ProfileOfH200, GivesTheSameImageFormats) {
  compare("image_formats", "",
          {{"formats_0_", "NVIDIA lists none for no flags; the fake takes those for read-write"},
           {"b6:d1", "the specification has CL_BGRA only with 8-bit channels"},
           {"b7:d1", "the specification has CL_ARGB only with 8-bit channels"},
           {"bd:", "depth images are not modelled"}});
}

TEST_F(ProfileOfH200, GivesTheSameCudaAttributesAndLimits) {
  if (!has_program("cuda_facts")) GTEST_SKIP() << "this build has no fake CUDA";
  compare("cuda_facts", "", {});
}

TEST_F(ProfileOfH200, IsWhatTheRecorderWrites) {
  if (!has_program("cuda_facts")) GTEST_SKIP() << "this build has no fake CUDA";
  if (sh(R"(ls "$FAKES/libnvidia-ml.so.1")").status != 0)
    GTEST_SKIP() << "this build has no fake NVML";
  EXPECT_EQ(output_of("gpumock run --profile h200 -- gpumock profile --api opencl,cuda"),
            output_of("cat \"$TESTS\"/../profiles/h200.json"));
}

}  // namespace process_tests::profile_comparison
