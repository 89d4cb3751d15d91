// OpenCL C to bitcode for SPIR, and HIP to bitcode for an AMD GPU, with clang.
#include <clang/Basic/Cuda.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <map>

#include "engine/plugins.hpp"
#include "engine/toolchain.hpp"

namespace gpumock::engine {
namespace {

// The source and the headers that come with it lie in a folder that exists only in memory.
const std::string& embedded_folder = *new std::string("/<embedded>/");
const std::string& clang_headers = *new std::string(toolchain().clang_resource_folder + "/include");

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

// clang embeds no source for a function whose name comes from a macro. LLVM would take the mixture
// for broken, say so on standard error, and drop the lines of the whole program.
void embed_missing_sources(llvm::Module& module, llvm::vfs::FileSystem& files) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  std::map<const llvm::DIFile*, llvm::DIFile*> completed;
  for (llvm::DISubprogram* function : finder.subprograms()) {
    const llvm::DIFile* file = function->getFile();
    if (!file || file->getSource()) continue;
    llvm::DIFile*& whole = completed[file];
    if (!whole) {
      auto text = files.getBufferForFile(embedded_folder + file->getFilename());
      if (!text) text = files.getBufferForFile(file->getDirectory() + "/" + file->getFilename());
      const std::string source = (text ? (*text)->getBuffer().str() : "") + '\n';
      whole = llvm::DIFile::get(module.getContext(), file->getFilename(), file->getDirectory(),
                                file->getChecksum(), llvm::StringRef(source));
    }
    function->replaceOperandWith(0, whole);
  }
}

// clang's own actions for this also run LLVM's passes, which read options that the process shares.
class WriteBitcode : public clang::ASTFrontendAction {
 public:
  explicit WriteBitcode(ClangOutput& output) : output_(output) { context_.setOpaquePointers(true); }

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<OutsideWatcher>(output_.is_repeatable));
    generator_ = clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), "<source>", &compiler.getVirtualFileSystem(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context_);
    return std::unique_ptr<clang::ASTConsumer>(generator_);
  }

  void EndSourceFileAction() override {
    if (!generator_->GetModule() || getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    for (const llvm::GlobalVariable& variable : generator_->GetModule()->globals()) {
      if (!variable.hasInitializer()) continue;
      if (const llvm::Value* value = variable.getInitializer()->stripPointerCasts();
          value->hasName())
        output_.pointees[variable.getName().str()] = value->getName();
    }
    embed_missing_sources(*generator_->GetModule(), getCompilerInstance().getVirtualFileSystem());
    llvm::raw_string_ostream stream(output_.bitcode);
    llvm::WriteBitcodeToFile(*generator_->GetModule(), stream);
  }

  ClangOutput& output_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_of(const ClangSource& source) {
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  const auto embedded = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(embedded);
  // clang crashes on embedding an empty text.
  embedded->addFile(embedded_folder + source.name, 0,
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

std::vector<std::string> arguments_for(const ClangSource& source) {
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
                                        embedded_folder + source.name};
  arguments.insert(arguments.end(), source.arguments.begin(), source.arguments.end());
  return arguments;
}

// This clang takes a processor that it does not know for an older one with the same waves.
std::string with_known_processor(llvm::StringRef argument) {
  llvm::StringRef target = argument;
  if (!target.consume_front("--offload-arch=gfx") ||
      clang::StringToCudaArch(("gfx" + target.split(':').first).str()) != clang::CudaArch::UNKNOWN)
    return argument.str();
  return target.startswith("9") ? "--offload-arch=gfx90a" : "--offload-arch=gfx1030";
}

std::vector<std::string> driver_arguments_for(const ClangSource& source) {
  std::vector<std::string> arguments = {"/usr/bin/clang++",
                                        "-resource-dir=" + toolchain().clang_resource_folder,
                                        "--cuda-device-only",
                                        "-nogpulib",
                                        "-nogpuinc",
                                        "-isystem" + clang_headers + "/cuda_wrappers",
                                        "-fno-discard-value-names",
                                        "-gdwarf-5",
                                        "-gline-tables-only",
                                        "-gembed-source",
                                        "-fdebug-compilation-dir=/",
                                        "-ffile-prefix-map=" + embedded_folder + "=",
                                        "-I" + embedded_folder};
  for (const std::string& argument : source.arguments)
    arguments.push_back(with_known_processor(argument));
  arguments.insert(arguments.end(), {"-x", "hip", embedded_folder + source.name});
  return arguments;
}

using Words = llvm::ArrayRef<const char*>;

// `configure` gives the compiler its invocation, and returns whether it could.
ClangOutput run_clang(const ClangSource& source, const std::vector<std::string>& arguments,
                      llvm::function_ref<bool(clang::CompilerInstance&, Words)> configure) {
  ClangOutput output;
  std::string log;
  llvm::raw_string_ostream stream(log);
  // The generator's module must go before its context does.
  WriteBitcode action(output);
  clang::CompilerInstance compiler;
  compiler.createDiagnostics(
      new clang::TextDiagnosticPrinter(stream, new clang::DiagnosticOptions));
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  if (configure(compiler, words)) {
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

class Plugin final : public ClangPlugin {
 public:
  ClangOutput compile(const ClangSource& source) const override {
    return run_clang(source, arguments_for(source),
                     [](clang::CompilerInstance& compiler, Words words) {
                       return clang::CompilerInvocation::CreateFromArgs(
                           compiler.getInvocation(), words, compiler.getDiagnostics());
                     });
  }

  ClangOutput compile_hip(const ClangSource& source) const override {
    return run_clang(source, driver_arguments_for(source),
                     [](clang::CompilerInstance& compiler, Words words) {
                       std::shared_ptr invocation =
                           clang::createInvocation(words, {.Diags = &compiler.getDiagnostics()});
                       if (!invocation || compiler.getDiagnostics().hasErrorOccurred())
                         return false;
                       invocation->getFrontendOpts().DisableFree = false;
                       invocation->getDiagnosticOpts().ShowColors = false;
                       compiler.setInvocation(std::move(invocation));
                       return true;
                     });
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const ClangPlugin* gpumock_plugin() {
  static const Plugin plugin;
  return &plugin;
}

}  // namespace gpumock::engine
