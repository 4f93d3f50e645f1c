#include "transform/fast_path_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

// The build makes these of pass/library/.
extern "C" const char instr_fast_paths[];
extern "C" const unsigned instr_fast_paths_size;

using namespace llvm;

namespace instr {
namespace {

// No name of the program's can start like this.
constexpr StringLiteral LibraryPrefix = "instr.library.";
// The first priority that is not the system's.
constexpr int EarliestConstructor = 101;

std::string linkedName(const Twine &name) {
  return (LibraryPrefix + name).str();
}

// If the program has its own `strnlen`, say, LTO may have removed that before a fast path comes to
// need one. A weak reference still links, and turns the fast paths off. LTO keeps the functions
// that the code generator calls.
bool mayHaveBeenDropped(const GlobalObject &object) {
  return isa<Function>(object) &&
         none_of(ArrayRef<StringRef>{"llvm.", "__", "mem", "bcmp"},
                 [&](StringRef prefix) { return object.getName().starts_with(prefix); });
}

// glibc itself calls whichever of these the program has.
bool isAllocator(const Function &function) {
  return function.getName() == "malloc" || function.getName() == "free";
}

// Reads the bitcode as a module that `module` can take in. Only the `roots` are linked for their
// own sake.
std::unique_ptr<Module> readFastPaths(Module &module, ArrayRef<std::string> roots) {
  std::unique_ptr<Module> code = cantFail(getLazyBitcodeModule(
      MemoryBufferRef(StringRef(instr_fast_paths, instr_fast_paths_size), "instr"),
      module.getContext()));
  cantFail(code->materializeMetadata());
  for (NamedMDNode &node : make_early_inc_range(code->named_metadata()))
    node.clearOperands();
  code->setTargetTriple(module.getTargetTriple());
  code->setDataLayout(module.getDataLayout());
  for (GlobalObject &object : code->global_objects()) {
    if (object.isDeclaration() && object.getName() != "decline") {
      if (mayHaveBeenDropped(object))
        object.setLinkage(GlobalValue::ExternalWeakLinkage);
      continue;
    }
    object.setName(linkedName(object.getName()));
    if (!object.isDeclaration() && !is_contained(roots, object.getName()))
      object.setLinkage(GlobalValue::InternalLinkage);
  }
  return code;
}

} // namespace

FastPathCode::FastPathCode(Module &module, ArrayRef<const LibraryFastPath *> wanted)
    : module(module) {
  SmallVector<std::string> roots{linkedName("start"), linkedName("enabled")};
  for (const LibraryFastPath *path : wanted)
    roots.push_back(linkedName("fast_" + path->name));
  Linker::linkModules(module, readFastPaths(module, roots));
  for (const std::string &name : roots)
    module.getNamedValue(name)->setLinkage(GlobalValue::InternalLinkage);
  for (Function &function : module) {
    if (!function.getName().starts_with(LibraryPrefix))
      continue;
    definitions.push_back(&function);
    if (module.getFramePointer() != FramePointerKind::None)
      function.addFnAttr("frame-pointer", "all");
    for (Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (isa<MemTransferInst>(instruction))
        callees.append({"memcpy", "memmove"});
      else if (callee && !callee->isIntrinsic() && !callee->getName().starts_with(LibraryPrefix) &&
               !isAllocator(*callee))
        callees.emplace_back(callee->getName());
    }
  }
}

Function &FastPathCode::functionOf(const LibraryFastPath &path) const {
  return *module.getFunction(linkedName("fast_" + path.name));
}

GlobalVariable &FastPathCode::enabled() const {
  return *module.getNamedGlobal(linkedName("enabled"));
}

bool FastPathCode::declines(const CallBase &call) {
  return call.getCalledOperand()->getName() == linkedName("decline");
}

void FastPathCode::finish(ArrayRef<StringRef> replaced) {
  IRBuilder<> builder(module.getContext());
  FunctionType *plain = FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false);
  SetVector<Constant *> functions;
  for (const StringRef name : replaced)
    callees.emplace_back(name);
  for (const std::string &name : callees)
    functions.insert(cast<Constant>(module.getOrInsertFunction(name, plain).getCallee()));
  // In writable data the loader fills in the real addresses, even where code would get a PLT entry.
  ArrayType *type = ArrayType::get(builder.getPtrTy(), functions.size());
  auto *list = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                  ConstantArray::get(type, functions.getArrayRef()),
                                  linkedName("functions"));
  list->setExternallyInitialized(true);

  Function *constructor = Function::createWithDefaultAttr(plain, GlobalValue::InternalLinkage, 0,
                                                          linkedName("constructor"), &module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  builder.CreateCall(module.getFunction(linkedName("start")),
                     {list, builder.getInt64(functions.size())});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, constructor, EarliestConstructor);

  for (size_t before = 0; before != definitions.size();) {
    before = definitions.size();
    erase_if(definitions, [](Function *function) {
      const bool isUnused = function->use_empty();
      if (isUnused)
        function->eraseFromParent();
      return isUnused;
    });
  }
  // A link may merge this module with one that has yet to get its fast paths.
  for (GlobalObject &object : module.global_objects())
    if (StringRef name = object.getName(); name.consume_front(LibraryPrefix))
      object.setName(("instr." + name).str());
}

void announceCustomPrintf(Module &module) {
  constexpr StringLiteral Name = "__instr_custom_printf"; // See library/printf.c.
  if (module.getNamedValue(Name) || (!module.getFunction("register_printf_specifier") &&
                                     !module.getFunction("register_printf_function")))
    return;
  ConstantInt *yes = ConstantInt::getTrue(module.getContext());
  auto *mark = new GlobalVariable(module, yes->getType(), /*isConstant=*/true,
                                  GlobalValue::WeakAnyLinkage, yes, Name);
  mark->setVisibility(GlobalValue::HiddenVisibility);
  appendToUsed(module, mark);
}

} // namespace instr
