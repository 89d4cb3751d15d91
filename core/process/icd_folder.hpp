// Choosing OpenCL drivers, in ways that work under both ocl-icd and Khronos's loader.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace gpumock::core {

class IcdFolder {
 public:
  // One library needs no file, and its selection outlasts this object. Several need a temporary
  // folder of .icd files, which lasts as long as this object or its process. Throws InputError.
  explicit IcdFolder(const std::vector<std::string>& libraries);
  IcdFolder(const IcdFolder&) = delete;
  IcdFolder& operator=(const IcdFolder&) = delete;
  ~IcdFolder() { remove_if_temporary(); }

  // Sets the variables under which any loader loads these drivers and no others.
  void select() const;

 private:
  void start_remover();
  void remove_if_temporary();

  std::string library_;  // empty if there is a folder
  std::string folder_;
  bool is_temporary_ = false;
  pid_t remover_ = 0;
  int remover_input_ = -1;
};

// Whether OCL_ICD_FILENAMES is as IcdFolder::select sets it for the fake, maybe in a parent
// process.
bool is_fake_opencl_selected_by_path();
// Takes the fake out of the loaders' variables, where a parent process may have put it.
void deselect_fake_opencl();

}  // namespace gpumock::core
