// Finds and opens libclang. It is never linked, so that programs which build no kernel neither
// need it nor wait for it to load.
#pragma once

#include <clang-c/Index.h>

#include <mutex>
#include <string>

// Each of these is in every libclang from 14 on.
#define GPUMOCK_LIBCLANG_FUNCTIONS(X) \
  X(Cursor_Evaluate)                  \
  X(Cursor_getArgument)               \
  X(Cursor_getMangling)               \
  X(Cursor_getNumArguments)           \
  X(Cursor_getStorageClass)           \
  X(Cursor_isFunctionInlined)         \
  X(EvalResult_dispose)               \
  X(EvalResult_getAsLongLong)         \
  X(EvalResult_getKind)               \
  X(Location_isInSystemHeader)        \
  X(PrintingPolicy_dispose)           \
  X(PrintingPolicy_setProperty)       \
  X(Type_getAlignOf)                  \
  X(Type_getSizeOf)                   \
  X(createIndex)                      \
  X(disposeDiagnostic)                \
  X(disposeString)                    \
  X(disposeTranslationUnit)           \
  X(equalCursors)                     \
  X(getAddressSpace)                  \
  X(getArrayElementType)              \
  X(getCString)                       \
  X(getCanonicalCursor)               \
  X(getCanonicalType)                 \
  X(getChildDiagnostics)              \
  X(getClangVersion)                  \
  X(getCursorLinkage)                 \
  X(getCursorLocation)                \
  X(getCursorPrettyPrinted)           \
  X(getCursorPrintingPolicy)          \
  X(getCursorReferenced)              \
  X(getCursorSpelling)                \
  X(getCursorType)                    \
  X(getDiagnosticInSet)               \
  X(getDiagnosticLocation)            \
  X(getDiagnosticOption)              \
  X(getDiagnosticSetFromTU)           \
  X(getDiagnosticSeverity)            \
  X(getDiagnosticSpelling)            \
  X(getEnumConstantDeclUnsignedValue) \
  X(getFileContents)                  \
  X(getFileLocation)                  \
  X(getLocationForOffset)             \
  X(getNumDiagnosticsInSet)           \
  X(getPointeeType)                   \
  X(getPresumedLocation)              \
  X(getTranslationUnitCursor)         \
  X(getTypeSpelling)                  \
  X(hashCursor)                       \
  X(isConstQualifiedType)             \
  X(isCursorDefinition)               \
  X(isRestrictQualifiedType)          \
  X(isVolatileQualifiedType)          \
  X(parseTranslationUnit2)            \
  X(toggleCrashRecovery)              \
  X(visitChildren)

namespace gpumock::opencl::compiler {
// NOLINTBEGIN(readability-identifier-naming): the members are libclang's functions.

struct Libclang {
#define GPUMOCK_DECLARE(name) decltype(&::clang_##name) name = nullptr;
  GPUMOCK_LIBCLANG_FUNCTIONS(GPUMOCK_DECLARE)
#undef GPUMOCK_DECLARE

  std::string header_folder;  // holds opencl-c-base.h
  CXIndex index = nullptr;
  mutable std::mutex index_mutex;  // held while the index parses

  // Copies a string that libclang returned, and disposes of it.
  std::string take(CXString string) const;
};

struct OpenedLibclang {
  const Libclang* library = nullptr;  // lives as long as the process
  std::string problem;                // if there is no library: why, and what to do about it
};

// Opens the library at `path`, or searches for one if `path` is empty.
OpenedLibclang open_libclang(const std::string& path);

// NOLINTEND(readability-identifier-naming)
}  // namespace gpumock::opencl::compiler
