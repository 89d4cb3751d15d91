// Choosing OpenCL drivers. A folder of .icd files in OCL_ICD_VENDORS is the one way that works
// under both ocl-icd and Khronos's loader.
#pragma once

#include <unistd.h>

#include <string>
#include <vector>

namespace gpumock::core {

class IcdFolder {
 public:
  // For the fake alone, this is the folder installed beside it. Otherwise, and if that one was
  // moved, it is a temporary folder that lasts as long as this object. Throws InputError.
  explicit IcdFolder(const std::vector<std::string>& libraries);
  IcdFolder(const IcdFolder&) = delete;
  IcdFolder& operator=(const IcdFolder&) = delete;
  ~IcdFolder() { remove_if_temporary(); }

  bool is_temporary() const { return !temporary_files_.empty(); }
  // Sets the variables under which any loader loads these drivers and no others.
  void select() const;

 private:
  void remove_if_temporary();

  pid_t owner_ = getpid();  // a forked child leaves the folder to its parent
  std::string path_;
  std::vector<std::string> temporary_files_;
};

}  // namespace gpumock::core
