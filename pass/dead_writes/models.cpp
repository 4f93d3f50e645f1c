#include "dead_writes/models.h"

#include "dead_writes/library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// In operands, "r" is the result and the arguments are lettered from this one on.
constexpr char FirstArgument = 'a';
constexpr unsigned NamedArguments = 'r' - FirstArgument;

std::string argumentName(unsigned index) {
  return {static_cast<char>(FirstArgument + index)};
}

// Returns false for a format whose reads cannot be told.
bool addFormatReads(const CallBase &call, unsigned argument, Model &model) {
  StringRef format;
  if (argument >= call.arg_size() || call.arg_size() > NamedArguments ||
      !getConstantStringInfo(call.getArgOperand(argument), format))
    return false;
  while (format.contains('%')) {
    format = format.split('%').second;
    const StringRef options =
        format.take_front(format.find_first_not_of("#0123456789-+ '.*hlLjzt"));
    format = format.drop_front(options.size());
    if (format.consume_front("%"))
      continue;
    argument += options.count('*') + 1;
    if (format.empty() || !StringRef("diouxXeEfFgGaAcsp").contains(format.front()) ||
        (format.front() == 's' && options.contains('l')))
      return false;
    if (format.front() != 's')
      continue;
    model.push_back({INSTR_EFFECT_READ_STRING, {argumentName(argument)}});
    if (const StringRef limit = options.split('.').second; options.contains('.'))
      model.back().operands.push_back(limit == "*" ? argumentName(argument - 1)
                                                   : "0" + limit.str());
  }
  return true;
}

bool hasOperands(const CallBase &call, const Effect &effect) {
  return all_of(join(effect.operands, ""), [&](char atom) {
    if (atom == 'r')
      return call.getType()->isIntOrPtrTy();
    const unsigned index = atom - FirstArgument;
    return !isAlpha(atom) ||
           (index < call.arg_size() && call.getArgOperand(index)->getType()->isIntOrPtrTy());
  });
}

} // namespace

std::optional<Model> parseModel(const CallBase &call, StringRef text) {
  Model model;
  SmallVector<StringRef> effects;
  SplitString(text, effects, ";");
  for (const StringRef effect : effects) {
    SmallVector<StringRef> words;
    SplitString(effect, words);
    const auto *named = find_if(EffectNames, [&](auto entry) { return words[0] == entry.first; });
    if (named != std::end(EffectNames))
      model.push_back({named->second, {words.begin() + 1, words.end()}});
    else if (!addFormatReads(call, words[1].front() - FirstArgument, model))
      return std::nullopt;
  }
  if (!all_of(model, [&](const Effect &effect) { return hasOperands(call, effect); }))
    return std::nullopt;
  return model;
}

Value *operandValue(OwnBuilder &builder, CallBase &call, StringRef operand) {
  Value *result = nullptr;
  for (char operation = 0; !operand.empty();) {
    Value *atom = nullptr;
    if (uint64_t number = 0; !operand.consumeInteger(10, number)) {
      atom = ConstantInt::get(builder.wordType(), number);
    } else {
      atom = operand.front() == 'r' ? &call : call.getArgOperand(operand.front() - FirstArgument);
      atom = atom->getType()->isPointerTy() ? builder.toWord(atom)
                                            : builder.CreateSExtOrTrunc(atom, builder.wordType());
      operand = operand.drop_front();
    }
    result = !result            ? atom
             : operation == '*' ? builder.CreateMul(result, atom)
                                : builder.CreateAdd(result, atom);
    operation = operand.empty() ? '\0' : operand.front();
    operand = operand.substr(1);
  }
  return result;
}

StringRef allocatorLike(const CallBase &call) {
  Type *pointer = PointerType::getUnqual(call.getContext());
  Type *word = call.getModule()->getDataLayout().getIntPtrType(call.getContext());
  const FunctionType *type = call.getFunctionType();
  if (type == FunctionType::get(pointer, word, false))
    return "malloc";
  if (type == FunctionType::get(pointer, {pointer, word}, false))
    return "realloc";
  if (type == FunctionType::get(pointer, {word, word}, false))
    return "calloc";
  return type == FunctionType::get(Type::getVoidTy(call.getContext()), pointer, false) ? "free"
                                                                                       : "";
}

bool hidesReads(const CallBase &call) {
  const bool takesPointer =
      any_of(call.args(), [](const Use &argument) { return argument->getType()->isPointerTy(); });
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return !StringRef(assembly->getAsmString()).trim().empty() &&
           (takesPointer || StringRef(assembly->getConstraintString()).contains("{memory}"));
  return takesPointer && call.getCalledFunction()->isTargetIntrinsic() && call.mayReadFromMemory();
}

} // namespace instr
