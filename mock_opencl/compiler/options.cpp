#include "mock_opencl/compiler/options.hpp"

#include <optional>

#include "mock_opencl/compiler/text.hpp"

namespace gpumock::opencl::compiler {
namespace {

struct Flag {
  std::string_view name;
  std::optional<Step> only_for;
  bool Options::*effect = nullptr;  // null if it only allows what gpumock does not do
};

constexpr std::optional<Step> either_step;

constexpr Flag standard_flags[] = {
    {"-cl-single-precision-constant", Step::compile, &Options::single_precision_constants},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Step::compile},
    {"-cl-opt-disable", Step::compile},
    {"-cl-strict-aliasing", Step::compile},
    {"-cl-uniform-work-group-size", Step::compile, &Options::uniform_work_groups},
    {"-cl-mad-enable", Step::compile},
    {"-cl-kernel-arg-info", Step::compile, &Options::argument_info},
    {"-w", Step::compile, &Options::no_warnings},
    {"-Werror", Step::compile, &Options::warnings_are_errors},
    {"-g", either_step},
    {"-cl-denorms-are-zero", either_step},
    {"-cl-no-signed-zeros", either_step},
    {"-cl-no-signed-zeroes", either_step},  // as OpenCL 1.2 spells it for the linker
    {"-cl-unsafe-math-optimizations", either_step},
    {"-cl-finite-math-only", either_step},
    {"-cl-fast-relaxed-math", either_step, &Options::fast_relaxed_math},
    {"-cl-no-subgroup-ifp", either_step},
    {"-create-library", Step::link, &Options::create_library},
    {"-enable-link-options", Step::link, &Options::enable_link_options},
};

constexpr unsigned known_language_versions[] = {100, 110, 120, 200, 300, 310};

bool is_vendor_option(std::string_view word) {
  constexpr std::string_view names[] = {
      "-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-gline-tables-only"};
  constexpr std::string_view prefixes[] = {"-cl-nv-",  "-nv-",     "-cl-intel-", "-ze-",
                                           "-cl-amd-", "-cl-arm-", "-cl-qcom-",  "-qcom-",
                                           "-fbin-",   "-fno-bin-"};
  return contains(names, word) ||
         std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](std::string_view prefix) { return word.starts_with(prefix); });
}

// The length of the 'a' or '\n' that `text` starts with, or 0.
std::size_t character_literal_length(std::string_view text) {
  const std::size_t length = text.starts_with("'\\") ? 4 : 3;
  return text.size() >= length && text[0] == '\'' && text[length - 1] == '\'' ? length : 0;
}

// Splits as a shell does: quotes group and are dropped, and a backslash protects a quote, a space
// or itself. The quotes of a character literal stay. Returns nothing if a quote is left open.
std::optional<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    std::string& word = words.back();
    const bool in_value = quote == 0 && contains(word, '=');
    if (const auto length = in_value ? character_literal_length(text.substr(i)) : 0) {
      word += text.substr(i, length);
      i += length - 1;
    } else if (c == '\\' && i + 1 < text.size() &&
               contains(std::string_view{"\"' \\"}, text[i + 1])) {
      word += text[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      word += c;
    }
  }
  if (quote != 0) return std::nullopt;
  return words;
}

class OptionParser {
 public:
  OptionParser(std::vector<std::string> words, Step step) : words_{std::move(words)}, step_{step} {}

  Options parse() {
    while (next_ < words_.size() && options_.error.empty()) parse_option(words_[next_++]);
    if (options_.enable_link_options && !options_.create_library) {
      reject("-enable-link-options", "it needs -create-library");
    }
    return options_;
  }

 private:
  void parse_option(const std::string& word) {
    for (const Flag& flag : standard_flags) {
      if (flag.name != word) continue;
      if (flag.only_for) require_step(*flag.only_for, word);
      if (flag.effect != nullptr) options_.*flag.effect = true;
      return;
    }
    if (word.starts_with("-D")) {
      parse_macro(word);
    } else if (word.starts_with("-I")) {
      options_.include_folders.push_back(value_of(word));
    } else if (word.starts_with("-cl-std=")) {
      parse_language_version(word);
    } else if (is_vendor_option(word)) {
      skip_number();  // as in "-cl-nv-maxrregcount 32"
    } else if (!word.empty()) {
      reject(word, "it is not an OpenCL option");
    }
  }

  void parse_macro(const std::string& word) {
    const std::string macro = value_of(word);
    const std::string name = macro.substr(0, macro.find_first_of("=("));
    if (name.empty() || is_digit(name[0]) ||
        !std::all_of(name.begin(), name.end(), is_word_character)) {
      reject("-D " + macro, "it does not start with a macro name");
    }
    options_.macros.push_back(macro);
  }

  void parse_language_version(const std::string& word) {
    require_step(Step::compile, word);
    for (const unsigned version : known_language_versions) {
      if (word != "-cl-std=CL" + language_version_name(version)) continue;
      options_.language_version = version;
      return;
    }
    reject(word, "it names no version of OpenCL C");
  }

  // What follows -D or -I, in the same word or the next.
  std::string value_of(const std::string& word) {
    require_step(Step::compile, word);
    std::string value = word.substr(2);
    if (value.empty() && next_ < words_.size()) value = words_[next_++];
    if (value.empty()) reject(word, "it needs a value");
    return value;
  }

  void skip_number() {
    if (next_ == words_.size()) return;
    if (std::all_of(words_[next_].begin(), words_[next_].end(), is_digit)) ++next_;
  }

  void require_step(Step step, std::string_view option) {
    if (step == step_) return;
    reject(option, step == Step::link ? "only clLinkProgram takes it" : "it is not a link option");
  }

  void reject(std::string_view option, std::string_view reason) {
    if (options_.error.empty()) options_.error = concat("invalid option '", option, "': ", reason);
  }

  std::vector<std::string> words_;
  Step step_;
  std::size_t next_ = 0;
  Options options_;
};

}  // namespace

Options parse_options(std::string_view text, Step step) {
  auto words = split_words(text);
  if (!words) return {.error = concat("a quote is not closed in the options: ", text)};
  return OptionParser{std::move(*words), step}.parse();
}

std::string language_version_name(unsigned version) {
  return concat(std::to_string(version / 100), ".", std::to_string(version / 10 % 10));
}

}  // namespace gpumock::opencl::compiler
