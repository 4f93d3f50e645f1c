// The entry point: reads the arguments and hooks instr into Clang's front end and optimiser.
#include "abi/remarks.h"
#include "ast/consumer.h"
#include "link/code_generator_hook.h"
#include "match/profile_lookup.h"
#include "plugin/ir_input.h"
#include "plugin/pipeline.h"
#include "support/compilation.h"
#include "support/hash.h"
#include "transform/fast_path_table.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

using namespace clang;

namespace instr {
namespace {

// Only compilations that generate host code are marked. A precompiled header, for example, must be
// saved without markers.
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
  uint64_t sum = 0; // A sum, so that the order of the options does not matter.
  for (const auto &[macro, undefined] : options.Macros)
    sum += Hash().add(macro).add(undefined).value();
  return sum;
}

// The replacements that Clang makes in the paths of debug information.
std::vector<PrefixMapping> prefixMappingsOf(const CodeGenOptions &options) {
  std::vector<PrefixMapping> mappings;
  if (SmallString<256> folder; !options.DebugCompilationDir.empty() &&
                               !llvm::sys::fs::current_path(folder) &&
                               !(llvm::sys::path::is_absolute(options.DebugCompilationDir) &&
                                 llvm::sys::fs::equivalent(folder, options.DebugCompilationDir)))
    mappings.emplace_back(folder.str(), options.DebugCompilationDir);
  llvm::append_range(mappings, options.DebugPrefixMap);
  return mappings;
}

// Turns off the warnings that instr's own changes could draw from a build that is otherwise silent.
void silenceSideEffects(DiagnosticsEngine &engine, const Options &options) {
  const auto ignore = [&](StringRef group) {
    engine.setSeverityForGroup(diag::Flavor::WarningOrError, group, diag::Severity::Ignored);
  };
  // A counter, a test for a hot value or a count of zero can keep a loop from being transformed as
  // its pragma asks.
  ignore("pass-failed");
  // The frames of a training build say nothing about those of the real program.
  if (!options.createFolder.empty())
    ignore("frame-larger-than");
}

// Whether the link would make the same code of this compilation's IR as the compilation does. These
// options act after the point at which the IR is taken, and are not recorded in it.
bool canEmbedIr(const CompilerInstance &compiler) {
  const CodeGenOptions &options = compiler.getCodeGenOpts();
  return compiler.getFrontendOpts().ProgramAction == frontend::EmitObj &&
         compiler.getTarget().getTriple().isOSBinFormatELF() && options.OptimizationLevel >= 2 &&
         !options.PrepareForLTO && compiler.getLangOpts().Sanitize.empty() &&
         !options.hasSanitizeCoverage() && !options.hasSanitizeBinaryMetadata() &&
         !options.EmulatedTLS && options.SplitDwarfFile.empty() &&
         !options.XRayInstrumentFunctions && !options.StackSizeSection &&
         !options.hasProfileIRInstr() && !options.hasProfileClangInstr() &&
         options.CoverageDataFile.empty() && options.MemoryProfileOutput.empty() &&
         llvm::all_of(options.PassPlugins,
                      [](StringRef path) { return path.ends_with("instr.so"); });
}

// Drops what the arguments ask for if Clang's own options rule it out.
void reconcile(Options &options, const CompilerInstance &compiler) {
  if (!canEmbedIr(compiler) || !options.createFolder.empty()) {
    options.emitsCode = true;
    options.emitsIr = false;
  }
  // A clone that is made after the second round's probes would count in the same counters.
  if (!compiler.getCodeGenOpts().VectorizeLoop || !options.createFolder.empty())
    options.turnOff(Transform::Avx2);
}

void configureRemarks(CodeGenOptions &options, const Options &own) {
  if (!own.remarkFolder.empty() && options.OptRecordFile.empty()) {
    options.OptRecordFile =
        (own.remarkFolder + "/" + llvm::Twine(llvm::sys::Process::getProcessId()) + "-" +
         llvm::Twine(llvm::sys::Process::GetRandomNumber()) + INSTR_COMPILE_REMARKS)
            .str();
    options.OptRecordPasses = INSTR_REMARK_PASSES;
    options.OptRecordFormat = "yaml";
    if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  }
  // The report weighs the remarks on a site's inlined copies by their counts.
  if (!options.OptRecordFile.empty() && !own.usePaths.empty())
    options.DiagnosticsWithHotness = true;
}

void configure(CodeGenOptions &options, const llvm::Triple &target, Compilation &compilation) {
  configureRemarks(options, compilation.options());
  compilation.optimising = options.OptimizationLevel > 0;
  compilation.optimisationLevel = options.OptimizationLevel;
  compilation.mayFeedLto = options.PrepareForLTO || compilation.options().emitsIr;
  compilation.linkFinishes =
      options.PrepareForLTO && HasCodeGeneratorHook && target.isOSBinFormatELF();
  compilation.prefixMappings = prefixMappingsOf(options);
  // This puts source positions in the IR, but no debug sections in the object.
  compilation.ownsPositions = options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
  if (compilation.ownsPositions)
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  // The report of dead writes names variables, which only debug information has.
  if (compilation.options().needsShadow() && !options.hasReducedDebugInfo())
    options.setDebugInfo(llvm::codegenoptions::LimitedDebugInfo);
  // -save-temps would leave optimisation to a second process, which has no AST to explain the
  // markers.
  if (!options.SaveTempsFilePrefix.empty())
    options.DisableLLVMPasses = false;
}

// Adds the feedback to the dependencies that -MD writes, by reporting each file as if __has_include
// had found it. Folders are listed too, so that a new file in one causes a rebuild.
void addDependencies(CompilerInstance &compiler, StringRef source, const Options &options,
                     const ProfileLookup &feedback) {
  PPCallbacks *listeners = compiler.getPreprocessor().getPPCallbacks();
  if (!listeners)
    return;
  // Clang takes the first dependency for the source, and gives it no rule under -MP.
  if (const OptionalFileEntryRef entry = compiler.getFileManager().getOptionalFileRef(source))
    listeners->HasInclude({}, source, /*IsAngled=*/false, entry, SrcMgr::C_User);
  SmallVector<StringRef> paths(feedback.files());
  llvm::append_range(paths, options.usePaths);
  // ccache sets this variable for the compiler that it runs. It ignores folders among dependencies,
  // so it would miss a new feedback file. Listing a device keeps it from relying on the list.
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

// Clang ignores -fno-builtin-NAME unless NAME is one of its builtins. Some functions that have a
// fast path, such as getc, are not.
void keepNoBuiltinFlags(CompilerInstance &compiler) {
  for (StringRef argument : compiler.getCodeGenOpts().CommandLineArgs)
    if (argument.consume_front("-fno-builtin-") && fastPathOf(argument) &&
        !compiler.getLangOpts().isNoBuiltinFunc(argument))
      compiler.getLangOpts().NoBuiltinFuncs.push_back(argument.str());
}

class Action : public PluginASTAction {
public:
  Action() { noteLoadedByClang(); }

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &compiler,
                 const std::vector<std::string> &arguments) override {
    noteSourceInput();
    llvm::Expected<Options> parsed = Options::parse(arguments);
    if (!parsed)
      return fail(compiler, parsed.takeError());
    options = std::move(*parsed);
    if (!emitsCode(compiler))
      return false;
    reconcile(options, compiler);
    if (llvm::Error error = checkTarget(compiler.getTarget().getTriple(), options))
      return fail(compiler, std::move(error));
    llvm::Expected<std::shared_ptr<ProfileLookup>> opened = ProfileLookup::open(options);
    if (!opened)
      return fail(compiler, opened.takeError());
    feedback = std::move(*opened);
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    auto compilation =
        std::make_shared<Compilation>(options, file, hashMacros(compiler.getPreprocessorOpts()));
    configure(compiler.getCodeGenOpts(), compiler.getTarget().getTriple(), *compilation);
#if LLVM_VERSION_MAJOR < 22
    compilation->usesSjLj = compiler.getLangOpts().hasSjLjExceptions();
#else
    compilation->usesSjLj = compiler.getCodeGenOpts().hasSjLjExceptions();
#endif
    silenceSideEffects(compiler.getDiagnostics(), options);
    if (feedback) {
      addDependencies(compiler, file, options, *feedback);
      keepNoBuiltinFlags(compiler);
    }
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [pipeline = Pipeline(compilation, feedback)](llvm::PassBuilder &builder) {
          pipeline.addTo(builder);
        });
    return makeMarkingConsumer({compilation, &compilation->source()},
                               !options.createFolder.empty());
  }

private:
  Options options;
  std::shared_ptr<ProfileLookup> feedback;
};

const FrontendPluginRegistry::Add<Action> registration("instr", "feedback-directed optimisation");

} // namespace
} // namespace instr
