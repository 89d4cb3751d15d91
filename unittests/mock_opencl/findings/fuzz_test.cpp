// Random calls of every entry point. Each round of --gtest_repeat takes the next seed.
#include <cstring>
#include <optional>

#include "mock_opencl/command_buffer_api.hpp"
#include "mock_opencl/global_variables_api.hpp"
#include "unittests/mock_opencl/findings/random_arguments.hpp"
#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::fuzz_test {

constexpr int worlds_per_run = 30;
constexpr int calls_per_world = 300;

struct Answer {
  bool failed = false;
  std::optional<cl_int> code;
};

struct Function {
  const char* name;
  bool is_modelled;
  std::vector<Parameter> parameters;
  void* address;
  Answer (*call)(void* address, const Word* arguments);
};

template <typename T>
T from_word(Word word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <typename Result, typename... Arguments, size_t... Index>
Answer call_as(void* address, const Word* words, std::index_sequence<Index...> /*indices*/) {
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(address);
  if constexpr (std::is_void_v<Result>) {
    function(from_word<Arguments>(words[Index])...);
    return {};
  } else if constexpr (std::is_pointer_v<Result>) {
    return {.failed = function(from_word<Arguments>(words[Index])...) == nullptr};
  } else {
    const cl_int code = function(from_word<Arguments>(words[Index])...);
    return {code != CL_SUCCESS, code};
  }
}

template <typename Result, typename... Arguments>
Function function_of(const char* name, bool is_modelled, Result (*address)(Arguments...)) {
  return {name,
          is_modelled,
          {parameter_of<Arguments>()...},
          reinterpret_cast<void*>(address),
          [](void* function, [[maybe_unused]] const Word* words) {
            return call_as<Result, Arguments...>(function, words,
                                                 std::index_sequence_for<Arguments...>{});
          }};
}

// The Direct3D slots have no signature on Linux.
Function function_of(const char* name, bool is_modelled, void* address) {
  return function_of(name, is_modelled, reinterpret_cast<cl_int (*)()>(address));
}

}  // namespace gpumock::tests::fuzz_test

// Here, the names of the functions mean the signatures of the default profile's revisions.
namespace gpumock::opencl {

std::vector<tests::fuzz_test::Function> all_functions() {
  using namespace tests;
  using namespace tests::fuzz_test;
  cl_platform_id platform = all_platforms().at(0);
  std::vector<Function> functions;
#define MODELLED(name, ...) functions.push_back(function_of(#name, true, driver().name));
#define LOADER MODELLED
#define NOT_MODELLED(name, ...) functions.push_back(function_of(#name, false, driver().name));
#define EXTENSION(name, ...) \
  functions.push_back(function_of(#name, true, fetch<decltype(name)>(platform, #name)));
#define COMMAND EXTENSION
#include "mock_opencl/entry_points.def"
#undef MODELLED
#undef LOADER
#undef NOT_MODELLED
#undef EXTENSION
#undef COMMAND
  return functions;
}

}  // namespace gpumock::opencl

namespace gpumock::tests::fuzz_test {

constexpr const char* command_buffer_kind = kind_name<cl_command_buffer_khr>;

bool is_allocation(const Object& object) { return object.kind.ends_with(" allocation"); }

class Fuzz : public MachineTest {
 protected:
  // Objects of every kind, live and dead, in two contexts.
  void create_world() {
    platform_ = all_platforms().at(0);
    context = new_context();
    // Often enough that they outlast the random releases.
    constexpr int spare_references = 30;
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
    buffer_ = clCreateBuffer(context, 0, buffer_size, nullptr, nullptr);
    for (int i = 0; i < spare_references; ++i) {
      clRetainCommandQueue(queue);
      clRetainMemObject(buffer_);
    }
    svm_ = static_cast<const cl_int*>(clSVMAlloc(context, 0, buffer_size, 0));
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, nullptr);
    const char* source = "kernel void scale(global int* a) {} kernel void other(local int* a) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    clSetKernelArg(clCreateKernel(program, "scale", nullptr), 0, sizeof buffer_, &buffer_);
    clCreateKernel(program, "other", nullptr);
    clCreateSamplerWithProperties(context, nullptr, nullptr);
    clCreateUserEvent(context, nullptr);
    clCreateBuffer(new_context(), 0, buffer_size, nullptr, nullptr);

    for (const bool finalized : {false, false, true}) {
      cl_command_buffer_khr commands =
          EXTENSION_OF(platform_, clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
      if (finalized) EXTENSION_OF(platform_, clFinalizeCommandBufferKHR)(commands);
    }

    random_.forget_offers();
    random_.offer("cl_platform_id", platform_);
    random_.offer("cl_device_id", device);
    for (const char* kind : {"cl_device_id", "cl_mem", "cl_event"}) {
      void* dead = counted_type(kind).create(*this);
      counted_type(kind).release(dead);
      random_.offer(kind, dead);
    }
    absorb_changes();
  }

  // Offers the new objects, and leaves nothing pending, so that every later wait can end.
  void absorb_changes() {
    std::vector<cl_command_queue> queues;
    for (const Object& object : own_objects()) {
      random_.offer(object.kind, object.handle);
      const auto handle = reinterpret_cast<Word>(object.handle);
      if (object.kind == "cl_command_queue") queues.push_back(from_word<cl_command_queue>(handle));
      if (object.kind == "cl_event" && status_of(from_word<cl_event>(handle)) == CL_SUBMITTED) {
        clSetUserEventStatus(from_word<cl_event>(handle), CL_COMPLETE);
      }
    }
    for (cl_command_queue one : queues) clFinish(one);
    take_findings();
  }

  std::vector<Object> own_objects() const {
    std::vector<Object> objects = live_objects();
    // The first two are the fixture's.
    objects.erase(objects.begin(), objects.begin() + 2);
    // Random calls seldom unmap.
    std::erase_if(objects, [](const Object& object) { return object.kind == "mapping"; });
    return objects;
  }

  // Holds are left out, since a callback gives them up in its own time.
  std::vector<std::uint64_t> state() const {
    std::vector<std::uint64_t> state{pending_commands()};
    for (const Object& object : own_objects()) {
      if (object.references > 0) state.insert(state.end(), {object.id, object.references});
    }
    for (const cl_int word : contents_of(buffer_)) state.push_back(word);
    state.insert(state.end(), svm_, svm_ + buffer_size / sizeof(cl_int));
    return state;
  }

  // The code that the specification gives to the call's first argument, if that is a bad handle.
  std::optional<cl_int> code_for_subject(const Function& function, const std::vector<Word>& words) {
    if (!function.is_modelled || words.empty() || function.parameters[0].shape != Shape::handle) {
      return std::nullopt;
    }
    const std::string kind = function.parameters[0].kind;
    const bool is_good = random_.was_offered_as(kind, words[0]) &&
                         testing::Value(from_word<void*>(words[0]), IsLive());
    if (is_good || (kind == "cl_platform_id" && words[0] == 0)) return std::nullopt;
    if (kind == command_buffer_kind) return CL_INVALID_COMMAND_BUFFER_KHR;
    return kind == "cl_platform_id" ? CL_INVALID_PLATFORM : counted_type(kind).invalid;
  }

  void call_at_random(const std::vector<Function>& functions) {
    const Function& function = functions[random_.below(functions.size())];
    const std::vector<Word> words = random_.draw(function.parameters);
    SCOPED_TRACE(function.name + testing::PrintToString(words));
    const std::optional<cl_int> expected = code_for_subject(function, words);
    const auto before = state();

    Answer answer = function.call(function.address, words.data());
    if (!words.empty() && function.parameters.back().shape == Shape::code && words.back() != 0 &&
        !answer.code) {
      answer.code = *from_word<cl_int*>(words.back());
      EXPECT_EQ(answer.failed, *answer.code != CL_SUCCESS);
    }
    const bool raised = !take_findings().empty();
    EXPECT_TRUE(raised || (function.is_modelled && !expected));
    EXPECT_TRUE(!raised || answer.code != CL_SUCCESS);
    if (expected && answer.code) {
      EXPECT_EQ(*answer.code, *expected);
    }
    if (answer.failed || raised) {
      EXPECT_EQ(state(), before);
    } else {
      ++successes;
      absorb_changes();
    }
  }

  cl_int release(const std::string& kind, void* handle) const {
    if (kind != command_buffer_kind) return counted_type(kind).release(handle);
    return EXTENSION_OF(platform_,
                        clReleaseCommandBufferKHR)(static_cast<cl_command_buffer_khr>(handle));
  }

  void destroy_world() {
    const std::vector<Object> objects = own_objects();
    for (const Object& object : objects) {
      if (!is_allocation(object)) continue;
      // Only its own context frees it, and only by one of the two calls.
      for (const Object& owner : objects) {
        if (owner.kind != "cl_context") continue;
        auto* own_context = static_cast<cl_context>(const_cast<void*>(owner.handle));
        clSVMFree(own_context, const_cast<void*>(object.handle));
        EXTENSION_OF(platform_, clMemFreeINTEL)(own_context, const_cast<void*>(object.handle));
      }
    }
    take_findings();
    for (const Object& object : objects) {
      for (unsigned i = 0; i < object.references && !is_allocation(object); ++i) {
        EXPECT_EQ(release(object.kind, const_cast<void*>(object.handle)), CL_SUCCESS);
      }
    }
    EXPECT_TRUE(eventually([&] { return own_objects().empty(); }))
        << testing::PrintToString(own_objects());
  }

  static inline unsigned seed = 0;
  int successes = 0;

 private:
  RandomArguments random_{++seed};
  cl_platform_id platform_ = nullptr;
  cl_mem buffer_ = nullptr;
  const cl_int* svm_ = nullptr;
};

TEST_F(Fuzz, AFailedCallChangesNothing) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  set_option("schedule", "eager");
  set_option("stacks", "off");
  allow_findings(IsFinding("leak", HasSubstr("never unmapped")));
  const std::vector<Function> functions = opencl::all_functions();
  for (int world = 0; world < worlds_per_run && !HasFailure(); ++world) {
    create_world();
    for (int i = 0; i < calls_per_world && !HasFailure(); ++i) call_at_random(functions);
    destroy_world();
  }
  EXPECT_GT(successes, worlds_per_run * calls_per_world / 10) << "too few calls pass their checks";
}

}  // namespace gpumock::tests::fuzz_test
