#include "dead_writes/accesses.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint32_t CellSize = sizeof(uint32_t);
constexpr uint32_t WidestInlineAccess = 16;

const Value *objectOf(const Access &access) {
  return getUnderlyingObject(access.pointer, /*MaxLookup=*/0);
}

bool isInline(const Access &access) {
  return isPowerOf2_32(access.fixedSize()) && access.fixedSize() <= WidestInlineAccess &&
         !access.isUpdate;
}

bool isAligned(const Access &access) {
  return isa<LoadInst, StoreInst>(access.instruction)
             ? getLoadStoreAlignment(access.instruction).value() >= access.fixedSize()
             : access.fixedSize() == 1;
}

Value *anyCell(OwnBuilder &builder, Value *cells, uint32_t count) {
  const uint32_t step = std::min(count * CellSize, builder.wordType()->getBitWidth() / 8);
  Value *bits = nullptr;
  for (uint32_t offset = 0; offset < count * CellSize; offset += step) {
    Value *more = builder.CreateAlignedLoad(builder.getIntNTy(step * 8), builder.at(cells, offset),
                                            Align(CellSize));
    bits = bits ? builder.CreateOr(bits, more) : more;
  }
  return builder.CreateIsNotNull(bits);
}

} // namespace

AccessChecker::AccessChecker(const CheckedFrame &frame)
    : frame(frame), checking(frame.checking), function(frame.function),
      layout(function.getParent()->getDataLayout()),
      regionBits(layout.getPointerSize() == 8 ? INSTR_REGION_BITS_64 : INSTR_REGION_BITS_32) {}

// Clears a variable's shadow when its lifetime starts. Unread writes by earlier frames at the same
// address must not be reported as killed by it.
void AccessChecker::beginLife(Value &variable, Instruction *position) {
  const auto site = checking.variables.find(&variable);
  if (site == checking.variables.end())
    return;
  OwnBuilder builder(position);
  auto *local = dyn_cast<AllocaInst>(&variable);
  Type *type = local ? local->getAllocatedType() : cast<Argument>(variable).getParamByValType();
  Value *size = ConstantInt::get(builder.wordType(), layout.getTypeAllocSize(type));
  if (local)
    size = builder.CreateMul(size, builder.toWord(local->getArraySize()));
  if (checking.privates.contains(&variable))
    builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {&variable, size});
  else
    builder.callRuntime("__instr_dead_local", builder.getVoidTy(),
                        {&variable, size, frame.contextOf(builder, site->second)});
}

bool AccessChecker::needsCounting(const Access &access) const {
  return access.isWrite && isInline(access) && !checking.isIgnored(objectOf(access));
}

void AccessChecker::addCounts(const WriteCounts &amounts, Instruction *position) const {
  OwnBuilder builder(position);
  Value *state = frame.thread(builder);
  for (const auto &[index, amount] : enumerate(amounts)) {
    if (!amount)
      continue;
    Value *counter = builder.at(state, index * sizeof(uint64_t));
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), counter),
                                          builder.getInt64(amount)),
                        counter);
  }
}

void AccessChecker::check(const Access &access) {
  const Value *object = objectOf(access);
  if (checking.isIgnored(object))
    return;
  OwnBuilder builder(access.position);
  Value *cell = nullptr;
  if (access.isWrite) {
    const uint32_t site = checking.sites.add(INSTR_SITE_WRITE, access.instruction);
    if (const auto known = checking.variables.find(object); known != checking.variables.end())
      checking.sites[site].base = known->second + 1;
    cell =
        frame.contextOf(builder, site, checking.privates.contains(object) ? INSTR_CELL_PRIVATE : 0);
  }
  if (isInline(access))
    checkInline(builder, access, cell);
  else if (access.isWrite)
    builder.callRuntime(access.isUpdate ? "__instr_dead_update" : "__instr_dead_write",
                        builder.getVoidTy(),
                        {frame.thread(builder), access.pointer, access.size, cell});
  else
    builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
}

// Emits the fast path of a check. For a write, `cell` is the value to store in the shadow of each
// byte; for a read it is null. A read clears the shadow only if it is not clear already, so that
// shared data stays shared in the caches, and memory that is never written needs no shadow.
void AccessChecker::checkInline(OwnBuilder &builder, const Access &access, Value *cell) {
  LLVMContext &context = function.getContext();
  const uint32_t size = access.fixedSize();
  BasicBlock *head = builder.GetInsertBlock();
  BasicBlock *done = head->splitBasicBlock(access.position);
  head->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(head);
  BasicBlock *slow =
      cell || !isAligned(access) ? BasicBlock::Create(context, "", &function) : nullptr;
  const auto leaveIf = [&](Value *condition, BasicBlock *exit, bool isRare = true) {
    BasicBlock *next = BasicBlock::Create(context, "", &function, done);
    if (isRare)
      builder.branchUnlikely(condition, exit, next);
    else
      builder.CreateCondBr(condition, exit, next);
    builder.SetInsertPoint(next);
  };

  Value *address = builder.toWord(access.pointer);
  Value *offset = builder.CreateAnd(address, maskTrailingOnes<uint64_t>(regionBits));
  if (!isAligned(access)) {
    const uint64_t span = uint64_t{1} << (cell ? unsigned{INSTR_GRANULE_BITS} : regionBits);
    leaveIf(builder.CreateICmpUGT(builder.CreateAnd(address, span - 1),
                                  ConstantInt::get(builder.wordType(), span - size)),
            slow);
  }
  Value *index = builder.CreateAnd(builder.CreateLShr(address, regionBits), frame.regionMask);
  Value *region =
      builder.load(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), frame.regions, index));
  leaveIf(builder.CreateIsNull(region), cell ? slow : done);
  Type *int32 = builder.getInt32Ty();
  if (cell) {
    Value *stamp = builder.CreateGEP(int32, region, builder.CreateLShr(offset, INSTR_GRANULE_BITS));
    const int64_t stampsSize = int64_t{CellSize} << (regionBits - INSTR_GRANULE_BITS);
    leaveIf(builder.CreateICmpNE(builder.load(int32, stamp, -stampsSize),
                                 builder.load(int32, frame.epoch)),
            slow);
  }
  Value *cells = builder.CreateGEP(int32, region, offset);
  Value *pending = anyCell(builder, cells, size);
  leaveIf(cell ? pending : builder.CreateNot(pending), cell ? slow : done, cell != nullptr);
  Value *filling = cell ? cell : builder.getInt32(0);
  builder.CreateAlignedStore(size == 1 ? filling : builder.CreateVectorSplat(size, filling), cells,
                             Align(CellSize));
  builder.CreateBr(done);

  if (!slow)
    return;
  builder.SetInsertPoint(slow);
  if (cell)
    builder.callRuntime("__instr_dead_kill", builder.getVoidTy(),
                        {frame.thread(builder), access.pointer, access.size, cell});
  else
    builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
  builder.CreateBr(done);
}

} // namespace instr
