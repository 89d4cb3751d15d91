#include "core/config/setting.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_quoted_bytes = 100;

// The parser's message without its own name and position, and with a hint for the usual slips.
std::string explain_syntax_error(std::string_view message, const std::string& token) {
  message.remove_prefix(message.find("] ") + 2);
  if (message.starts_with("parse error")) message.remove_prefix(message.find(": ") + 2);
  const auto has = [&](std::string_view part) { return message.find(part) != message.npos; };
  const char* hint = "";
  if (has("unexpected '}'; expected string") || has("unexpected ']'; expected '['")) {
    hint = " (JSON allows no comma after the last item)";
  } else if (has("invalid literal") && token.ends_with('#')) {
    hint = " (a comment begins with //)";
  } else if (has("invalid literal") && (token.ends_with('\'') || token.ends_with('\xE2'))) {
    hint = " (quotes must be plain double ones)";
  } else if (has("ill-formed UTF-8")) {
    hint = " (save the file as UTF-8)";
  }
  return printable(message, 2 * max_quoted_bytes) + hint;
}

std::string whole_numbers(std::int64_t least, std::uint64_t most) {
  const std::string from = fmt::format("a whole number from {}", least);
  return most == UINT64_MAX ? from : fmt::format("{} to {}", from, most);
}

}  // namespace

class Setting::Builder : public nlohmann::json_sax<nlohmann::json> {
 public:
  Builder(std::string_view json, const std::string& file, std::size_t most_values)
      : json_(json),
        file_(std::make_shared<std::string>(file)),
        most_values_(most_values),
        input_(std::string(json)) {}

  Setting build() {
    nlohmann::json::sax_parse(input_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return add(Type::other, 0, "null"); }
  bool boolean(bool value) override {
    return add(Type::boolean, value ? 1 : 0, value ? "true" : "false");
  }
  bool number_integer(number_integer_t negative) override {
    return add(Type::negative, 0 - static_cast<std::uint64_t>(negative), std::to_string(negative));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add(Type::number, value, std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return add(Type::other, 0, text);
  }
  bool string(string_t& value) override { return add(Type::string, 0, value); }
  bool binary(binary_t& /*value*/) override { return add(Type::other); }
  bool start_object(std::size_t /*size*/) override { return open(Type::object); }
  bool start_array(std::size_t /*size*/) override { return open(Type::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& key) override {
    if (!keys_.back().insert(key).second) {
      refuse(fmt::format("key \"{}\" is given twice; the first is on line {}",
                         printable(key, max_quoted_bytes), open_.back()->at(key).line_));
    }
    key_ = key;
    key_line_ = current_line();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& token,
                   const nlohmann::json::exception& error) override {
    refuse(explain_syntax_error(error.what(), token));
  }

 private:
  static constexpr std::size_t max_depth = 16;

  std::size_t current_line() {
    const auto consumed =
        static_cast<std::size_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    // The last character is left out, since a number ends only when the next one has been read.
    for (; counted_ + 1 < consumed; ++counted_) line_ += json_[counted_] == '\n' ? 1 : 0;
    return line_;
  }

  [[noreturn]] void refuse(std::string_view why) {
    throw InputError(fmt::format("{}:{}: {}", *file_, current_line(), why));
  }

  bool add(Type type, std::uint64_t number = 0, const std::string& text = {}) {
    if (++values_ > most_values_) refuse(fmt::format("more than {} values", most_values_));
    Setting* parent = open_.empty() ? nullptr : open_.back();
    last_ = parent ? &parent->children_.emplace_back() : &root_;
    last_->type_ = type;
    last_->file_ = file_;
    last_->line_ = parent && !parent->is_array() ? key_line_ : current_line();
    last_->key_ = parent && parent->is_array() ? parent->key_.substr(0, max_quoted_bytes) : key_;
    last_->number_ = number;
    last_->text_ = text;
    return true;
  }

  bool open(Type type) {
    if (open_.size() == max_depth) refuse(fmt::format("nested more than {} deep", max_depth));
    add(type);
    open_.push_back(last_);
    keys_.emplace_back();
    return true;
  }

  bool close() {
    open_.pop_back();
    keys_.pop_back();
    return true;
  }

  std::string_view json_;
  std::shared_ptr<const std::string> file_;
  std::size_t most_values_;
  std::istringstream input_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  std::size_t values_ = 0;
  std::string key_;
  std::size_t key_line_ = 0;
  Setting root_;
  Setting* last_ = nullptr;
  std::vector<Setting*> open_;
  std::vector<std::set<std::string>> keys_;  // of each that is open
};

Setting Setting::parse(std::string_view json, const std::string& file, std::size_t most_values) {
  return Builder(json, file, most_values).build();
}

void Setting::refuse(std::string_view why) const {
  throw InputError(fmt::format("{}:{}: {}", *file_, line_, why));
}

void Setting::expect(Type type, std::string_view description) const {
  if (type_ == type) return;
  std::string found = printable(text_, max_quoted_bytes);
  if (type_ == Type::string) found = fmt::format("the string \"{}\"", found);
  if (type_ == Type::array) found = "a list";
  if (type_ == Type::object) found = "an object";
  refuse(fmt::format("{} must be {}, but is {}", key_.empty() ? "a profile" : key_, description,
                     found));
}

bool Setting::as_bool() const {
  expect(Type::boolean, "true or false");
  return number_ != 0;
}

std::uint64_t Setting::as_unsigned(std::uint64_t least, std::uint64_t most) const {
  if (type_ != Type::number)
    expect(Type::number, whole_numbers(static_cast<std::int64_t>(least), most));
  if (number_ < least || number_ > most) {
    refuse(fmt::format("{} is {}, but must be from {} to {}", key_, number_, least, most));
  }
  return number_;
}

int Setting::as_int(int least) const {
  const bool is_allowed_negative =
      type_ == Type::negative && least < 0 && number_ <= 0U - static_cast<unsigned>(least);
  if (is_allowed_negative) return static_cast<int>(0 - number_);
  if (type_ != Type::number) expect(Type::number, whole_numbers(least, INT32_MAX));
  return static_cast<int>(as_unsigned(std::max(least, 0), INT32_MAX));
}

void Setting::adopt(const Setting& member) {
  std::erase_if(children_, [&](const Setting& own) { return own.key_ == member.key_; });
  children_.push_back(member);
}

const std::string& Setting::as_string() const {
  expect(Type::string, "a string");
  return text_;
}

const std::vector<Setting>& Setting::items() const {
  expect(Type::array, "a list");
  return children_;
}

const std::vector<Setting>& Setting::members() const {
  expect(Type::object, "an object");
  return children_;
}

const Setting* Setting::find(std::string_view key) const {
  const auto found = std::ranges::find(members(), key, &Setting::key_);
  return found == children_.end() ? nullptr : &*found;
}

const Setting& Setting::at(std::string_view key) const {
  const Setting* found = find(key);
  if (!found) refuse(fmt::format("\"{}\" is missing", key));
  return *found;
}

void Setting::allow_only(const std::vector<std::string>& keys) const {
  for (const Setting& member : members()) {
    if (std::ranges::find(keys, member.key_) == keys.end()) {
      member.refuse(unknown_name("key", member.key_, keys));
    }
  }
}

Setting Setting::overridden_by(const Setting& overrides) const {
  if (type_ != Type::object || overrides.type_ != Type::object) return overrides;
  Setting merged = overrides;
  for (const Setting& inherited : children_) {
    const auto own = std::ranges::find(merged.children_, inherited.key_, &Setting::key_);
    if (own == merged.children_.end()) {
      merged.children_.push_back(inherited);
    } else {
      *own = inherited.overridden_by(*own);
    }
  }
  return merged;
}

}  // namespace gpumock::core
