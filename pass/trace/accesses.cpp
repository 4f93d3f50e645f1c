#include "trace/accesses.h"

#include "trace/builder.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

class AccessFinder {
public:
  explicit AccessFinder(Instruction &instruction)
      : instruction(instruction), layout(instruction.getModule()->getDataLayout()),
        builder(&instruction) {}

  SmallVector<Access, 2> run() {
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      add(load->getPointerOperand(), sizeOf(load->getType()), false);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      add(store->getPointerOperand(), sizeOf(store->getValueOperand()->getType()), true);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      addUpdate();
    } else if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
      addIntrinsic(*intrinsic);
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
      for (unsigned i = 0; i < call->arg_size(); i++)
        if (call->isByValArgument(i))
          add(operand(i), sizeOf(call->getParamByValType(i)), false);
    }
    return std::move(found);
  }

private:
  Value *operand(unsigned index) const { return instruction.getOperand(index); }
  Value *word(uint64_t number) const { return ConstantInt::get(builder.wordType(), number); }
  Value *sizeOf(Type *type) const { return word(layout.getTypeStoreSize(type).getKnownMinValue()); }

  // Pointers in other address spaces are skipped: on x86 they are offsets from a segment register.
  void add(Value *pointer, Value *size, bool isWrite) {
    if (pointer->getType()->getPointerAddressSpace() == 0 && size != word(0))
      found.push_back({&instruction, &*builder.GetInsertPoint(), pointer, size, isWrite});
  }

  void addUpdate() {
    Value *size = sizeOf(operand(1)->getType());
    add(operand(0), size, false);
    if (isa<AtomicCmpXchgInst>(instruction)) {
      builder.SetInsertPoint(instruction.getNextNode());
      size = builder.CreateSelect(builder.CreateExtractValue(&instruction, 1), size, word(0));
      builder.SetInsertPoint(builder.createAnchor());
    }
    add(operand(0), size, true);
  }

  // Tests one lane of a mask. x86 intrinsics take a vector of integers, and use each one's sign
  // bit.
  Value *laneIsOn(Value *mask, unsigned lane) {
    Value *element = builder.CreateExtractElement(mask, lane);
    Type *bits = builder.getIntNTy(element->getType()->getPrimitiveSizeInBits());
    return builder.CreateIsNeg(builder.CreateBitCast(element, bits));
  }

  void addLanes(Type *type, Value *mask, bool isWrite, function_ref<Value *(unsigned)> address) {
    const auto *vector = cast<FixedVectorType>(type);
    const unsigned lanes = std::min(vector->getNumElements(),
                                    cast<FixedVectorType>(mask->getType())->getNumElements());
    Value *size = sizeOf(vector->getElementType());
    for (unsigned lane = 0; lane < lanes; lane++)
      add(address(lane), builder.CreateSelect(laneIsOn(mask, lane), size, word(0)), isWrite);
  }

  // `where` is the first element's address, or a vector of addresses.
  void addMasked(Type *type, Value *where, Value *mask, bool isWrite) {
    addLanes(type, mask, isWrite, [&](unsigned lane) {
      return where->getType()->isVectorTy()
                 ? builder.CreateExtractElement(where, lane)
                 : builder.CreateConstGEP1_32(type->getScalarType(), where, lane);
    });
  }

  void addPacked(Type *type, Value *pointer, Value *mask, bool isWrite) {
    Type *bits = builder.getIntNTy(cast<FixedVectorType>(type)->getNumElements());
    Value *lanes =
        builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.CreateBitCast(mask, bits));
    add(pointer, builder.CreateMul(builder.toWord(lanes), sizeOf(type->getScalarType())), isWrite);
  }

  // Handles x86's gathers and scatters. Their operands are the vector, the base, the indexes, the
  // mask and the scale, in an order that depends on the intrinsic.
  void addIndexed(Type *type, Value *base, Value *indexes, Value *mask, bool isWrite) {
    const unsigned count = cast<FixedVectorType>(indexes->getType())->getNumElements();
    if (count < cast<FixedVectorType>(type)->getNumElements())
      type = FixedVectorType::get(type->getScalarType(), count);
    addLanes(type, mask, isWrite, [&](unsigned lane) {
      Value *index = builder.CreateSExtOrTrunc(builder.CreateExtractElement(indexes, lane),
                                               builder.wordType());
      return builder.CreatePtrAdd(base, builder.CreateMul(index, builder.toWord(operand(4))));
    });
  }

  void addTargetIntrinsic(StringRef name) {
    const auto isAny = [&](std::initializer_list<StringRef> prefixes) {
      return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
    };
    if (isAny({"avx.maskload.", "avx2.maskload."}))
      addMasked(instruction.getType(), operand(0), operand(1), false);
    else if (isAny({"avx.maskstore.", "avx2.maskstore."}))
      addMasked(operand(2)->getType(), operand(0), operand(1), true);
    else if (isAny({"sse2.maskmov.dqu"}))
      addMasked(operand(0)->getType(), operand(2), operand(1), true);
    else if (isAny({"sse3.ldu.dq", "avx.ldu.dq"}))
      add(operand(0), sizeOf(instruction.getType()), false);
    else if (isAny({"avx2.gather.", "avx512.mask.gather"}))
      addIndexed(instruction.getType(), operand(1), operand(2), operand(3), false);
    else if (isAny({"avx512.mask.scatter"}))
      addIndexed(operand(3)->getType(), operand(0), operand(2), operand(1), true);
  }

  // The masked intrinsics had an alignment operand until LLVM 22, so masks are found from the end.
  void addIntrinsic(IntrinsicInst &call) {
    constexpr uint64_t WideListSize = 24;
    Value *listSize = word(layout.getPointerSize() == 8 ? WideListSize : layout.getPointerSize());
    if (auto *memory = dyn_cast<MemIntrinsic>(&call)) {
      Value *size = builder.toWord(memory->getLength());
      if (auto *transfer = dyn_cast<MemTransferInst>(memory))
        add(transfer->getRawSource(), size, false);
      return add(memory->getRawDest(), size, true);
    }
    switch (call.getIntrinsicID()) {
    case Intrinsic::masked_load:
    case Intrinsic::masked_gather:
      return addMasked(call.getType(), operand(0), operand(call.arg_size() - 2), false);
    case Intrinsic::masked_store:
    case Intrinsic::masked_scatter:
      return addMasked(operand(0)->getType(), operand(1), operand(call.arg_size() - 1), true);
    case Intrinsic::masked_expandload:
      return addPacked(call.getType(), operand(0), operand(1), false);
    case Intrinsic::masked_compressstore:
      return addPacked(operand(0)->getType(), operand(1), operand(2), true);
    case Intrinsic::vacopy:
      add(operand(1), listSize, false);
      [[fallthrough]];
    case Intrinsic::vastart:
      return add(operand(0), listSize, true);
    default:
      if (StringRef name = call.getCalledFunction()->getName(); name.consume_front("llvm.x86."))
        addTargetIntrinsic(name);
    }
  }

  Instruction &instruction;
  const DataLayout &layout;
  OwnBuilder builder;
  SmallVector<Access, 2> found;
};

} // namespace

uint32_t Access::fixedSize() const {
  const auto *fixed = dyn_cast<ConstantInt>(size);
  return fixed && fixed->getValue().isIntN(32) ? fixed->getZExtValue() : 0;
}

SmallVector<Access, 2> accessesOf(Instruction &instruction) {
  if (!instruction.mayReadOrWriteMemory() && !isa<CallBase>(instruction))
    return {};
  return AccessFinder(instruction).run();
}

} // namespace instr
