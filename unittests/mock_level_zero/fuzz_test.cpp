// Random calls, made past the loader, which would crash on a bad handle before the fake saw it.
#include <map>
#include <random>
#include <set>

#include <gpumock/control.h>

#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

// Every parameter fits a register, so all functions can be called as if they took twelve words.
using Word = uintptr_t;
using AnyEntry = ze_result_t(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                             Word);

enum class Shape { number, handle, handles, text, bytes, function, block, unsupported };

struct Parameter {
  Shape shape;
  std::string_view kind;
};

template <typename T>
constexpr Parameter parameter_of() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (requires { HandleKind<T>::name; }) {
    return {Shape::handle, HandleKind<T>::name};
  } else if constexpr (std::is_same_v<T, ze_device_handle_t>) {
    return {Shape::handle, "device"};
  } else if constexpr (std::is_same_v<T, ze_driver_handle_t>) {
    return {Shape::handle, "driver"};
  } else if constexpr (!std::is_pointer_v<T>) {
    return {std::is_class_v<T> ? Shape::unsupported : Shape::number};
  } else if constexpr (std::is_function_v<Pointee>) {
    return {Shape::function};
  } else if constexpr (std::is_same_v<T, const char*>) {
    return {Shape::text};
  } else if constexpr (std::is_void_v<Pointee>) {
    return {Shape::bytes};
  } else if constexpr (parameter_of<Pointee>().shape == Shape::handle) {
    return {Shape::handles, parameter_of<Pointee>().kind};
  } else {
    return {Shape::block};
  }
}

struct Function {
  std::string name;
  std::vector<Parameter> parameters;
  AnyEntry* address = nullptr;
};

template <typename R, typename... Arguments>
void add_function(std::vector<Function>& functions, const char* name, R (*)(Arguments...)) {
  static constexpr Parameter parameters[] = {parameter_of<Arguments>()..., {}};
  if (!std::is_same_v<R, ze_result_t>) return;
  functions.push_back({name, {parameters, parameters + sizeof...(Arguments)}});
}

std::vector<Function> functions_to_fuzz() {
  std::vector<Function> functions;
#pragma push_macro("BY_NAME")
#undef BY_NAME
#define TABLE(getter)
#define WITHOUT_SLOT(function, body) \
  add_function(functions, #function, static_cast<decltype(function)*>(nullptr));
#define MODELLED(function, since, body) WITHOUT_SLOT(function, body)
#define NOT_MODELLED(function, since)
#define BY_NAME(function, offer)
#include "mock_level_zero/entry_points.def"
#undef TABLE
#undef MODELLED
#undef NOT_MODELLED
#undef WITHOUT_SLOT
#pragma pop_macro("BY_NAME")
  std::erase_if(functions, [](const Function& function) {
    const bool writes_files = function.name.starts_with("zeGraphDump");
    return writes_files ||
           std::ranges::count(function.parameters, Shape::unsupported, &Parameter::shape) != 0;
  });
  for (Function& function : functions) {
    gpumock_intercept(function.name.c_str(), nullptr,
                      reinterpret_cast<gpumock_function*>(&function.address));
  }
  return functions;
}

class Fuzzer {
 public:
  explicit Fuzzer(unsigned seed) : random_(seed) {
    remember("driver", the_driver());
    remember("device", all_devices()[0]);
  }

  ze_result_t call(const Function& function) {
    if (one_in(8)) harvest();
    Word words[12]{};
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      words[i] = argument(function.parameters[i], blocks_[i]);
    }
    return invoke(function, words);
  }

  static ze_result_t invoke(const Function& function, const Word (&w)[12]) {
    return function.address(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                            w[11]);
  }

  void harvest() {
    for (const Object& object : live_objects()) {
      remember(object.kind.ends_with("memory") ? "memory" : object.kind, object.handle);
    }
  }

 private:
  using Block = Word[256];

  bool one_in(unsigned chances) { return random_() % chances == 0; }

  void remember(const std::string& kind, const void* handle) {
    auto& known = known_[kind];
    if (std::ranges::count(known, Word(handle)) == 0) known.push_back(Word(handle));
  }

  // Old ones stay known, and so some are dead.
  Word handle(std::string_view kind) {
    // A command would write through a handle that it is given as memory, as a device would.
    const bool is_of_other_kind = kind != "memory" && one_in(40);
    const auto& known = known_[is_of_other_kind ? "ze_context_handle_t" : std::string(kind)];
    if (known.empty() || one_in(40)) return one_in(2) ? 0 : random_();
    return known[random_() % known.size()];
  }

  // Small enough to be counts, and to be time-outs.
  Word number() {
    return one_in(2) ? random_() % 2 : one_in(3) ? random_() % 70 : 4 << random_() % 3;
  }

  Word argument(const Parameter& parameter, Block& block) {
    if (parameter.shape == Shape::number) return number();
    if (parameter.shape == Shape::function) return Word(+[](void*) {});
    if (one_in(50)) return one_in(2) ? 0 : 64;
    if (parameter.shape == Shape::text) return Word(one_in(2) ? "scale" : "table");
    if (parameter.shape == Shape::handle) return handle(parameter.kind);
    if (parameter.shape == Shape::bytes) return one_in(2) ? 0 : handle("memory");
    std::ranges::fill(block, 0);
    for (size_t i = 0; i < 6; ++i) {
      // The second word of a struct is its pNext.
      block[i] = parameter.shape == Shape::handles ? handle(parameter.kind)
                 : i == 1 && !one_in(30)           ? 0
                                                   : (random_() % 3) | (random_() % 2) << 32;
    }
    return Word(block);
  }

  std::mt19937_64 random_;
  std::map<std::string, std::vector<Word>> known_;
  Block blocks_[12]{};
};

// Objects that random calls would hardly ever get right.
void make_first_objects(Rig& rig) {
  for (int twice = 0; twice < 2; ++twice) {
    rig.disown(rig.fence(rig.disown(rig.queue())));
    rig.disown(rig.event(rig.disown(rig.pool(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP))));
    rig.disown(rig.kernel("tiled", rig.disown(rig.module())));
    for (auto* list : {rig.list(), rig.immediate(), rig.in_order()}) rig.disown(list);
    for (int* memory : {rig.host(4096), rig.on_device(4096)}) rig.disown(memory);
  }
  rig.disown(rig.context);
}

void destroy_all_objects(const std::vector<Function>& functions) {
  const std::map<std::string, std::string> destructors{
      {"ze_command_queue_handle_t", "zeCommandQueueDestroy"},
      {"ze_command_list_handle_t", "zeCommandListDestroy"},
      {"ze_fence_handle_t", "zeFenceDestroy"},
      {"ze_event_pool_handle_t", "zeEventPoolDestroy"},
      {"ze_event_handle_t", "zeEventDestroy"},
      {"ze_module_handle_t", "zeModuleDestroy"},
      {"ze_module_build_log_handle_t", "zeModuleBuildLogDestroy"},
      {"ze_kernel_handle_t", "zeKernelDestroy"},
      {"ze_graph_handle_t", "zeGraphDestroyExt"},
      {"ze_executable_graph_handle_t", "zeExecutableGraphDestroyExt"},
      {"ze_context_handle_t", "zeContextDestroy"}};
  const std::vector<Object> objects = live_objects();
  const Rig any_context_frees;
  for (const Object& object : objects) {
    if (object.references == 0) continue;
    SCOPED_TRACE(object.description);
    const auto destructor = destructors.find(object.kind);
    EXPECT_OK(
        destructor == destructors.end()
            ? zeMemFree(any_context_frees.context, const_cast<void*>(object.handle))
            : Fuzzer::invoke(*std::ranges::find(functions, destructor->second, &Function::name),
                             {Word(object.handle)}));
  }
}

class LevelZeroFuzz : public FakeTest {};

TEST_F(LevelZeroFuzz, RandomCallsNeverCrashAndLeaveObjectsThatCanBeDestroyed) {
  NEEDS_SPIRV();
  NEEDS_NEWER_FLAGS();
  set_option("stacks", "off");
  set_option("deadlock-ms", "1");
  // For a longer run: --gtest_repeat=N, each repetition with the next seeds.
  static unsigned seed = 0;
  const std::vector<Function> functions = functions_to_fuzz();
  std::set<std::string> succeeded;
  for (int round = 0; round < 24 && !HasFailure(); ++round) {
    SCOPED_TRACE("seed " + std::to_string(++seed));
    set_option("schedule", std::array{"eager", "lazy", "random"}[seed % 3]);
    set_option("handles", seed % 2 == 0 ? "reuse" : "quarantine");
    {
      Rig rig;
      make_first_objects(rig);
    }
    Fuzzer fuzzer(seed);
    fuzzer.harvest();
    std::mt19937 choice(seed);
    for (int turn = 0; turn < 1200; ++turn) {
      const Function& function = functions[choice() % functions.size()];
      if (function.name.find("Destroy") != std::string::npos && choice() % 8 != 0) continue;
      const ze_result_t result = fuzzer.call(function);
      // This is what an exception inside the fake turns into.
      ASSERT_NE(result, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY) << function.name;
      if (result == ZE_RESULT_SUCCESS) succeeded.insert(function.name);
    }
    destroy_all_objects(functions);
    run_pending();
    take_findings();
  }
  EXPECT_GT(succeeded.size(), functions.size() * 3 / 4);
  EXPECT_TRUE(take_leaks().empty());
}

}  // namespace
}  // namespace gpumock::level_zero::tests
