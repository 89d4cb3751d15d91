// One half of `gpumock compare`: what a run's calls failed with and fetched, in order.
#pragma once

#include "core/support/json.hpp"

namespace gpumock::cli {

class Recording {
 public:
  // From the file that the run's processes have appended to.
  static Recording of_run(const std::string& path, const std::string& driver);
  static void note_end(const std::string& path, int status);

  // These are in the format that users store. The first throws core::InputError.
  static Recording read(const std::string& path);
  std::string text() const;

  bool is_real() const { return driver_ == "real"; }
  // For the fakes' half. Returns whether they agree, and what to tell the user.
  std::pair<bool, std::string> compare_with(const Recording& real) const;

 private:
  Recording without_probes() const;

  std::string driver_;
  int status_ = 0;
  std::vector<core::Json> entries_;
};

}  // namespace gpumock::cli
