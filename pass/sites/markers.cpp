#include "sites/markers.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace instr {
namespace {

std::optional<uint64_t> keyOf(const Instruction &instruction, const SourceSites &source) {
  const auto *store = dyn_cast<StoreInst>(&instruction);
  if (!store || !isa<AllocaInst>(store->getPointerOperand()))
    return std::nullopt;
  const auto *key = dyn_cast<ConstantInt>(store->getValueOperand());
  if (!key || key->getBitWidth() != 64 || !source.isMarker(key->getZExtValue()))
    return std::nullopt;
  return key->getZExtValue();
}

// A value marker compiles to `value ^ zero`, where the zero comes from a load, an xor, an icmp and
// perhaps a zext. This replaces that chain by a constant 0, and returns the final xor.
Instruction *anchorValue(LoadInst *load) {
  Instruction *zero = load;
  while (zero->user_back()->getOperand(0) == zero)
    zero = zero->user_back();
  Instruction *anchor = zero->user_back();
  anchor->setOperand(1, Constant::getNullValue(zero->getType()));
  RecursivelyDeleteTriviallyDeadInstructions(zero);
  return anchor;
}

Instruction *anchorStatement(StoreInst *store) {
  auto *anchor = new FreezeInst(store->getValueOperand(), "", store->getIterator());
  anchor->setDebugLoc(store->getDebugLoc());
  return anchor;
}

// Erases the marker's compound literal, and returns the anchor instruction that replaces it.
Instruction *reduce(StoreInst *store, MarkerRole role) {
  auto *literal = cast<AllocaInst>(store->getPointerOperand());
  Instruction *anchor = nullptr;
  if (role == MarkerRole::Value)
    anchor = anchorValue(cast<LoadInst>(*find_if(literal->users(), IsaPred<LoadInst>)));
  else
    anchor = anchorStatement(store);
  for (User *user : make_early_inc_range(literal->users()))
    if (isa<LoadInst, StoreInst>(user))
      cast<Instruction>(user)->eraseFromParent();
  // UBSan may have added a check of the literal's size.
  if (literal->use_empty())
    literal->eraseFromParent();
  return anchor;
}

} // namespace

BranchInst *Marker::branch() const {
  return anchor->hasOneUse() ? dyn_cast<BranchInst>(anchor->user_back()) : nullptr;
}

void Marker::setUnpredictable() const {
  for (User *user : anchor->users())
    if (isa<BranchInst, SwitchInst, SelectInst>(user))
      cast<Instruction>(user)->setMetadata(LLVMContext::MD_unpredictable,
                                           MDBuilder(user->getContext()).createUnpredictable());
}

Markers::Markers(Function &function, const SourceSites &source) {
  std::vector<std::pair<StoreInst *, uint64_t>> stores;
  for (Instruction &instruction : instructions(function))
    if (const std::optional<uint64_t> key = keyOf(instruction, source))
      stores.emplace_back(cast<StoreInst>(&instruction), *key);

  for (const auto &[store, key] : stores) {
    const Marker marker{SourceSites::siteOf(key), SourceSites::roleOf(key),
                        reduce(store, SourceSites::roleOf(key))};
    if (marker.role == MarkerRole::Arrival && source[marker.site].behindLabel)
      if (BasicBlock *label = marker.anchor->getParent()->getSingleSuccessor())
        marker.anchor->moveBefore(*label, label->getFirstInsertionPt());
    if (source[marker.site].unpredictable)
      marker.setUnpredictable();
    if (source[marker.site].kind == SourceSite::Region)
      marker.anchor->setDebugLoc({});
    add(marker);
  }
}

Markers::Markers(const Markers &original, const ValueToValueMapTy &clones) {
  for (const Marker &marker : original)
    add({marker.site, marker.role, cast<Instruction>(clones.lookup(marker.anchor))});
}

void Markers::add(const Marker &marker) {
  byAnchor[marker.anchor] = markers.size();
  markers.push_back(marker);
}

Markers::~Markers() {
  for (const Marker &marker : markers) {
    marker.anchor->replaceAllUsesWith(marker.value());
    marker.anchor->eraseFromParent();
  }
}

const Marker *Markers::behind(const Value *value) const {
  Value *expected = nullptr;
  if (match(value, m_Intrinsic<Intrinsic::expect>(m_Value(expected))))
    value = expected;
  const auto found = byAnchor.find(value);
  return found == byAnchor.end() ? nullptr : &markers[found->second];
}

} // namespace instr
