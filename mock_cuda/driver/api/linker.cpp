#include <mutex>

#include "core/os/lock.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/jit.hpp"
#include "mock_cuda/driver/objects/context.hpp"
#include "mock_cuda/driver/objects/kinds.hpp"

namespace gpumock::cuda {
namespace {

class LinkState : public core::Object {
 public:
  using Handle = CUlinkState;
  static constexpr const core::Kind& kind = link_state_kind;
  static constexpr const char* role = "state";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_HANDLE;

  explicit LinkState(const JitOptions& given) : Object(kind), options_(given) {}

  // Runs a step of the linker without the machine's lock, and fails as the step does.
  template <typename Step>
  Result<> run(Step step) {
    const images::Outcome outcome = core::without_lock([&] {
      const std::lock_guard one_at_a_time(mutex_);
      return step(linker_);
    });
    TRY(core::require_live(*this, invalid, role));
    return options_.conclude(outcome);
  }

  std::vector<std::byte> cubin;

 private:
  JitOptions options_;
  std::mutex mutex_;
  images::Linker linker_{image_target()};
};

static_assert(static_cast<int>(images::InputType::nvvm) == CU_JIT_NUM_INPUT_TYPES - 1);

Result<> add_input(LinkState& state, CUjitInputType type, GivenImage input, unsigned count,
                   CUjit_option* names, void** values) {
  TRY(require_between("type", number(type), 0, CU_JIT_NUM_INPUT_TYPES - 1));
  TRY(JitOptions::read(count, names, values));
  return state.run([&](images::Linker& linker) {
    return linker.add(static_cast<images::InputType>(type), std::exchange(input, {}).bytes);
  });
}

}  // namespace

Result<> link_create(unsigned count, CUjit_option* names, void** values, CUlinkState* handle) {
  TRY(current_context());
  TRY(given(handle, "stateOut"));
  return give(handle, handle_of(create<LinkState>(TRY(JitOptions::read(count, names, values)))));
}

Result<> link_add_data(CUlinkState handle, CUjitInputType type, void* data, size_t size,
                       const char* /*name*/, unsigned count, CUjit_option* names, void** values) {
  const Ref<LinkState> state = &TRY(lookup<LinkState>(handle));
  REQUIRE_VALID(size > 0, "size is 0");
  return add_input(*state, type,
                   {TRY(core::host_bytes(data, size, CUDA_ERROR_INVALID_VALUE, "data"))}, count,
                   names, values);
}

Result<> link_add_file(CUlinkState handle, CUjitInputType type, const char* path, unsigned count,
                       CUjit_option* names, void** values) {
  const Ref<LinkState> state = &TRY(lookup<LinkState>(handle));
  return add_input(*state, type, TRY(read_image_file(path)), count, names, values);
}

Result<> link_complete(CUlinkState handle, void** cubin, size_t* size) {
  const Ref<LinkState> state = &TRY(lookup<LinkState>(handle));
  TRY(given(cubin, "cubinOut"));
  std::vector<std::byte> linked;
  TRY(state->run([&](images::Linker& linker) { return linker.complete(linked); }));
  state->cubin = std::move(linked);
  give_if_asked(size, state->cubin.size());
  return give(cubin, state->cubin.data());
}

Result<> link_destroy(CUlinkState handle) {
  TRY(lookup_for_destroy<LinkState>(handle)).release();
  return {};
}

}  // namespace gpumock::cuda
