#include <gpumock/launches.hpp>

namespace gpumock {
namespace {

std::array<std::size_t, 3> as_array(Dimensions sizes) { return {sizes.x, sizes.y, sizes.z}; }

}  // namespace

LaunchMatcher IsLaunchOf(const std::string& kernel) {
  return testing::AnyOf(testing::Field("kernel", &Launch::kernel, kernel),
                        testing::Field("source_name", &Launch::source_name, kernel));
}

LaunchMatcher HasGeometry(Dimensions grid, Dimensions block) {
  return testing::AllOf(testing::Property("grid_size", &Launch::grid_size, as_array(grid)),
                        testing::Field("local_size", &Launch::local_size, as_array(block)));
}

LaunchMatcher HasArgumentBytes(std::size_t index, std::vector<std::byte> bytes) {
  const auto argument = [index](const Launch& launch) { return launch.arguments[index]; };
  return testing::AllOf(
      testing::Field("arguments", &Launch::arguments, testing::SizeIs(testing::Gt(index))),
      testing::ResultOf("argument " + std::to_string(index), argument, std::move(bytes)));
}

}  // namespace gpumock
