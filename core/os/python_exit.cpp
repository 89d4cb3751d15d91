#include "core/os/python_exit.hpp"

#include "core/os/python_symbol.hpp"

namespace gpumock::core {
namespace {

// All of these are in Python's stable ABI.
struct PythonObject;
struct PythonMethod {
  const char* name;
  PythonObject* (*function)(PythonObject* self, PythonObject* argument);
  int flags;
  const char* doc;
};
constexpr int takes_no_arguments = 4;

const void* const finalize_python = python_symbol<const void*>("Py_FinalizeEx");
void (*python_end_handler)(const void*) = nullptr;

PythonObject* before_exit_functions(PythonObject* self, PythonObject* /*argument*/) {
  python_end_handler(finalize_python);
  python_symbol<void (*)(PythonObject*)>("Py_IncRef")(self);
  return self;
}

// Python drops its exit functions once it has run them all, and this capsule with them.
void after_exit_functions(PythonObject* /*capsule*/) { python_end_handler(finalize_python); }

int register_with_python(void* /*argument*/) {
  static PythonMethod method{"gpumock", before_exit_functions, takes_no_arguments, nullptr};
  const auto drop = python_symbol<void (*)(PythonObject*)>("Py_DecRef");
  PythonObject* module =
      python_symbol<PythonObject* (*)(const char*)>("PyImport_ImportModule")("atexit");
  if (module) {
    PythonObject* capsule =
        python_symbol<PythonObject* (*)(void*, const char*, void (*)(PythonObject*))>(
            "PyCapsule_New")(&method, nullptr, after_exit_functions);
    PythonObject* function =
        python_symbol<PythonObject* (*)(PythonMethod*, PythonObject*, PythonObject*)>(
            "PyCFunction_NewEx")(&method, capsule, nullptr);
    drop(python_symbol<PythonObject* (*)(PythonObject*, const char*, const char*, ...)>(
        "PyObject_CallMethod")(module, "register", "N", function));
    drop(capsule);
    drop(module);
  }
  python_symbol<void (*)()>("PyErr_Clear")();
  return 0;
}

}  // namespace

bool is_python_process() { return finalize_python != nullptr; }

void call_when_python_ends(void (*handler)(const void*)) {
  if (!is_python_process() || !python_symbol<int (*)()>("Py_IsInitialized")()) return;
  python_end_handler = handler;
  // Python's main thread runs it between two instructions, or as it begins to end.
  python_symbol<int (*)(int (*)(void*), void*)>("Py_AddPendingCall")(register_with_python, nullptr);
}

}  // namespace gpumock::core
