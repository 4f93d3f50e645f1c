#include "link/embed_ir.h"

#include "abi/embedded_ir.h"
#include "abi/remarks.h"
#include "link/file_boundaries.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ModuleSummaryAnalysis.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CanonicalizeAliases.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/NameAnonGlobals.h>

using namespace llvm;

namespace instr {
namespace {

// LTO cannot see the symbols that top-level assembly uses or gives versions. Our own notes are
// harmless, and so is the .globl with which libstdc++'s <iostream> asks for its initialiser.
bool hasOwnAssembly(const Module &module) {
  const StringRef text = StringRef(module.getModuleInlineAsm()).split(".pushsection .instr.").first;
  return any_of(split(text, '\n'), [](StringRef line) {
    return !line.trim().empty() && !line.trim().starts_with(".globl _ZSt");
  });
}

// Inline assembly may name a static that is marked as used, and LTO may rename that.
bool mayNameLocalInAssembly(const Module &module) {
  SmallVector<GlobalValue *> used;
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/true);
  erase_if(used, [](const GlobalValue *value) { return !value->hasLocalLinkage(); });
  for (const Function &function :
       used.empty() ? make_range(module.end(), module.end()) : module.functions())
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm()) {
        const StringRef code = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
        if (any_of(used, [&](const GlobalValue *value) { return code.contains(value->getName()); }))
          return true;
      }
  return false;
}

// A program can walk such a section as a table, whose order is that of the object files.
bool fillsLinkerTable(const GlobalObject &object) {
  const StringRef section = object.getSection();
  return !section.empty() &&
         (!section.starts_with(".") || section.contains("_array") || section.contains("tors"));
}

bool suitsLto(const Module &module) {
  return !hasOwnAssembly(module) && !mayNameLocalInAssembly(module) &&
         none_of(module.global_objects(), [](const GlobalObject &object) {
           return object.getSection() != "llvm.metadata" && fillsLinkerTable(object);
         });
}

bool hasEntries(const Module &module, StringRef list) {
  const GlobalVariable *variable = module.getNamedGlobal(list);
  return variable && variable->getValueType()->getArrayNumElements() > 0;
}

// Tells the reader of a remark file that the rest of it describes code which LTO will discard.
void remarkOnSaving(const Module &module) {
  const auto defined = find_if(module, [](const Function &function) { return !function.empty(); });
  if (defined != module.end() && module.getContext().getLLVMRemarkStreamer())
    module.getContext().diagnose(
        OptimizationRemarkAnalysis("instr", INSTR_SAVED_IR_REMARK, &*defined)
        << "the IR is saved for the link");
}

void makeEmpty(Module &module, ModuleAnalysisManager &analyses) {
  analyses.clear();
  StripDebugInfo(module);
  module.setModuleInlineAsm("");
  module.dropAllReferences();
  SmallVector<GlobalValue *> values;
  for (GlobalValue &value : module.global_values())
    values.push_back(&value);
  for (GlobalValue *value : values) {
    value->replaceAllUsesWith(PoisonValue::get(value->getType()));
    value->eraseFromParent();
  }
}

} // namespace

void writeForLto(Module &module, ModuleAnalysisManager &analyses, raw_ostream &stream) {
  WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/false,
                     &analyses.getResult<ModuleSummaryIndexAnalysis>(module),
                     /*GenerateHash=*/true);
}

void embedIr(Module &module, ModuleAnalysisManager &analyses, unsigned optimisationLevel,
             bool keepsMachineCode) {
  if (!suitsLto(module))
    return;
  keepBehaviourUnderLto(module);
  CanonicalizeAliasesPass().run(module, analyses);
  NameAnonGlobalPass().run(module, analyses);
  // This flag lets the link choose between full LTO and ThinLTO.
  module.setModuleFlag(Module::Error, "UnifiedLTO", 1U);
  analyses.invalidate(module, PreservedAnalyses::none());

  const instr_ir_header header{0,
                               module.getInstructionCount(),
                               LLVM_VERSION_MAJOR,
                               static_cast<uint8_t>(optimisationLevel),
                               hasEntries(module, "llvm.global_ctors") ||
                                   hasEntries(module, "llvm.global_dtors"),
                               keepsMachineCode};
  std::string bytes(reinterpret_cast<const char *>(&header), sizeof header);
  raw_string_ostream stream(bytes);
  writeForLto(module, analyses, stream);
  remarkOnSaving(module);
  if (!keepsMachineCode)
    makeEmpty(module, analyses);
  embedBufferInModule(module, MemoryBufferRef(bytes, ""), INSTR_IR_SECTION);
}

} // namespace instr
