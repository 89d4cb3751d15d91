// SYCL's retain rules for each counted type, on the fake and on real drivers.
#include <array>
#include <vector>

#include "support.hpp"

namespace runtime_tests::refcounts {

// Each subject makes an object that nothing else in the runtime refers to, and wraps its handle.
struct Subject {
  static long count_with_one_owner() { return 1; }

  rt::device device = rt::device::first(opencl);
  rt::context context{device};
};

struct SubDevice : Subject {
  rt::device create() const { return device.create_sub_devices(1).front(); }
  static rt::device make(cl_device_id native) { return rt::make_device<opencl>(native); }
};

struct Context : Subject {
  rt::context create() const { return rt::context(device); }
  static rt::context make(cl_context native) { return rt::make_context<opencl>(native); }
};

struct Queue : Subject {
  rt::queue create() const { return {context, device}; }
  rt::queue make(cl_command_queue native) const { return rt::make_queue<opencl>(native, context); }
};

// A driver may count its own references, and drop them from another thread when the command ends.
// The gate keeps the command pending, and so the count still.
struct Event : Subject {
  ~Event() {
    gate.open();
    queue.wait();
  }
  rt::event create() const { return queue.fill(target, 0, gate.event()); }
  rt::event make(cl_event native) const { return rt::make_event<opencl>(native, context); }

  // Measured on the same command, enqueued without the runtime.
  static long count_with_one_owner() {
    const Event twin;
    const auto native_gate = native_of(twin.gate.event());
    cl_event after = native_gate.get();
    cl_event filled = nullptr;
    const int pattern = 0;
    clEnqueueFillBuffer(native_of(twin.queue).get(), native_of(twin.target).get(), &pattern,
                        sizeof pattern, 0, sizeof pattern, 1, &after, &filled);
    return gpumock::refcount(Owned<cl_event>(filled).get());
  }

  rt::queue queue{context, device};
  rt::buffer target{context, sizeof(int)};
  Gate gate{context};
};

struct Buffer : Subject {
  rt::buffer create() const { return {context, 64}; }
  rt::buffer make(cl_mem native) const { return rt::make_buffer<opencl>(native, context); }
};

struct Program : Subject {
  rt::program create() const { return build_kernels(context); }
  rt::program make(cl_program native) const { return rt::make_program<opencl>(native, context); }
};

struct Kernel : Subject {
  rt::kernel create() const { return build_kernels(context).get_kernel("scale"); }
  rt::kernel make(cl_kernel native) const { return rt::make_kernel<opencl>(native, context); }
};

template <typename Counted>
class RuntimeRefcount : public gpumock::Test {
 protected:
  using Object = decltype(std::declval<Counted>().create());

  void SetUp() override {
    if (std::is_same_v<Counted, SubDevice> && !subject.device.can_partition()) {
      GTEST_SKIP() << "the device has no sub-devices";
    }
    object = subject.create();
    native = native_of(*object);
  }

  Counted subject;
  std::optional<Object> object;
  Owned<rt::backend_return_t<opencl, Object>> native;
};

using CountedTypes = testing::Types<SubDevice, Context, Queue, Event, Buffer, Program, Kernel>;

struct CountedTypeNames {
  template <typename Counted>
  static std::string GetName(int index) {
    return std::array{"SubDevice", "Context", "Queue", "Event", "Buffer", "Program", "Kernel"}.at(
        index);
  }
};

TYPED_TEST_SUITE(RuntimeRefcount, CountedTypes, CountedTypeNames);

TYPED_TEST(RuntimeRefcount, GetNativeAddsOneReference) {
  decltype(this->native) second;
  EXPECT_REFCOUNT_DELTA(this->native.get(), +1, second = native_of(*this->object));
  EXPECT_EQ(second.get(), this->native.get());
}

TYPED_TEST(RuntimeRefcount, MakeAddsOneReferenceAndGivesItBack) {
  decltype(this->object) made;
  EXPECT_REFCOUNT_DELTA(this->native.get(), +1, made = this->subject.make(this->native.get()));
  EXPECT_TRUE(made == this->object);
  EXPECT_REFCOUNT_DELTA(this->native.get(), -1, made.reset());
}

TYPED_TEST(RuntimeRefcount, CopiesShareOneReference) {
  std::vector<decltype(this->object)> copies;
  EXPECT_REFCOUNT_DELTA(this->native.get(), 0, copies.assign(3, this->object));
  EXPECT_REFCOUNT_DELTA(this->native.get(), 0, this->object.reset());
  EXPECT_REFCOUNT_DELTA(this->native.get(), -1, copies.clear());
}

TYPED_TEST(RuntimeRefcount, NothingIsLeft) {
  const auto handle = this->native.get();
  this->subject.make(handle);
  this->object.reset();
  EXPECT_EQ(gpumock::refcount(handle), TypeParam::count_with_one_owner())
      << "only the caller's reference should remain";
  this->native.reset();
  if (gpumock::on_fake()) {
    EXPECT_EQ(gpumock::refcount(handle), 0);
  }
}

class RuntimeGraphRefcount : public gpumock::FakeTest {};

TEST_F(RuntimeGraphRefcount, GetNativeAddsOneReferenceToTheCommandBuffer) {
  const rt::queue queue(rt::device::first(opencl));
  const rt::command_graph graph(queue);
  EXPECT_RT_ERROR(invalid, "not one command buffer", rt::get_native<opencl>(graph.finalize()));
  graph.add_fill(rt::buffer(queue.get_context(), 4), 0);
  cl_command_buffer_khr native = rt::get_native<opencl>(graph.finalize());
  const auto release = rt::opencl::get_extension_function<cl_int (*)(cl_command_buffer_khr)>(
      queue.get_device(), "cl_khr_command_buffer", "clReleaseCommandBufferKHR");
  EXPECT_THAT(native, gpumock::IsLive());
  EXPECT_EQ(release(native), CL_SUCCESS);
  EXPECT_THAT(native, gpumock::IsReleased());
}

}  // namespace runtime_tests::refcounts
