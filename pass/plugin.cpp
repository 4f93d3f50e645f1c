// The entry point: reads the arguments and hooks instr into Clang's front end and optimiser.
#include "ast_consumer.h"
#include "feedback.h"
#include "hash.h"
#include "pipeline.h"
#include "unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

using namespace clang;

namespace instr {
namespace {

// A precompiled header, for one, must be saved without markers.
bool emitsCode(const CompilerInstance &compiler) {
  switch (compiler.getFrontendOpts().ProgramAction) {
  case frontend::EmitAssembly:
  case frontend::EmitBC:
  case frontend::EmitCodeGenOnly:
  case frontend::EmitLLVM:
  case frontend::EmitLLVMOnly:
  case frontend::EmitObj:
    return !compiler.getLangOpts().CUDAIsDevice && !compiler.getLangOpts().OpenMPIsTargetDevice;
  default:
    return false;
  }
}

bool fail(const CompilerInstance &compiler, llvm::Error error) {
  DiagnosticsEngine &engine = compiler.getDiagnostics();
  engine.Report(engine.getCustomDiagID(DiagnosticsEngine::Error, "instr: %0"))
      << toString(std::move(error));
  return false;
}

uint64_t hashMacros(const PreprocessorOptions &options) {
  uint64_t sum = 0; // In any order.
  for (const auto &[macro, undefined] : options.Macros)
    sum += Hash().add(macro).add(undefined).value();
  return sum;
}

void configure(CodeGenOptions &options, Unit &unit) {
  unit.optimising = options.OptimizationLevel > 0;
  // Source positions in the IR, without debug sections in the object.
  unit.ownsPositions = options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
  if (unit.ownsPositions)
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  // Dead writes name the variables that they are to.
  if (unit.options().deadWrites && !options.hasReducedDebugInfo())
    options.setDebugInfo(llvm::codegenoptions::LimitedDebugInfo);
  if (!unit.options().usePaths.empty() && unit.options().wants(Transform::Splitting))
    options.SplitMachineFunctions = true;
  // -save-temps leaves the optimiser to a second process, which has no AST and ignores plugins.
  if (!options.SaveTempsFilePrefix.empty())
    options.DisableLLVMPasses = false;
}

// -MD lists what __has_include has found. A folder is listed too, so that a new file is noticed.
void addDependencies(CompilerInstance &compiler, StringRef source, const Options &options,
                     const Feedback &feedback) {
  PPCallbacks *listeners = compiler.getPreprocessor().getPPCallbacks();
  if (!listeners)
    return;
  // Clang takes the first dependency for the source, and gives it no rule under -MP.
  if (const OptionalFileEntryRef entry = compiler.getFileManager().getOptionalFileRef(source))
    listeners->HasInclude({}, source, /*IsAngled=*/false, entry, SrcMgr::C_User);
  SmallVector<StringRef> paths(feedback.files());
  llvm::append_range(paths, options.usePaths);
  // ccache, which sets this variable, ignores folders and so would miss a new file in one. It does
  // not trust a list that holds a device.
  if (getenv("CCACHE_DISABLE") && llvm::any_of(options.usePaths, [](const std::string &path) {
        return llvm::sys::fs::is_directory(path);
      }))
    paths.push_back("/dev/null");
  for (StringRef path : paths) {
    path = path.size() > 1 ? path.rtrim('/') : path;
    listeners->HasInclude({}, path, /*IsAngled=*/false,
                          compiler.getFileManager().getVirtualFileRef(path, 0, 0), SrcMgr::C_User);
  }
}

class Action : public PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &compiler,
                 const std::vector<std::string> &arguments) override {
    llvm::Expected<Options> parsed = Options::parse(arguments);
    if (!parsed)
      return fail(compiler, parsed.takeError());
    options = std::move(*parsed);
    if (!emitsCode(compiler))
      return false;
    if (const llvm::Triple &target = compiler.getTarget().getTriple();
        !options.createFolder.empty() && !(target.isX86() && target.isOSLinux()))
      return fail(compiler, llvm::createStringError(llvm::inconvertibleErrorCode(),
                                                    "there is no runtime for " + target.str()));
    llvm::Expected<std::shared_ptr<Feedback>> opened = Feedback::open(options);
    if (!opened)
      return fail(compiler, opened.takeError());
    feedback = std::move(*opened);
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    auto unit = std::make_shared<Unit>(options, file, hashMacros(compiler.getPreprocessorOpts()));
    configure(compiler.getCodeGenOpts(), *unit);
    // Counters keep a loop from being vectorised, whatever its pragma says.
    if (!options.createFolder.empty())
      compiler.getDiagnostics().setSeverityForGroup(diag::Flavor::WarningOrError, "pass-failed",
                                                    diag::Severity::Ignored);
    if (feedback)
      addDependencies(compiler, file, options, *feedback);
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [pipeline = Pipeline(unit, feedback)](llvm::PassBuilder &builder) {
          pipeline.addTo(builder);
        });
    return makeMarkingConsumer({unit, &unit->source()});
  }

private:
  Options options;
  std::shared_ptr<Feedback> feedback;
};

const FrontendPluginRegistry::Add<Action> registration("instr", "feedback-directed optimisation");

} // namespace
} // namespace instr
