// hiprtc's programs and links.
#pragma once

#include <map>

#include "engine/module.hpp"
#include "mock_hip/hip.hpp"

namespace gpumock::hip {

class RtcProgram : public core::Object {
 public:
  KNOWN_BY(hiprtcProgram, "destroyed", "prog", HIPRTC_ERROR_INVALID_PROGRAM);

  explicit RtcProgram(engine::ClangSource its_source)
      : Object(kind), source(std::move(its_source)) {}

  const engine::ClangSource source;
  std::map<std::string, std::string> lowered_names;  // by expression; empty until it is compiled
  std::string log;
  std::string code;
  std::string bitcode;  // in place of the code, with -fgpu-rdc
};

class RtcLink : public core::Object {
 public:
  KNOWN_BY(hiprtcLinkState, "destroyed", "hip_link_state", HIPRTC_ERROR_INVALID_INPUT);

  RtcLink() : Object(kind) {}

  std::string bitcodes;  // one after the other
  std::string code;
};

}  // namespace gpumock::hip
