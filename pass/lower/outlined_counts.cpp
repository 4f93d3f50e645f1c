#include "lower/outlined_counts.h"

#include "lower/updates.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// Writes an outlined function. Its parameters are the unbiased address of a counter or a stamp, an
// operand, and the unbiased addresses of a table and its hints, as far as it needs them.
class Outliner : UpdateEmitter {
public:
  // The linker may choose this copy whatever its -O level, so the back end is not relied on.
  Outliner(Function &function, const Lowering &context)
      : UpdateEmitter(function, context, /*optimised=*/false), function(function),
        end(ReturnInst::Create(function.getContext(), &function.getEntryBlock())) {}

  void writeAttach() { attach(end); }

  void writeStamp() {
    builder.SetInsertPoint(end);
    bias = image.loadBias(builder);
    stamp(locate(function.getArg(0), nullptr), function.getArg(0), end);
  }

  void writeUpdate(Count::Kind kind, Tables shape) {
    attach(end);
    builder.SetInsertPoint(end);
    bias = image.loadBias(builder);
    Tables tables;
    if (shape.hints)
      tables = {function.getArg(0), function.getArg(2)};
    else if (shape.table)
      tables.table = function.getArg(2);
    update({kind, 0, end, kind == Count::One ? nullptr : function.getArg(1)}, tables);
  }

private:
  Value *counterOf(const Count & /*count*/) override { return locate(function.getArg(0), nullptr); }

  // This cannot be a GEP, because the result lies outside the variable that `unbiased` points into.
  Value *locate(Value *unbiased, Value *bytes) override {
    Value *address = builder.CreateAdd(bias, builder.CreatePtrToInt(unbiased, bias->getType()));
    if (bytes)
      address = builder.CreateAdd(address, builder.CreateZExt(bytes, bias->getType()));
    return builder.CreateIntToPtr(address, builder.getPtrTy());
  }

  Function &function;
  Instruction *const end;
  Value *bias = nullptr;
};

void callOutlined(IRBuilder<> &builder, StringRef stem, ArrayRef<Value *> arguments,
                  const Lowering &context, function_ref<void(Outliner &)> write) {
  const std::string name = (stem + "_outlined").str();
  Function *callee = builder.GetInsertBlock()->getModule()->getFunction(name);
  if (!callee) {
    callee = context.image.define(
        name, FunctionType::get(builder.getVoidTy(), typesOf(arguments), false));
    callee->addFnAttr(Attribute::WillReturn);
    Outliner outliner(*callee, context);
    write(outliner);
  }
  builder.CreateCall(callee, arguments)->setNoSanitizeMetadata();
}

} // namespace

void countByCall(const Count &count, const Body &body, const Lowering &context) {
  IRBuilder<> builder(count.position);
  const Tables tables = tablesOf(count, context.data);
  SmallVector<Value *, 3> arguments{
      tables.hints ? tables.table : context.data.counter(body.firstCounter + count.index)};
  if (count.operand)
    arguments.push_back(builder.CreateZExt(count.operand, builder.getInt64Ty()));
  if (tables.table)
    arguments.push_back(tables.hints ? tables.hints : tables.table);

  Count::Kind kind = count.kind;
  StringRef stem = "__instr_increment";
  if (kind == Count::Indexed) {
    kind = Count::One;
    arguments = {builder.CreateGEP(builder.getInt64Ty(), arguments[0], arguments[1])};
  } else if (hasSlowPath(count)) {
    stem = slowPathOf(count, context.training.compilation->options());
  } else if (kind != Count::One) {
    kind = Count::Amount;
    stem = "__instr_add";
  }
  callOutlined(builder, stem, arguments, context,
               [&](Outliner &outliner) { outliner.writeUpdate(kind, tables); });
}

void attachByCall(Instruction *position, const Lowering &context) {
  IRBuilder<> builder(position);
  callOutlined(builder, "__instr_attach", {}, context,
               [](Outliner &outliner) { outliner.writeAttach(); });
}

void stampByCall(Instruction *position, const Body &body, const Lowering &context) {
  IRBuilder<> builder(position);
  callOutlined(builder, "__instr_enter", context.data.counter(body.firstCounter - 1), context,
               [](Outliner &outliner) { outliner.writeStamp(); });
}

} // namespace instr
