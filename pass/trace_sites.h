// What the instrumentation for traces and for dead writes share: finding accesses and tail calls,
// describing sites, and reaching the runtime.
#ifndef INSTR_TRACE_SITES_H
#define INSTR_TRACE_SITES_H

#include "trace_layout.h"
#include "unit.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

namespace instr {

// Marks what it inserts as not the program's own.
class OwnBuilder : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
public:
  explicit OwnBuilder(llvm::Instruction *position);

  llvm::IntegerType *wordType() const { return word; }
  llvm::Value *toWord(llvm::Value *value);
  llvm::Value *toInt64(llvm::Value *value) { return CreateZExt(toWord(value), getInt64Ty()); }
  llvm::Value *at(llvm::Value *base, int64_t offset);
  llvm::Value *load(llvm::Type *type, llvm::Value *base, int64_t offset = 0);
  void store(llvm::Value *value, llvm::Value *base, int64_t offset = 0);
  llvm::CallInst *callRuntime(llvm::StringRef name, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> arguments);

  // Inserts a place that stays ahead of whatever is later put before the next instruction.
  llvm::Instruction *createAnchor() {
    return CreateIntrinsic(getVoidTy(), llvm::Intrinsic::donothing, {});
  }

  // Goes on in a new block that runs if `condition` holds.
  void enterUnlikely(llvm::Value *condition);
  // Ends the current block, which has no terminator.
  void branchUnlikely(llvm::Value *condition, llvm::BasicBlock *rare, llvm::BasicBlock *usual);

private:
  llvm::IntegerType *word;
};

struct Access {
  llvm::Instruction *instruction;
  llvm::Instruction *position; // The operands are ready before this.
  llvm::Value *pointer;
  llvm::Value *size; // A word, which is 0 if the access does not happen.
  bool isWrite;
  bool isUpdate = false; // The write of an atomic read-modify-write.

  // 0 if only known at run time.
  uint32_t fixedSize() const;
};

// The accesses of one instruction, reads first. May insert code to compute their operands.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &instruction);

// The program's own instructions, without instr's and the sanitizers'.
std::vector<llvm::Instruction *> programInstructions(llvm::ArrayRef<llvm::BasicBlock *> blocks);

// A call of anything but an intrinsic or inline assembly.
bool isRealCall(const llvm::Instruction &instruction);

// The functions that can be instrumented. They lose the attributes that would no longer hold.
std::vector<llvm::Function *> claimFunctions(llvm::Module &module);

// Gives each call that the back end may turn into a jump a return of its own.
void exposeTailCalls(llvm::Function &function);
// The call that a return belongs to, if it may become a jump. Nothing may go between the two.
llvm::CallInst *tailCallBefore(llvm::ReturnInst &exit);

// The image's thread-local pointer to a thread's state, which leads to zeros at first.
llvm::GlobalVariable *threadPointer(llvm::Module &module, llvm::StringRef name, size_t stateSize);

// Makes one definition serve all modules of an image.
void shareInImage(llvm::GlobalObject &object);

// Builds a module's instr_site_table and instr_site_module.
class SiteTable {
public:
  SiteTable(llvm::Module &module, Unit &unit);

  llvm::GlobalVariable *descriptor() const { return self; }
  uint32_t count() const { return sites.size(); }
  instr_site &operator[](uint32_t site) { return sites[site]; }

  // Later sites belong to `function`. Returns its number.
  uint32_t startFunction(const llvm::Function &function);
  // Without a position, the site is at the function's head.
  uint32_t add(instr_site_kind kind, const llvm::Instruction *position = nullptr,
               uint32_t size = 0);
  uint32_t addVariable(instr_site_kind kind, llvm::StringRef name);

  // Has `<prefix>_register` called as the image is loaded, and `<prefix>_unregister` at its end.
  void finish(llvm::StringRef prefix, llvm::Constant *switches, llvm::Constant *globals);

private:
  uint32_t textOf(llvm::StringRef string);
  uint32_t frameOf(llvm::StringRef name, llvm::StringRef file, uint32_t line, uint32_t caller);
  uint32_t frameOf(const llvm::DILocation &location);
  llvm::Function *defineHook(const llvm::Twine &callee);

  llvm::Module &module;
  Unit &unit;
  llvm::GlobalVariable *self;
  std::vector<instr_site> sites;
  std::vector<instr_site_frame> frames;
  std::string text;
  llvm::StringMap<uint32_t> textOffsets;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> frameNumbers;
  uint32_t functionCount = 0;
  uint32_t headFrame = 0;
};

// A variable that is the module's alone.
llvm::GlobalVariable *defineData(llvm::Module &module, llvm::Constant *value, bool isConstant);

} // namespace instr
#endif
