#include "dead_writes/accesses.h"

#include "trace/fast_path.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace instr {
namespace {

const Value *objectOf(const Access &access) {
  return getUnderlyingObject(access.pointer, /*MaxLookup=*/0);
}

bool isAtomicWrite(const Access &access) {
  return access.isWrite && access.instruction->isAtomic();
}

bool isInline(const Access &access) {
  return isPowerOf2_32(access.fixedSize()) && access.fixedSize() <= INSTR_WIDEST_INLINE &&
         !isAtomicWrite(access);
}

bool isAligned(const Access &access) {
  return isa<LoadInst, StoreInst>(access.instruction)
             ? getLoadStoreAlignment(access.instruction).value() >= access.fixedSize()
             : access.fixedSize() == 1;
}

Value *anyCell(OwnBuilder &builder, Value *cells, uint32_t count) {
  const uint32_t step = std::min<uint32_t>(count * CellSize, builder.wordType()->getBitWidth() / 8);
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
      layout(function.getParent()->getDataLayout()), regionBits(frame.regionBits), repeats(frame) {}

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
    builder.callRuntime("__instr_dead_private", builder.getVoidTy(), {&variable, size});
  else
    builder.callRuntime("__instr_dead_local", builder.getVoidTy(),
                        {&variable, size, frame.contextOf(builder, site->second)});
}

AccessCounts AccessChecker::countsOf(const Access &access) const {
  AccessCounts counts;
  if (checking.isIgnored(objectOf(access)))
    return counts;
  if (checking.wants(INSTR_DEAD_WRITES) && access.isWrite && isInline(access))
    counts[instr_write_counter(access.fixedSize()) * int64_t{sizeof(uint64_t)}] = 1;
  return counts;
}

void AccessChecker::addCounts(const AccessCounts &amounts, Instruction *position) const {
  OwnBuilder builder(position);
  Value *state = frame.thread(builder);
  for (const auto &[offset, amount] : amounts)
    builder.count(builder.at(state, offset), amount);
}

void AccessChecker::prepare(ArrayRef<Access> accesses) {
  std::vector<Access> repeatable;
  for (const Access &access : accesses)
    if (checking.wants(repeatAnalysisOf(access)) && !checking.isIgnored(objectOf(access)))
      repeatable.push_back(access);
  repeats.findShadows(repeatable);
}

void AccessChecker::check(const Access &access) {
  const Value *object = objectOf(access);
  if (checking.isIgnored(object))
    return;
  const bool mayRepeat = checking.wants(repeatAnalysisOf(access));
  uint32_t site = 0;
  if (access.isWrite ? mayRepeat || checking.wants(INSTR_DEAD_WRITES) : mayRepeat) {
    site = checking.sites.addDescribed(access.isWrite ? INSTR_SITE_WRITE : INSTR_SITE_READ,
                                       access.instruction, access.fixedSize());
    if (const auto known = checking.variables.find(object); known != checking.variables.end())
      checking.sites[site].base = known->second + 1;
  }
  const auto *global = dyn_cast<GlobalVariable>(object);
  if (checking.wants(INSTR_DEAD_WRITES) && !(global && global->isConstant()))
    checkDeadWrites(access, site);
  if (mayRepeat)
    repeats.check(access, site);
}

void AccessChecker::checkDeadWrites(const Access &access, uint32_t site) {
  OwnBuilder builder(access.position);
  const uint32_t flags = checking.privates.contains(objectOf(access)) ? INSTR_CELL_PRIVATE : 0;
  Value *cell = access.isWrite ? frame.contextOf(builder, site, flags) : nullptr;
  if (isInline(access))
    checkInline(builder, access, cell);
  else if (isAtomicWrite(access))
    builder.callRuntime("__instr_dead_update", builder.getVoidTy(),
                        {frame.thread(builder), access.pointer, access.size});
  else if (access.isWrite)
    builder.callRuntime("__instr_dead_write", builder.getVoidTy(),
                        {frame.thread(builder), access.pointer, access.size, cell});
  else
    builder.callRuntime("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
}

// Emits the fast path of a check. For a write, `cell` is the value to store in the shadow of each
// byte; for a read it is null. A read clears the shadow only if it is not clear already, so that
// shared data stays shared in the caches, and memory that is never written needs no shadow.
void AccessChecker::checkInline(OwnBuilder &builder, const Access &access, Value *cell) {
  const uint32_t size = access.fixedSize();
  const FastPath path(builder);
  BasicBlock *done = path.done;
  BasicBlock *slow = cell || !isAligned(access) ? path.addSlowBlock() : nullptr;
  if (!isAligned(access)) {
    const uint64_t span = uint64_t{1} << (cell ? unsigned{INSTR_GRANULE_BITS} : regionBits);
    path.leaveIf(builder.CreateICmpUGT(builder.CreateAnd(builder.toWord(access.pointer), span - 1),
                                       ConstantInt::get(builder.wordType(), span - size)),
                 slow);
  }
  const auto [region, offset] = frame.locate(builder, frame.regions, access.pointer);
  path.leaveIf(builder.CreateIsNull(region), cell ? slow : done);
  Type *int32 = builder.getInt32Ty();
  if (cell) {
    Value *stamp = builder.CreateGEP(int32, region, builder.CreateLShr(offset, INSTR_GRANULE_BITS));
    const int64_t stampsSize = CellSize << (regionBits - INSTR_GRANULE_BITS);
    path.leaveIf(builder.CreateICmpNE(builder.peek(int32, stamp, -stampsSize),
                                      builder.load(int32, frame.epoch)),
                 slow);
  }
  Value *cells = builder.CreateGEP(int32, region, offset);
  Value *pending = anyCell(builder, cells, size);
  path.leaveIf(cell ? pending : builder.CreateNot(pending), cell ? slow : done, cell != nullptr);
  Value *filling = cell ? cell : builder.getInt32(0);
  builder.CreateAlignedStore(size == 1 ? filling : builder.CreateVectorSplat(size, filling), cells,
                             Align(CellSize));
  builder.CreateBr(done);

  if (!slow)
    return;
  builder.SetInsertPoint(slow);
  if (cell)
    builder.callRarely("__instr_dead_kill", builder.getVoidTy(),
                       {frame.thread(builder), access.pointer, access.size, cell});
  else
    builder.callRarely("__instr_dead_read", builder.getVoidTy(), {access.pointer, access.size});
  builder.CreateBr(done);
}

} // namespace instr
