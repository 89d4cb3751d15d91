// Mistakes in destroying graphs, in the experimental spelling, which no loader stands in front of.
#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroGraphDestroy : public FakeTest {};

TEST_F(LevelZeroGraphDestroy, RefusesANullHandleAndASecondCall) {
  Rig rig;
  ze_graph_handle_t graph = nullptr;
  ze_executable_graph_handle_t instance = nullptr;
  ze_command_list_handle_t list = rig.immediate();
  EXPECT_OK(BY_NAME(zeCommandListBeginGraphCaptureExp)(list, nullptr));
  fill(list, rig.host(), 1);
  EXPECT_OK(BY_NAME(zeCommandListEndGraphCaptureExp)(list, &graph, nullptr));
  EXPECT_OK(BY_NAME(zeCommandListInstantiateGraphExp)(graph, &instance, nullptr));

  const auto destroy_instance = BY_NAME(zeExecutableGraphDestroyExp);
  EXPECT_REFUSED(INVALID_NULL_HANDLE, destroy_instance(nullptr));
  EXPECT_OK(destroy_instance(instance));
  EXPECT_RAISES("double-release", ERROR_INVALID_ARGUMENT, destroy_instance(instance));
  const auto destroy_graph = BY_NAME(zeGraphDestroyExp);
  EXPECT_REFUSED(INVALID_NULL_HANDLE, destroy_graph(nullptr));
  EXPECT_OK(destroy_graph(graph));
  EXPECT_RAISES("double-release", ERROR_INVALID_ARGUMENT, destroy_graph(graph));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
