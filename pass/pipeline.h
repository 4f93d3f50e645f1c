// Where instr's passes go in Clang's pipeline.
#ifndef INSTR_PIPELINE_H
#define INSTR_PIPELINE_H

#include <memory>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

class Feedback;
class Unit;

void addTrainingPasses(llvm::PassBuilder &builder, const std::shared_ptr<Unit> &unit);
void addOptimisingPasses(llvm::PassBuilder &builder, const std::shared_ptr<Unit> &unit,
                         const std::shared_ptr<Feedback> &feedback);

} // namespace instr
#endif
