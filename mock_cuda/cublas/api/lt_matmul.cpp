// cublasLtMatmul, and the choice of an algorithm for it. There is one, which needs no workspace.
#include <algorithm>

#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/api/lt_layout.hpp"
#include "mock_cuda/cublas/compute/epilogue.hpp"

namespace gpumock::cublas {
namespace {

constexpr std::size_t workspace_alignment = 256;
constexpr int alpha_for_each_row = CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;

constexpr unsigned known_epilogues[] = {
    CUBLASLT_EPILOGUE_RELU,        CUBLASLT_EPILOGUE_RELU_AUX,      CUBLASLT_EPILOGUE_BIAS,
    CUBLASLT_EPILOGUE_RELU_BIAS,   CUBLASLT_EPILOGUE_RELU_AUX_BIAS, CUBLASLT_EPILOGUE_DRELU,
    CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_GELU,          CUBLASLT_EPILOGUE_GELU_AUX,
    CUBLASLT_EPILOGUE_GELU_BIAS,   CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU,
    CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_BGRADA,        CUBLASLT_EPILOGUE_BGRADB};

constexpr int pointers_for_8_bit_floats[] = {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_C_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_AMAX_D_POINTER,
                                             CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER,
                                             CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER};

// A layout's descriptor, and its matrix if the call has one.
struct Given {
  const void* layout;
  const void* elements = nullptr;
};

// All that the descriptors say.
struct Matmul {
  Descriptor descriptor;
  Layout a, b, c, d;
  int scale_type = 0;
  int pointer_mode = 0;
  Epilogue epilogue;
};

Result<> check_matmul_types(const Matmul& p) {
  const int a = p.a.operand.pointer.type, b = p.b.operand.pointer.type,
            c = p.c.operand.pointer.type, d = p.d.operand.pointer.type;
  REQUIRE_VALUE(a == b, "A is {}, but B is {}", type_name(a), type_name(b));
  REQUIRE_SUPPORT(c == d, "C is {}, but D is {}", type_name(c), type_name(d));
  // A product of integers may also be scaled down to bytes.
  const bool is_quantised = a == CUDA_R_8I && d == CUDA_R_8I;
  const int usual_scale = TRY(check_product_types(
      p.descriptor.get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE), a, b, is_quantised ? CUDA_R_32I : d));
  const int scale = is_quantised ? CUDA_R_32F : usual_scale;
  REQUIRE_VALUE(p.scale_type == scale, "the scale type is {}, but these types need {}",
                type_name(p.scale_type), type_name(scale));
  REQUIRE_SUPPORT(p.pointer_mode <= CUBLASLT_POINTER_MODE_DEVICE ||
                      (is_quantised && p.pointer_mode == alpha_for_each_row),
                  "no algorithm for these types takes pointer mode {}", p.pointer_mode);
  for (const int attribute : pointers_for_8_bit_floats) {
    REQUIRE_VALUE(!p.descriptor.get<const void*>(attribute),
                  "attribute {} is set, which is only for 8-bit floats", attribute);
  }
  return {};
}

Result<Epilogue> read_epilogue(const Matmul& p) {
  const Descriptor& matmul = p.descriptor;
  const Operand& d = p.d.operand;
  Epilogue epilogue{matmul.get<unsigned>(CUBLASLT_MATMUL_DESC_EPILOGUE)};
  if (epilogue.bits == CUBLASLT_EPILOGUE_DEFAULT) return epilogue;
  REQUIRE_VALUE(std::ranges::count(known_epilogues, epilogue.bits) != 0, "the epilogue is {}",
                epilogue.bits);
  REQUIRE_SUPPORT(!d.pointer.is_complex(), "a complex product can have no epilogue");
  REQUIRE_SUPPORT(!epilogue.has(Epilogue::sums_a) || !p.a.operand.is_transposed,
                  "this epilogue needs A not to be transposed");
  REQUIRE_SUPPORT(!epilogue.has(Epilogue::sums_b) || p.b.operand.is_transposed,
                  "this epilogue needs B to be transposed");
  if (epilogue.needs_bias()) {
    REQUIRE_SUPPORT(!p.d.is_by_rows, "a bias needs D to be stored by columns");
    const int type = d.pointer.type == CUDA_R_8I ? p.scale_type : d.pointer.type;
    const int asked = matmul.get(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
    REQUIRE_VALUE(asked == -1 || asked == type, "the bias is {}, but must be {}", type_name(asked),
                  type_name(type));
    const Pointer bias = matmul.get<const void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER);
    epilogue.bias =
        vector("the bias", bias.as(type), epilogue.has(Epilogue::sums_b) ? d.columns() : d.rows())
            .every(matmul.get<Index>(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE));
  }
  if (!epilogue.has(Epilogue::has_aux)) return epilogue;
  const char* name = "the auxiliary matrix";
  const Pointer aux = matmul.get<const void*>(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER);
  const auto leading = matmul.get<Index>(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD);
  const auto step = matmul.get<Index>(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE);
  epilogue.aux =
      TRY(checked_matrix(name, aux.as(d.pointer.type), d.rows(), d.columns(), leading)).every(step);
  if (!epilogue.has(Epilogue::relu | Epilogue::relu_gradient)) return epilogue;
  REQUIRE_VALUE(
      leading % 128 == 0 && step % 128 == 0,
      "the mask's leading dimension is {} and its stride {}, but both must be multiples of 128",
      leading, step);
  epilogue.aux =
      matrix(name, aux.as(CUDA_R_8U), (d.rows() + 7) / 8, d.columns(), leading / 8).every(step / 8);
  return epilogue;
}

Result<Matmul> read_matmul(cublasLtHandle_t handle, const void* descriptor, Given a, Given b,
                           Given c, Given d) {
  TRY(check_lt_handle(handle));
  Matmul p{TRY(Descriptor::find(matmul_schema, descriptor, "the operation's descriptor"))};
  p.a = TRY(read_layout("A", a.layout, a.elements));
  p.b = TRY(read_layout("B", b.layout, b.elements));
  p.d = TRY(read_layout("D", d.layout, d.elements));
  p.c = TRY(read_layout("C", c.layout ? c.layout : d.layout, c.elements));
  p.scale_type = p.descriptor.get(CUBLASLT_MATMUL_DESC_SCALE_TYPE);
  p.pointer_mode = p.descriptor.get(CUBLASLT_MATMUL_DESC_POINTER_MODE);
  REQUIRE_VALUE(p.pointer_mode >= 0 && p.pointer_mode <= alpha_for_each_row,
                "the pointer mode is {}", p.pointer_mode);
  REQUIRE_VALUE(p.descriptor.get(CUBLASLT_MATMUL_DESC_FILL_MODE) == CUBLAS_FILL_MODE_FULL,
                "the fill mode must be CUBLAS_FILL_MODE_FULL");
  REQUIRE_SUPPORT(p.descriptor.get(CUBLASLT_MATMUL_DESC_TRANSC) == CUBLAS_OP_N,
                  "C cannot be transposed");
  const int transa = p.descriptor.get(CUBLASLT_MATMUL_DESC_TRANSA),
            transb = p.descriptor.get(CUBLASLT_MATMUL_DESC_TRANSB);
  TRY(check_operation("the operation on A", transa));
  TRY(check_operation("the operation on B", transb));
  p.a.operand = p.a.operand.under(transa);
  p.b.operand = p.b.operand.under(transb);
  const Index m = p.d.operand.rows(), n = p.d.operand.columns(), k = p.a.operand.columns();
  TRY(check_shape(p.a, m, k, p.d));
  TRY(check_shape(p.b, k, n, p.d));
  TRY(check_shape(p.c, m, n, p.d));
  REQUIRE_VALUE(p.c.is_by_rows == p.d.is_by_rows, "C and D have different orders");
  TRY(check_matmul_types(p));
  p.epilogue = TRY(read_epilogue(p));
  return p;
}

// What the search for an algorithm does not look at.
Result<> check_matmul_pointers(const Matmul& p) {
  const Operand &c = p.c.operand, &d = p.d.operand;
  for (const Operand* operand : {&p.a.operand, &p.b.operand, &d, &p.epilogue.bias}) {
    REQUIRE_VALUE(operand->pointer.address || operand->rows() == 0 || operand->columns() == 0,
                  "{} is null", operand->name);
  }
  REQUIRE_VALUE(
      p.epilogue.needs_bias() || !p.descriptor.get<const void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER),
      "a bias is set, but the epilogue takes none");
  REQUIRE_SUPPORT(p.epilogue.aux.pointer.address || !p.epilogue.has(Epilogue::has_aux),
                  "the epilogue's auxiliary matrix is null");
  REQUIRE_VALUE(c.pointer.address != d.pointer.address || c.column_step == d.column_step,
                "C is D, but their leading dimensions are {} and {}", c.column_step, d.column_step);
  return {};
}

Result<Product> product_of(const Matmul& p, Pointer alpha, Pointer beta) {
  const int mode = p.pointer_mode;
  Product product{.a = p.a.operand, .b = p.b.operand, .c = p.c.operand, .spares_factors = true};
  product.alpha = TRY(scalars("alpha", alpha.as(p.scale_type), mode != CUBLASLT_POINTER_MODE_HOST,
                              mode == alpha_for_each_row ? p.d.operand.rows() : 1));
  if (mode == alpha_for_each_row)
    product.alpha.batch_step =
        p.descriptor.get<Index>(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE);
  product.beta = TRY(scalars("beta", beta.as(p.scale_type), mode == CUBLASLT_POINTER_MODE_DEVICE));
  if (product.c.pointer.address || !product.beta.on_host) return product;
  const Number factor = TRY(DeviceMemory().load_scalar(product.beta));
  REQUIRE_VALUE(factor == 0.0, "C is null, but beta is {}", factor.real());
  return product;
}

Result<> give_algorithm(cublasLtMatmulHeuristicResult_t* result) {
  TRY(give(result, {.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1}));
  TRY(Descriptor::initialise(algorithm_schema, &result->algo, sizeof result->algo));
  return {};
}

}  // namespace

Result<> matmul(cublasLtHandle_t handle, const void* descriptor, Pointer alpha, const void* a,
                const void* a_layout, const void* b, const void* b_layout, Pointer beta,
                const void* c, const void* c_layout, void* d, const void* d_layout,
                const void* algorithm, void* workspace, std::size_t workspace_size,
                cudaStream_t stream) {
  const Matmul p = TRY(
      read_matmul(handle, descriptor, {a_layout, a}, {b_layout, b}, {c_layout, c}, {d_layout, d}));
  if (algorithm) TRY(Descriptor::find(algorithm_schema, algorithm, "algo"));
  TRY(check_matmul_pointers(p));
  REQUIRE_VALUE(workspace || workspace_size == 0, "workspace is null, but its size is {}",
                workspace_size);
  REQUIRE_VALUE(reinterpret_cast<std::uintptr_t>(workspace) % workspace_alignment == 0,
                "workspace is not aligned to {} bytes", workspace_alignment);
  const Operand& output = p.d.operand;
  REQUIRE(output.rows() > 0 && output.columns() > 0 && p.d.batch > 0,
          CUBLAS_STATUS_EXECUTION_FAILED, "D is a batch of {} of {} x {}, but must not be empty",
          p.d.batch, output.rows(), output.columns());
  const Product product = TRY(product_of(p, alpha, beta));
  std::vector<Operand> operands = product.operands();
  for (const Operand* more : {&output, &p.epilogue.bias, &p.epilogue.aux}) {
    if (more->name) operands.push_back(*more);
  }
  Destination where{stream};
  where.set_workspace(workspace, workspace_size);
  const auto routine = [product, output, epilogue = p.epilogue](DeviceMemory& memory) -> Result<> {
    TRY(memory.check(output));
    Matrix values = TRY(product.evaluate(memory));
    TRY(epilogue.apply(memory, product, values));
    return memory.store(output, values);
  };
  return submit(where, operands, routine, p.d.batch);
}

Result<> get_heuristic(cublasLtHandle_t handle, const void* descriptor, const void* a,
                       const void* b, const void* c, const void* d, const void* preference,
                       int wanted, cublasLtMatmulHeuristicResult_t* results, int* count) {
  TRY(read_matmul(handle, descriptor, {a}, {b}, {c}, {d}));
  TRY(Descriptor::find(preference_schema, preference, "preference"));
  REQUIRE_VALUE(wanted > 0, "requestedAlgoCount is {}", wanted);
  TRY(give_algorithm(results));
  return give(count, 1);
}

Result<> check_matmul_algorithm(cublasLtHandle_t handle, const void* descriptor, const void* a,
                                const void* b, const void* c, const void* d, const void* algorithm,
                                cublasLtMatmulHeuristicResult_t* result) {
  TRY(read_matmul(handle, descriptor, {a}, {b}, {c}, {d}));
  TRY(Descriptor::find(algorithm_schema, algorithm, "algo"));
  TRY(given_array(result, 1, "result"));
  // It leaves the result's algorithm as it is.
  return give(result, {.algo = result->algo, .state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1});
}

Result<> initialise_algorithm(cublasLtHandle_t handle, int /*compute*/, int /*scale*/, int /*a*/,
                              int /*b*/, int /*c*/, int /*d*/, int id,
                              cublasLtMatmulAlgo_t* algorithm) {
  TRY(check_lt_handle(handle));
  TRY(Descriptor::initialise(algorithm_schema, algorithm, sizeof *algorithm))
      .set(CUBLASLT_ALGO_CONFIG_ID, id);
  return {};
}

}  // namespace gpumock::cublas
