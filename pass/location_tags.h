// Attaches data to an instruction so that it survives optimisation, as an index in the
// discriminator of its debug location. InstCombine drops unknown metadata when it rewrites an
// instruction, but it keeps the location, and so does inlining.
#ifndef INSTR_LOCATION_TAGS_H
#define INSTR_LOCATION_TAGS_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <vector>

namespace instr {

template <class Item> class LocationTags {
public:
  // Does nothing if the instruction has no position.
  void tag(llvm::Instruction &instruction, const Item &item) {
    const llvm::DILocation *location = instruction.getDebugLoc();
    if (!location)
      return;
    items.push_back(item);
    instruction.setDebugLoc(location->cloneWithDiscriminator(items.size() << Shift));
  }

  const Item *find(const llvm::DILocation *location) const {
    const unsigned tag = location ? location->getDiscriminator() >> Shift : 0;
    return tag == 0 || tag > items.size() ? nullptr : &items[tag - 1];
  }

  bool empty() const { return items.empty(); }

private:
  // LLVM takes a discriminator whose three low bits are set for a pseudo probe, so they stay clear.
  static constexpr unsigned Shift = 3;

  std::vector<Item> items;
};

} // namespace instr
#endif
