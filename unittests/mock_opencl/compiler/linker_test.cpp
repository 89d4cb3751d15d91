#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::linker {

Module object(const char* source) {
  const Outcome outcome = compile(request(source, "-w"));
  EXPECT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.module.kind, ModuleKind::object);
  return outcome.module;
}

constexpr const char* caller = "int f(void); kernel void k() { f(); }";
constexpr const char* callee = "int f(void) { return 1; } kernel void other() {}";

TEST(CompilerLinker, FailsForWhatIsUsedButNeverDefined) {
  for (const char* source :
       {caller, "extern constant int f; kernel void k(global int* p) { *p = f; }",
        "kernel void k() { int f(void); f(); }",
        "extern constant int f; constant int* constant p = &f;",
        "int f(void); static int g(void) { return f(); } kernel void k() { g(); }",
        "int f(void); inline int g(void) { return f(); } kernel void k() { g(); }",
        "int f(void); kernel void k() { if (0) {} else f(); }"}) {
    EXPECT_TRUE(fails(build(request(source)), "'f' is used but never defined")) << source;
  }
}

TEST(CompilerLinker, NeedsNoDefinitionOfWhatIsUnusedOrBuiltIn) {
  for (const char* source :
       {"int f(void); extern constant int c; kernel void k() {}",
        "int f(void); static int g(void) { return f(); } inline int h(void) { return g(); }",
        "int f(void); kernel void k(global int* p) { *p = sizeof(f()); }",
        "int f(void); kernel void k() { if (1 > 2) f(); if (1) {} else f(); }",
        "inline int f(void) { return 1; } kernel void k() { f(); }",
        "int f(void); kernel void k() { f(); } int f(void) { return 1; }",
        "int printf(constant const char*, ...); kernel void k() { printf(\"a\"); }",
        "float __attribute__((overloadable)) sin(float); kernel void k() { sin(1.0f); }",
        "kernel void k() { __builtin_clz(get_work_dim()); }"}) {
    EXPECT_TRUE(is_clean(build(request(source, "-w")))) << source;
  }
}

TEST(CompilerLinker, AVariableWithoutInitializerIsDefined) {
  CompileRequest program = request("global int n; kernel void k() { ++n; }", "-cl-std=CL3.0");
  program.target.features.emplace_back("__opencl_c_program_scope_global_variables");
  EXPECT_TRUE(is_clean(build(program)));
}

TEST(CompilerLinker, ResolvesAcrossObjectsAndKeepsTheirKernels) {
  const Outcome outcome = link_all({object(caller), object(callee)});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.module.kind, ModuleKind::executable);
  EXPECT_EQ(outcome.module.kernels.at(0).name, "k");
  EXPECT_EQ(outcome.module.kernels.at(1).name, "other");
}

TEST(CompilerLinker, ALibraryMayLeaveSymbolsToTheExecutable) {
  const Outcome library = link_all({object(caller)}, "-create-library");
  ASSERT_TRUE(is_clean(library));
  EXPECT_EQ(library.module.kind, ModuleKind::library);
  EXPECT_TRUE(fails(link_all({library.module}), "'f' is used"));
  EXPECT_TRUE(fails(build(library.module, "", {}), "'f' is used"));
  EXPECT_TRUE(is_clean(link_all({library.module, object(callee)})));
}

TEST(CompilerLinker, FailsForDuplicateDefinitions) {
  for (const char* source : {"void f(void) {}", "kernel void f() {}", "constant int f = 1;"}) {
    const Module module = object(source);
    EXPECT_TRUE(fails(link_all({module, module}), "'f' is defined more than once"));
    EXPECT_TRUE(fails(link_all({module, module}, "-create-library"), "more than once"));
  }
}

TEST(CompilerLinker, StaticInlineAndWeakDefinitionsMayRepeat) {
  const Module module = object(R"(
    static void a(void) {}
    static constant int b = 1;
    inline void c(void) {}
    __attribute__((weak)) void d(void) { a(), c(), (void)b; })");
  EXPECT_TRUE(is_clean(
      link_all({module, module, object("void c(void), d(void); kernel void k() { c(); d(); }")})));
}

TEST(CompilerLinker, AWeakDefinitionNeedsWhatItUses) {
  const Module weak = object("int g(void); __attribute__((weak)) int f(void) { return g(); }");
  EXPECT_TRUE(fails(link_all({object(caller), weak}), "'g' is used"));
}

TEST(CompilerLinker, StaticFunctionsStayInTheirObject) {
  EXPECT_TRUE(
      fails(link_all({object(caller), object("static int f(void) { return 1; }")}), "'f' is used"));
}

TEST(CompilerLinker, TellsOverloadsApart) {
  const Module user =
      object("__attribute__((overloadable)) void f(float); kernel void k() { f(1); }");
  const Module for_int = object("__attribute__((overloadable)) void f(int x) {}");
  const Module for_float = object("__attribute__((overloadable)) void f(float x) {}");
  EXPECT_TRUE(fails(link_all({user, for_int}), "'f(float)' is used"));
  EXPECT_TRUE(is_clean(link_all({user, for_int, for_float})));
}

}  // namespace gpumock::opencl::compiler::test::linker
