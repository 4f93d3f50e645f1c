// Attaches a number, its tag, to an instruction so that it survives optimisation. It goes in the
// discriminator of its debug location. InstCombine drops unknown metadata when it rewrites an
// instruction, but it keeps the location, and so does inlining.
#ifndef INSTR_SUPPORT_DISCRIMINATOR_TAGS_H
#define INSTR_SUPPORT_DISCRIMINATOR_TAGS_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <vector>

namespace instr {

// LLVM takes a discriminator whose three low bits are set for a pseudo probe, so they stay clear.
constexpr unsigned TagShift = 3;

// Does nothing if the instruction has no position.
inline void setTag(llvm::Instruction &instruction, unsigned tag) {
  if (const llvm::DILocation *location = instruction.getDebugLoc())
    instruction.setDebugLoc(location->cloneWithDiscriminator(tag << TagShift));
}

// Returns 0 if there is none.
inline unsigned tagOf(const llvm::DILocation *location) {
  return location ? location->getDiscriminator() >> TagShift : 0;
}

// Tags that are indices into a list.
template <class Item> class DiscriminatorTags {
public:
  void tag(llvm::Instruction &instruction, const Item &item) {
    if (!instruction.getDebugLoc())
      return;
    items.push_back(item);
    setTag(instruction, items.size());
  }

  const Item *find(const llvm::DILocation *location) const {
    const unsigned tag = tagOf(location);
    return tag == 0 || tag > items.size() ? nullptr : &items[tag - 1];
  }

private:
  std::vector<Item> items;
};

} // namespace instr
#endif
