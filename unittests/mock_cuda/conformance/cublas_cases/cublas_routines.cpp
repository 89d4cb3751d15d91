// Calls every routine, in each of its types and with each of its parameters changed in turn. A line
// has the status, and what the call changed.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <regex>
#include <sstream>

#include "cublas_cases/fixture.hpp"

namespace conformance::cublas_routines {

using Word = int64_t;
using Words = std::map<std::string, Word>;

// A parameter's name says what it is. A pointer's may have a suffix: "[]" for an array of pointers,
// or ":" and the type that it points to, if that is not the routine's own.
struct Routine {
  std::string name;   // a "?" stands for each of the types
  std::string types;  // the first and the last get all the changes
  std::string parameters;
};

struct Integer {
  Word usual;
  std::vector<Word> others;
};

const std::map<std::string, Integer> integers = {
    {"m", {3, {-1, 0, 5}}},       {"n", {4, {-1, 0, 1}}},
    {"k", {2, {-1, 0, 4}}},       {"kl", {1, {-1, 0, 3}}},
    {"ku", {2, {-1, 0}}},         {"lda", {5, {0, 2, 3, 4}}},
    {"ldb", {6, {0, 2, 3, 4}}},   {"ldc", {7, {0, 2, 3, 4}}},
    {"incx", {2, {-2, 0, 1}}},    {"incy", {3, {-1}}},
    {"trans", {0, {1, 2, 3, 9}}}, {"transb", {0, {1, 2, 3, 9}}},
    {"uplo", {0, {1, 2, 9}}},     {"diag", {0, {1, 9}}},
    {"side", {0, {1, 9}}},        {"batch", {2, {-1, 0, 1}}},
    {"strideA", {32, {0, -16}}},  {"strideB", {36, {0}}},
    {"strideC", {40, {48}}},      {"algo", {-1, {-2, 5, 50, 99}}},
    {"complex", {CUDA_C_32F, {}}}};

const std::map<std::string, std::vector<Number>> scalars = {
    {"alpha", {{2, -1}}}, {"beta", {{-3, 2}}}, {"result", {{77, 77}}},
    {"c", {{2, 0}}},      {"s", {{3, -1}}},    {"a", {{3, 4}}},
    {"b", {{-4, 12}}},    {"d1", {{4, 0}}},    {"d2", {{2, 0}}},
    {"x1", {{3, 0}}},     {"y1", {{1, 0}}},    {"param", {-1, 2, -3, 4, 5}}};

const std::map<std::string, cudaDataType> types = {
    {"S", CUDA_R_32F},   {"D", CUDA_R_64F},   {"C", CUDA_C_32F},   {"Z", CUDA_C_64F},
    {"s", CUDA_R_32F},   {"d", CUDA_R_64F},   {"c", CUDA_C_32F},   {"z", CUDA_C_64F},
    {"Sc", CUDA_C_32F},  {"Dz", CUDA_C_64F},  {"Cs", CUDA_C_32F},  {"Zd", CUDA_C_64F},
    {"H", CUDA_R_16F},   {"HSH", CUDA_R_16F}, {"HSS", CUDA_R_16F}, {"TST", CUDA_R_16BF},
    {"TSS", CUDA_R_16BF}};

const std::vector<Word> data_types = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                      CUDA_C_64F, CUDA_R_8I,   CUDA_C_8I,  CUDA_R_32I};
const std::vector<Word> compute_types = {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79};

// These have no twin, or the GPU's answer is an accident that the fake does not copy.
const std::regex left_out("t(pt|rt)t._64|gemv.* trans=[39]|rk3mEx k=0|trsmBatched.*nan");

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// What differs from the usual call. For a scalar, that is its first number.
struct Call {
  const Routine& routine;
  std::string letters;
  Words changed;
  bool is_wide = false;
  bool has_device_scalars = false;
  std::string filled_with_nan;

  std::string symbol() const {
    std::string name = "cublas" + routine.name + (is_wide ? "_64" : "");
    if (const size_t mark = name.find('?'); mark != std::string::npos)
      name.replace(mark, 1, letters);
    return name;
  }

  Word value(const std::string& name) const {
    if (changed.contains(name)) return changed.at(name);
    if (name == "compute") return CUBLAS_COMPUTE_32F;
    return name.ends_with("Type") ? Word{types.at(letters)} : integers.at(name).usual;
  }

  cudaDataType scale_type() const {
    const Word compute = value("compute");
    const bool is_complex = value("cType") == CUDA_C_32F || value("cType") == CUDA_C_64F;
    if (compute == 64 || compute == 65) return CUDA_R_16F;
    if (compute == 72 || compute == 73) return CUDA_R_32I;
    if (compute == 70 || compute == 71 || compute == 79)
      return is_complex ? CUDA_C_64F : CUDA_R_64F;
    return is_complex ? CUDA_C_32F : CUDA_R_32F;
  }

  cudaDataType type(const std::string& suffix) const {
    const cudaDataType own = types.at(letters);
    if (suffix.empty()) return own;
    if (suffix == "real") return own == CUDA_C_64F || own == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F;
    if (suffix == "index") return is_wide ? CUDA_R_64I : CUDA_R_32I;
    if (suffix == "scale") return scale_type();
    return static_cast<cudaDataType>(value(suffix));
  }

  Word argument(const std::string& parameter, Operands& operands) const {
    const size_t colon = parameter.find(':');
    const std::string name = parameter.substr(0, parameter.find_first_of(":["));
    if (integers.contains(name) || name.ends_with("Type") || name == "compute") return value(name);
    const cudaDataType element =
        type(colon == std::string::npos ? "" : parameter.substr(colon + 1));
    if (parameter.find("[]") != std::string::npos)
      return static_cast<Word>(at(operands.pointers_into(name, element, 2, 48)));
    if (!scalars.contains(name)) return static_cast<Word>(at(operands.on_device(name, element)));
    std::vector<Number> numbers = scalars.at(name);
    if (changed.contains(name)) numbers[0] = static_cast<double>(changed.at(name));
    const Bytes bytes = encode(element, numbers);
    return static_cast<Word>(at(has_device_scalars ? operands.on_device(name, element, bytes)
                                                   : operands.on_host(name, element, bytes)));
  }

  std::string run() const {
    Operands operands;
    operands.filled_with_nan = filled_with_nan;
    // Every parameter is an integer or a pointer, and a C function ignores any further arguments.
    std::array<Word, 24> words{static_cast<Word>(at(h))};
    size_t count = 1;
    for (const std::string& parameter : words_of(routine.parameters))
      words.at(count++) = argument(parameter, operands);
    cublasSetPointerMode(
        h, has_device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
    static void* const library = dlopen("libcublas.so.13", RTLD_LAZY);
    void* function = dlsym(library, symbol().c_str());
    if (!function) return "missing";
    const cublasStatus_t status = std::apply(
        [&](auto... all) {
          return reinterpret_cast<cublasStatus_t (*)(decltype(all)...)>(function)(all...);
        },
        words);
    return operands.outcome_of(status);
  }

  std::string text() const {
    std::string all = symbol().substr(std::strlen("cublas"));
    for (const auto& [name, word] : changed) {
      all += " " + name + "=" +
             (name.ends_with("Type") ? show(static_cast<cudaDataType>(word)) : show(word));
    }
    if (has_device_scalars) all += " on device";
    return filled_with_nan.empty() ? all : all + " " + filled_with_nan + "=nan";
  }

  void observe() const {
    if (std::regex_search(text(), left_out) || !begin_call(text().c_str())) return;
    say(text(), end_call(run()));
  }
};

void try_changes(const Routine& routine, const std::string& letters) {
  std::vector<std::string> arrays;
  std::vector<std::string> switches;
  bool has_scalars = false;
  for (const std::string& parameter : words_of(routine.parameters)) {
    const std::string name = parameter.substr(0, parameter.find_first_of(":["));
    if (integers.contains(name)) {
      for (const Word other : integers.at(name).others)
        Call{routine, letters, {{name, other}}}.observe();
      if (integers.at(name).usual == 0) switches.push_back(name);
    } else if (scalars.contains(name)) {
      has_scalars = true;
      if (name == "result") continue;
      for (const Word other : {0, 1, -2}) Call{routine, letters, {{name, other}}}.observe();
    } else if (!name.ends_with("Type") && name != "compute") {
      arrays.push_back(name);
    }
  }
  Words flipped;
  for (const std::string& name : switches)
    flipped[name] = name == "trans" && letters != "S" ? 2 : 1;
  if (flipped.size() > 1) Call{routine, letters, flipped}.observe();
  if (has_scalars) Call{routine, letters, {}, false, true}.observe();
  if (routine.parameters.find("alpha") != std::string::npos)
    Call{routine, letters, {{"alpha", 0}}, false, false, arrays.front()}.observe();
  if (routine.parameters.find("beta") != std::string::npos)
    Call{routine, letters, {{"beta", 0}}, false, false, arrays.back()}.observe();
  if (routine.parameters.find("result") != std::string::npos) {
    Call{routine, letters, {{"n", 0}}, false, true}.observe();
    Call{routine, letters, {}, false, false, "x"}.observe();
  }
}

// Each combination that does not get the usual refusal has a line.
void try_types(Call call, std::vector<std::string> names, std::map<std::string, int>& refusals) {
  if (names.empty()) {
    const std::string answer = call.run();
    if (answer == "NOT_SUPPORTED") {
      ++refusals[answer];
    } else {
      say(call.text(), answer);
    }
    return;
  }
  const std::string name = names.back();
  names.pop_back();
  for (const Word type : name == "compute" ? compute_types : data_types) {
    call.changed[name] = type;
    try_types(call, names, refusals);
  }
}

void try_routines(const std::vector<Routine>& routines) {
  set_up_cublas();
  for (const Routine& routine : routines) {
    const std::vector<std::string> all_letters = words_of(routine.types);
    for (const std::string& letters : all_letters) {
      Call{routine, letters}.observe();
      if (routine.parameters.find(" n ") != std::string::npos ||
          routine.parameters.starts_with("n "))
        Call{routine, letters, {}, true}.observe();
      if (letters == all_letters.front() || letters == all_letters.back())
        try_changes(routine, letters);
    }
    std::vector<std::string> names;
    for (const std::string& name : words_of(routine.parameters)) {
      const bool is_type =
          name == "compute" || (name.ends_with("Type") && name.find(':') == std::string::npos);
      if (is_type && std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
    }
    if (names.empty()) continue;
    // Integer products need these to be multiples of 4.
    Words aligned;
    if (routine.parameters.find("lda") != std::string::npos) aligned["lda"] = 4;
    if (routine.parameters.find("ldb") != std::string::npos) aligned["ldb"] = 8;
    std::map<std::string, int> refusals;
    try_types({routine, all_letters.front(), aligned}, names, refusals);
    for (const auto& [answer, count] : refusals)
      say(routine.name + " in other types", show(count) + " " + answer);
  }
}

CASE(cublas_level_1) {
  try_routines({
      {"I?amax_v2", "s d c z", "n x incx result:index"},
      {"I?amin_v2", "s d c z", "n x incx result:index"},
      {"?asum_v2", "S D Sc Dz", "n x incx result:real"},
      {"?nrm2_v2", "S D Sc Dz", "n x incx result:real"},
      {"?axpy_v2", "S D C Z", "n alpha x incx y incy"},
      {"?copy_v2", "S D C Z", "n x incx y incy"},
      {"?swap_v2", "S D C Z", "n x incy y incy"},
      {"?dot_v2", "S D", "n x incx y incy result"},
      {"?dotu_v2", "C Z", "n x incx y incy result"},
      {"?dotc_v2", "C Z", "n x incx y incy result"},
      {"?scal_v2", "S D C Z", "n alpha x incy"},
      {"?scal_v2", "Cs Zd", "n alpha:real x incy"},
      {"?rot_v2", "S D C Z", "n x incy y incy c:real s"},
      {"?rot_v2", "Cs Zd", "n x incy y incy c:real s:real"},
      {"?rotg_v2", "S D C Z", "a b c:real s"},
      {"?rotm_v2", "S D", "n x incy y incy param"},
      {"?rotmg_v2", "S D", "d1 d2 x1 y1 param"},
  });
}

CASE(cublas_level_1_ex) {
  try_routines({
      {"IamaxEx", "S", "n x:xType xType incx result:index"},
      {"IaminEx", "S", "n x:xType xType incx result:index"},
      {"AsumEx", "S", "n x:xType xType incx result:rType rType eType"},
      {"Nrm2Ex", "S", "n x:xType xType incx result:rType rType eType"},
      {"AxpyEx", "S", "n alpha:aType aType x:xType xType incx y:xType xType incy eType"},
      {"CopyEx", "S", "n x:xType xType incx y:yType yType incy"},
      {"SwapEx", "S", "n x:xType xType incy y:yType yType incy"},
      {"DotEx", "S", "n x:xType xType incx y:xType xType incy result:rType rType eType"},
      {"DotcEx", "C", "n x:xType xType incx y:xType xType incy result:rType rType eType"},
      {"ScalEx", "S", "n alpha:aType aType x:xType xType incy eType"},
      {"RotEx", "S", "n x:xType xType incy y:xType xType incy c:sType s:sType sType eType"},
      {"RotmEx", "S", "n x:xType xType incy y:xType xType incy param:pType pType eType"},
  });
}

CASE(cublas_level_2_products) {
  try_routines({
      {"?gemv_v2", "S D C Z", "trans m n alpha A lda x incx beta y incy"},
      {"?gbmv_v2", "S D C Z", "trans m n kl ku alpha A lda x incx beta y incy"},
      {"?symv_v2", "S D C Z", "uplo n alpha A lda x incx beta y incy"},
      {"?hemv_v2", "C Z", "uplo n alpha A lda x incx beta y incy"},
      {"?sbmv_v2", "S D", "uplo n k alpha A lda x incx beta y incy"},
      {"?hbmv_v2", "C Z", "uplo n k alpha A lda x incx beta y incy"},
      {"?spmv_v2", "S D", "uplo n alpha A x incx beta y incy"},
      {"?hpmv_v2", "C Z", "uplo n alpha A x incx beta y incy"},
      {"?gemvBatched", "S D C Z", "trans m n alpha A[] lda x[] incx beta y[] incy batch"},
      {"?gemvBatched", "HSH TST", "trans m n alpha:real A[] lda x[] incx beta:real y[] incy batch"},
      {"?gemvBatched", "HSS TSS",
       "trans m n alpha:real A[] lda x[] incx beta:real y[]:real incy batch"},
      {"?gemvStridedBatched", "S D C Z",
       "trans m n alpha A lda strideA x incx strideB beta y incy strideC batch"},
      {"?gemvStridedBatched", "HSH TST",
       "trans m n alpha:real A lda strideA x incx strideB beta:real y incy strideC batch"},
      {"?gemvStridedBatched", "HSS TSS",
       "trans m n alpha:real A lda strideA x incx strideB beta:real y:real incy strideC batch"},
  });
}

CASE(cublas_level_2_triangles) {
  try_routines({
      {"?trmv_v2", "S D C Z", "uplo trans diag n A lda x incx"},
      {"?trsv_v2", "S D C Z", "uplo trans diag n A lda x incx"},
      {"?tbmv_v2", "S D C Z", "uplo trans diag n k A lda x incx"},
      {"?tbsv_v2", "S D C Z", "uplo trans diag n k A lda x incx"},
      {"?tpmv_v2", "S D C Z", "uplo trans diag n A x incx"},
      {"?tpsv_v2", "S D C Z", "uplo trans diag n A x incx"},
      {"?tpttr", "S D C Z", "uplo n P A lda"},
      {"?trttp", "S D C Z", "uplo n A lda P"},
  });
}

CASE(cublas_level_2_updates) {
  try_routines({
      {"?ger_v2", "S D", "m n alpha x incx y incy A lda"},
      {"?geru_v2", "C Z", "m n alpha x incx y incy A lda"},
      {"?gerc_v2", "C Z", "m n alpha x incx y incy A lda"},
      {"?syr_v2", "S D C Z", "uplo n alpha x incx A lda"},
      {"?her_v2", "C Z", "uplo n alpha:real x incx A lda"},
      {"?spr_v2", "S D", "uplo n alpha x incx A"},
      {"?hpr_v2", "C Z", "uplo n alpha:real x incx A"},
      {"?syr2_v2", "S D C Z", "uplo n alpha x incx y incy A lda"},
      {"?her2_v2", "C Z", "uplo n alpha x incx y incy A lda"},
      {"?spr2_v2", "S D", "uplo n alpha x incx y incy A"},
      {"?hpr2_v2", "C Z", "uplo n alpha x incx y incy A"},
  });
}

const std::string gemm = "trans transb m n k alpha A lda B ldb beta C ldc";
const std::string batched = "trans transb m n k alpha A[] lda B[] ldb beta C[] ldc batch";
const std::string strided =
    "trans transb m n k alpha A lda strideA B ldb strideB beta C ldc strideC batch";

CASE(cublas_gemm) {
  try_routines({
      {"?gemm_v2", "S D C Z", gemm},
      {"?gemm", "H", gemm},
      {"?gemm3m", "C Z", gemm},
      {"?gemmBatched", "S H D C Z", batched},
      {"?gemm3mBatched", "C", batched},
      {"?gemmStridedBatched", "S H D C Z", strided},
      {"?gemm3mStridedBatched", "C", strided},
  });
}

CASE(cublas_gemm_ex) {
  const std::string mixed =
      "trans transb m n k alpha A:aType aType lda B:aType aType ldb beta C:cType cType ldc";
  try_routines({
      {"?gemmEx", "S", mixed},
      {"?gemmEx", "C", mixed},
      {"?gemm3mEx", "C", mixed},
      {"GemmEx", "S",
       "trans transb m n k alpha:scale A:aType aType lda B:aType aType ldb beta:scale C:cType "
       "cType ldc compute algo"},
  });
}

CASE(cublas_batched_gemm_ex) {
  try_routines({
      {"GemmBatchedEx", "S",
       "trans transb m n k alpha:scale A[]:aType aType lda B[]:aType aType ldb beta:scale "
       "C[]:cType cType ldc batch compute algo"},
      {"GemmStridedBatchedEx", "S",
       "trans transb m n k alpha:scale A:aType aType lda strideA B:aType aType ldb strideB "
       "beta:scale C:cType cType ldc strideC batch compute algo"},
  });
}

CASE(cublas_level_3) {
  const std::string mixed_syrk = "uplo trans n k alpha A:aType aType lda beta C complex ldc";
  const std::string mixed_herk =
      "uplo trans n k alpha:real A:aType aType lda beta:real C complex ldc";
  try_routines({
      {"?symm_v2", "S D C Z", "side uplo m n alpha A lda B ldb beta C ldc"},
      {"?hemm_v2", "C Z", "side uplo m n alpha A lda B ldb beta C ldc"},
      {"?syrk_v2", "S D C Z", "uplo trans n k alpha A lda beta C ldc"},
      {"?herk_v2", "C Z", "uplo trans n k alpha:real A lda beta:real C ldc"},
      {"?syrkEx", "C", mixed_syrk},
      {"?syrk3mEx", "C", mixed_syrk},
      {"?herkEx", "C", mixed_herk},
      {"?herk3mEx", "C", mixed_herk},
      {"?syr2k_v2", "S D C Z", "uplo trans n k alpha A lda B ldb beta C ldc"},
      {"?her2k_v2", "C Z", "uplo trans n k alpha A lda B ldb beta:real C ldc"},
      {"?syrkx", "S D C Z", "uplo trans n k alpha A lda B ldb beta C ldc"},
      {"?herkx", "C Z", "uplo trans n k alpha A lda B ldb beta:real C ldc"},
      {"?trmm_v2", "S D C Z", "side uplo trans diag m n alpha A lda B ldb C ldc"},
      {"?trsm_v2", "S D C Z", "side uplo trans diag m n alpha A lda B ldb"},
      {"?trsmBatched", "S D C Z", "side uplo trans diag m n alpha A[] lda B[] ldb batch"},
      {"?geam", "S D C Z", "trans transb m n alpha A lda beta B ldb C ldc"},
      {"?dgmm", "S D C Z", "side m n A lda x incx C ldc"},
  });
}

}  // namespace conformance::cublas_routines
