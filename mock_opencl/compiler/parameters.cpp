#include "mock_opencl/compiler/parameters.hpp"

#include <CL/cl.h>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// What clang_getAddressSpace returns.
constexpr unsigned local_address_space = 2;
constexpr unsigned constant_address_space = 3;

struct ImageTypeName {
  std::string_view name;
  cl_mem_object_type type;
};

constexpr ImageTypeName image_type_names[] = {
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_msaa_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_msaa_depth_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image2d_array_msaa_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image2d_array_msaa_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
};

bool is_keyword(std::string_view token, std::string_view keyword) {
  return (token.starts_with("__") ? token.substr(2) : token) == keyword;
}

bool is_qualifier(std::string_view token) {
  constexpr std::string_view qualifiers[] = {"const",      "volatile",  "restrict", "global",
                                             "local",      "constant",  "private",  "read_only",
                                             "write_only", "read_write"};
  return token == "__generic" ||
         std::any_of(std::begin(qualifiers), std::end(qualifiers),
                     [&](std::string_view qualifier) { return is_keyword(token, qualifier); });
}

// CL_KERNEL_ARG_TYPE_NAME: the type as declared, without qualifiers and white space, and with
// "uint" for "unsigned int". Only "struct name" and its like keep a space.
std::string unqualified_name(const Libclang& clang, CXType type) {
  const std::string spelling = clang.take(clang.getTypeSpelling(type));
  const bool is_pipe = clang.getCanonicalType(type).kind == CXType_Pipe;
  std::string name;
  std::string_view previous;
  for (const std::string_view token : split_tokens(spelling)) {
    if (is_qualifier(token) || token == "signed" || (is_pipe && token == "pipe")) continue;
    if (token != "unsigned") append_token(name, concat(previous == "unsigned" ? "u" : "", token));
    previous = token;
  }
  return name;
}

cl_kernel_arg_access_qualifier access_qualifier_in(const Tokens& type) {
  for (const std::string_view token : type) {
    if (is_keyword(token, "write_only")) return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    if (is_keyword(token, "read_write")) return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  }
  return CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

cl_mem_object_type image_type_in(const Tokens& type) {
  for (const ImageTypeName& image : image_type_names) {
    if (contains(type, image.name)) return image.type;
  }
  return 0;
}

void describe_pointee(const Libclang& clang, CXType pointee, Parameter& parameter) {
  const unsigned address_space = clang.getAddressSpace(pointee);
  parameter.kind = ParameterKind::global_pointer;
  if (address_space == local_address_space) parameter.kind = ParameterKind::local_pointer;
  if (address_space == constant_address_space) parameter.kind = ParameterKind::constant_pointer;
  if (address_space == constant_address_space || clang.isConstQualifiedType(pointee) != 0) {
    parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
  }
  if (clang.isVolatileQualifiedType(pointee) != 0)
    parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
}

}  // namespace

Parameter read_parameter(const TranslationUnit& unit, CXCursor declaration) {
  const Libclang& clang = unit.clang;
  const CXType declared = clang.getCursorType(declaration);
  const CXType type = clang.getCanonicalType(declared);
  const std::string spelling = clang.take(clang.getTypeSpelling(type));
  const Tokens tokens = split_tokens(spelling);

  Parameter parameter{.name = unit.name_of(declaration),
                      .type_name = unqualified_name(clang, declared),
                      .access_qualifier = CL_KERNEL_ARG_ACCESS_NONE};
  if (type.kind == CXType_Pointer) {
    describe_pointee(clang, clang.getPointeeType(type), parameter);
    if (clang.isRestrictQualifiedType(type) != 0)
      parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
  } else if (type.kind == CXType_IncompleteArray || type.kind == CXType_ConstantArray) {
    // libclang shows "int values[]" as written. A canonical array has its elements' qualifiers.
    describe_pointee(clang, type, parameter);
    const std::string as_written = clang.take(clang.getTypeSpelling(declared));
    if (as_written.find("[restrict") != std::string::npos)
      parameter.type_qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
    const CXType element = clang.getArrayElementType(declared);
    if (element.kind != CXType_Invalid)
      parameter.type_name = unqualified_name(clang, element) + "*";
  } else if (type.kind == CXType_Pipe) {
    parameter.kind = ParameterKind::global_pointer;  // both are set from a cl_mem
    parameter.access_qualifier = access_qualifier_in(tokens);
    parameter.type_qualifiers = CL_KERNEL_ARG_TYPE_PIPE;
  } else if (type.kind == CXType_OCLSampler) {
    parameter.kind = ParameterKind::sampler;
  } else if (const cl_mem_object_type image_type = image_type_in(tokens)) {
    parameter.kind = ParameterKind::image;
    parameter.image_type = image_type;
    parameter.access_qualifier = access_qualifier_in(tokens);
  } else {
    parameter.size = static_cast<std::size_t>(clang.Type_getSizeOf(declared));
  }
  return parameter;
}

bool is_in_local_memory(const Libclang& clang, CXType type) {
  return clang.getAddressSpace(type) == local_address_space;
}

}  // namespace gpumock::opencl::compiler
