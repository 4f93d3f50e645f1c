#include "lower/probe_calls.h"

#include "support/globals.h"

#include "instrument/frame_slots.h"
#include "support/allocas.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

StringRef nameOf(Probe::Kind kind) {
  switch (kind) {
  case Probe::Invoke:
    return "__profile_invoke";
  case Probe::Loop:
    return "__profile_loop";
  case Probe::LoopIter:
    return "__profile_loop_iter";
  case Probe::SwitchCase:
    return "__profile_switch_case";
  case Probe::CallEntry:
    return "__profile_call_entry";
  case Probe::CallExit:
    return "__profile_call_exit";
  case Probe::CallTail:
    return "__profile_call_tail";
  case Probe::Flow:
    return "__profile_flow";
  case Probe::Branch:
    return "__profile_branch";
  case Probe::And:
  case Probe::Or:
    return "__profile_short_circuit";
  case Probe::LoopFirst:
    return "__profile_loop_first";
  case Probe::LoopExit:
    return "__profile_loop_exit";
  case Probe::Compgoto:
    return "__profile_compgoto";
  case Probe::Icall:
    return "__profile_icall";
  case Probe::Value:
    return "__profile_value";
  case Probe::LoadStackMark:
  case Probe::StoreStackMark:
  case Probe::Guess:
  case Probe::Trips:
  case Probe::Sample:
  case Probe::RealSample:
  case Probe::Repeat:
  case Probe::Stride:
    break;
  }
  llvm_unreachable("this kind of probe has no call");
}

// Defines a function's struct instr_pu, and the body that gives each of its slots a counter.
Constant *defineHandle(Module &module, const InstrumentationState &training, uint32_t number,
                       const RuntimeInterface &image, ModuleData &data) {
  const SourceFunction &function = training.functions[number];
  const SlotLayout &layout = function.layout;
  Body body = data.newBody();
  for (uint32_t slot = 0; slot < function.sums.inputCount(); slot++)
    body.feedSlot(number, nullptr, slot, body.sums.newInput());
  const uint32_t values = data.newValueTables(layout.sites[INSTR_PROBE_VALUE]);
  for (uint32_t site = 0; site < layout.sites[INSTR_PROBE_VALUE]; site++)
    body.feedTable(number, nullptr, FB_VALUE, site, values + site);
  const uint32_t targets = data.newTargetTables(layout.sites[INSTR_PROBE_ICALL]);
  for (uint32_t site = 0; site < layout.sites[INSTR_PROBE_ICALL]; site++)
    body.feedTable(number, nullptr, FB_ICALL, site, targets + site);
  data.add(body);

  const auto array = [&](ArrayRef<uint32_t> items) {
    return ConstantDataArray::get(module.getContext(), items);
  };
  Constant *handle = ConstantStruct::getAnon(
      {image.descriptor(), data.counter(body.firstCounter), data.valueTable(values),
       data.targetTable(targets),
       definePrivate(module, array(layout.switches), true, "__instr_switches"),
       definePrivate(module, array(layout.gotos), true, "__instr_gotos"), array(layout.first),
       array(layout.sites),
       ConstantInt::get(Type::getInt32Ty(module.getContext()),
                        training.compilation->options().values)});
  return definePrivate(module, handle, true, "__instr_pu");
}

SmallVector<Value *, 4> argumentsOf(const Probe &probe, Value *operand, Constant *handle,
                                    const SlotLayout &layout, IRBuilder<> &builder) {
  if (probe.kind == Probe::Compgoto)
    return {handle, operand, builder.getInt32(probe.index),
            builder.getInt32(layout.gotos[1] - layout.gotos[0] - 1)};
  SmallVector<Value *, 4> arguments{handle, builder.getInt32(probe.site)};
  if (probe.kind == Probe::SwitchCase)
    arguments.push_back(builder.getInt32(probe.index));
  else if (probe.kind == Probe::And)
    arguments.push_back(builder.CreateNot(operand));
  else if (probe.kind == Probe::Icall)
    arguments.push_back(builder.CreateIntToPtr(operand, builder.getPtrTy()));
  else if (probe.hasCondition() || probe.kind == Probe::Value)
    arguments.push_back(operand);
  return arguments;
}

SmallVector<Instruction *> probesWithRuntimeFunction(Function &function,
                                                     const InstrumentationState &training) {
  SmallVector<Instruction *> probes;
  for (Instruction &instruction : instructions(function))
    if (const std::optional<uint32_t> number = probeNumber(instruction);
        number && training.probes[*number].hasRuntimeFunction())
      probes.push_back(&instruction);
  return probes;
}

} // namespace

void emitProbeCalls(Module &module, const InstrumentationState &training, RuntimeInterface &image,
                    ModuleData &data) {
  std::vector<Constant *> handles(training.functions.size());
  for (Function &function : module) {
    SmallVector<CallInst *> calls;
    for (Instruction *instruction : probesWithRuntimeFunction(function, training)) {
      const Probe &probe = training.probes[probeNumber(*instruction).value_or(0)];
      Constant *&handle = handles[probe.function];
      if (!handle)
        handle = defineHandle(module, training, probe.function, image, data);

      IRBuilder<> builder(function.hasOptNone() ? skipMovesToVariables(instruction) : instruction);
      const SmallVector<Value *, 4> arguments =
          argumentsOf(probe, probeOperand(*instruction), handle,
                      training.functions[probe.function].layout, builder);
      CallInst *call = builder.CreateCall(image.runtime(nameOf(probe.kind), arguments), arguments);
      call->addFnAttr(Attribute::WillReturn);
      if (probe.hasCondition())
        call->addParamAttr(2, Attribute::ZExt);
      instruction->eraseFromParent();
      calls.push_back(call);
    }
    // At -O0, a constant that two calls in one block pass would take a stack slot between them.
    if (function.hasOptNone() && !calls.empty()) {
      hoistFixedAllocas(function);
      for (CallInst *call : reverse(calls))
        call->getParent()->splitBasicBlock(call->getNextNode());
    }
  }
}

} // namespace instr
