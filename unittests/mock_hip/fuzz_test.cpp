// Random calls of every modelled entry point. GTEST_RANDOM_SEED gives other calls.
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <typeindex>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests::fuzz {

constexpr int worlds_per_run = 30;
constexpr int calls_per_world = 400;

using Word = std::uintptr_t;

// Draws arguments by their types. A size is either small enough for the memory behind the drawn
// pointers, or too large for any.
class Arguments {
 public:
  size_t below(size_t limit) { return random_() % limit; }

  // It stays on offer after its end.
  template <typename T>
  void offer(const T& value) {
    offered_[typeid(T)].emplace_back(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void forget_offers() { offered_.clear(); }

  template <typename T>
  T draw() {
    using Target = std::remove_const_t<std::remove_pointer_t<T>>;
    T value{};
    if constexpr (std::is_void_v<Target>) {
      pick(typeid(void*), &value);
    } else if constexpr (std::is_same_v<T, const char*>) {
      value = std::array{"scale", "counter", "", HIP_ELF}[below(4)];
    } else if constexpr (std::is_pointer_v<T> && !std::is_function_v<Target> &&
                         requires { sizeof(Target); }) {
      value = static_cast<T>(array_of(typeid(Target), sizeof(Target)));
    } else if constexpr (std::is_enum_v<T>) {
      pick(typeid(int), &value);
    } else {
      pick(typeid(T), &value);
    }
    return value;
  }

  void begin_call() { arrays_.clear(); }
  // After a call that succeeded: offers the handles and addresses that it wrote.
  void absorb_outputs() {
    for (size_t i = 0; i < arrays_.size(); ++i) {
      const std::string name = arrays_[i].name();
      if (name.starts_with('P') && offered_.contains(arrays_[i])) {
        offered_[arrays_[i]].emplace_back(reinterpret_cast<char*>(memory_[i].data()), sizeof(Word));
      }
    }
  }

 private:
  // Leaves zeros now and then, and for a type that has no offers.
  void pick(std::type_index type, void* value) {
    const auto found = offered_.find(type);
    if (found == offered_.end() || below(12) == 0) return;
    const std::string& bytes = found->second[below(found->second.size())];
    bytes.copy(static_cast<char*>(value), bytes.size());
  }

  void* array_of(std::type_index type, size_t size) {
    if (below(12) == 0) return nullptr;
    auto& words = memory_.at(arrays_.size());
    arrays_.push_back(type);
    words.fill(0);
    for (size_t i = 0; i < 8 && (i + 1) * size <= sizeof words; ++i) {
      pick(type, reinterpret_cast<char*>(words.data()) + i * size);
    }
    return words.data();
  }

  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::map<std::type_index, std::vector<std::string>> offered_;
  std::vector<std::type_index> arrays_;
  std::array<std::array<Word, 512>, 10> memory_{};
};

template <typename Signature>
struct Invoker;

template <typename R, typename... Parameters>
struct Invoker<R(Parameters...)> {
  static hipError_t call(void* address, [[maybe_unused]] Arguments& arguments) {
    const auto function = reinterpret_cast<R (*)(Parameters...)>(address);
    if constexpr (std::is_same_v<R, hipError_t>) return function(arguments.draw<Parameters>()...);
    function(arguments.draw<Parameters>()...);
    return hipSuccess;
  }
};

struct Function {
  const char* name;
  hipError_t (*call)(void* address, Arguments& arguments);
};

#define MODELLED(name, node, body, risk, arity, signature) {#name, Invoker<signature>::call},
#define ALIAS(...)
#define NOT_MODELLED(...)
constexpr Function functions[] = {
#include "mock_hip/entry_points.def"
};
#undef MODELLED
#undef ALIAS
#undef NOT_MODELLED

class HipFuzz : public FakeTest {
 protected:
  template <typename... Values>
  void offer(Values... values) {
    (arguments_.offer(values), ...);
  }

  void offer_objects_of(World& world) {
    const auto nothing = [](void*) {};
    const hipKernelNodeParams kernel{.func = world.function("scale"), .kernelParams = zero_list_};
    const hipPitchedPtr box{world.memory, 16, 16, 2};
    hipMemPool_t pool = nullptr;
    ok(hipDeviceGetDefaultMemPool(&pool, 0));
    offer(world.stream, world.non_blocking, world.event, world.module, world.function("scale"),
          pool, kernel, box, hipHostFn_t{nothing}, hipHostNodeParams{nothing, nullptr},
          hipMemsetParams{world.memory, 4, 2, 16, 1, 2},
          hipMemcpy3DParms{.srcPtr = {world.pinned, 8, 8, 2}, .dstPtr = box, .extent = {8, 2, 2}});
    for (void* pointer : {world.memory, world.other_memory, world.pinned}) offer(pointer);
    hipGraph_t graph = capture(world.stream, [&] {
      ok(launch_host_function(world.stream, nothing, nullptr));
      ok(world.scale(world.memory, 2, world.stream));
      ok(copy(world.pinned, world.memory, world.stream));
      ok(fill(world.memory, world.stream));
    });
    offer(graph, instantiate(graph));
    for (hipGraphNode_t node : nodes_of(graph)) offer(node);
  }

  void create_world() {
    arguments_.forget_offers();
    for (int device : {1, 0}) {
      ok(hipSetDevice(device));
      // The calls end its objects, so its destructor must not.
      offer_objects_of(*new (&worlds_[device]) World);
    }
    for (int value : {0, 0, 0, 1, 1, 1, 2, 3, 4, -1}) offer(value, static_cast<unsigned>(value));
    for (size_t size : {size_t{1}, size_t{1}, size_t{2}, size_t{8}, size_t{1} << 62, SIZE_MAX}) {
      offer(size, hipExtent{size, 2, 1}, dim3(size, 2));
    }
    offer(static_cast<void*>(pageable_), static_cast<void*>(image_.data()),
          reinterpret_cast<void*>(0x1008), reinterpret_cast<hipStream_t>(0x1008),
          hipStreamPerThread, hipStreamCallback_t{[](hipStream_t, hipError_t, void*) {}},
          hipMemPoolProps{hipMemAllocationTypePinned, {}, {hipMemLocationTypeDevice, 0}});
  }

  void call_at_random() {
    const Function& function = functions[arguments_.below(std::size(functions))];
    arguments_.begin_call();
    const hipError_t code = function.call(symbol_of(6, function.name), arguments_);
    EXPECT_STRNE(hipGetErrorName(code), "hipErrorUnknown") << function.name << " gave " << code;
    if (code == hipSuccess) {
      succeeded_.insert(function.name);
      arguments_.absorb_outputs();
    }
    run_pending();
    take_findings();
  }

  void end_world() {
    gpumock_end_test();
    take_findings();
    gpumock_begin_test();
    hipHostUnregister(pageable_);
    hipHostUnregister(image_.data());
    take_findings();
    image_ = bytes_of_file(HIP_ELF);
  }

  std::set<std::string> succeeded_;

 private:
  Arguments arguments_;
  std::aligned_storage_t<sizeof(World)> worlds_[2];
  Word pageable_[512]{};
  Word zero_ = 0;
  void* zero_list_[2] = {&zero_, &zero_};
  std::string image_ = bytes_of_file(HIP_ELF);
};

TEST_F(HipFuzz, NoCallCrashes) {
  NEEDS_CODE_OBJECTS();
  GPUMOCK_NEEDS_OPTIONS("devices=2", "stacks=off", "schedule=eager");
  for (int world = 0; world < worlds_per_run && !HasFailure(); ++world) {
    create_world();
    for (int i = 0; i < calls_per_world && !HasFailure(); ++i) call_at_random();
    end_world();
  }
  EXPECT_GT(succeeded_.size(), std::size(functions) * 3 / 4) << "too few calls pass their checks";
}

}  // namespace gpumock::hip_tests::fuzz
