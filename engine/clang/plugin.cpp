// OpenCL C to bitcode for SPIR, with clang.
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "engine/plugins.hpp"

namespace gpumock::engine {
namespace {

// The source and the headers that come with it lie in a folder that exists only in memory.
const std::string& embedded_folder = *new std::string("/<embedded>/");
constexpr const char* source_name = "<source>";
constexpr const char* clang_headers = GPUMOCK_CLANG_RESOURCE_DIR "/include";

class OutsideWatcher : public clang::PPCallbacks {
 public:
  explicit OutsideWatcher(bool& is_repeatable) : is_repeatable_(is_repeatable) {}

  void InclusionDirective(clang::SourceLocation /*hash*/, const clang::Token& /*word*/,
                          llvm::StringRef /*name*/, bool /*is_angled*/,
                          clang::CharSourceRange /*range*/,
                          llvm::Optional<clang::FileEntryRef> file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*imported*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/) override {
    if (!file ||
        !(file->getName().startswith(embedded_folder) || file->getName().startswith(clang_headers)))
      is_repeatable_ = false;
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const llvm::StringRef word = name.getIdentifierInfo()->getName();
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        (word.startswith("__TIME") || word == "__DATE__" || word.startswith("__has_include")))
      is_repeatable_ = false;
  }

 private:
  bool& is_repeatable_;
};

// clang's own actions for this also run LLVM's passes, which read options that the process shares.
class WriteBitcode : public clang::ASTFrontendAction {
 public:
  explicit WriteBitcode(ClangPlugin::Output& output) : output_(output) {
    context_.setOpaquePointers(true);
  }

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<OutsideWatcher>(output_.is_repeatable));
    generator_ = clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), source_name, &compiler.getVirtualFileSystem(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context_);
    return std::unique_ptr<clang::ASTConsumer>(generator_);
  }

  void EndSourceFileAction() override {
    if (!generator_->GetModule() || getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    llvm::raw_string_ostream stream(output_.bitcode);
    llvm::WriteBitcodeToFile(*generator_->GetModule(), stream);
  }

  ClangPlugin::Output& output_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_of(const OpenClSource& source) {
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  const auto embedded = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(embedded);
  // clang crashes on embedding an empty text.
  embedded->addFile(embedded_folder + source_name, 0,
                    llvm::MemoryBuffer::getMemBufferCopy(source.text + '\n'));
  // Of several headers with one name, the first counts.
  for (const auto& [name, text] : source.headers) {
    const std::filesystem::path path =
        (std::filesystem::path(embedded_folder) / name).lexically_normal();
    if (path.has_filename())
      embedded->addFile(path.native(), 0, llvm::MemoryBuffer::getMemBuffer(text));
  }
  return files;
}

std::vector<std::string> arguments_for(const OpenClSource& source) {
  // With no optimisation, clang would leave out the bodies of inline functions.
  std::vector<std::string> arguments = {"-triple",
                                        "spir64-unknown-unknown",
                                        "-x",
                                        "cl",
                                        "-O1",
                                        "-relaxed-aliasing",
                                        "-disable-lifetime-markers",
                                        "-ffp-contract=on",
                                        "-fpreserve-vec3-type",
                                        "-fno-strict-float-cast-overflow",
                                        "-fgnuc-version=4.2.1",
                                        "-finclude-default-header",
                                        "-fdeclare-opencl-builtins",
                                        "-disable-pragma-debug-crash",
                                        "-ferror-limit",
                                        "20",
                                        "-debug-info-kind=line-tables-only",
                                        "-gembed-source",
                                        "-fdebug-compilation-dir=/",
                                        "-fdebug-prefix-map=" + embedded_folder + "=",
                                        "-fmacro-prefix-map=" + embedded_folder + "=",
                                        "-nostdsysteminc",
                                        "-nobuiltininc",
                                        "-internal-isystem",
                                        clang_headers,
                                        "-I",
                                        embedded_folder,
                                        embedded_folder + source_name};
  arguments.insert(arguments.end(), source.arguments.begin(), source.arguments.end());
  return arguments;
}

class Plugin final : public ClangPlugin {
 public:
  Output compile(const OpenClSource& source) const override {
    Output output;
    std::string log;
    llvm::raw_string_ostream stream(log);
    // The generator's module must go before its context does.
    WriteBitcode action(output);
    clang::CompilerInstance compiler;
    compiler.createDiagnostics(
        new clang::TextDiagnosticPrinter(stream, new clang::DiagnosticOptions));
    const std::vector<std::string> arguments = arguments_for(source);
    std::vector<const char*> words;
    words.reserve(arguments.size());
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    if (clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), words,
                                                  compiler.getDiagnostics())) {
      compiler.createDiagnostics(
          new clang::TextDiagnosticPrinter(stream, &compiler.getDiagnosticOpts()));
      compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
      compiler.createFileManager(files_of(source));
      compiler.ExecuteAction(action);
    }
    for (llvm::StringRef rest = log; !rest.empty();) {
      const auto [before, after] = rest.split(embedded_folder);
      output.log += before;
      rest = after;
    }
    return output;
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const ClangPlugin* gpumock_plugin() {
  static const Plugin plugin;
  return &plugin;
}

}  // namespace gpumock::engine
