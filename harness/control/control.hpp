// What the files behind control.h share.
#pragma once

#include <exception>
#include <string>

#include <gpumock/control.h>

namespace gpumock::control {

gpumock_status fail_with(const char* message);

// Turns an exception into GPUMOCK_ERROR, since none may reach a C caller.
template <typename Body>
gpumock_status status_of(Body body) {
  try {
    body();
    return GPUMOCK_OK;
  } catch (const std::exception& error) {
    return fail_with(error.what());
  }
}

// Throws if `text` is null.
std::string required(const char* text, const char* parameter);

}  // namespace gpumock::control
