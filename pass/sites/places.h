// The variables and members that unoptimised IR loads from and stores to.
#ifndef INSTR_SITES_PLACES_H
#define INSTR_SITES_PLACES_H

#include <llvm/IR/Instructions.h>

namespace instr {

// Clang emits a new GEP for each access to a member, such as an iterator's pointer.
inline bool isSamePlace(const llvm::Value *a, const llvm::Value *b) {
  const auto *first = llvm::dyn_cast<llvm::GetElementPtrInst>(a);
  const auto *second = llvm::dyn_cast<llvm::GetElementPtrInst>(b);
  return a == b || (first && second && first->isIdenticalTo(second));
}

inline bool isStoredIn(const llvm::Value &value, const llvm::Value *place) {
  return any_of(value.users(), [&](const llvm::User *user) {
    const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
    return store && store->getValueOperand() == &value &&
           isSamePlace(store->getPointerOperand(), place);
  });
}

} // namespace instr
#endif
