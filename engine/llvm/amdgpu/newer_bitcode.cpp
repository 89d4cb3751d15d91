#include "engine/llvm/amdgpu/newer_bitcode.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Bitstream/BitstreamWriter.h>
#include <llvm/Config/llvm-config.h>

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

// The last whose changes to the format are known here.
constexpr unsigned newest_known_llvm = 22;

// Numbers that later versions have given out.
constexpr unsigned range_attribute = 7;
constexpr unsigned constant_gep_with_range = 31;
constexpr unsigned constant_gep_with_flags = 32;
constexpr unsigned first_debug_record = 61;
constexpr unsigned last_debug_record = 65;
constexpr unsigned wrapping_increment = 15;
constexpr unsigned wrapping_decrement = 16;

constexpr StringLiteral plain_layout = "e-p3:32:32-p5:32:32-i64:64-A5-G1";
// These have other parameters now, and are dropped under their new names, which are as long.
constexpr std::pair<StringLiteral, StringLiteral> renamed_intrinsics[] = {
    {"llvm.lifetime.", "llvm.dropped.."},
    {"llvm.dbg.declare", "llvm.dropped.dcl"},
    {"llvm.dbg.value", "llvm.dropped.v"},
    {"llvm.dbg.assign", "llvm.dropped.as"},
    {"llvm.dbg.label", "llvm.dropped.l"}};

[[noreturn]] void refuse_bitcode(const std::string& why) {
  throw Unrunnable{"its bitcode is damaged: " + why};
}

template <typename T>
T or_refuse(Expected<T> value) {
  if (!value) refuse_bitcode(toString(value.takeError()));
  return std::move(*value);
}

void or_refuse(Error error) {
  if (error) refuse_bitcode(toString(std::move(error)));
}

struct Record {
  unsigned code = 0;
  SmallVector<std::uint64_t, 16> values;
  StringRef blob;

  std::uint64_t& at(std::size_t index) {
    if (index >= values.size()) refuse_bitcode("a record is cut off");
    return values[index];
  }
  void keep_first(std::size_t count) { values.resize(std::min(values.size(), count)); }
  void clear(std::initializer_list<std::size_t> indices) {
    for (const std::size_t index : indices) at(index) = 0;
  }
  // Where what follows a range of so many bits begins.
  std::size_t after_range(std::size_t index, std::uint64_t bits) {
    return bits <= 64 ? index + 2 : index + 1 + (at(index) & UINT32_MAX) + (at(index) >> 32);
  }
};

// It has two numbers, and then a kind and its values for each attribute.
void keep_known_attributes(Record& group) {
  SmallVector<std::uint64_t, 16> kept{group.at(0), group.at(1)};
  for (std::size_t first = 2, end = 0; first < group.values.size(); first = end) {
    const std::uint64_t kind = group.at(first);
    const bool is_text = kind == 3 || kind == 4;
    end = first + (is_text ? 1 : 2);
    if (is_text) {
      for (std::uint64_t texts = kind - 2; texts > 0; ++end) texts -= group.at(end) == 0 ? 1 : 0;
    } else if (kind < range_attribute) {
      end += kind == 1 || kind == 6 ? 1 : 0;
    } else {
      std::uint64_t ranges = kind == range_attribute ? 1 : group.at(end++);
      for (const std::uint64_t bits = group.at(end++); ranges > 0; --ranges) {
        end = group.after_range(end, bits);
        group.at(end - 1);
      }
    }
    group.at(end - 1);
    if (is_text || (kind < range_attribute && group.at(first + 1) <= bitc::ATTR_KIND_BYREF))
      kept.append(group.values.begin() + first, group.values.begin() + end);
  }
  // A group may not be empty.
  if (kept.size() == 2) kept.append({3, '_', 0});
  group.values = std::move(kept);
}

void rewrite_constant(Record& record) {
  if (record.code != constant_gep_with_range && record.code != constant_gep_with_flags) return;
  const std::size_t operands =
      record.code == constant_gep_with_range ? record.after_range(3, record.at(2)) : 2;
  record.at(operands);
  record.values.erase(record.values.begin() + 1, record.values.begin() + operands);
  record.code = bitc::CST_CODE_CE_GEP;
}

bool rewrite_instruction(Record& record) {
  if (record.code == bitc::FUNC_CODE_INST_CAST || record.code == bitc::FUNC_CODE_INST_CMP2) {
    // Flags come last. The first operand has its type with it if it is defined further on.
    record.keep_first(static_cast<std::int32_t>(record.at(0)) <= 0 ? 4 : 3);
  } else if (record.code == bitc::FUNC_CODE_INST_ATOMICRMW) {
    std::uint64_t& operation = record.at(record.values.size() - 5);
    if (operation == wrapping_increment || operation == wrapping_decrement) {
      operation = operation == wrapping_increment ? bitc::RMW_ADD : bitc::RMW_SUB;
      record.values.back() = log2_of_wrapping_alignment + 1;
    }
  }
  return record.code < first_debug_record || record.code > last_debug_record;
}

// A node that is not wanted becomes an empty one, so that the others keep their numbers.
bool rewrite_metadata(Record& record) {
  switch (record.code) {
    case bitc::METADATA_INDEX_OFFSET:
    case bitc::METADATA_INDEX:
    case bitc::METADATA_GLOBAL_DECL_ATTACHMENT:
      return false;
    case bitc::METADATA_LOCATION:
      record.keep_first(6);
      return true;
    case bitc::METADATA_COMPILE_UNIT:
      // Its lists of types, variables, imports and macros.
      record.clear({9, 10, 12, 13, 15});
      record.at(1) = dwarf::DW_LANG_C_plus_plus;
      record.keep_first(16);
      return true;
    case bitc::METADATA_SUBPROGRAM:
      // Its scope, types, template parameters, declaration and variables.
      record.clear({1, 6, 8, 13, 14, 15, 17});
      record.keep_first(18);
      return true;
    case bitc::METADATA_VALUE:
    case bitc::METADATA_NODE:
    case bitc::METADATA_NAME:
    case bitc::METADATA_DISTINCT_NODE:
    case bitc::METADATA_KIND:
    case bitc::METADATA_NAMED_NODE:
    case bitc::METADATA_FILE:
    case bitc::METADATA_LEXICAL_BLOCK:
    case bitc::METADATA_LEXICAL_BLOCK_FILE:
    case bitc::METADATA_STRINGS:
      return true;
    default:
      record = {bitc::METADATA_NODE};
      return true;
  }
}

// Returns whether it stays.
bool rewrite(unsigned block, Record& record) {
  switch (block) {
    case bitc::MODULE_BLOCK_ID:
      if (record.code == bitc::MODULE_CODE_DATALAYOUT)
        record.values.assign(plain_layout.begin(), plain_layout.end());
      return record.code != bitc::MODULE_CODE_VSTOFFSET;
    case bitc::PARAMATTR_GROUP_BLOCK_ID:
      keep_known_attributes(record);
      return true;
    case bitc::CONSTANTS_BLOCK_ID:
      rewrite_constant(record);
      return true;
    case bitc::FUNCTION_BLOCK_ID:
      return rewrite_instruction(record);
    case bitc::METADATA_BLOCK_ID:
      return rewrite_metadata(record);
    case bitc::METADATA_ATTACHMENT_ID:
      // That of an instruction has its number before the pairs.
      return record.values.size() % 2 == 0;
    default:
      return true;
  }
}

class Rewriter {
 public:
  explicit Rewriter(StringRef bitcode) : in_(bitcode), out_(bytes_) {}

  std::string rewrite_file() {
    out_.Emit(or_refuse(in_.Read(32)), 32);
    while (!in_.AtEndOfStream()) {
      const BitstreamEntry entry = or_refuse(in_.advance());
      if (entry.Kind != BitstreamEntry::SubBlock) refuse_bitcode("it has more than blocks");
      copy_block(entry.ID, std::nullopt, 0);
    }
    return {bytes_.begin(), bytes_.end()};
  }

 private:
  static constexpr unsigned deepest_block = 8;
  static constexpr unsigned abbreviation_bits = 4;

  // Offsets into the file would be wrong, and the reader does without them.
  static bool is_dropped(unsigned block, std::optional<unsigned> parent) {
    return block == bitc::SYMTAB_BLOCK_ID || block == bitc::USELIST_BLOCK_ID ||
           (block == bitc::VALUE_SYMTAB_BLOCK_ID && parent == bitc::MODULE_BLOCK_ID);
  }

  void copy_block(unsigned block, std::optional<unsigned> parent, unsigned depth) {
    if (depth > deepest_block) refuse_bitcode("its blocks lie too deep");
    if (is_dropped(block, parent)) return or_refuse(in_.SkipBlock());
    if (block == bitc::BLOCKINFO_BLOCK_ID) {
      abbreviations_ = or_refuse(in_.ReadBlockInfoBlock()).value_or(BitstreamBlockInfo());
      return in_.setBlockInfo(&abbreviations_);
    }
    or_refuse(in_.EnterSubBlock(block));
    out_.EnterSubblock(block, abbreviation_bits);
    for (BitstreamEntry entry{};
         (entry = or_refuse(in_.advance())).Kind != BitstreamEntry::EndBlock;) {
      if (entry.Kind == BitstreamEntry::Error) refuse_bitcode("a block is cut off");
      if (entry.Kind == BitstreamEntry::SubBlock) {
        copy_block(entry.ID, block, depth + 1);
        continue;
      }
      Record record;
      record.code = or_refuse(in_.readRecord(entry.ID, record.values, &record.blob));
      if (rewrite(block, record)) write(block, record);
    }
    out_.ExitBlock();
  }

  void write(unsigned block, Record& record) {
    if (!record.blob.data()) return out_.EmitRecord(record.code, record.values);
    std::string blob = record.blob.str();
    for (const auto& [name, other] : renamed_intrinsics) {
      for (std::size_t at = 0; block == bitc::STRTAB_BLOCK_ID &&
                               (at = blob.find(name.data(), at)) != std::string::npos;)
        blob.replace(at, name.size(), other.data());
    }
    auto form = std::make_shared<BitCodeAbbrev>();
    form->Add(BitCodeAbbrevOp(record.code));
    for (std::size_t index = 0; index < record.values.size(); ++index)
      form->Add(BitCodeAbbrevOp(BitCodeAbbrevOp::VBR, 6));
    form->Add(BitCodeAbbrevOp(BitCodeAbbrevOp::Blob));
    record.values.insert(record.values.begin(), record.code);
    out_.EmitRecordWithBlob(out_.EmitAbbrev(std::move(form)), record.values, blob);
  }

  BitstreamCursor in_;
  BitstreamBlockInfo abbreviations_;
  SmallVector<char, 0> bytes_;
  BitstreamWriter out_;
};

}  // namespace

std::string readable_bitcode(std::string_view bitcode) {
  const std::string producer = or_refuse(getBitcodeProducerString(MemoryBufferRef(bitcode, "")));
  unsigned major = 0;
  StringRef(producer).drop_until(isDigit).consumeInteger(10, major);
  if (major <= LLVM_VERSION_MAJOR) return std::string(bitcode);
  if (major > newest_known_llvm)
    throw Unrunnable{fmt::format("its bitcode is of LLVM {}, and gpumock reads that of {} at most",
                                 major, newest_known_llvm)};
  return Rewriter(bitcode).rewrite_file();
}

}  // namespace gpumock::engine::ir::amdgpu
