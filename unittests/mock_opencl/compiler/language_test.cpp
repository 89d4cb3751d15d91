#include <filesystem>
#include <fstream>

#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::language {

TEST(CompilerLanguage, BuildsBuiltinsOfEveryFamilyWithAnEmptyLog) {
  const char* source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
    kernel void k(global float* out, local float* tile, volatile global int* count, image2d_t image) {
      event_t copied = async_work_group_copy(tile, out, get_local_size(0), 0);
      wait_group_events(1, &copied);
      barrier(CLK_LOCAL_MEM_FENCE);
      float whole;
      float4 v = read_imagef(image, nearest, (int2)(0)) + vload4(0, out) + fract(tile[0], &whole);
      vstore_half4_rte(select(v.wzyx, native_sin(v), isnan(v)), 0, (global half*)out);
      atomic_add(count, convert_int_sat_rtz(sqrt(M_PI)) + popcount(as_int(v.x)));
      printf("%v4hlf %u\n", v, mad24(1u, 2u, 3u));
    })";
  for (const char* options : {"", "-cl-std=CL3.0"})
    EXPECT_TRUE(is_clean(build(request(source, options))));
}

TEST(CompilerLanguage, BuildsAnEmptyProgram) { EXPECT_TRUE(is_clean(build(request("")))); }

TEST(CompilerLanguage, DefaultsToTheHighestVersionBelowTwo) {
  EXPECT_TRUE(is_clean(
      build(request(requiring("__OPENCL_C_VERSION__ == 120 && __OPENCL_VERSION__ == 300")))));
  CompileRequest old =
      request(requiring("__OPENCL_C_VERSION__ == 110 && __OPENCL_VERSION__ == 110"));
  old.target.language_versions = {100, 110};
  old.target.device_version = 110;
  EXPECT_TRUE(is_clean(build(old)));
}

TEST(CompilerLanguage, TakesEveryVersionUpToTheNewestThatTheDeviceLists) {
  for (const auto& [options, number] :
       {std::pair{"-cl-std=CL1.1", "110"}, {"-cl-std=CL2.0", "200"}, {"-cl-std=CL3.0", "300"}}) {
    CompileRequest program =
        request(requiring(std::string("__OPENCL_C_VERSION__ == ") + number), options);
    program.target.language_versions = {120, 300};
    EXPECT_TRUE(is_clean(build(program))) << options;
    EXPECT_TRUE(is_clean(build(Module{}, options, program.target))) << options;
  }
}

TEST(CompilerLanguage, FailsForAVersionThatIsNewerThanTheDevice) {
  CompileRequest program = request("", "-cl-std=CL2.0");
  program.target.language_versions = {100, 110, 120};
  EXPECT_TRUE(fails(build(program), "does not support -cl-std=CL2.0; its newest is CL1.2"));
  EXPECT_TRUE(fails(build(Module{}, "-cl-std=CL2.0", program.target), "does not support"));
}

TEST(CompilerLanguage, AnUnlistedVersionGivesTheDeviceNoPipes) {
  EXPECT_TRUE(fails(build(request("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0")),
                    "takes a pipe"));
}

TEST(CompilerLanguage, DefinesAMacroExactlyIfTheTargetHasIt) {
  for (const std::string name :
       {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroups", "cl_khr_subgroup_shuffle",
        "cl_khr_integer_dot_product", "cl_khr_global_int32_base_atomics", "cl_intel_subgroups",
        "cl_amd_media_ops", "cl_unknown_to_clang", "__opencl_c_int64", "__opencl_c_images",
        "__opencl_c_generic_address_space", "__opencl_c_atomic_scope_device",
        "__opencl_c_atomic_order_seq_cst", "__opencl_c_work_group_collective_functions"}) {
    CompileRequest program = request(requiring("!defined " + name), "-cl-std=CL3.0");
    program.target = {.language_versions = {120, 300}};
    EXPECT_TRUE(is_clean(build(program))) << name;
    program.source = requiring(name + " == 1");
    (name.starts_with("cl_") ? program.target.extensions : program.target.features) = {name};
    EXPECT_TRUE(is_clean(build(program))) << name;
  }
}

TEST(CompilerLanguage, DefinesNoFeatureMacroBeforeVersionThree) {
  EXPECT_TRUE(
      is_clean(build(request(requiring("!defined __opencl_c_images && defined cl_khr_fp64")))));
}

TEST(CompilerLanguage, DefinesImageSupportOnlyWithImages) {
  CompileRequest program = request(requiring("__IMAGE_SUPPORT__ == 1"));
  EXPECT_TRUE(is_clean(build(program)));
  program.target.has_images = false;
  EXPECT_TRUE(fails(build(program), "condition is false"));
}

TEST(CompilerLanguage, OffersTypesAndBuiltinsOnlyWithTheirExtension) {
  const std::pair<const char*, const char*> uses[] = {
      {"cl_khr_fp64", "double x = 1;"},
      {"cl_khr_subgroups", "sub_group_reduce_add(1);"},
      {"cl_khr_subgroup_shuffle", "sub_group_shuffle(1, 0u);"},
      {"cl_khr_int64_base_atomics", "atom_inc(p);"}};
  for (const auto& [extension, use] : uses) {
    CompileRequest program =
        request("kernel void k(global long* p) {" + std::string{use} + "}", "-w -cl-std=CL3.0");
    program.target = {.language_versions = {300}};
    EXPECT_TRUE(fails(build(program), "error")) << extension;
    program.target.extensions = {extension};
    EXPECT_TRUE(is_clean(build(program))) << extension;
  }
}

TEST(CompilerLanguage, EnablesAnyExtensionOfTheTargetWithoutAWarning) {
  for (const std::string name :
       {"cl_khr_fp16", "cl_khr_byte_addressable_store", "cl_unknown_to_clang"}) {
    CompileRequest program = request("#pragma OPENCL EXTENSION " + name + " : enable\n", "-Werror");
    program.target.extensions = {};
    EXPECT_TRUE(fails(build(program), name));
    program.target.extensions = {name};
    EXPECT_TRUE(is_clean(build(program)));
  }
}

TEST(CompilerLanguage, BuildsTheFeaturesOfVersionTwo) {
  CompileRequest program = request(R"(
    global atomic_int total;
    void add(int* generic_pointer) { atomic_fetch_add(&total, *to_private(generic_pointer)); }
    kernel void k(int value) {
      add(&value);
      atomic_store(&total, work_group_reduce_add(value));
    })");
  program.target.language_versions = {200, 300};
  for (const char* feature :
       {"generic_address_space", "program_scope_global_variables", "atomic_order_seq_cst",
        "atomic_scope_device", "work_group_collective_functions"}) {
    program.target.features.push_back(std::string{"__opencl_c_"} + feature);
  }
  for (const char* options : {"-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    program.options = options;
    EXPECT_TRUE(is_clean(build(program))) << options;
  }
}

TEST(CompilerLanguage, SaysWhichFeatureAnotherNeeds) {
  CompileRequest program = request("", "-cl-std=CL3.0");
  program.target.features.emplace_back("__opencl_c_pipes");
  EXPECT_TRUE(fails(build(program), "__opencl_c_generic_address_space"));
}

TEST(CompilerLog, ShowsThePlaceTheLineAndACaret) {
  EXPECT_EQ(build(request("kernel void k() {\n\tint x = nowhere;\n}")).log,
            "<source>:2:10: error: use of undeclared identifier 'nowhere'\n"
            "        int x = nowhere;\n"
            "                ^\n");
}

TEST(CompilerLog, HasNotesAndHonoursLineDirectives) {
  EXPECT_THAT(build(request("#line 40 \"a.cl\"\nvoid f() {}\nvoid f() {}")).log,
              AllOf(HasSubstr("a.cl:41:6: error: redefinition of 'f'"),
                    HasSubstr("a.cl:40:6: note: previous definition")));
}

TEST(CompilerLog, LeavesOutAVeryLongLine) {
  const std::string blanks(100'000, ' ');
  const Outcome outcome = build(request(blanks + "nonsense x;" + blanks));
  EXPECT_TRUE(fails(outcome, "<source>:1:100001: error: unknown type name 'nonsense'"));
  EXPECT_LT(outcome.log.size(), 1000U);
}

TEST(CompilerLog, WarningsFollowTheOptions) {
  const char* source = "#warning careful\n";
  EXPECT_TRUE(ends_in(build(request(source)), Verdict::success, "warning: careful"));
  EXPECT_TRUE(is_clean(build(request(source, "-w"))));
  EXPECT_TRUE(fails(build(request(source, "-Werror")), "error: careful"));
}

TEST(CompilerLog, MismatchedPointersAreAWarningInEveryVersionOfClang) {
  const char* source = "kernel void k(global int* p) { global float* q = p; int address = p; }";
  EXPECT_TRUE(ends_in(build(request(source)), Verdict::success, "warning: incompatible pointer"));
}

TEST(CompilerIncludes, ResolvesEmbeddedHeadersInFolders) {
  CompileRequest program =
      request("#include \"lib/a.h\"\n#include <lib/b.h>\n" + requiring("B == 1"));
  program.headers = {{"lib/a.h", "#include \"b.h\"\nkernel void included() {}"},
                     {"lib/b.h", "#pragma once\n#define B 1\nvoid once() {}"},
                     {"lib/b.h", "#error only the first header of a name counts"}};
  const Outcome outcome = build(program);
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.module.kernels.at(0).name, "included");
}

TEST(CompilerIncludes, ResolvesDotsInTheNamesOfEmbeddedHeaders) {
  CompileRequest program =
      request("#include \"./lib/deep/a.h\"\n#include \"../up.h\"\n" + requiring("B && UP"));
  program.headers = {{"lib/deep/a.h", "#include \"../b.h\""},
                     {"./lib/b.h", "#define B 1"},
                     {"../up.h", "#define UP 1"}};
  EXPECT_TRUE(is_clean(build(program)));
}

TEST(CompilerIncludes, ToleratesHeaderNamesThatNameNoFile) {
  CompileRequest program = request("kernel void k() {}");
  for (const char* name : {"", ".", "..", "/", "/usr", "a", "a/b", "c/", "<source>"}) {
    program.headers.push_back({name, "#error never included"});
  }
  EXPECT_TRUE(is_clean(build(program)));
}

TEST(CompilerIncludes, NamesAnEmbeddedHeaderInTheLog) {
  CompileRequest program = request("#include \"lib/a.h\"");
  program.headers = {{"lib/a.h", "\n#error inside"}};
  EXPECT_THAT(
      build(program).log,
      testing::StartsWith(
          "In file included from <source>:1:\nlib/a.h:2:2: error: inside\n#error inside\n"));
}

TEST(CompilerIncludes, DoesNotFindTheHostsHeaders) {
  EXPECT_TRUE(fails(build(request("#include <stdio.h>")), "'stdio.h' file not found"));
}

class CompilerIncludeFolders : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    std::ofstream{folder + "/origin.h"} << "#define ORIGIN 1\n";
  }
  void TearDown() override {
    std::filesystem::current_path(working_folder);
    std::filesystem::remove_all(folder);
  }

  std::string folder = testing::TempDir() + "with space XXXXXX";
  std::filesystem::path working_folder = std::filesystem::current_path();
  std::string source = "#include \"origin.h\"\n" + requiring("ORIGIN == 1");
};

TEST_F(CompilerIncludeFolders, SearchesTheFoldersOfTheOptions) {
  EXPECT_TRUE(fails(build(request(source)), "not found"));
  for (const std::string& options :
       {"-I \"" + folder + "\"", "-I\"" + folder + "\"", "-I '" + folder + "'"}) {
    EXPECT_TRUE(is_clean(build(request(source, options)))) << options;
  }
}

TEST_F(CompilerIncludeFolders, SearchesTheWorkingDirectoryAfterEmbeddedHeaders) {
  std::filesystem::current_path(folder);
  CompileRequest program = request(source);
  EXPECT_TRUE(is_clean(build(program)));
  program.headers = {{"origin.h", "#define ORIGIN 2\n"}};
  EXPECT_TRUE(fails(build(program), "condition is false"));
}

}  // namespace gpumock::opencl::compiler::test::language
