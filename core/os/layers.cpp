#include "core/os/layers.hpp"

#include <cstdlib>
#include <vector>

#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr const char* opencl_layers_variable = "OPENCL_LAYERS";

}  // namespace

std::string opencl_layer_path() { return fakes_folder() + "/" + sonames::opencl_layer; }

std::string opencl_front_path() { return fakes_folder() + "/opencl-layer/libOpenCL.so.1"; }

std::string cuda_layer_path() { return fakes_folder() + "/cuda-layer/" + sonames::mock_cuda; }

void set_opencl_layer(bool is_wanted) {
  std::vector<std::string> layers = split(variable_text(opencl_layers_variable), ':');
  std::erase_if(layers, [](const auto& path) { return base_name(path) == sonames::opencl_layer; });
  // The last is nearest to the application.
  if (is_wanted) layers.push_back(opencl_layer_path());
  if (layers.empty()) {
    unsetenv(opencl_layers_variable);
  } else {
    setenv(opencl_layers_variable, join(layers, ":").c_str(), 1);
  }
}

bool is_opencl_layer_selected() {
  return variable_text(opencl_layers_variable).find(sonames::opencl_layer) != std::string::npos;
}

}  // namespace gpumock::core
