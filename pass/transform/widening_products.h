#ifndef INSTR_TRANSFORM_WIDENING_PRODUCTS_H
#define INSTR_TRANSFORM_WIDENING_PRODUCTS_H

#include <llvm/IR/Function.h>

namespace instr {

// Lets the back end see where a product of 64-bit lanes has factors of only 32 bits. Returns
// the number of such products.
unsigned markWideningProducts(llvm::Function &function);

} // namespace instr
#endif
