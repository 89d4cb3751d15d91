#include "support.hpp"

namespace gpumock::device_code::cuda::ptx_test {

using Pair = std::pair<std::string, std::string>;

TEST(Ptx, StartsWithItsVersion) {
  for (const char* text : {"", "not a module", "// .version 8.0", ".target sm_90 .version 8.0"})
    EXPECT_THAT(load_data(text), IsRejected(CUDA_ERROR_INVALID_IMAGE, ".version")) << text;
  EXPECT_THAT(load_data("// a\n/* b */\t.version 8.0 .target sm_90"), IsAccepted());
}

TEST(Ptx, VersionMustBeKnownToTheDriver) {
  for (const char* version : {"7.8", "8.8", "9.0"})
    EXPECT_THAT(load_data(ptx_with("", version)), IsAccepted());
  for (const char* version : {"7.9", "8.9", "9.1", "99.0"})
    EXPECT_THAT(load_data(ptx_with("", version)),
                IsRejected(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, version));
  for (const char* version : {"1.0", "7.7", "8", "x"})
    EXPECT_THAT(load_data(ptx_with("", version)), IsRejected(CUDA_ERROR_INVALID_PTX, version));
  EXPECT_EQ(load(bytes_of(ptx_with("", "8.5")), {.newest_ptx = 84}).code,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

TEST(Ptx, TargetMustSuitTheDevice) {
  const auto load_for = [](const char* target, unsigned device = 90) {
    return load_data(ptx_with("", "9.0", target), device);
  };
  for (const char* target :
       {"sm_10", "sm_35", "sm_89", "sm_90a", "compute_90", "sm_80, texmode_independent"})
    EXPECT_THAT(load_for(target), IsAccepted());
  for (const char* target : {"sm_91", "sm_80a", "sm_100", "sm_999", "gfx90a"})
    EXPECT_THAT(load_for(target), IsRejected(CUDA_ERROR_INVALID_PTX, target));
  EXPECT_THAT(load_for("sm_90, debug"), IsRejected(CUDA_ERROR_INVALID_PTX, "no debug section"));
  EXPECT_THAT(load_for("sm_100f", 103), IsAccepted());
  EXPECT_EQ(load_for("sm_100f", 120).code, CUDA_ERROR_INVALID_PTX);
  EXPECT_EQ(load_for("sm_100a", 103).code, CUDA_ERROR_INVALID_PTX);
  EXPECT_EQ(load_for("sm_70").image.ptx_target, 70U);
  EXPECT_EQ(load_for("sm_70").image.binary_target, 90U);
  EXPECT_THAT(load_data(".version 8.0 .target sm_90 .address_size 32"),
              IsRejected(CUDA_ERROR_INVALID_PTX, "must be 64"));
}

TEST(Ptx, AcceptsLegalForms) {
  for (const char* body : {
           ".entry a {}",
           ".entry a { .extern .func free(.param .b64 p); .param .b64 p; call free, (p); }",
           ".align 4 .global .u32 v<3>; .entry a(.param .u64 .ptr .texref t) { st.u32 [v1], 0; }",
           ".entry a(); .entry a() { ret; }",
           ".extern .func b(); .entry a() { ret; }",
           ".extern .func free(.param .b64 p); .entry a { .param .b64 p; call free, (p); }",
           ".entry a { .shared .b8 v[49153]; }",
           ".const .b8 v[65536];",
           ".entry a { .reg .pred p, q; { @!p bra L; } L: setp.eq.u32 p|q, %tid.x, %envreg3; }",
           ".entry a { { L: bra L; } { L: bra L; } }",
           ".entry a { .reg.b32 r<11>; ld.shared::cta.v2.b32 {r10, _}, [r0+-8]; }",
           ".entry a { .reg .b64 f; p: .callprototype (.param .b32 _) _ (); call f, (), p; }",
           ".entry a { T: .branchtargets L; brx.idx 0, T; L: .pragma \"nounroll\"; }",
           R"(.file 1 "a;b", 0, 0 .entry a { .loc 1 2 3, function_name s+4, inlined_at 1 1 1 })",
           ".func f() {} .func g(); .alias g, f; .entry a { call g; }",
           ".global .texref t; .global .samplerref s = { filter_mode = nearest };",
           "#line 3 \"a.ptx\"\n.section .debug_str { s: .b8 0 }",
       }) {
    EXPECT_THAT(load_data(ptx_with(body)), IsAccepted()) << body;
  }
}

TEST(Ptx, NamesTheCauseOfAnError) {
  for (const auto& [body, cause] : std::initializer_list<Pair>{
           {"garbage", "found 'garbage'"},
           {"\n\n/* open", "line 6: a comment is not closed"},
           {".entry a(", "the text ends"},
           {".entry a();", "has no body"},
           {".entry a { ret;", "the text ends"},
           {".entry a { ret }", "expected ';'"},
           {".entry a { L: bra L ret; }", "expected ';'"},
           {".entry a { ret; } }", "found '}'"},
           {".entry a { bogus; }", "unknown instruction 'bogus'"},
           {".entry a { .reg .u32 %r<2>; mov.u32 %r2, 0; }", "'%r2' is not"},
           {".entry a { { L: ret; } bra L; }", "'L' is not"},
           {".entry a {} .entry a {}", "defined twice"},
           {".entry a(.param .u32 p, .param .u32 p) {}", "defined twice"},
           {".entry a(.param .u33 p) {}", "'.u33'"},
           {".entry a(.param .align 3 .b8 p[4]) {}", "power of two"},
           {".entry a .maxntid 1 .reqntid 1 {}", "both"},
           {".extern .func b(); .entry a { call b; }", "function 'b'"},
           {".global .u32 v; .global .u32 v;", "defined twice"},
           {".global .u32 v[];", "no length"},
           {".global .u32 v[1] = {1, 2};", "more initial values"},
           {".global .u32 v = 1.5;", "does not suit"},
           {".global .u32 v = 1 / 0;", "division by zero"},
           {".global .u32 v[4294967296][4294967296];", "too large"},
           {".const .b8 v[65537];", "limit is 65536"},
           {".global .u32 v = " + std::string(100000, '('), "nested"},
           {".entry a " + std::string(100000, '{'), "nest"},
       }) {
    const Outcome outcome = load_data(ptx_with(body));
    EXPECT_THAT(outcome, IsRejected(CUDA_ERROR_INVALID_PTX, cause)) << body.substr(0, 80);
    EXPECT_THAT(outcome.log, testing::StartsWith("ptxas"));
  }
}

TEST(Ptx, LaysOutParameters) {
  for (const auto& [list, layout] : std::initializer_list<Pair>{
           {".u16 b, .param .u8 c, .param .f64 d", "2@2 1@4 8@8"},
           {".align 16 .b8 b[20], .param .u8 c", "20@16 1@36"},
           {".b8 b[3], .param .u32 c[3]", "3@1 12@4"},
           {".align 64 .b8 b[64]", "64@48"},
           {".u64 .ptr .global .align 16 b", "8@8"},
           {".align 1 .u32 b", "4@4"},
           {".b128 b", "16@16"},
       }) {
    const Outcome outcome = load_data(ptx_with(".entry k(.param .u8 a, .param " + list + ") {}"));
    EXPECT_EQ(layout_of(kernel_of(outcome, "k")), "1@0 " + layout);
  }
}

TEST(Ptx, ParameterLimitDependsOnTheVersion) {
  for (const auto& [version, limit] : {std::pair{"8.0", 4352}, {"8.1", 32764}}) {
    for (const int size : {limit, limit + 1}) {
      const std::string entry = ".entry a(.param .b8 p[" + std::to_string(size) + "]) {}";
      EXPECT_EQ(load_data(ptx_with(entry, version)).code,
                size == limit ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX);
    }
  }
}

TEST(Ptx, EvaluatesInitialisers) {
  for (const auto& [declaration, hex] : std::initializer_list<Pair>{
           {".global .u16 v[2][2] = {{1, 2}, {3}}", "0100020003000000"},
           {".global .u8 v[2][2] = {{1}, {3, 4}}", "01030400"},
           {".global .s8 v[] = {-1, 010, 0b11, 5U, 1+2*3, 1<<4|1, 0?2:3, 2>=2}",
            "ff08030507110301"},
           {".const .f32 v[] = {0f3F800000, -2e1, 1.0/4.0}", "0000803f0000a0c10000803e"},
           {".global .v2 .u16 v", "00000000"},
           {".global .u8 x, v[] = {0xFF00(0x1234), 0xFF(generic(x)+1)}", "1201"},
           {".extern .global .u32 v", "00000000"},
       }) {
    EXPECT_EQ(hex_of(variable_of(load_data(ptx_with(declaration + ";")), "v")), hex);
  }
}

TEST(Ptx, KernelGetsTheMemoryOfWhatItReaches) {
  const Outcome outcome = load_data(ptx_with(R"(
    .shared .b8 used[100], unused[1000];
    .func leaf() { .local .b8 frame[32]; st.shared.u8 [used], 0; call leaf; }
    .visible .func middle() { .local .b8 frame[16]; call leaf; }
    .entry caller() .reqntid 32, 2 { .shared .align 8 .b8 own[8]; st.shared.u8 [own], 0; call leaf; call middle; }
    .entry idle() {})"));
  EXPECT_EQ(kernel_of(outcome, "caller").shared_bytes, 112U);
  EXPECT_EQ(kernel_of(outcome, "caller").private_bytes, 48U);
  EXPECT_EQ(kernel_of(outcome, "caller").required_group_size, (Extents{32, 2, 1}));
  EXPECT_EQ(kernel_of(outcome, "idle").shared_bytes, 0U);
  EXPECT_TRUE(outcome.image.variables.empty());
  EXPECT_TRUE(outcome.image.functions.empty());
}

using CompiledPtx = BuiltImages;

TEST_F(CompiledPtx, WithLineInformation) { expect_test_kernels(load_data(built("kernels.ptx"))); }
TEST_F(CompiledPtx, WithDebugSections) { expect_test_kernels(load_data(built("debug.ptx"))); }

}  // namespace gpumock::device_code::cuda::ptx_test
