#include "sites/heap_functions.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace instr {
namespace {

constexpr HeapFunction CHeapFunctions[] = {
    {"malloc", "*", true},     {"calloc", "**", true},
    {"realloc", "o*", true},   {"free", "o", true},
    {"valloc", "*"},           {"pvalloc", "*"},
    {"aligned_alloc", "n*"},   {"memalign", "n*"},
    {"posix_memalign", "rn*"}, {"reallocarray", "o**"},
    {"strdup", "s"},           {"strndup", "sn"},
    {"free_sized", "on"},      {"free_aligned_sized", "onn"}};

constexpr HeapFunction OperatorNew{"_Zn", "*"};
constexpr HeapFunction OperatorDelete{"_Zd", "o"};

// Whether the mangled parameters after the first are those of a replaceable operator. The others
// are placement forms.
bool isReplaceable(StringRef parameters) {
  for (const StringRef optional : {"m", "j", "St11align_val_t", "RKSt9nothrow_t"})
    parameters.consume_front(optional);
  return parameters.empty();
}

} // namespace

bool HeapFunction::fits(const FunctionType &type) const {
  if (type.isVarArg() || type.getNumParams() != roles.size())
    return false;
  for (const auto &[role, parameter] : zip(roles, type.params()))
    if (role == Factor || role == Number ? !parameter->isIntegerTy() : !parameter->isPointerTy())
      return false;
  const Type *result = type.getReturnType();
  if (roles.contains(Result))
    return result->isIntegerTy();
  return allocates() ? result->isPointerTy() : result->isVoidTy();
}

ArrayRef<HeapFunction> heapFunctions() {
  return CHeapFunctions;
}

const HeapFunction *heapFunctionOf(const Function &function) {
  if (function.hasLocalLinkage())
    return nullptr;
  const StringRef name = function.getName();
  if ((name.starts_with("_Znw") || name.starts_with("_Zna")) && name.size() > 4 &&
      (name.size() == 5 || (isUpper(name[5]) && isReplaceable(name.substr(5)))))
    return &OperatorNew;
  if ((name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv")) && isReplaceable(name.substr(6)))
    return &OperatorDelete;
  for (const HeapFunction &known : CHeapFunctions)
    if (name == known.name && known.fits(*function.getFunctionType()))
      return &known;
  return nullptr;
}

} // namespace instr
