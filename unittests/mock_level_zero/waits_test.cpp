// Waiting for events with a command of its own.
#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroWaits : public FakeTest {};

TEST_F(LevelZeroWaits, LaterCommandsWaitForEveryEvent) {
  Rig rig;
  int* source = rig.on_device();
  int* result = rig.host();
  ze_event_handle_t awaited[] = {rig.event(), rig.event()};
  ze_event_handle_t copied = rig.event();
  ze_command_list_handle_t consumer = rig.immediate();
  EXPECT_OK(zeCommandListAppendWaitOnEvents(consumer, 2, awaited));
  copy(consumer, result, source, {.signal = copied});
  fill(rig.immediate(), source, 7, {.signal = awaited[0]});
  EXPECT_OK(zeEventHostSynchronize(awaited[0], forever));
  EXPECT_CODE(NOT_READY, zeEventHostSynchronize(copied, 1000));
  EXPECT_OK(zeEventHostSignal(awaited[1]));
  EXPECT_OK(zeEventHostSynchronize(copied, forever));
  EXPECT_EQ(integers_at(result), Integers(count, 7));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
