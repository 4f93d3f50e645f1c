#include "instrument/counter_expressions.h"

using namespace llvm;

namespace instr {

Term CounterExpressions::sum(ArrayRef<Term> terms) {
  SmallVector<Term, 8> kept;
  copy_if(terms, std::back_inserter(kept), [](Term term) { return term != 0; });
  if (kept.empty())
    return 0;
  if (kept.size() == 1 && kept[0] > 0)
    return kept[0];
  append_range(operands, kept);
  operandCounts.push_back(kept.size());
  return FirstSum + static_cast<Term>(operandCounts.size() - 1);
}

BitVector CounterExpressions::dependentsOf(ArrayRef<uint32_t> indices) const {
  BitVector depends(inputs + 1);
  for (const uint32_t index : indices)
    depends.set(index + 1);
  ArrayRef<Term> rest = operands;
  for (const uint32_t count : operandCounts) {
    depends.push_back(any_of(rest.take_front(count),
                             [&](Term term) { return depends[numberOf(std::abs(term))]; }));
    rest = rest.drop_front(count);
  }
  return depends;
}

fb_sums CounterExpressions::finish(Compilation &compilation) const {
  std::vector<int32_t> numbers;
  numbers.reserve(operands.size());
  for (const Term term : operands) {
    const auto number = static_cast<int32_t>(numberOf(std::abs(term)));
    numbers.push_back(term < 0 ? -number : number);
  }
  return {inputs, static_cast<uint32_t>(operandCounts.size()),
          compilation.keep<uint32_t>(operandCounts), compilation.keep<int32_t>(numbers)};
}

} // namespace instr
