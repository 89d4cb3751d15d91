#include "mock_cuda/driver/context.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/jit.hpp"
#include "mock_cuda/driver/kinds.hpp"

namespace gpumock::cuda {
namespace {

class LinkState : public core::Object {
 public:
  using Handle = CUlinkState;
  static constexpr const core::Kind& kind = link_state_kind;
  static constexpr const char* role = "state";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_HANDLE;

  explicit LinkState(const JitOptions& given) : Object(kind), options(given) {}

  JitOptions options;
  images::Linker linker{image_target()};
  std::vector<std::byte> cubin;
};

Result<> add_input(LinkState& state, CUjitInputType type, images::Bytes data, unsigned count,
                   CUjit_option* names, void** values) {
  TRY(require_between("type", number(type), 0, CU_JIT_NUM_INPUT_TYPES - 1));
  TRY(JitOptions::read(count, names, values));
  return state.options.conclude(state.linker.add(type, data));
}

}  // namespace

Result<> link_create(unsigned count, CUjit_option* names, void** values, CUlinkState* handle) {
  TRY(current_context());
  TRY(given(handle, "stateOut"));
  return give(handle, handle_of(create<LinkState>(TRY(JitOptions::read(count, names, values)))));
}

Result<> link_add_data(CUlinkState handle, CUjitInputType type, void* data, size_t size,
                       const char* /*name*/, unsigned count, CUjit_option* names, void** values) {
  LinkState& state = TRY(lookup<LinkState>(handle));
  REQUIRE_VALID(size > 0, "size is 0");
  return add_input(state, type, TRY(given_array(static_cast<const std::byte*>(data), size, "data")),
                   count, names, values);
}

Result<> link_add_file(CUlinkState handle, CUjitInputType type, const char* path, unsigned count,
                       CUjit_option* names, void** values) {
  LinkState& state = TRY(lookup<LinkState>(handle));
  return add_input(state, type, TRY(read_image_file(path)), count, names, values);
}

Result<> link_complete(CUlinkState handle, void** cubin, size_t* size) {
  LinkState& state = TRY(lookup<LinkState>(handle));
  TRY(given(cubin, "cubinOut"));
  TRY(state.options.conclude(state.linker.complete(state.cubin)));
  give_if_asked(size, state.cubin.size());
  return give(cubin, state.cubin.data());
}

Result<> link_destroy(CUlinkState handle) {
  TRY(lookup_for_destroy<LinkState>(handle)).release();
  return {};
}

}  // namespace gpumock::cuda
