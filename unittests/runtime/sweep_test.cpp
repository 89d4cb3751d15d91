// Any single driver call may fail: the caller hears of it, and nothing leaks.
#include <map>

#include "natives.hpp"

#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
#include <gpumock/runtime/level_zero.hpp>
#endif

namespace runtime_tests::sweep {

using testing::ElementsAre;
using testing::IsEmpty;

bool is_release(const std::string& function) {
  for (const char* word : {"Release", "Free", "Destroy", "Unload"}) {
    if (function.find(word) != std::string::npos) return true;
  }
  return false;
}

std::map<std::string, int> count_calls(const std::function<void()>& scenario) {
  const std::size_t earlier = gpumock::calls().size();
  scenario();
  const std::vector<gpumock::Call> calls = gpumock::calls();
  std::map<std::string, int> counts;
  for (const gpumock::Call& call : std::span(calls).subspan(earlier)) ++counts[call.function];
  return counts;
}

int current_hip_device() {
  int current = 0;
  if (void* get = native_symbol(hip, "hipGetDevice"))
    reinterpret_cast<int (*)(int*)>(get)(&current);
  return current;
}

class SweepTest : public gpumock::FakeTest {
 protected:
  SweepTest() {
    rt::set_cleanup_error_handler([this](const rt::exception& error) { from_cleanup_ = error; });
  }
  ~SweepTest() override { rt::set_cleanup_error_handler(nullptr); }

  // Runs the scenario once for each driver call that it makes, with that call failing.
  void fail_each_call(const std::function<void()>& scenario) {
    gpumock::set_option("stacks", "off");
    // The calls that a loader makes once are not the scenario's.
    scenario();
    const std::map<std::string, int> counts = count_calls(scenario);
    ASSERT_THAT(counts, testing::Not(IsEmpty()));
    for (const auto& [function, count] : counts) {
      for (int nth = 1; nth <= count && !is_release(function) && !HasFailure(); ++nth) {
        fail_one_call(scenario, function, nth);
      }
    }
  }

 private:
  void fail_one_call(const std::function<void()>& scenario, const std::string& function, int nth) {
    const std::string fault = function + '@' + std::to_string(nth);
    SCOPED_TRACE(fault);
    from_cleanup_.reset();
    gpumock::fail(fault);
    std::optional<rt::exception> error = error_of(scenario);
    if (!error) error = from_cleanup_;
    ASSERT_TRUE(error) << "the failure was swallowed";
    // The fakes name some functions with their version.
    EXPECT_EQ(error->native_call(), function.substr(0, function.rfind("_v"))) << error->what();
    gpumock::run_pending();
    EXPECT_THAT(gpumock::live_objects(), IsEmpty());
    EXPECT_THAT(gpumock::context_stack(), IsEmpty());
    EXPECT_EQ(function.starts_with("hip") ? current_hip_device() : 0, 0);
    EXPECT_THAT(gpumock::findings(), IsEmpty());
  }

  std::optional<rt::exception> from_cleanup_;
};

class RuntimeSweep : public testing::WithParamInterface<rt::backend>, public SweepTest {
 protected:
  // With a queue and two buffers of two ints. Whatever fails, the queue must work afterwards.
  void fail_each_call_on_queue(
      const std::function<void(const rt::queue&, const rt::buffer&, const rt::buffer&)>& body) {
    const rt::device device = test_device(GetParam());
    fail_each_call([&] {
      const rt::queue queue(device);
      const rt::buffer first(queue.get_context(), sizeof input);
      const rt::buffer second(queue.get_context(), sizeof input);
      try {
        body(queue, first, second);
      } catch (const rt::exception&) {
        EXPECT_NO_THROW(queue.wait());
        throw;
      }
    });
  }

  const std::array<int, 2> input{1, 2};
  std::array<int, 2> output{};
};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeSweep);

TEST_P(RuntimeSweep, DiscoveryAndPrograms) {
  test_device(GetParam());
  fail_each_call([] {
    const rt::queue queue(rt::device::first(GetParam()));
    const rt::buffer buffer(queue.get_context(), 8);
    const rt::kernel scale = build_kernels(queue.get_context()).get_kernel("scale");
    const auto local = queue.suggest_local_range(scale, rt::range(2), {buffer, 3});
    queue.launch(scale, {rt::range(2), local}, {buffer, 3});
  });
}

TEST_P(RuntimeSweep, TwoQueues) {
  fail_each_call_on_queue([&](const auto& queue, const auto& first, const auto& second) {
    const rt::queue helper(queue.get_device(), {.in_order = false});
    const rt::event filled = queue.fill(second, std::array{7, 8});
    const rt::event copied = helper.copy(first, second, {queue.copy(input, first), filled});
    const rt::event read = queue.copy(second, output, queue.fill(first.slice(0, 0), 0, copied));
    read.wait();
    EXPECT_TRUE(read.is_complete());
    helper.wait();
    EXPECT_EQ(output, input);
  });
}

TEST_P(RuntimeSweep, ANativeCommand) {
  const NativeApi& native = native_api(GetParam());
  fail_each_call_on_queue([&](const auto& queue, const auto& first, const auto& second) {
    queue.copy(input, first);
    queue.enqueue_native_command(native.copier(first, second));
    queue.copy(second, output).wait();
    EXPECT_EQ(output, input);
  });
}

TEST_P(RuntimeSweep, AGraph) {
  const NativeApi& native = native_api(GetParam());
  fail_each_call_on_queue([&](const auto& queue, const auto& first, const auto& second) {
    const rt::command_graph graph(queue);
    const rt::node ready =
        graph.add_empty({graph.add_copy(input, first), graph.add_fill(second, 0)});
    const rt::kernel scale = build_kernels(queue.get_context()).get_kernel("scale");
    const rt::node scaled = graph.add_launch(scale, 2, {first, 3}, ready);
    graph.add_copy(second, output, graph.add_native_command(native.copier(first, second), scaled));
    const rt::executable_graph executable = graph.finalize();
    queue.replay(executable);
    queue.replay(executable).wait();
    EXPECT_THAT(output, ElementsAre(3, 6));
  });
}

TEST_P(RuntimeSweep, ANativeRecording) {
  if (GetParam() == opencl) skip("OpenCL cannot record a queue");
  const NativeApi& native = native_api(GetParam());
  fail_each_call_on_queue([&](const auto& queue, const auto& first, const auto& second) {
    const rt::event uploaded = queue.copy(input, first);
    const rt::command_graph graph(queue, {.native_recording = true});
    graph.begin_recording(queue);
    queue.fill(second, 0);
    queue.enqueue_native_command(native.copier(first, second));
    graph.end_recording();
    queue.copy(second, output, queue.replay(graph.finalize(), uploaded)).wait();
    EXPECT_EQ(output, input);
  });
}

TEST_P(RuntimeSweep, ACaptureThatIsLeftOpen) {
  if (GetParam() != cuda && GetParam() != hip) skip("only CUDA and HIP capture inside a graph");
  const NativeApi& native = native_api(GetParam());
  const auto leaves_open = [&](const rt::interop_handle& handle) { native.begin_capture(handle); };
  const auto expect_refusal = [](const std::function<void()>& action) {
    const rt::exception error = error_of(action).value();
    if (!error.native_call().empty()) throw rt::exception(error);
  };
  fail_each_call_on_queue([&](const auto& queue, const auto& /*first*/, const auto& /*second*/) {
    expect_refusal([&] { queue.enqueue_native_command(leaves_open); });
    const rt::command_graph graph(queue);
    graph.add_native_command(leaves_open);
    expect_refusal([&] { graph.finalize(); });
  });
}

TEST_P(RuntimeSweep, Interop) {
  const NativeApi& native = native_api(GetParam());
  fail_each_call_on_queue([&](const auto& queue, const auto& first, const auto& /*second*/) {
    const rt::program program = build_kernels(queue.get_context());
    native.round_trip({queue, queue.fill(first, 0), first, program, program.get_kernel("scale")})
        .event.wait();
  });
}

TEST_P(RuntimeSweep, ACommandThatFailsOnTheDeviceIsAnEventError) {
  GPUMOCK_NEEDS_OPTIONS("fail-command=fill");
  allow_rejected_calls();
  const rt::queue queue(test_device(GetParam()));
  const rt::buffer buffer(queue.get_context(), 8);
  EXPECT_RT_ERROR(event, "failed", queue.fill(buffer, 0).wait());
}

class RuntimeSweepOneApi : public SweepTest {};

#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
TEST_F(RuntimeSweepOneApi, ALevelZeroCommandQueue) {
  const rt::device device = test_device(level_zero);
  fail_each_call([&] {
    const rt::context context(device);
    const ze_command_queue_desc_t description{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    ze_command_queue_handle_t native = nullptr;
    NATIVE(level_zero, zeCommandQueueCreate, rt::get_native<level_zero>(context),
           rt::get_native<level_zero>(device), &description, &native);
    const auto destroy = [](auto* own) { TRY_NATIVE(level_zero, zeCommandQueueDestroy, own); };
    const std::shared_ptr<void> kept(native, destroy);
    const rt::queue queue =
        rt::make_queue<level_zero>({native, rt::level_zero::ownership::keep}, context);
    const rt::buffer buffer(context, 4);
    const rt::command_graph graph(queue);
    graph.add_fill(buffer, 1);
    queue.fill(buffer, 0);
    queue.replay(graph.finalize());
  });
}
#endif

TEST_F(RuntimeSweepOneApi, OpenClSubDevices) {
  fail_each_call([] {
    const rt::device whole = rt::device::first(opencl);
    const rt::context context(whole.create_sub_devices(whole.compute_units() / 2));
    rt::make_context<opencl>(native_of(context).get());
  });
}

}  // namespace runtime_tests::sweep
