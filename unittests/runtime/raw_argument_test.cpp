// raw_kernel_arg, and its C interface.
#include <cstring>
#include <span>

#include <gpumock/runtime/raw_kernel_arg.h>

#include "support.hpp"

extern "C" gpumock_rt_raw_arg* runtime_tests_int_from_c(int first, int then);

namespace runtime_tests::raw_arguments {

using testing::ElementsAre;

static_assert(!std::is_constructible_v<rt::raw_kernel_arg, int*>);
static_assert(!std::is_constructible_v<rt::raw_kernel_arg, std::string>);
static_assert(!std::is_constructible_v<rt::raw_kernel_arg, std::span<std::string>>);
static_assert(!std::is_constructible_v<rt::kernel_arg, std::span<int>>, "it would pass a pointer");

constexpr Affine map{.sign = -1, .factor = 2, .offset = 100, .last = 1000};

class RuntimeRawArgument : public BackendTest {};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeRawArgument);

TEST_P(RuntimeRawArgument, AStructFromAPointerASpanOrAValue) {
  const rt::kernel affine = kernel("affine");
  for (const rt::raw_kernel_arg& raw :
       {rt::raw_kernel_arg(&map, sizeof map), rt::raw_kernel_arg(std::as_bytes(std::span(&map, 1))),
        rt::raw_kernel_arg(std::span(&map, 1)), rt::raw_kernel_arg(map)}) {
    queue.copy(input, buffer);
    queue.launch(affine, 4, {buffer, raw});
    EXPECT_THAT(download(buffer), ElementsAre(1098, 1096, 1094, 1092));
  }
}

TEST_P(RuntimeRawArgument, ChangingAndFreeingTheSourceChangesNothing) {
  auto source = std::make_unique<Affine>(map);
  const rt::raw_kernel_arg raw(source.get(), sizeof map);
  *source = {};
  source.reset();
  queue.copy(input, buffer);
  queue.launch(kernel("affine"), 4, {buffer, raw});
  EXPECT_THAT(download(buffer), ElementsAre(1098, 1096, 1094, 1092));
}

TEST_P(RuntimeRawArgument, EachNodeOfAGraphKeepsItsOwn) {
  const rt::command_graph graph = new_graph(queue);
  const rt::kernel affine = kernel("affine");
  Affine source = map;
  const rt::node first = graph.add_launch(affine, 4, {buffer, rt::raw_kernel_arg(source)});
  source = {.sign = 1, .factor = 10};
  graph.add_launch(affine, 2, {buffer, rt::raw_kernel_arg(&source, sizeof source)}, first);
  source = {};
  queue.copy(input, buffer);
  queue.replay(graph.finalize());
  EXPECT_THAT(download(buffer), ElementsAre(10980, 10960, 1094, 1092));
}

TEST_P(RuntimeRawArgument, AWrongSizeIsAnError) {
  if (which == level_zero) GTEST_SKIP() << "Level Zero takes a value of any size";
  allow_rejected_calls();
  const rt::kernel scale = kernel("scale");
  for (const std::size_t size : {2, 8}) {
    EXPECT_RT_ERROR(kernel_argument, "argument 1 of kernel \"scale\"",
                    queue.launch(scale, 4, {buffer, rt::raw_kernel_arg(&map, size)}));
  }
  if (!device.supports_graphs()) return;
  const rt::command_graph graph(queue);
  EXPECT_RT_ERROR(kernel_argument, "argument 1 of kernel \"scale\"",
                  graph.add_launch(scale, 4, {buffer, rt::raw_kernel_arg(map)}), graph.finalize());
}

TEST_P(RuntimeRawArgument, AWrongSizeOfAStructIsAnError) {
  if (which == level_zero) GTEST_SKIP() << "Level Zero takes a value of any size";
  if (device.get_platform().name() == "Portable Computing Language") {
    GTEST_SKIP() << "PoCL does not know the size of a struct";
  }
  allow_rejected_calls();
  EXPECT_RT_ERROR(kernel_argument, "argument 1 of kernel \"affine\"",
                  queue.launch(kernel("affine"), 4, {buffer, rt::raw_kernel_arg(&map, 16)}));
}

TEST_P(RuntimeRawArgument, OneFromC) {
  gpumock_rt_raw_arg* factor = runtime_tests_int_from_c(2, 3);
  queue.copy(input, buffer);
  queue.launch(kernel("scale"), 4, {buffer, rt::unwrap(factor)});
  gpumock_rt_raw_arg_delete(factor);
  EXPECT_THAT(download(buffer), ElementsAre(3, 6, 9, 12));
}

TEST(RuntimeRawBytes, MustExist) {
  EXPECT_RT_ERROR(invalid, "null", rt::raw_kernel_arg(nullptr, 4));
  EXPECT_RT_ERROR(invalid, "0 bytes", rt::raw_kernel_arg(&map, 0));
  EXPECT_RT_ERROR(invalid, "0 bytes", rt::raw_kernel_arg(std::span<const int>()));
  EXPECT_RT_ERROR(invalid, "null", rt::unwrap(nullptr));
}

TEST(RuntimeRawBytes, TheCInterfaceTakesNullAndThrowsNothing) {
  const std::size_t too_many = SIZE_MAX;
  EXPECT_EQ(gpumock_rt_raw_arg_create(nullptr, 4), nullptr);
  EXPECT_EQ(gpumock_rt_raw_arg_create(&map, 0), nullptr);
  EXPECT_EQ(gpumock_rt_raw_arg_create(&map, too_many), nullptr);
  EXPECT_EQ(gpumock_rt_raw_arg_set(nullptr, &map, 4), GPUMOCK_RT_INVALID);
  EXPECT_EQ(gpumock_rt_raw_arg_data(nullptr), nullptr);
  EXPECT_EQ(gpumock_rt_raw_arg_size(nullptr), 0U);
  gpumock_rt_raw_arg_delete(nullptr);

  gpumock_rt_raw_arg* argument = gpumock_rt_raw_arg_create("abcd", 4);
  EXPECT_EQ(gpumock_rt_raw_arg_set(argument, nullptr, 4), GPUMOCK_RT_INVALID);
  EXPECT_EQ(gpumock_rt_raw_arg_set(argument, &map, too_many), GPUMOCK_RT_OUT_OF_MEMORY);
  EXPECT_EQ(gpumock_rt_raw_arg_set(argument, gpumock_rt_raw_arg_data(argument), 3), GPUMOCK_RT_OK);
  EXPECT_EQ(rt::unwrap(argument), rt::raw_kernel_arg("abc", 3));
  EXPECT_EQ(gpumock_rt_raw_arg_size(argument), 3U);
  gpumock_rt_raw_arg_delete(argument);
}

}  // namespace runtime_tests::raw_arguments
