// feature_tests DRIVER SIZE: one body as a plain GoogleTest case, and with gpumock's fixture.
#include <string>

#include <gpumock/fixture.hpp>

#include "benchmarks/features/work.h"

namespace {

std::size_t transfer_count = 0;

using Checked = gpumock::Test;

TEST(Plain, Transfers) { EXPECT_NO_THROW(do_feature("transfers", transfer_count)); }
TEST_F(Checked, Transfers) { EXPECT_NO_THROW(do_feature("transfers", transfer_count)); }

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 3) return 2;
  open_driver(argv[1]);
  transfer_count = std::stoul(argv[2]);
  return RUN_ALL_TESTS();
}
