// Builds the lists of sums by which the reader derives one count from others.
#ifndef INSTR_INSTRUMENT_COUNTER_EXPRESSIONS_H
#define INSTR_INSTRUMENT_COUNTER_EXPRESSIONS_H

#include "support/compilation.h"
#include "tally/module_table.h"

#include <llvm/ADT/BitVector.h>

namespace instr {

// A count that will be known at run time. 0 is zero, and -t is the negation of t.
using Term = int32_t;

class CounterExpressions {
public:
  Term input(uint32_t index) {
    reserveInputs(index + 1);
    return static_cast<Term>(index + 1);
  }
  Term newInput() { return input(inputs); }
  void reserveInputs(uint32_t count) { inputs = std::max(inputs, count); }
  uint32_t inputCount() const { return inputs; }

  // The result is never a negated term, so a module table can refer to it.
  Term sum(llvm::ArrayRef<Term> terms);

  // These three may be called only after the last input has been added.
  uint32_t numberOf(Term term) const {
    return term < FirstSum ? term : term - FirstSum + inputs + 1;
  }
  // Which terms depend on any of these inputs, by their numbers.
  llvm::BitVector dependentsOf(llvm::ArrayRef<uint32_t> indices) const;
  fb_sums finish(Compilation &compilation) const;

private:
  static constexpr Term FirstSum = 1 << 30;

  uint32_t inputs = 0;
  std::vector<uint32_t> operandCounts;
  std::vector<Term> operands;
};

} // namespace instr
#endif
