#include "cublas_cases/fixture.hpp"

namespace conformance::cublas_lt {

cublasLtHandle_t lt;

void set_up_lt() {
  set_up_cublas();
  cublasLtCreate(&lt);
}

template <class Descriptor, class Attribute>
void try_attributes(Descriptor descriptor, int last,
                    cublasStatus_t (*set)(Descriptor, Attribute, const void*, size_t),
                    cublasStatus_t (*get)(std::type_identity_t<Descriptor>, Attribute, void*,
                                          size_t, size_t*),
                    const std::vector<int>& private_ones = {}) {
  RANGE(attribute, 0, last) {
    if (std::count(private_ones.begin(), private_ones.end(), attribute) != 0) continue;
    size_t size = 0;
    uint64_t value = 0;
    SEE(get(descriptor, raw{attribute}, nullptr, 0, &size));
    SEE(size);
    if (size == 0 || size > sizeof value) continue;
    SEE(get(descriptor, raw{attribute}, &value, size, out));
    SEE(value);
    uint64_t wide[2] = {};
    SEE(get(descriptor, raw{attribute}, wide, size + 1, out));
    SEE(set(descriptor, raw{attribute}, wide, size + 1));
    value = 77;
    SEE(set(descriptor, raw{attribute}, &value, size));
    SEE(get(descriptor, raw{attribute}, &value, size, nullptr));
    SEE(value);
  }
  int value = 0;
  SEE(get(descriptor, raw{0}, nullptr, 0, nullptr));
  SEE(get(descriptor, raw{0}, nullptr, 4, out));
  SEE(get(descriptor, raw{0}, &value, 2, out));
  SEE(get(nullptr, raw{0}, &value, 4, out));
  SEE(set(descriptor, raw{0}, nullptr, 4));
  SEE(set(descriptor, raw{0}, &value, 2));
  SEE(set(descriptor, raw{99}, &value, 4));
  SEE(set(nullptr, raw{0}, &value, 4));
}

CASE(cublas_lt_layouts) {
  cublasLtMatrixLayout_t layout = nullptr;
  SEE(cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, 3, 4, 5));
  try_attributes(layout, 8, cublasLtMatrixLayoutSetAttribute, cublasLtMatrixLayoutGetAttribute);
  SEE(cublasLtMatrixLayoutDestroy(layout));
  SEE(cublasLtMatrixLayoutDestroy(nullptr));
  SEE(cublasLtMatrixLayoutCreate(made, raw{99}, 3, 4, 1));
  cublasLtMatrixLayoutOpaque_t own;
  SEE(cublasLtMatrixLayoutInit(&own, CUDA_R_32F, 3, 4, 5));
  SEE(cublasLtMatrixLayoutGetAttribute(&own, CUBLASLT_MATRIX_LAYOUT_LD, out.as<int64_t>(), 8,
                                       out2));
  SEE(cublasLtMatrixLayoutInit_internal(&own, 8, CUDA_R_32F, 3, 4, 5));
}

CASE(cublas_lt_descriptors) {
  cublasLtMatmulDesc_t matmul = nullptr;
  SEE(cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_16F));
  try_attributes(matmul, 38, cublasLtMatmulDescSetAttribute, cublasLtMatmulDescGetAttribute,
                 {9, 16, 27, 28, 29, 30});
  SEE(cublasLtMatmulDescDestroy(matmul));
  SEE(cublasLtMatmulDescDestroy(nullptr));
  SEE(cublasLtMatmulDescCreate(made, raw{5}, CUDA_R_32F));
}

CASE(cublas_lt_preferences) {
  cublasLtMatmulPreference_t preference = nullptr;
  SEE(cublasLtMatmulPreferenceCreate(&preference));
  try_attributes(preference, 12, cublasLtMatmulPreferenceSetAttribute,
                 cublasLtMatmulPreferenceGetAttribute, {2, 4, 10, 11});
  SEE(cublasLtMatmulPreferenceDestroy(preference));
  SEE(cublasLtCreate(&lt));
  SEE(cuCtxGetCurrent(made));
  SEE(cublasLtDestroy(lt));
  SEE(cublasLtDestroy(nullptr));
}

struct Layout {
  cudaDataType type = CUDA_R_32F;
  uint64_t rows = 16, columns = 16;
  int64_t ld = 32;
  int order = CUBLASLT_ORDER_COL;
  int batch = 1;
  int64_t stride = 512;
  int mode = CUBLASLT_BATCH_MODE_STRIDED;

  cublasLtMatrixLayoutOpaque_t describe() const {
    cublasLtMatrixLayoutOpaque_t layout;
    cublasLtMatrixLayoutInit(&layout, type, rows, columns, ld);
    const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, const auto& value) {
      cublasLtMatrixLayoutSetAttribute(&layout, attribute, &value, sizeof value);
    };
    set(CUBLASLT_MATRIX_LAYOUT_ORDER, order);
    set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
    set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
    set(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, mode);
    return layout;
  }

  char* place(Operands& operands, const char* name) const {
    return mode == CUBLASLT_BATCH_MODE_STRIDED ? operands.on_device(name, type)
                                               : operands.pointers_into(name, type, 2, 512);
  }
};

struct Matmul {
  Layout a, b{.columns = 8}, c{.columns = 8}, d{.columns = 8};
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cudaDataType scale = CUDA_R_32F;
  int trans_a = 0, trans_b = 0, trans_c = 0, pointer_mode = 0, epilogue = 1,
      fill = CUBLAS_FILL_MODE_FULL;
  int bias_type = -1;
  int64_t bias_stride = 0, aux_ld = 128, aux_stride = 0, alpha_stride = 0;
  Number alpha{2, -1}, beta{-3, 2};
  bool is_in_place = false, has_c = true, has_a_scale = false;
  // Whether the pointer is missing where the epilogue needs it, and set where it does not.
  bool has_wrong_bias = false, has_wrong_aux = false;
  size_t workspace_offset = 0;

  void batch(int count) { a.batch = b.batch = c.batch = d.batch = count; }
  void order(int all) { a.order = b.order = c.order = d.order = all; }
  void types(cudaDataType in, cudaDataType result) {
    a.type = b.type = in;
    c.type = d.type = result;
  }

  cublasLtMatmulDescOpaque_t describe(Operands& operands) const {
    cublasLtMatmulDescOpaque_t matmul;
    cublasLtMatmulDescInit(&matmul, compute, scale);
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, const auto value) {
      cublasLtMatmulDescSetAttribute(&matmul, attribute, static_cast<const void*>(&value),
                                     sizeof value);
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, trans_a);
    set(CUBLASLT_MATMUL_DESC_TRANSB, trans_b);
    set(CUBLASLT_MATMUL_DESC_TRANSC, trans_c);
    set(CUBLASLT_MATMUL_DESC_POINTER_MODE, pointer_mode);
    set(CUBLASLT_MATMUL_DESC_FILL_MODE, fill);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, bias_type);
    set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, bias_stride);
    set(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, alpha_stride);
    if (has_a_scale)
      set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, operands.on_device("scale", CUDA_R_32F));
    const cudaDataType bias = bias_type < 0 ? d.type : static_cast<cudaDataType>(bias_type);
    if (((epilogue & (4 | 16 | 256 | 512)) != 0) != has_wrong_bias)
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, operands.on_device("bias", bias));
    const bool is_mask = (epilogue & (2 | 8)) != 0;
    if (((epilogue & 128) != 0) != has_wrong_aux)
      set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER,
          operands.on_device("aux", is_mask ? CUDA_R_8I : d.type));
    if ((epilogue & 128) == 0) return matmul;
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, aux_stride);
    return matmul;
  }

  // The status of the search for an algorithm, and then that of the product.
  std::string run() const {
    Operands operands(2048);
    auto matmul = describe(operands);
    auto la = a.describe(), lb = b.describe(), lc = c.describe(), ld = d.describe();
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtMatmulPreferenceInit(&preference);
    const uint64_t workspace_size = 1024;
    cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &workspace_size, sizeof workspace_size);
    cublasLtMatmulHeuristicResult_t found{};
    int count = 0;
    const cublasStatus_t search = cublasLtMatmulAlgoGetHeuristic(lt, &matmul, &la, &lb, &lc, &ld,
                                                                 &preference, 1, &found, &count);
    const auto scalar = [&](const char* name, Number value, bool is_on_host) {
      const Bytes bytes = encode(scale, {value});
      return is_on_host ? operands.on_host(name, scale, bytes)
                        : operands.on_device(name, scale, bytes);
    };
    const char* alpha_at = scalar("alpha", alpha, pointer_mode == 0);
    const char* beta_at = scalar("beta", beta, pointer_mode == 0 || pointer_mode == 4);
    const char* a_at = a.place(operands, "A");
    const char* b_at = b.place(operands, "B");
    const char* c_at = has_c ? c.place(operands, is_in_place ? "D" : "C") : nullptr;
    char* d_at = d.place(operands, "D");
    const cublasStatus_t status =
        cublasLtMatmul(lt, &matmul, alpha_at, a_at, &la, b_at, &lb, beta_at, c_at, &lc, d_at, &ld,
                       count == 1 ? &found.algo : nullptr, host(conformance::d + workspace_offset),
                       workspace_size, s);
    // The GPU's GELU is approximate, and so are sums in 16 bits.
    const bool is_rough = (epilogue & (32 | 64)) != 0 || d.type == CUDA_R_16BF;
    return show(search) + ", " + operands.outcome_of(status, is_rough ? 2 : 4);
  }
};

void observe(const Matmul& matmul) { OBSERVE("matmul", matmul.run()); }

CASE(cublas_lt_matmul) {
  set_up_lt();
  vary<Matmul>({},
               {CHANGE(),
                CHANGE(p.trans_a = 1),
                CHANGE(p.trans_a = 2),
                CHANGE(p.trans_b = 1),
                CHANGE(p.trans_b = 1, p.b.rows = 8, p.b.columns = 16),
                CHANGE(p.trans_c = 1),
                CHANGE(p.fill = 0),
                CHANGE(p.is_in_place = true),
                CHANGE(p.is_in_place = true, p.c.ld = 16),
                CHANGE(p.c.ld = 16),
                CHANGE(p.a.ld = 8),
                CHANGE(p.d.ld = 8),
                CHANGE(p.a.ld = 17),
                CHANGE(p.a.columns = 8),
                CHANGE(p.c.rows = 8),
                CHANGE(p.d.columns = 4),
                CHANGE(p.a.columns = p.b.rows = 0),
                CHANGE(p.a.rows = p.c.rows = p.d.rows = 0),
                CHANGE(p.alpha = 0),
                CHANGE(p.beta = 0),
                CHANGE(p.beta = 0, p.has_c = false),
                CHANGE(p.a.order = 1),
                CHANGE(p.b.order = 1),
                CHANGE(p.c.order = 1),
                CHANGE(p.order(1)),
                CHANGE(p.order(1), p.b.ld = 8),
                CHANGE(p.order(1), p.b.ld = 4),
                CHANGE(p.order(9)),
                CHANGE(p.order(1), p.epilogue = 4),
                CHANGE(p.a.order = p.b.order = 1, p.epilogue = 4),
                CHANGE(p.order(1), p.epilogue = 2),
                CHANGE(p.scale = CUDA_R_16F),
                CHANGE(p.scale = CUDA_R_64F),
                CHANGE(p.epilogue = 4, p.a.rows = p.c.rows = p.d.rows = 13),
                CHANGE(p.epilogue = 130, p.a.rows = p.c.rows = p.d.rows = 13),
                CHANGE(p.batch(2)),
                CHANGE(p.batch(0)),
                CHANGE(p.batch(-1)),
                CHANGE(p.batch(2), p.a.stride = 0),
                CHANGE(p.batch(2), p.a.batch = 1),
                CHANGE(p.a.batch = 2),
                CHANGE(p.batch(2), p.a.mode = p.b.mode = p.c.mode = p.d.mode = 1),
                CHANGE(p.batch(2), p.epilogue = 4),
                CHANGE(p.batch(2), p.epilogue = 4, p.bias_stride = 32),
                CHANGE(p.batch(2), p.epilogue = 130, p.aux_stride = 1024),
                CHANGE(p.batch(2), p.epilogue = 160, p.aux_stride = 1024),
                CHANGE(p.pointer_mode = 1),
                CHANGE(p.epilogue = 160, p.aux_ld = 8),
                CHANGE(p.epilogue = 160, p.aux_ld = 16),
                CHANGE(p.epilogue = 160, p.aux_ld = 20),
                CHANGE(p.epilogue = 130, p.aux_ld = 16),
                CHANGE(p.epilogue = 4, p.bias_type = CUDA_R_32F),
                CHANGE(p.epilogue = 4, p.bias_type = CUDA_R_16F),
                CHANGE(p.epilogue = 4, p.types(CUDA_R_16F, CUDA_R_16F), p.bias_type = CUDA_R_32F),
                CHANGE(p.epilogue = 4, p.types(CUDA_R_16F, CUDA_R_32F)),
                CHANGE(p.epilogue = 4, p.types(CUDA_R_16BF, CUDA_R_32F), p.bias_type = CUDA_R_16BF),
                CHANGE(p.has_a_scale = true),
                CHANGE(p.workspace_offset = 16),
                CHANGE(p.workspace_offset = 4),
                CHANGE(p.b.type = CUDA_R_16F),
                CHANGE(p.d.type = CUDA_R_16F),
                CHANGE(p.types(CUDA_C_32F, CUDA_C_32F), p.scale = CUDA_C_32F, p.trans_a = 2),
                CHANGE(p.pointer_mode = 9),
                CHANGE(p.epilogue = 4, p.has_wrong_bias = true),
                CHANGE(p.has_wrong_bias = true),
                CHANGE(p.epilogue = 2, p.has_wrong_bias = true),
                CHANGE(p.has_wrong_aux = true),
                CHANGE(p.epilogue = 4, p.has_wrong_aux = true),
                CHANGE(p.epilogue = 160, p.has_wrong_aux = true),
                CHANGE(p.has_c = false),
                CHANGE(p.batch(2), p.a.mode = 1)},
               observe);
}

CASE(cublas_lt_epilogues) {
  set_up_lt();
  EACH(cudaDataType, type, CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_64F, CUDA_C_32F) {
    EACH(int, epilogue, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512) {
      Matmul p{.epilogue = epilogue, .alpha = 0.125, .beta = 0.5};
      p.types(type, type);
      if (type == CUDA_R_64F) p.compute = CUBLAS_COMPUTE_64F;
      if (type == CUDA_R_64F || type == CUDA_C_32F) p.scale = type;
      observe(p);
      if (epilogue < 256 || type != CUDA_R_32F) continue;
      const Label label("transposed");
      p.trans_a = p.trans_b = 1;
      std::swap(p.b.rows, p.b.columns);
      observe(p);
    }
  }
}

CASE(cublas_lt_vectors_of_factors) {
  set_up_lt();
  EACH(cudaDataType, type, CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I) {
    EACH(int, batch, 1, 2) RANGE(mode, 2, 4) {
      Matmul p{.trans_a = 1, .pointer_mode = mode, .alpha_stride = mode == 4 ? 32 : 0};
      p.types(type, type);
      p.batch(batch);
      if (type == CUDA_R_8I) p.compute = CUBLAS_COMPUTE_32I;
      if (type == CUDA_R_64F) p.compute = CUBLAS_COMPUTE_64F, p.scale = type;
      observe(p);
    }
  }
}

CASE(cublas_lt_types) {
  set_up_lt();
  const std::vector<cudaDataType> types = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                           CUDA_R_64F, CUDA_C_32F,  CUDA_C_64F,
                                           CUDA_R_8I,  CUDA_C_8I,   CUDA_R_32I};
  const std::vector<std::pair<int, cudaDataType>> scales = {
      {64, CUDA_R_16F}, {64, CUDA_R_32F}, {68, CUDA_R_32F}, {68, CUDA_R_16F}, {68, CUDA_C_32F},
      {69, CUDA_R_32F}, {70, CUDA_R_64F}, {70, CUDA_C_64F}, {72, CUDA_R_32I}, {72, CUDA_R_32F},
      {74, CUDA_R_32F}, {77, CUDA_R_32F}, {77, CUDA_C_32F}};
  int refusals = 0;
  for (const auto& [compute, scale] : scales) {
    for (const cudaDataType in : types) {
      for (const cudaDataType result : types) {
        // In the fast modes a GPU takes any type of result, and writes floats all the same.
        if (compute >= 74 && (in == CUDA_R_32F || in == CUDA_C_32F) && result != in) continue;
        Matmul p{.compute = raw{compute}, .scale = scale, .trans_a = 1};
        p.types(in, result);
        const std::string answer = p.run();
        if (answer.find("SUCCESS") == std::string::npos) {
          ++refusals;
        } else {
          say(show(compute) + " " + show(scale) + " " + show(in) + " " + show(result), answer);
        }
      }
    }
  }
  SEE(refusals);
}

CASE(cublas_lt_algorithms) {
  set_up_lt();
  Operands operands;
  const Matmul p;
  auto matmul = p.describe(operands);
  auto la = p.a.describe(), lb = p.b.describe(), lc = p.c.describe();
  cublasLtMatmulPreferenceOpaque_t preference;
  cublasLtMatmulPreferenceInit(&preference);
  cublasLtMatmulHeuristicResult_t found{};
  SEE(cublasLtMatmulAlgoGetHeuristic(lt, &matmul, &la, &lb, &lc, &lc, &preference, 0, &found, out));
  SEE(cublasLtMatmulAlgoGetHeuristic(lt, &matmul, &la, &lb, &lc, &lc, nullptr, 1, &found, out));
  SEE(cublasLtMatmulAlgoGetHeuristic(lt, &matmul, nullptr, &lb, &lc, &lc, &preference, 1, &found,
                                     out));
  SEE(cublasLtMatmulAlgoGetHeuristic(nullptr, &matmul, &la, &lb, &lc, &lc, &preference, 1, &found,
                                     out));
  SEE(cublasLtMatmulAlgoGetHeuristic(lt, &matmul, &la, &lb, &lc, &lc, &preference, 1, &found, out));
  SEE(found.state);
  SEE(found.workspaceSize);
  cublasLtMatmulHeuristicResult_t checked{};
  SEE(cublasLtMatmulAlgoCheck(lt, &matmul, &la, &lb, &lc, &lc, &found.algo, &checked));
  SEE(cublasLtMatmulAlgoCheck(lt, &matmul, &lb, &lb, &lc, &lc, &found.algo, &checked));
  RANGE(attribute, 0, 8)
  SEE(cublasLtMatmulAlgoConfigGetAttribute(&found.algo, raw{attribute}, nullptr, 0, out));
  const float one = 1;
  char* x = operands.on_device("x", CUDA_R_32F);
  // PyTorch passes cuBLAS's handle.
  EACH(bool, is_of_cublas, false, true) {
    auto* handle = is_of_cublas ? reinterpret_cast<cublasLtHandle_t>(h) : lt;
    SEE(cublasLtMatmul(handle, &matmul, &one, x, &la, x, &lb, &one, host(d), &lc, host(d), &lc,
                       nullptr, nullptr, 0, s));
  }
  SEE(cublasLtMatmul(nullptr, &matmul, &one, x, &la, x, &lb, &one, host(d), &lc, host(d), &lc,
                     nullptr, nullptr, 0, s));
  SEE(cublasLtMatmul(lt, &matmul, &one, nullptr, &la, x, &lb, &one, host(d), &lc, host(d), &lc,
                     nullptr, nullptr, 0, s));
  SEE(cublasLtMatmul(lt, &matmul, &one, x, &la, x, &lb, &one, host(d), &lc, nullptr, &lc, nullptr,
                     nullptr, 0, s));
  SEE(cublasLtMatmul(lt, &matmul, &one, x, &la, x, &lb, &one, host(d), nullptr, host(d), &lc,
                     nullptr, nullptr, 0, s));
  SEE(cublasLtMatmul(lt, &matmul, &one, x, &la, x, &lb, &one, host(d), &lc, host(d), &lc, nullptr,
                     nullptr, 1024, s));
}

CASE(cublas_lt_transform) {
  set_up_lt();
  cublasLtMatrixTransformDesc_t created = nullptr;
  SEE(cublasLtMatrixTransformDescCreate(&created, CUDA_R_16F));
  try_attributes(created, 3, cublasLtMatrixTransformDescSetAttribute,
                 cublasLtMatrixTransformDescGetAttribute);
  SEE(cublasLtMatrixTransformDescDestroy(created));
  Matmul square;
  square.b = square.c = square.a;
  vary<Matmul>(
      square,
      {CHANGE(), CHANGE(p.trans_a = 1), CHANGE(p.trans_b = 1), CHANGE(p.c.order = 1),
       CHANGE(p.batch(2)), CHANGE(p.a.rows = 8), CHANGE(p.b.rows = 8), CHANGE(p.pointer_mode = 1),
       CHANGE(p.c.type = CUDA_R_16F), CHANGE(p.types(CUDA_R_16F, CUDA_R_32F)),
       CHANGE(p.types(CUDA_R_8I, CUDA_R_8I)), CHANGE(p.beta = 0, p.has_c = false)},
      [](const Matmul& p) {
        Operands operands(2048);
        cublasLtMatrixTransformDescOpaque_t transform;
        cublasLtMatrixTransformDescInit(&transform, p.scale);
        cublasLtMatrixTransformDescSetAttribute(&transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA,
                                                &p.trans_a, 4);
        cublasLtMatrixTransformDescSetAttribute(&transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB,
                                                &p.trans_b, 4);
        cublasLtMatrixTransformDescSetAttribute(
            &transform, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, &p.pointer_mode, 4);
        const auto scalar = [&](const char* name, Number value) {
          const Bytes bytes = encode(p.scale, {value});
          return p.pointer_mode == 0 ? operands.on_host(name, p.scale, bytes)
                                     : operands.on_device(name, p.scale, bytes);
        };
        auto la = p.a.describe(), lb = p.b.describe(), lc = p.c.describe();
        const cublasStatus_t status = cublasLtMatrixTransform(
            lt, &transform, scalar("alpha", p.alpha), p.a.place(operands, "A"), &la,
            scalar("beta", p.beta), p.has_c ? p.b.place(operands, "B") : nullptr,
            p.has_c ? &lb : nullptr, p.c.place(operands, "C"), &lc, s);
        say("transform", operands.outcome_of(status));
      });
}

}  // namespace conformance::cublas_lt
