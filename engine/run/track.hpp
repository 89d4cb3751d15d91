// What one thread keeps about one buffer or allocation during a launch.
#pragma once

#include "engine/run/overlay.hpp"
#include "engine/run/shadow.hpp"
#include "engine/run/undo_log.hpp"
#include "engine/run/write_log.hpp"

namespace gpumock::engine {

struct Track {
  // Tells the storage that the bytes of the log are defined, and empties the log.
  void define_logged();
  // For the next launch.
  void clear();

  const core::Object* owner = nullptr;
  core::Storage* storage = nullptr;
  std::size_t number = 0;
  UndoLog::Pages* undo = nullptr;
  Overlay::Pages* overlay = nullptr;
  Marks marks[3];  // by AccessKind

  Uses uses;
  bool is_watched = false;
  bool may_race = false;
  Shadow shadow;
  WriteLog log;
};

}  // namespace gpumock::engine
