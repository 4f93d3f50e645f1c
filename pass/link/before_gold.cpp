#include "link/before_gold.h"

#include "abi/embedded_ir.h"
#include "annotate/call_targets.h"
#include "link/analysis_managers.h"
#include "link/embed_ir.h"
#include "support/warning.h"
#include "transform/after_inlining.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace instr {
namespace {

void prepareModule(Module &module, ModuleAnalysisManager &analyses) {
  prepareLink(module, analyses, /*linkVectorises=*/false);
  relabelClones(module);
}

Error prepareFile(StringRef path, PassBuilder &builder) {
  const ErrorOr<std::unique_ptr<MemoryBuffer>> bytes = MemoryBuffer::getFile(path);
  if (!bytes)
    return errorCodeToError(bytes.getError());
  LLVMContext context;
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(**bytes, context);
  if (!module)
    return module.takeError();
  AnalysisManagers analyses(builder);
  prepareModule(**module, analyses.ofModule);
  analyses.ofModule.invalidate(**module, PreservedAnalyses::none());
  return writeToOutput(path, [&](raw_ostream &stream) {
    writeForLto(**module, analyses.ofModule, stream);
    return Error::success();
  });
}

} // namespace

void prepareForGold(Module &module, ModuleAnalysisManager &analyses, PassBuilder &builder) {
  prepareModule(module, analyses);
  const std::string name = module.getModuleIdentifier() + INSTR_OTHER_FILES_SUFFIX;
  const ErrorOr<std::unique_ptr<MemoryBuffer>> list = MemoryBuffer::getFile(name);
  if (!list) {
    reportError(module, createFileError(name, list.getError()));
    return;
  }
  SmallVector<StringRef> paths;
  (*list)->getBuffer().split(paths, '\0', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (const StringRef path : paths)
    if (Error error = prepareFile(path, builder))
      reportError(module, createFileError(path, std::move(error)));
}

} // namespace instr
