#include "dead_writes/module.h"

#include "dead_writes/library.h"
#include "trace/builder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace instr {
namespace {

// Marks the end of the source name within a value's name; the optimiser only ever appends to names.
constexpr StringLiteral NameEnd = ".variable.";

} // namespace

Checking::Checking(Module &module, Compilation &compilation, const SourceNotes &notes)
    : analyses(compilation.options().silentStores << INSTR_SILENT_STORES |
               compilation.options().redundantLoads << INSTR_REDUNDANT_LOADS |
               compilation.options().deadWrites << INSTR_DEAD_WRITES),
      sites(module, compilation, &notes),
      thread(threadPointer(module, "__instr_dead_thread", sizeof(instr_dead_thread))) {
  for (const auto &[names, model] : LibraryModels)
    for (const StringRef name : split(names, ' '))
      models[name] = model;
}

bool Checking::isIgnored(const Value *object) const {
  return isa<AllocaInst>(object) && privates.contains(object) && variableName(*object).empty();
}

bool staysPrivate(const Value &address, const DenseSet<const Function *> &checked) {
  return all_of(address.uses(), [&](const Use &use) {
    const User *user = use.getUser();
    const auto *instruction = dyn_cast<Instruction>(user);
    if (instruction && !checked.contains(instruction->getFunction()))
      return false;
    if (isa<GEPOperator>(user))
      return user->getType()->isPointerTy() && staysPrivate(*user, checked);
    if (isa<StoreInst>(user))
      return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, MemIntrinsic>(user) ||
           (instruction && instruction->isLifetimeStartOrEnd());
  });
}

StringRef variableName(const Value &variable) {
  const auto *global = dyn_cast<GlobalVariable>(&variable);
  if (!global)
    return variable.getName().contains(NameEnd) ? variable.getName().split(NameEnd).first : "";
  SmallVector<DIGlobalVariableExpression *, 1> sources;
  global->getDebugInfo(sources);
  return sources.empty() ? global->getName() : sources.front()->getVariable()->getName();
}

Constant *describeGlobals(Module &module, Checking &checking) {
  const DataLayout &layout = module.getDataLayout();
  Type *word = layout.getIntPtrType(module.getContext());
  SmallVector<Constant *> fields;
  for (GlobalVariable &global : module.globals()) {
    if ((global.isConstant() && !checking.wants(INSTR_REDUNDANT_LOADS)) ||
        global.getName().starts_with("llvm.") || global.getName().starts_with("__instr_") ||
        global.hasPrivateLinkage())
      continue;
    const uint32_t site = checking.sites.addVariable(INSTR_SITE_GLOBAL, variableName(global));
    checking.variables[&global] = site;
    // A program may iterate over a section of its own, so the alignment of variables there must not
    // change.
    if (global.isDeclarationForLinker() || global.hasSection() || global.getAddressSpace())
      continue;
    if (global.hasLocalLinkage() && staysPrivate(global, checking.functions)) {
      checking.privates.insert(&global);
    } else if (!global.isThreadLocal() && !(global.hasLocalLinkage() && global.hasComdat())) {
      global.setAlignment(std::max(ObjectAlignment, layout.getPreferredAlign(&global)));
      fields.append({ConstantExpr::getPtrToInt(&global, word),
                     ConstantInt::get(word, layout.getTypeAllocSize(global.getValueType())),
                     ConstantInt::get(word, site)});
    }
  }
  fields.append(sizeof(instr_global) / sizeof(uintptr_t), ConstantInt::get(word, 0));
  return defineData(module, ConstantArray::get(ArrayType::get(word, fields.size()), fields), true);
}

DenseMap<Value *, const DIVariable *> localsOf(Module &module) {
  DenseMap<Value *, const DIVariable *> locals;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
        if (Value *address = record.isDbgValue() ? nullptr : record.getAddress();
            isa_and_nonnull<AllocaInst, Argument>(address))
          locals[address] = record.getVariable();
  return locals;
}

void nameLocals(Module &module) {
  module.getContext().setDiscardValueNames(false);
  const auto locals = localsOf(module);
  // The names are given in the order of the code, so that their suffixes are always the same.
  const auto name = [&](Value &address) {
    if (const DIVariable *variable = locals.lookup(&address))
      address.setName(variable->getName() + NameEnd);
  };
  for (Function &function : module) {
    for_each(function.args(), name);
    for_each(instructions(function), name);
  }
}

} // namespace instr
