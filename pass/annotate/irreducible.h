// LLVM's usual way to derive counts from weights fails on a cycle with several entries, such as an
// interpreter's handlers form. Counts come out ten times too low or more, and hot code is then
// optimised for size and moved in with the cold.
#ifndef INSTR_ANNOTATE_IRREDUCIBLE_H
#define INSTR_ANNOTATE_IRREDUCIBLE_H

namespace instr {

// Has LLVM solve for the counts of such functions by iteration, from now on in this process.
void solveIrreducibleCounts();

} // namespace instr
#endif
