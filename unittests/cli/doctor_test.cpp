// `gpumock doctor`
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::doctor {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void expect_lines(const std::string& out, std::initializer_list<const char*> patterns) {
  for (const char* pattern : patterns) EXPECT_THAT(out, ContainsRegex(pattern));
}

class DoctorUnderLoader : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(DoctorUnderLoader);

TEST_P(DoctorUnderLoader, NamesTheLoaderAndTheDriversOnBothSides) {
  if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  const std::string out = output_of(
      "mkdir icds; echo libpocl.so.2 >icds/pocl.icd; echo libgone.so >icds/gone.icd\n"
      "OCL_ICD_VENDORS=icds/ gpumock doctor");
  const bool is_khronos = GetParam() == std::string_view("Khronos");
  expect_lines(out, {is_khronos ? "loader +/.*libOpenCL.so.1 .Khronos's loader"
                                : "loader +/.*libOpenCL.so.1 .(ocl-icd [0-9]|Khronos)",
                     "without gpumock +/[^\n]*libpocl[^\n]*\n[^\n]*Portable Computing Language",
                     "icds/gone.icd names a driver that cannot be loaded: libgone.so",
                     "with gpumock +/[^\n]*libmock_opencl.so\n +gpumock GPU[^\n]*\n +ok +the fake",
                     "ok +OpenCL C compiles\n", "\n0 problems, "});
  EXPECT_THAT(out, Not(HasSubstr("\x1b")));
}

class DoctorCommand : public ShellTest {
 protected:
  DoctorCommand() {
    // The machine's own drivers only make these tests slower.
    variables_["OCL_ICD_VENDORS"] = "/nonexistent/";
    variables_.erase("LD_LIBRARY_PATH");
  }

  bool has_fake_cuda() const { return sh(R"(ls "$FAKES/libcudart.so.13")").status == 0; }
};

TEST_F(DoctorCommand, TriesEveryFakeThatWasBuilt) {
  const std::string out = output_of("gpumock doctor");
  for (const std::string fake : {"libcuda.so.1", "libcudart.so.13", "libamdhip64.so.6",
                                 "libmock_level_zero.so", "libmock_opencl.so"}) {
    const bool is_built = sh("ls \"$FAKES\"/" + fake).status == 0;
    EXPECT_THAT(out, ContainsRegex(is_built ? "with gpumock +/[^\n]*/gpumock/" + fake +
                                                  "[^\n]*\n[^\n]*\n +ok +the fake works"
                                            : "this build has no " + fake));
  }
}

TEST_F(DoctorCommand, SeesPastTheVariablesOfEnv) {
  const std::string out = output_of("eval \"$(gpumock env)\"; gpumock doctor");
  EXPECT_THAT(out, HasSubstr(": it selects a fake\n"));
  EXPECT_THAT(out, Not(ContainsRegex("without gpumock +/[^\n]*/lib/gpumock/")));
}

TEST_F(DoctorCommand, NamesEveryBadVariableAndStillTriesTheFakes) {
  const Outcome run = expect_status(1,
                                    "GPUMOCK_SCHEDULE=lasy GPUMOCK_PROFILE=./gone.json "
                                    "GPUMOCK_DRIVER=reel GPUMOCK_JSON=no/r.json "
                                    "gpumock doctor");
  expect_lines(
      run.out,
      {"problem +GPUMOCK_SCHEDULE: [^\n]*\"lazy\".\n +to fix +correct or unset GPUMOCK_SC",
       "problem +GPUMOCK_PROFILE: [^\n]*gone.json", "problem +GPUMOCK_DRIVER: [^\n]*real",
       "problem +GPUMOCK_JSON: cannot write no/r.json", "ok +the fake works", "\n4 problems, "});
}

TEST_F(DoctorCommand, OnlyWarnsOfVariablesThatGetInTheWay) {
  const std::string out = output_of(
      "echo mine >r.json; GPUMOCK_SEDE=1 GPUMOCK_FAIL=clCreateContext GPUMOCK_DRIVER=real "
      "GPUMOCK_DIR=x SYCL_DEVICE_ALLOWLIST=x CUDA_VISIBLE_DEVICES=-1 GPUMOCK_JSON=r.json gpumock "
      "doctor");
  expect_lines(out, {"warning +GPUMOCK_SEDE has no effect\n +to fix +rename it GPUMOCK_SEED,",
                     "warning +GPUMOCK_FAIL=clCreateContext: calls fail on purpose",
                     "warning +GPUMOCK_DRIVER=real", "warning +SYCL_DEVICE_ALLOWLIST=x",
                     "warning +CUDA_VISIBLE_DEVICES=-1: it chooses among the fake"});
  EXPECT_THAT(out, Not(HasSubstr("GPUMOCK_DIR")));
  EXPECT_EQ(output_of("cat r.json"), "mine\n");
}

TEST_F(DoctorCommand, OutlivesADriverThatCrashes) {
  expect_lines(output_of(R"(mkdir icds; echo "$PROGRAMS/libbroken_driver.so" >icds/a.icd
                            BREAK=crash OCL_ICD_VENDORS=icds/ gpumock doctor)"),
               {"warning +this machine's own driver crashed with signal 6[^\n]*on fire\n +to fix",
                "gpumock GPU[^\n]*\n +ok +the fake works"});
}

TEST_F(DoctorCommand, OutlivesAFakeThatCrashes) {
  const Outcome run = expect_status(1, R"sh(
      mkdir bin lib; cp "$(command -v gpumock)" bin; cp -R "$FAKES" lib
      cp "$PROGRAMS/libbroken_driver.so" lib/gpumock/libmock_opencl.so
      BREAK=crash bin/gpumock doctor)sh");
  expect_lines(run.out, {"problem +gpumock crashed with signal 6[^\n]*\n +to fix +rebuild"});
}

TEST_F(DoctorCommand, BlamesNoDriverForAMissingProbe) {
  output_of(R"sh(mkdir -p bin lib/gpumock; cp "$(command -v gpumock)" bin
                 cp "$FAKES/libgpumock_core.so" lib/gpumock)sh");
  expect_lines(expect_status(1, "bin/gpumock doctor").out,
               {"problem +cannot run [^\n]*/gpumock-probe: No such", "\n1 problem, 0 warnings"});
  EXPECT_THAT(expect_status(1, "bin/gpumock profile").err, HasSubstr("; reinstall gpumock\n"));
}

TEST_F(DoctorCommand, SaysWhyALoaderOrADriverCannotBeLoaded) {
  expect_lines(output_of(R"(mkdir icds lib; printf 'libm.so.6\r\n' >icds/a.icd
                            OCL_ICD_VENDORS=icds/ OCL_ICD_FILENAMES=libgone.so gpumock doctor)"),
               {"warning +icds/a.icd names a driver [^\n]*CRLF",
                "warning +OCL_ICD_FILENAMES names a driver that cannot be loaded: libgone.so"});
  expect_lines(output_of("echo text >lib/libOpenCL.so.1; LD_LIBRARY_PATH=lib gpumock doctor"),
               {"warning +[^\n]*lib/libOpenCL.so.1: file too short[^\n]*\n +to fix +remove that"});
}

TEST_F(DoctorCommand, SaysWhatToInstallIfTheCompilerCannotBeLoaded) {
  const Outcome run = expect_status(1, R"sh(
      mkdir lib; echo text >lib/libclang-cpp.so.15
      LD_LIBRARY_PATH=lib gpumock doctor)sh");
  expect_lines(run.out, {"problem +clBuildProgram fails: [^\n]*libclang-cpp.so.15",
                         "to fix +install libclang-cpp15"});
}

TEST_F(DoctorCommand, DoesNotBlameClangForADeviceWithoutACompiler) {
  write("p", R"({"version": 1, "opencl": {"device": {"CL_DEVICE_COMPILER_AVAILABLE": false}}})");
  expect_lines(output_of("GPUMOCK_PROFILE=./p gpumock doctor"), {"device has no compiler\n"});
}

TEST_F(DoctorCommand, NamesAPreloadedDriver) {
  if (!has_fake_cuda()) GTEST_SKIP() << "this build has no fake CUDA";
  const Outcome run = expect_status(1, R"(
      echo 'int cuInit(void) { return 100; }' | cc -shared -Wl,-soname,libcuda.so.1 -xc - -o own.so
      ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./own.so gpumock doctor)");
  expect_lines(run.out,
               {"problem +LD_PRELOAD=./own.so keeps the fakes [^\n]*\n +to fix +take the"});
}

class DoctorOfProgram : public DoctorCommand {
 protected:
  // The script builds ./app from app.c.
  std::string examine(const std::string& script, int status) const {
    write("app.c", "int main(void) { return 0; }\n");
    output_of("set -e\n" + script);
    const std::string out = expect_status(status, "gpumock doctor ./app").out;
    return out.substr(out.find("Program ./app\n"));
  }

  const std::string make_libraries_ = R"(
      mkdir -p real
      for name in libcuda.so.1 libcudart.so.11.0 libgone.so; do
        cc -shared -Wl,-soname,$name app.c -o real/$name
      done
      link() { cc -g app.c -Wl,--no-as-needed "$@"; }
      old_rpath="-Wl,--disable-new-dtags,-rpath,$PWD/real"
  )";
};

TEST_F(DoctorOfProgram, PassesASoundOneWithoutRunningIt) {
  const std::string out = examine(R"(
      echo '#include <stdio.h>
      __attribute__((constructor)) void start(void) { fopen("ran", "w"); }' >>app.c
      cc -g app.c -Wl,--no-as-needed "$OPENCL_LOADER" -o app)",
                                  0);
  expect_lines(out, {"links +/[^\n]*libOpenCL.so.1\n +ok +it has debug information"});
  expect_status(1, "test -e ran");
}

TEST_F(DoctorOfProgram, WantsDebugInformationInItOrBesideIt) {
  expect_lines(examine("cc -s app.c -o app", 0),
               {"warning +it has no debug information[^\n]*\n +to fix +compile it with -g"});
  expect_lines(examine("cc -g app.c -o full; objcopy -S --add-gnu-debuglink=full full app", 0),
               {"ok +it has debug information"});
  expect_lines(examine("echo changed >>full", 0), {"warning +it has no debug information"});
}

TEST_F(DoctorOfProgram, NamesAStrippedCudartAndASanitizer) {
  const std::string out = examine(R"(
      echo 'const char a[] = "cuGetExportTable", b[] = "insufficient for CUDA runtime version";
            void __tsan_init(void) {}' >>app.c
      cc -g -rdynamic app.c -o app)",
                                  1);
  expect_lines(out, {"problem +it has NVIDIA's CUDA runtime linked in", "nvcc -cudart shared",
                     "ok +it has ThreadSanitizer"});
}

TEST_F(DoctorOfProgram, NamesSearchPathsThatBeatTheFakes) {
  if (!has_fake_cuda()) GTEST_SKIP() << "this build has no fake CUDA";
  expect_lines(examine(make_libraries_ + R"(link real/libcuda.so.1 "$old_rpath" -o app)", 0),
               {"warning +its DT_RPATH leads to [^\n]*real/libcuda.so.1", "--enable-new-dtags"});
  const std::string out = examine(make_libraries_ + R"(
      link -shared real/libcuda.so.1 "$old_rpath" -o libmiddle.so
      link ./libmiddle.so real/libcudart.so.11.0 real/libgone.so -o app)",
                                  1);
  expect_lines(out, {"problem +it gets [^\n]*real/libcuda.so.1, since a library's DT_RPATH",
                     "problem +it needs libcudart.so.11.0, and this gpumock has no fake",
                     "problem +it needs libgone.so, which is not found"});
}

TEST_F(DoctorOfProgram, SaysWhatElseAFileIs) {
  expect_lines(examine("echo '#!/bin/sh' >app", 0), {"script +gpumock runs it"});
  expect_lines(examine(R"(head -c 500 "$PROGRAMS/scenario" >app)", 1), {"no 64-bit program"});
  expect_lines(examine("cc -static -nostdlib -e main app.c -o app", 1), {"linked statically"});
  EXPECT_THAT(expect_status(2, "gpumock doctor ./gone").err, HasSubstr("cannot find the program"));
}

}  // namespace process_tests::doctor
