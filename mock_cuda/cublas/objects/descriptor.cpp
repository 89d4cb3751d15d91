#include "mock_cuda/cublas/objects/descriptor.hpp"

#include <bit>
#include <vector>

#include "core/ledger/handles.hpp"

namespace gpumock::cublas {
namespace {

static_assert(std::endian::native == std::endian::little, "Descriptor::set takes the first bytes");

constexpr Schema::Attribute layout_attributes[] = {{CUBLASLT_MATRIX_LAYOUT_TYPE, 4},
                                                   {CUBLASLT_MATRIX_LAYOUT_ORDER, 4},
                                                   {CUBLASLT_MATRIX_LAYOUT_ROWS, 8},
                                                   {CUBLASLT_MATRIX_LAYOUT_COLS, 8},
                                                   {CUBLASLT_MATRIX_LAYOUT_LD, 8},
                                                   {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4, 1},
                                                   {CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 8},
                                                   {CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, 8},
                                                   {CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, 4}};

constexpr Schema::Attribute matmul_attributes[] = {
    {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, 4},
    {CUBLASLT_MATMUL_DESC_SCALE_TYPE, 4},
    {CUBLASLT_MATMUL_DESC_POINTER_MODE, 4},
    {CUBLASLT_MATMUL_DESC_TRANSA, 4},
    {CUBLASLT_MATMUL_DESC_TRANSB, 4},
    {CUBLASLT_MATMUL_DESC_TRANSC, 4},
    {CUBLASLT_MATMUL_DESC_FILL_MODE, 4, CUBLAS_FILL_MODE_FULL},
    {CUBLASLT_MATMUL_DESC_EPILOGUE, 4, CUBLASLT_EPILOGUE_DEFAULT},
    {CUBLASLT_MATMUL_DESC_BIAS_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 4},
    {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, 4, -1},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_FAST_ACCUM, 1},
    {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, 4, -1},
    {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_B_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_C_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_D_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR, 8}};

constexpr Schema::Attribute transform_attributes[] = {
    {CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, 4}};

constexpr Schema::Attribute preference_attributes[] = {
    {CUBLASLT_MATMUL_PREF_SEARCH_MODE, 4},
    {CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 8},
    {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 4, CUBLASLT_REDUCTION_SCHEME_MASK},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, 4},
    {CUBLASLT_MATMUL_PREF_IMPL_MASK, 8, -1}};

constexpr Schema::Attribute algorithm_attributes[] = {{CUBLASLT_ALGO_CONFIG_ID, 4},
                                                      {CUBLASLT_ALGO_CONFIG_TILE_ID, 4},
                                                      {CUBLASLT_ALGO_CONFIG_SPLITK_NUM, 4, 1},
                                                      {CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, 4},
                                                      {CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING, 4},
                                                      {CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, 4},
                                                      {CUBLASLT_ALGO_CONFIG_STAGES_ID, 4},
                                                      {CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID, 2},
                                                      {CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, 2}};

class CreatedDescriptor : public core::Object {
 public:
  explicit CreatedDescriptor(const Schema& schema) : Object(schema.kind), bytes(schema.size()) {}

  std::vector<std::byte> bytes;
};

}  // namespace

constinit const Schema layout_schema{
    {"cublasLtMatrixLayout_t", "destroyed"}, 0x6c74'0a01, layout_attributes};
constinit const Schema matmul_schema{
    {"cublasLtMatmulDesc_t", "destroyed"}, 0x6c74'0a02, matmul_attributes};
constinit const Schema transform_schema{
    {"cublasLtMatrixTransformDesc_t", "destroyed"}, 0x6c74'0a03, transform_attributes};
constinit const Schema preference_schema{
    {"cublasLtMatmulPreference_t", "destroyed"}, 0x6c74'0a04, preference_attributes};
constinit const Schema algorithm_schema{
    {"cublasLtMatmulAlgo_t"}, 0x6c74'0a05, algorithm_attributes};

std::size_t Schema::size() const {
  std::size_t total = sizeof mark;
  for (const Attribute& attribute : attributes) total += attribute.size;
  return total;
}

Result<Descriptor> Descriptor::create(const Schema& schema, void* output) {
  const auto handle = TRY(given_array(static_cast<const void**>(output), 1, "the output"));
  auto& created = core::create_with_handle<CreatedDescriptor>(nullptr, schema);
  handle[0] = created.address();
  return initialise(schema, created.bytes.data(), created.bytes.size());
}

Result<Descriptor> Descriptor::initialise(const Schema& schema, void* bytes, std::size_t size) {
  REQUIRE(size >= schema.size(), CUBLAS_STATUS_ALLOC_FAILED, "{} bytes are too few for a {}", size,
          schema.kind.name);
  TRY(given_array(static_cast<std::byte*>(bytes), size, "the descriptor"));
  std::memset(bytes, 0, size);
  std::memcpy(bytes, &schema.mark, sizeof schema.mark);
  const Descriptor descriptor(schema, bytes);
  for (const Schema::Attribute& attribute : schema.attributes)
    descriptor.set(attribute.id, attribute.initial);
  return descriptor;
}

Result<Descriptor> Descriptor::find(const Schema& schema, const void* pointer, const char* name) {
  if (core::find_handle(pointer)) {
    auto& created = TRY(core::lookup(pointer, schema.kind, CUBLAS_STATUS_INVALID_VALUE, name));
    return Descriptor(schema, static_cast<CreatedDescriptor&>(created).bytes.data());
  }
  TRY(given_array(static_cast<const std::byte*>(pointer), schema.size(), name));
  if (std::memcmp(pointer, &schema.mark, sizeof schema.mark) != 0) {
    return core::reject(
        core::Rule::invalid_handle, CUBLAS_STATUS_INVALID_VALUE,
        fmt::format("{} is no {} that has been created or initialised", name, schema.kind.name));
  }
  return Descriptor(schema, const_cast<void*>(pointer));
}

Result<> Descriptor::destroy(const Schema& schema, const void* pointer) {
  if (pointer)
    TRY(core::lookup_for_release(pointer, schema.kind, CUBLAS_STATUS_INVALID_VALUE,
                                 "the descriptor"))
        .release();
  return {};
}

std::span<std::byte> Descriptor::bytes_of(int id) const {
  std::byte* next = bytes_ + sizeof schema_->mark;
  for (const Schema::Attribute& attribute : schema_->attributes) {
    if (attribute.id == id) return {next, attribute.size};
    next += attribute.size;
  }
  return {};
}

}  // namespace gpumock::cublas
