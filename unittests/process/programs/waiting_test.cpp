// A test for test_signals.py to interrupt. It says when it is ready through the pipe in $READY.
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include <gpumock/fixture.hpp>

class Waiting : public gpumock::Test {};

TEST_F(Waiting, InItsOwnProcess) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  const char* pipe = std::getenv("READY");
  ASSERT_NE(pipe, nullptr);
  std::ofstream ready(pipe);
  ready << "ready" << std::endl;
  alarm(60);
  pause();
}
