#include "lower/site_numbers.h"

#include "abi/heap_abi.h"
#include "support/may_not_return.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/LEB128.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

// A mark is an error in a function without call frame information. Full LTO, for which alone Clang
// sets the flag `ThinLTO`, could inline it into one.
bool canHoldMarks(const Function &function, const Compilation &compilation) {
  return function.getUWTableKind() == UWTableKind::Async &&
         !function.getParent()->getModuleFlag("ThinLTO") && !compilation.usesSjLj;
}

// Such code may move to another stack, after which the call frame information is wrong.
bool isUnknownAssembly(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  const auto *code = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return code && !call->hasMetadata(LLVMContext::MD_nosanitize) &&
         (mayStop(*call) || StringRef(code->getAsmString()).contains("sp"));
}

// A walk ends at a library's frame, so it never reaches the call of a library function.
bool mayBeWalked(const CallBase &call, const TargetLibraryInfoImpl &library) {
  if (call.isInlineAsm() || isa<IntrinsicInst>(call) || call.onlyReadsMemory())
    return false;
  const Function *callee = call.getCalledFunction();
  if (callee && callee->getName().starts_with("__instr_"))
    return callee->getName() == "__instr_sample_block" ||
           callee->getName() == "__instr_sample_string";
  LibFunc known{};
  return !callee || !callee->isDeclaration() || !library.getLibFunc(*callee, known);
}

void markCall(CallBase &call, uint32_t number) {
  SmallString<8> bytes;
  raw_svector_ostream stream(bytes);
  bytes.push_back(static_cast<char>(dwarf::DW_CFA_offset + unsigned{INSTR_SITE_REGISTER}));
  encodeULEB128(number, stream);
  bytes.push_back(static_cast<char>(dwarf::DW_CFA_restore + unsigned{INSTR_SITE_REGISTER}));
  std::string code = ".cfi_escape ";
  ListSeparator comma(",");
  for (const unsigned char byte : bytes)
    code += (StringRef(comma) + Twine(unsigned{byte})).str();

  IRBuilder<> builder(&call);
  CallInst *mark = builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                                     code, "", /*hasSideEffects=*/true));
  mark->setOnlyAccessesInaccessibleMemory();
  mark->setDoesNotThrow();
  mark->addFnAttr(Attribute::WillReturn);
  mark->setNoSanitizeMetadata();
  // A call that is merged with another would be parted from its mark.
  call.addFnAttr(Attribute::NoMerge);
}

} // namespace

SiteNumbers::SiteNumbers(const Module &module, const InstrumentationState &training)
    : training(training), library(Triple(module.getTargetTriple())) {
  for (const SourceFunction &function : training.functions)
    functionHashes.push_back(fb_site_function(&function.identity));
}

// A call's own location has a tag just like those at which it was inlined.
uint32_t SiteNumbers::numberOf(const CallBase &call) const {
  uint64_t hash = 0;
  for (const fb_module_frame &frame : training.stackOf(call.getDebugLoc()))
    hash = instr_site_step(hash, functionHashes[frame.function], frame.call);
  return hash ? instr_heap_number(hash) : uint32_t{INSTR_UNKNOWN_SITE};
}

void SiteNumbers::markCalls(Function &function) const {
  if (!canHoldMarks(function, *training.compilation) ||
      any_of(instructions(function), isUnknownAssembly))
    return;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && mayBeWalked(*call, library))
      markCall(*call, numberOf(*call));
}

} // namespace instr
