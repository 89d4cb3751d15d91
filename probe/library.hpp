// A loader or a driver, opened by name as a program's would be.
#pragma once

#include <string>
#include <vector>

namespace gpumock::probe {

class Library {
 public:
  // Opens the first that there is, and says where it is. Throws Absent.
  explicit Library(std::initializer_list<std::string> names);

  // Null if it has none.
  void* find(const char* name) const;
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(require(name));
  }

 private:
  void* require(const char* name) const;

  void* handle_ = nullptr;
};

// Empty if no file holds it.
std::string file_of(const void* address);
std::vector<std::string> loaded_files();

// Throws unless the code is 0, which is success in every API.
void check(const char* function, long long code);

}  // namespace gpumock::probe

// A vendor's header may rename the function, and has done so before these see its name.
#define GPUMOCK_TEXT_OF(name) #name
#define FUNCTION(library, name) (library).function<decltype(name)>(GPUMOCK_TEXT_OF(name))
#define CALL(library, name, ...) check(GPUMOCK_TEXT_OF(name), FUNCTION(library, name)(__VA_ARGS__))
