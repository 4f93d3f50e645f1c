// The entry point: reads the arguments and hooks instr into Clang's front end and optimiser.
#include "ast_consumer.h"
#include "feedback.h"
#include "hash.h"
#include "pipeline.h"
#include "unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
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
  // Source positions in the IR, without debug sections in the object.
  unit.ownsPositions = options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
  if (unit.ownsPositions)
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  // -save-temps leaves the optimiser to a second process, which has no AST and ignores plugins.
  if (!options.SaveTempsFilePrefix.empty())
    options.DisableLLVMPasses = false;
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
    if (options.usePaths.empty())
      return true;
    llvm::Expected<std::shared_ptr<Feedback>> opened = Feedback::open(options.usePaths);
    if (!opened)
      return fail(compiler, opened.takeError());
    feedback = std::move(*opened);
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    auto unit = std::make_shared<Unit>(options, file, hashMacros(compiler.getPreprocessorOpts()));
    configure(compiler.getCodeGenOpts(), *unit);
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [unit, feedback = feedback](llvm::PassBuilder &builder) {
          if (feedback)
            addOptimisingPasses(builder, unit, feedback);
          else
            addTrainingPasses(builder, unit);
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
