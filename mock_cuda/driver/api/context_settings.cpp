// What can be asked of a context, and set on it.
#include <algorithm>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

// Contexts have used the 64-bit interface since CUDA 3.2.
constexpr unsigned context_api_version = 3020;

// The bounds are an H100's, since no query gives them. The profile has the first values.
struct LimitRule {
  int limit;
  size_t least;
  size_t most;
  size_t step;
  bool refuses_more;  // rather than clamping
};

constexpr LimitRule limit_rules[] = {
    {CU_LIMIT_STACK_SIZE, 0, 512 << 10, 16, true},
    {CU_LIMIT_PRINTF_FIFO_SIZE, 512 << 10, size_t{1} << 31, 256, false},
    {CU_LIMIT_MALLOC_HEAP_SIZE, 4 << 20, 17'681'179'680, 1, false},
    {CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 0, 24, 1, true},  // as documented: an H100 has none
    {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 32, 599'186, 1, false},
    {CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 0, 128, 1, true},
};

// The cache is set aside in sixteenths.
LimitRule persisting_cache_rule() {
  const size_t most = limit(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE);
  const size_t step = std::max(limit(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 16, 1);
  return {CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0, most, step, true};
}

Result<LimitRule> find_limit_rule(int wanted) {
  const auto* found = std::ranges::find(limit_rules, wanted, &LimitRule::limit);
  const bool is_in_table = found != std::end(limit_rules);
  if (!is_in_table && wanted != CU_LIMIT_PERSISTING_L2_CACHE_SIZE &&
      wanted != CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED) {
    return reject_value("limit", wanted);
  }
  REQUIRE(profile().limits.contains(wanted), CUDA_ERROR_UNSUPPORTED_LIMIT,
          "the device has no limit {}", wanted);
  return is_in_table ? *found : persisting_cache_rule();
}

}  // namespace

Result<> ctx_get_device_v2(CUdevice* device, CUcontext handle) {
  TRY(given(device, "device"));
  const Context& context = TRY(handle ? lookup<Context>(handle) : top_context());
  return give(device, context.device().ordinal());
}

Result<> ctx_get_device(CUdevice* device) { return ctx_get_device_v2(device, nullptr); }

Result<> ctx_get_flags(unsigned* flags) { return give(flags, TRY(top_context()).state.flags); }

Result<> ctx_set_flags(unsigned flags) {
  Context& context = TRY(current_context());
  TRY(check_context_flags(flags));
  context.state.flags = flags;
  if (context.is_primary()) {
    context.state.flags |= CU_CTX_MAP_HOST;
    unsigned& shown = context.device().primary_flags;
    shown = (shown & ~CU_CTX_SYNC_MEMOPS) | (flags & CU_CTX_SYNC_MEMOPS);
  }
  return {};
}

Result<> ctx_get_id(CUcontext handle, unsigned long long* id) {
  return give(id, TRY(context_or_current(handle)).state.id);
}

Result<> ctx_get_api_version(CUcontext handle, unsigned* version) {
  // Libraries use this call to ask whether a primary context is active.
  if (handle && !TRY(lookup<Context>(handle)).is_usable())
    return Failure{CUDA_ERROR_INVALID_CONTEXT};
  TRY(context_or_current(handle));
  return give(version, context_api_version);
}

Result<> ctx_get_limit(size_t* value, CUlimit which) {
  const Context& context = TRY(current_context());
  TRY(given(value, "pvalue"));
  if (number(which) == CU_LIMIT_CIG_ENABLED) return give(value, 0);
  if (number(which) == CU_LIMIT_SHMEM_SIZE) {
    return give(value, limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  }
  return give(value, context.limit_of(TRY(find_limit_rule(number(which))).limit));
}

Result<> ctx_set_limit(CUlimit which, size_t value) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  REQUIRE(number(which) != CU_LIMIT_SHMEM_SIZE && number(which) != CU_LIMIT_CIG_ENABLED,
          CUDA_ERROR_NOT_PERMITTED, "limit {} can only be read", number(which));
  const LimitRule rule = TRY(find_limit_rule(number(which)));
  REQUIRE_VALID(value <= rule.most || !rule.refuses_more, "value is {}, but the most is {}", value,
                rule.most);
  context.state.limits[rule.limit] =
      core::round_up(std::clamp(value, rule.least, rule.most), rule.step);
  return rule.limit == CU_LIMIT_STACK_SIZE ? context.await_work() : Result<>{};
}

Result<> ctx_get_cache_config(CUfunc_cache* config) {
  return give(config, static_cast<CUfunc_cache>(TRY(current_context()).state.cache_config));
}

Result<> ctx_set_cache_config(CUfunc_cache config) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  TRY(require_between("config", number(config), 0, CU_FUNC_CACHE_PREFER_EQUAL));
  context.state.cache_config = number(config);
  return {};
}

// Banks have had one size since Maxwell, so the setting is accepted and has no effect.

Result<> ctx_get_shared_mem_config(CUsharedconfig* config) {
  TRY(current_context());
  return give(config, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

Result<> ctx_set_shared_mem_config(CUsharedconfig config) {
  TRY(current_context());
  return require_between("config", number(config), 0, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

Result<> ctx_get_stream_priority_range(int* least, int* greatest) {
  TRY(current_context());
  give_if_asked(least, 0);
  give_if_asked(greatest, profile().greatest_stream_priority);
  return {};
}

// No cache is modelled, so there is nothing in it to reset.
Result<> ctx_reset_persisting_l2_cache() {
  TRY(current_context());
  return {};
}

}  // namespace gpumock::cuda
