#include "sites/sites.h"

#include "sites/sampled_sites.h"
#include "support/hash.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// Clang's headers wrap vector instructions and the like in always_inline, nodebug functions. Those
// count as part of their callers.
bool isBuiltinWrapper(const Function &function) {
  return !function.isDeclaration() && function.hasFnAttribute(Attribute::AlwaysInline) &&
         !function.getSubprogram();
}

const GlobalValue *calleeOf(const CallBase &call) {
  return dyn_cast<GlobalValue>(call.getCalledOperand()->stripPointerCasts());
}

bool isCallSite(const CallBase &call) {
  if (call.isInlineAsm() || call.hasMetadata(LLVMContext::MD_nosanitize))
    return false;
  const Function *callee = call.getCalledFunction();
  return !callee || !(callee->isIntrinsic() || isBuiltinWrapper(*callee));
}

Use *sizeOperandOf(Instruction &instruction) {
  if (auto *intrinsic = dyn_cast<MemIntrinsic>(&instruction))
    return &intrinsic->getLengthUse();
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || call->arg_size() != 3 || !call->getCalledFunction())
    return nullptr;
  // Under _FORTIFY_SOURCE the call is to the header's wrapper.
  StringRef name = call->getCalledFunction()->getName();
  name.consume_back(".inline");
  const bool takesSize = is_contained({"memcpy", "memmove", "memset", "memcmp", "bcmp"}, name);
  return takesSize ? &call->getArgOperandUse(2) : nullptr;
}

template <class Terminator> Terminator *testOf(const Marker &marker) {
  Instruction *user = marker.anchor;
  while (!user->isTerminator() && user->hasOneUse())
    user = user->user_back();
  return dyn_cast<Terminator>(user);
}

const DILocation *firstLocation(const BasicBlock &block) {
  for (const Instruction &instruction : block)
    if (const DILocation *location = instruction.getDebugLoc(); location && location->getLine())
      return location;
  return nullptr;
}

template <class Sites> void addFingerprints(Hash &hash, const Sites &sites) {
  hash.add(sites.size());
  for (const Site &site : sites)
    hash.add(site.fingerprint);
}

} // namespace

bool isProfiled(const Function &function) {
  return !function.isDeclaration() && !isBuiltinWrapper(function) &&
         !function.hasFnAttribute(Attribute::Naked) &&
         !function.hasFnAttribute(Attribute::NoProfile) &&
         !function.hasFnAttribute(Attribute::SkipProfile);
}

const char *mainSourceOf(const Module &module, Compilation &compilation) {
  // debug_compile_units() would skip a DICompileUnit that exists only to track locations.
  const NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units || units->getNumOperands() == 0)
    return compilation.save(module.getSourceFileName());
  return compilation.pathOf(cast<DICompileUnit>(units->getOperand(0))->getFile());
}

const char *linkageNameOf(const GlobalValue &function, Compilation &compilation) {
  return compilation.save(GlobalValue::dropLLVMManglingEscape(function.getName()));
}

fb_position definitionOf(const Function &function, Compilation &compilation) {
  if (const DISubprogram *program = function.getSubprogram())
    return {compilation.pathOf(program->getFile()), program->getLine(), 0};
  return {function.hasLocalLinkage() ? mainSourceOf(*function.getParent(), compilation)
                                     : compilation.save(""),
          0, 0};
}

FunctionSites::FunctionSites(Function &function, Compilation &compilation)
    : SiteLists(function), markers(function, compilation.source()), compilation(compilation) {
  enumerate();
}

FunctionSites::FunctionSites(const FunctionSites &original, Function &clone,
                             const ValueToValueMapTy &clones)
    : SiteLists(clone), markers(original.markers, clones), compilation(original.compilation) {
  enumerate();
}

FunctionSites::FunctionSites(Function &function, Compilation &compilation, Late)
    : SiteLists(function), markers(function, compilation.source()), compilation(compilation) {
  addBlocks();
  identify();
  identity.checksum = graphShape;
  identity.flags |= FB_FUNCTION_LATE;
}

void FunctionSites::enumerate() {
  for (const Marker &marker : markers)
    addMarked(marker);
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallBase>(&instruction); call && isCallSite(*call))
      addCall(*call);
    if (auto *branch = dyn_cast<IndirectBrInst>(&instruction))
      addGotos(*branch);
    addValue(instruction);
  }
  addBlocks();
  addSampledSites(*this, compilation);
  identify();
}

void FunctionSites::enumerateAgain() {
  const auto clear = [](auto &...lists) { (lists.clear(), ...); };
  clear(branches, circuits, loops, switches, gotos, gotoTargets, calls, icalls, values, conditions,
        samples, accesses, blocks, known);
  enumerate();
}

SmallSetVector<SiteId, 16> FunctionSites::sourceSites() const {
  SmallSetVector<SiteId, 16> result;
  for (const Marker &marker : markers)
    result.insert(marker.site);
  for (const LogicSite &site : concat<const LogicSite>(branches, circuits))
    result.insert(site.source);
  return result;
}

const char *FunctionSites::fileOf(const Marker &marker) const {
  return compilation.positionOf(marker.anchor->getDebugLoc()).file;
}

Site FunctionSites::siteOf(SiteId id, const char *file) const {
  const SourceSite &site = compilation.source()[id];
  return {site.fingerprint, {file, site.line, site.column}};
}

void FunctionSites::addMarked(const Marker &marker) {
  const SourceSite &site = compilation.source()[marker.site];
  if (site.kind == SourceSite::Leaf) {
    conditions.push_back({siteOf(marker.site, fileOf(marker)), &marker});
    if (known.try_emplace(site.root).second)
      addLogic(site.root, fileOf(marker));
  } else if (site.kind == SourceSite::Loop) {
    addLoopPart(marker);
  } else if (site.kind == SourceSite::Switch) {
    addSwitch(marker);
  }
}

void FunctionSites::addLogic(SiteId id, const char *file) {
  if (id == NoSite)
    return;
  const SourceSite &site = compilation.source()[id];
  if (site.kind == SourceSite::Branch)
    branches.push_back({siteOf(id, file), id});
  addLogic(site.left, file);
  if (site.kind == SourceSite::And || site.kind == SourceSite::Or)
    circuits.push_back({siteOf(id, file), id});
  addLogic(site.right, file);
}

void FunctionSites::addLoopPart(const Marker &marker) {
  const auto [entry, isNew] = known.try_emplace(marker.site, loops.size());
  if (isNew)
    loops.push_back({siteOf(marker.site, fileOf(marker)), marker.site, {}, {}, {}, {}, {}});
  LoopSite &loop = loops[entry->second];
  if (marker.role == MarkerRole::Arrival)
    loop.arrivals.push_back(marker.anchor);
  else if (marker.role == MarkerRole::Trip)
    loop.trips.push_back(marker.anchor);
  else if (auto *test = testOf<BranchInst>(marker))
    loop.tests.push_back(test);
}

void FunctionSites::addSwitch(const Marker &marker) {
  auto *instruction = testOf<SwitchInst>(marker);
  // The selector of a switch with wide ranges is also used by the branches that test them.
  for (User *user : marker.anchor->users())
    if (isa<SwitchInst>(user))
      instruction = cast<SwitchInst>(user);
  if (!instruction)
    return;
  SwitchSite site{
      siteOf(marker.site, fileOf(marker)), instruction, sourceOf(marker).isUnsigned, {}};
  BasicBlock *next = instruction->getDefaultDest();
  while (site.ranges.size() < sourceOf(marker).wideRanges) {
    site.ranges.push_back(cast<BranchInst>(next->getTerminator()));
    next = site.ranges.back()->getSuccessor(1);
  }
  switches.push_back(std::move(site));
}

void FunctionSites::addGotos(IndirectBrInst &branch) {
  dispatch = &branch;
  DenseMap<const BasicBlock *, const SourceSite *> labels;
  for (const Marker &marker : markers)
    if (marker.role == MarkerRole::Label)
      labels.try_emplace(marker.anchor->getParent(), &sourceOf(marker));

  Hash reach;
  SmallPtrSet<const BasicBlock *, 32> listed;
  for (uint32_t i = 0; i < branch.getNumSuccessors(); i++) {
    const BasicBlock *target = branch.getSuccessor(i);
    if (!listed.insert(target).second)
      continue;
    const SourceSite *label = labels.lookup(target);
    gotoTargets.push_back(
        {i, label ? label->line : compilation.positionOf(firstLocation(*target)).line,
         label ? compilation.save(label->label) : ""});
    reach.add(label ? label->fingerprint : 0);
  }
  for (BasicBlock &block : function)
    if (block.getSingleSuccessor() == branch.getParent())
      gotos.push_back(
          {{reach.value(), compilation.positionOf(block.getTerminator()->getDebugLoc())}, &block});
}

void FunctionSites::addCall(CallBase &call) {
  const GlobalValue *callee = calleeOf(call);
  const char *name = callee ? linkageNameOf(*callee, compilation) : "";
  // The fingerprint is made from the callee's name, with two exceptions. A recursive call must keep
  // its fingerprint when the function is renamed. And all destructors share one, because when
  // optimising Clang calls a base class's destructor in place of an empty one.
  StringRef known = callee == &function ? "itself" : compilation.trainedNameOf(name);
  if (const StringRef mangled = name;
      mangled.starts_with("_Z") && (mangled.ends_with("D1Ev") || mangled.ends_with("D2Ev")))
    known = "destructor";
  const uint64_t fingerprint = Hash().add(known).add(call.arg_size()).value();
  calls.push_back(
      {{fingerprint, compilation.positionOf(call.getDebugLoc())}, &call, compilation.save(name)});
  if (!callee)
    icalls.push_back(calls.back());
}

void FunctionSites::addValue(Instruction &instruction) {
  const bool divides = instruction.isIntDivRem();
  Use *operand = divides ? &instruction.getOperandUse(1) : sizeOperandOf(instruction);
  if (!operand || isa<Constant>(operand->get()) || !operand->get()->getType()->isIntegerTy() ||
      operand->get()->getType()->getIntegerBitWidth() > 64)
    return;
  const unsigned opcode = instruction.getOpcode();
  const char *kind = divides ? "divisor" : "size";
  const uint64_t fingerprint =
      Hash().add(kind).add(divides ? instruction.getOpcodeName() : "").value();
  values.push_back({{fingerprint, compilation.positionOf(instruction.getDebugLoc())},
                    operand,
                    kind,
                    opcode != Instruction::SDiv && opcode != Instruction::SRem});
}

void FunctionSites::addBlocks() {
  BlockSite unwinder{{0, compilation.positionOf(nullptr)}, nullptr, {}};
  for (BasicBlock &block : function) {
    if (block.isLandingPad())
      unwinder.successors.push_back(blocks.size());
    blockNumbers[&block] = blocks.size();
    blocks.push_back({{0, compilation.positionOf(firstLocation(block))}, &block, {}});
  }
  for (BlockSite &site : blocks) {
    for (const BasicBlock *next : successors(site.block))
      site.successors.push_back(next->isLandingPad() ? blocks.size() : blockNumbers[next]);
    const Instruction *terminator = site.block->getTerminator();
    if (isa<BranchInst, SwitchInst>(terminator))
      site.decider = markers.behind(terminator->getOperand(0));
    site.fingerprint = fingerprintOf(site);
  }
  if (!unwinder.successors.empty())
    blocks.push_back(unwinder);

  Hash shape;
  for (const BlockSite &site : blocks) {
    shape.add(site.fingerprint).add(site.successors.size());
    for (const uint32_t next : site.successors)
      shape.add(next);
  }
  graphShape = shape.value();
}

// A block's fingerprint is made from its terminator and the source condition that this tests. The
// lowest bit is the one that isSourceBranch reads.
uint64_t FunctionSites::fingerprintOf(const BlockSite &site) const {
  const Instruction *terminator = site.block->getTerminator();
  Hash hash;
  hash.add(terminator->getOpcodeName());
  if (site.decider) {
    // How often an operand of `&&` or `||` is true depends on the others, so the whole condition is
    // part of the fingerprint.
    const SourceSite &decision = sourceOf(*site.decider);
    hash.add(decision.fingerprint);
    if (decision.root != NoSite)
      hash.add(source()[decision.root].fingerprint);
  }
  if (const auto *choice = dyn_cast<SwitchInst>(terminator))
    for (const auto &item : choice->cases())
      hash.add(item.getCaseValue()->getLimitedValue());
  return hash.value() << 1 | (site.decider && isa<BranchInst>(terminator));
}

void FunctionSites::identify() {
  Hash checksum;
  addFingerprints(checksum, branches);
  addFingerprints(checksum, circuits);
  addFingerprints(checksum, loops);
  addFingerprints(checksum, switches);
  addFingerprints(checksum, gotos);
  addFingerprints(checksum, calls);
  addFingerprints(checksum, values);
  for (const SwitchSite &site : switches)
    checksum.add(blocks[blockNumbers[site.instruction->getParent()]].fingerprint)
        .add(site.ranges.size());

  identity.name = compilation.trainedNameOf(linkageNameOf(function, compilation));
  identity.checksum = checksum.value();
  identity.position = definitionOf(function, compilation);
  if (!function.hasLocalLinkage())
    return;
  identity.flags = FB_FUNCTION_LOCAL;
  if (identity.position.file == mainSourceOf(*function.getParent(), compilation))
    identity.unit = compilation.macros();
}

} // namespace instr
