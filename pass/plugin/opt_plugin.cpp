// The entry point for Clang's -fpass-plugin, for lld and for `opt -load-pass-plugin`. With opt, the
// passes are run by name, and their arguments go in angle brackets:
//
//   opt -passes='instr-probes<create=fb>,instr-lower'
//   opt -passes='instr-annotate<use=fb>,default<O2>,instr-finish'
//
// There is no AST, so there are calls, values and edges but no source conditions or loops.
#include "link/code_generator_hook.h"
#include "link/link_pipeline.h"
#include "plugin/ir_input.h"
#include "plugin/pipeline.h"

#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

namespace instr {
namespace {

// In a linker this may be all that runs, as only lld calls the entry point below.
__attribute__((constructor)) void startPlugin() {
  hookIntoCodeGenerator();
}

class PassParser {
public:
  bool operator()(StringRef text, ModulePassManager &passes,
                  ArrayRef<PassBuilder::PipelineElement> /*inner*/) {
    const auto [name, arguments] = text.split('<');
    if (name == "instr-probes" || name == "instr-annotate" || name == "instr-late-probes")
      if (Error error = start(arguments.rtrim('>'))) {
        errs() << "instr: " << toString(std::move(error)) << '\n';
        return false;
      }
    const std::optional<RunOncePass> step = *pipeline ? (*pipeline)->stepNamed(name) : std::nullopt;
    if (step)
      passes.addPass(RunOncePass(*step));
    return step.has_value();
  }

private:
  // Creates the pipeline from the first instr pass's arguments. The passes that follow share it.
  Error start(StringRef arguments) {
    SmallVector<StringRef> pieces;
    arguments.split(pieces, ';', -1, /*KeepEmpty=*/false);
    Expected<Pipeline> started = Pipeline::forIr(
        std::vector<std::string>(pieces.begin(), pieces.end()), /*optimising=*/false);
    if (!started)
      return started.takeError();
    pipeline->emplace(std::move(*started));
    return Error::success();
  }

  std::shared_ptr<std::optional<Pipeline>> pipeline = std::make_shared<std::optional<Pipeline>>();
};

} // namespace
} // namespace instr

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  PassPluginLibraryInfo info{};
  info.APIVersion = LLVM_PLUGIN_API_VERSION;
  info.PluginName = "instr";
  info.PluginVersion = INSTR_VERSION;
  info.RegisterPassBuilderCallbacks = [](PassBuilder &builder) {
    builder.registerPipelineParsingCallback(instr::PassParser());
    if (instr::isLoadedByClang())
      instr::addPassesForIrInput(builder);
    else
      instr::addLinkPasses(builder);
  };
  return info;
}
