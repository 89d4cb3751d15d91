// Kernels from SPIR-V, on the fake Level Zero driver.
#include "mock_level_zero/newer_api.hpp"
#include "unittests/engine/support.hpp"

#define ZE_BY_NAME(function) by_name<decltype(gpumock::level_zero::function)>(#function)

namespace engine_tests {
namespace {

void succeed(ze_result_t result) {
  if (result != ZE_RESULT_SUCCESS)
    throw std::runtime_error("Level Zero gave " + std::to_string(result));
}

class EngineLevelZero : public gpumock::FakeTest {
 protected:
  static constexpr std::size_t count = 8;

  void SetUp() override {
    if (library_code.empty()) GTEST_SKIP() << "llvm-spirv is not installed";
    std::uint32_t one = 1;
    succeed(zeInit(0));
    succeed(zeDriverGet(&one, &driver_));
    succeed(zeDeviceGet(driver_, &one, &device_));
    const ze_context_desc_t context_desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    context_ = make(zeContextDestroy, zeContextCreate, driver_, &context_desc);
    const ze_command_queue_desc_t queue_desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    queue_ = make(zeCommandQueueDestroy, zeCommandQueueCreate, context_, device_, &queue_desc);
    const ze_host_mem_alloc_desc_t memory_desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    succeed(zeMemAllocHost(context_, &memory_desc, count * sizeof(int), 0,
                           reinterpret_cast<void**>(&values)));
    clean_ups_.emplace_back([this] { zeMemFree(context_, values); });
    std::iota(values, values + count, 0);
  }

  void TearDown() override {
    for (; !clean_ups_.empty(); clean_ups_.pop_back()) clean_ups_.back()();
  }

  ze_module_handle_t module_of(const std::string& code,
                               const ze_module_constants_t* constants = nullptr,
                               ze_module_format_t format = ZE_MODULE_FORMAT_IL_SPIRV) {
    const ze_module_desc_t desc{ZE_STRUCTURE_TYPE_MODULE_DESC,
                                nullptr,
                                format,
                                code.size(),
                                reinterpret_cast<const std::uint8_t*>(code.data()),
                                "",
                                constants};
    const auto create = [&](ze_module_handle_t* module) {
      return zeModuleCreate(context_, device_, &desc, module, nullptr);
    };
    return make(zeModuleDestroy, create);
  }

  // On `values`, in groups of four.
  void launch(ze_command_list_handle_t list, ze_module_handle_t module, const std::string& name,
              std::uint32_t groups = count / 4) {
    const ze_kernel_desc_t kernel_desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name.c_str()};
    ze_kernel_handle_t kernel = make(zeKernelDestroy, zeKernelCreate, module, &kernel_desc);
    succeed(zeKernelSetGroupSize(kernel, 4, 1, 1));
    succeed(zeKernelSetArgumentValue(kernel, 0, sizeof values, &values));
    if (name == "reverse") succeed(zeKernelSetArgumentValue(kernel, 1, 4 * sizeof(int), nullptr));
    const ze_group_count_t grid{groups, 1, 1};
    succeed(zeCommandListAppendLaunchKernel(list, kernel, &grid, nullptr, 0, nullptr));
  }

  ze_command_list_handle_t immediate_list() {
    const ze_command_queue_desc_t desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                       .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    return make(zeCommandListDestroy, zeCommandListCreateImmediate, context_, device_, &desc);
  }

  ze_event_handle_t new_event() {
    const ze_event_pool_desc_t pool_desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                         ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
    ze_event_pool_handle_t pool =
        make(zeEventPoolDestroy, zeEventPoolCreate, context_, &pool_desc, 1, &device_);
    const ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC};
    return make(zeEventDestroy, zeEventCreate, pool, &desc);
  }

  ze_command_list_handle_t list_with(ze_module_handle_t module, const std::string& name,
                                     std::uint32_t groups = count / 4) {
    const ze_command_list_desc_t list_desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_list_handle_t list =
        make(zeCommandListDestroy, zeCommandListCreate, context_, device_, &list_desc);
    launch(list, module, name, groups);
    succeed(zeCommandListClose(list));
    return list;
  }

  ze_result_t execute(ze_command_list_handle_t list) {
    const ze_result_t result = zeCommandQueueExecuteCommandLists(queue_, 1, &list, nullptr);
    return result != ZE_RESULT_SUCCESS ? result : zeCommandQueueSynchronize(queue_, UINT64_MAX);
  }

  Ints after(ze_command_list_handle_t list) {
    succeed(execute(list));
    return {values, values + count};
  }

  template <typename Handle, typename Create, typename... Arguments>
  Handle make(ze_result_t (*destroy)(Handle), Create create, Arguments... arguments) {
    Handle handle = nullptr;
    succeed(create(arguments..., &handle));
    clean_ups_.emplace_back([=] { destroy(handle); });
    return handle;
  }

  template <typename Function>
  Function* by_name(const char* name) const {
    void* address = nullptr;
    succeed(zeDriverGetExtensionFunctionAddress(driver_, name, &address));
    return reinterpret_cast<Function*>(address);
  }

  const std::string library_code = contents_of(ENGINE_LIBRARY_SPIRV);
  int* values = nullptr;

 private:
  ze_driver_handle_t driver_ = nullptr;
  ze_device_handle_t device_ = nullptr;
  ze_context_handle_t context_ = nullptr;
  ze_command_queue_handle_t queue_ = nullptr;
  std::vector<std::function<void()>> clean_ups_;
};

TEST_F(EngineLevelZero, AListRunsItsKernelAtEachExecution) {
  ze_command_list_handle_t list = list_with(module_of(library_code), "reverse");
  EXPECT_THAT(after(list), ElementsAre(3, 2, 1, 0, 7, 6, 5, 4));
  EXPECT_EQ(after(list), counting(count));
}

TEST_F(EngineLevelZero, AGraphRunsItsKernelAtEachReplay) {
  ze_command_list_handle_t list = immediate_list();
  succeed(ZE_BY_NAME(zeCommandListBeginGraphCaptureExt)(list, nullptr));
  launch(list, module_of(library_code), "add_setting");
  auto* graph = make(ZE_BY_NAME(zeGraphDestroyExt), ZE_BY_NAME(zeCommandListEndGraphCaptureExt),
                     list, nullptr);
  auto* instance = make(ZE_BY_NAME(zeExecutableGraphDestroyExt), ZE_BY_NAME(zeGraphInstantiateExt),
                        graph, nullptr);
  EXPECT_EQ(Ints(values, values + count), counting(count));
  for (const int first : {3, 6}) {
    ze_event_handle_t done = new_event();
    succeed(ZE_BY_NAME(zeCommandListAppendGraphExt)(list, instance, nullptr, done, 0, nullptr));
    succeed(zeEventHostSynchronize(done, UINT64_MAX));
    EXPECT_EQ(Ints(values, values + count), counting(count, first));
  }
}

TEST_F(EngineLevelZero, ANativeBinaryHoldsTheSpecializedCode) {
  const std::uint32_t id = 7;
  const int setting = 50;
  const void* address = &setting;
  const ze_module_constants_t constants{1, &id, &address};
  ze_module_handle_t specialized = module_of(library_code, &constants);
  EXPECT_EQ(after(list_with(module_of(library_code), "add_setting")), counting(count, 3));
  EXPECT_EQ(after(list_with(specialized, "add_setting")), counting(count, 53));

  std::size_t size = 0;
  succeed(zeModuleGetNativeBinary(specialized, &size, nullptr));
  std::string binary(size, '\0');
  succeed(
      zeModuleGetNativeBinary(specialized, &size, reinterpret_cast<std::uint8_t*>(binary.data())));
  EXPECT_EQ(after(list_with(module_of(binary, nullptr, ZE_MODULE_FORMAT_NATIVE), "add_setting")),
            counting(count, 103));
}

TEST_F(EngineLevelZero, LinkedModulesShareTheExportersVariables) {
  const std::string user_code = contents_of(ENGINE_USER_SPIRV);
  ze_module_handle_t modules[] = {module_of(library_code), module_of(user_code),
                                  module_of(user_code)};
  succeed(zeModuleDynamicLink(std::size(modules), modules, nullptr));
  EXPECT_EQ(after(list_with(modules[1], "call_library", 1))[0], 101);
  EXPECT_EQ(after(list_with(modules[2], "call_library", 1))[0], 102);
}

TEST_F(EngineLevelZero, AnOverrunNamesTheLineOfTheSpirvsSource) {
  succeed(execute(list_with(module_of(library_code), "reverse", 3)));
  EXPECT_THAT(
      take_findings(),
      ElementsAre(IsKernelFinding("out-of-bounds", contents_of(ENGINE_LIBRARY_SOURCE),
                                  "work-item 8 (group 2, local id 0) of kernel \"reverse\" reads"),
                  IsFinding("out-of-bounds", HasSubstr("writes 4 bytes at offset 32"))));
}

TEST_F(EngineLevelZero, AFailedAssertionFailsTheWait) {
  ze_command_list_handle_t list = list_with(module_of(library_code), "insist");
  EXPECT_EQ(execute(list), ZE_RESULT_SUCCESS);
  values[6] = -1;
  EXPECT_NE(execute(list), ZE_RESULT_SUCCESS);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("kernel-fault", AllOf(HasSubstr("work-item 6 "),
                                                          HasSubstr("fails an assertion")))));
}

}  // namespace
}  // namespace engine_tests
