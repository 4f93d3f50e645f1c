#include "sites/name_stem.h"

#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/Allocator.h>

using namespace llvm;

namespace instr {
namespace {

namespace itanium = llvm::itanium_demangle;

// Serves as the allocator of LLVM's demangler, and hashes the identifiers of a name as they are
// parsed. Printing the name instead could take exponential time, because its nodes are shared.
class StemHasher {
public:
  template <class Kind, class... Parts> itanium::Node *makeNode(Parts &&...parts) {
    constexpr bool isUnnamed = std::is_same_v<Kind, itanium::ClosureTypeName> ||
                               std::is_same_v<Kind, itanium::UnnamedTypeName>;
    // The demangler itself drops the number that tells apart local classes of one name.
    numbered |= isUnnamed || std::is_same_v<Kind, itanium::LocalName>;
    if constexpr (!isUnnamed)
      (addPart(parts), ...);
    return new (memory.Allocate<Kind>()) Kind(std::forward<Parts>(parts)...);
  }
  void *allocateNodeArray(size_t count) {
    return static_cast<void *>(memory.Allocate<itanium::Node *>(count));
  }

  Hash hash;
  bool numbered = false;

private:
  template <class Part> void addPart([[maybe_unused]] const Part &part) {
    if constexpr (std::is_convertible_v<const Part &, std::string_view> &&
                  !std::is_null_pointer_v<Part>) {
      // Clang calls an unnamed type with internal linkage $_0, $_1 and so on.
      const StringRef text = std::string_view(part);
      if (text.starts_with("$_"))
        numbered = true;
      else
        hash.add(text);
    }
  }

  BumpPtrAllocator memory;
};

std::optional<uint64_t> stemOfMangled(StringRef name) {
  // Most names can be ruled out without parsing: they have no unnamed type and no local entity.
  if (!name.starts_with("_Z") || !(name.contains("$_") || name.contains("Ul") ||
                                   name.contains("Ut") || name.drop_front(2).contains('Z')))
    return std::nullopt;
  itanium::ManglingParser<StemHasher> parser(name.begin(), name.end());
  // The demangler gives up on the parameters of some generic lambdas. What it has read by then is
  // enough, since a coarser stem only makes more functions compete for a match.
  parser.parse();
  const StemHasher &hasher = parser.ASTAllocator;
  return hasher.numbered ? std::optional(hasher.hash.value()) : std::nullopt;
}

// With -g, Clang moves the code of an OpenMP region to a function with this suffix, and gives the
// region's usual name to a wrapper that calls it.
constexpr StringLiteral OpenMpDebugSuffix = "_debug__";

bool isOpenMpWrapper(const GlobalValue &symbol) {
  const auto *function = dyn_cast<Function>(&symbol);
  if (!function || function->size() != 1 || !function->getName().contains("omp_outlined"))
    return false;
  return any_of(function->front(), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call &&
           call->getCalledOperand()->getName().rtrim(".0123456789").ends_with(OpenMpDebugSuffix);
  });
}

} // namespace

std::optional<uint64_t> stemOf(const GlobalValue &symbol) {
  // LLVM makes a name unique by adding `.1`, `.2` and so on.
  SmallVector<StringRef, 4> parts;
  symbol.getName().split(parts, '.');
  StringRef head = parts.front();
  bool numbered = symbol.hasLocalLinkage() && (parts.size() > 1 || head == "__captured_stmt" ||
                                               head.starts_with("__cxx_global_"));
  // The code of a Block in the function f is called __f_block_invoke, __f_block_invoke_2 and so on.
  Hash stem;
  if (head.contains("_block_invoke") && head.consume_front("__")) {
    head = head.substr(0, head.find("_block_invoke"));
    stem.add("_block_invoke");
    numbered = true;
  }
  const std::optional<uint64_t> mangled = stemOfMangled(head);
  if (!numbered && !mangled)
    return std::nullopt;
  stem.add(mangled.value_or(Hash().add(head).value()));
  for (const StringRef part : drop_begin(parts))
    if (!all_of(part, isDigit))
      stem.add(part.substr(0, part.find(OpenMpDebugSuffix)));
  return stem.add(isOpenMpWrapper(symbol)).value();
}

} // namespace instr
