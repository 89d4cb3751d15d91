#include "mock_opencl/compiler/parameters.hpp"

#include <optional>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

// What clang_getAddressSpace returns.
constexpr unsigned local_address_space = 2;
constexpr unsigned constant_address_space = 3;

constexpr std::size_t device_pointer_size = 8;

struct ImageTypeName {
  std::string_view name;
  ImageShape shape;
};

constexpr ImageTypeName image_type_names[] = {
    {"image1d_t", ImageShape::line},
    {"image1d_array_t", ImageShape::line_array},
    {"image1d_buffer_t", ImageShape::buffer},
    {"image2d_t", ImageShape::plane},
    {"image2d_depth_t", ImageShape::plane},
    {"image2d_msaa_t", ImageShape::plane},
    {"image2d_msaa_depth_t", ImageShape::plane},
    {"image2d_array_t", ImageShape::plane_array},
    {"image2d_array_depth_t", ImageShape::plane_array},
    {"image2d_array_msaa_t", ImageShape::plane_array},
    {"image2d_array_msaa_depth_t", ImageShape::plane_array},
    {"image3d_t", ImageShape::volume},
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

Access access_qualifier_in(const Tokens& type) {
  for (const std::string_view token : type) {
    if (is_keyword(token, "write_only")) return Access::write_only;
    if (is_keyword(token, "read_write")) return Access::read_write;
  }
  return Access::read_only;
}

std::optional<ImageShape> image_shape_in(const Tokens& type) {
  for (const ImageTypeName& image : image_type_names) {
    if (contains(type, image.name)) return image.shape;
  }
  return std::nullopt;
}

void describe_pointee(const Libclang& clang, CXType pointee, Parameter& parameter) {
  const unsigned address_space = clang.getAddressSpace(pointee);
  parameter.kind = ParameterKind::global_pointer;
  if (address_space == local_address_space) parameter.kind = ParameterKind::local_pointer;
  if (address_space == constant_address_space) parameter.kind = ParameterKind::constant_pointer;
  parameter.is_const =
      address_space == constant_address_space || clang.isConstQualifiedType(pointee) != 0;
  parameter.is_volatile = clang.isVolatileQualifiedType(pointee) != 0;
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
                      .size = device_pointer_size};
  if (type.kind == CXType_Pointer) {
    describe_pointee(clang, clang.getPointeeType(type), parameter);
    parameter.is_restrict = clang.isRestrictQualifiedType(type) != 0;
  } else if (type.kind == CXType_IncompleteArray || type.kind == CXType_ConstantArray) {
    // libclang shows "int values[]" as written. A canonical array has its elements' qualifiers.
    describe_pointee(clang, type, parameter);
    const std::string as_written = clang.take(clang.getTypeSpelling(declared));
    parameter.is_restrict = as_written.find("[restrict") != std::string::npos;
    const CXType element = clang.getArrayElementType(declared);
    if (element.kind != CXType_Invalid)
      parameter.type_name = unqualified_name(clang, element) + "*";
  } else if (type.kind == CXType_Pipe) {
    parameter.kind = ParameterKind::pipe;
    parameter.access = access_qualifier_in(tokens);
  } else if (type.kind == CXType_OCLSampler) {
    parameter.kind = ParameterKind::sampler;
  } else if (const auto shape = image_shape_in(tokens)) {
    parameter.kind = ParameterKind::image;
    parameter.shape = *shape;
    parameter.access = access_qualifier_in(tokens);
  } else {
    parameter.size = static_cast<std::size_t>(clang.Type_getSizeOf(declared));
  }
  return parameter;
}

bool is_in_local_memory(const Libclang& clang, CXType type) {
  return clang.getAddressSpace(type) == local_address_space;
}

}  // namespace gpumock::opencl::compiler
