#include "dead_writes/fields.h"

#include "dead_writes/module.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace instr {
namespace {

const DIType *withoutAliases(const DIType *type) {
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getSizeInBits())
      break;
    type = derived->getBaseType();
  }
  return type;
}

uint64_t bytesIn(const DIType *type) {
  type = withoutAliases(type);
  return type ? type->getSizeInBits() / 8 : 0;
}

std::string offsetText(int64_t offset) {
  return offset ? ", offset " + std::to_string(offset) : "";
}

// The size of an access, and that of the outermost unnamed struct that it goes through, or 0.
struct Sizes {
  uint64_t access;
  uint64_t unnamedStruct = 0;
};

// A union's members overlap, so one is named only if it alone is a struct of the right size.
const DINode *chosenMember(const DICompositeType &choices, uint64_t size) {
  const auto fitting =
      to_vector(make_filter_range(choices.getElements(), [&](const DINode *element) {
        const auto *member = dyn_cast<DIDerivedType>(element);
        return member && isa_and_nonnull<DICompositeType>(member->getBaseType()) &&
               bytesIn(member->getBaseType()) == size;
      }));
  return fitting.size() == 1 ? fitting.front() : nullptr;
}

// Returns the path, such as ".header.flags[]", to the smallest member that holds the bytes.
std::string memberPath(const DIType *type, uint64_t offset, Sizes sizes) {
  const auto *whole = dyn_cast_or_null<DICompositeType>(withoutAliases(type));
  if (!whole)
    return offsetText(static_cast<int64_t>(offset));
  if (const uint64_t step = bytesIn(whole->getBaseType());
      whole->getTag() == dwarf::DW_TAG_array_type && step)
    return "[]" + memberPath(whole->getBaseType(), offset % step, sizes);
  const bool isUnion = whole->getTag() == dwarf::DW_TAG_union_type;
  const DINode *chosen = isUnion ? chosenMember(*whole, sizes.unnamedStruct) : nullptr;
  for (const DINode *element : whole->getElements()) {
    const auto *member = dyn_cast<DIDerivedType>(element);
    if (!member || member->getTag() != dwarf::DW_TAG_member || member->isStaticMember() ||
        member->isBitField() || (isUnion && element != chosen))
      continue;
    const uint64_t start = member->getOffsetInBits() / 8;
    if (start <= offset && offset + sizes.access <= start + bytesIn(member->getBaseType()))
      return (member->getName().empty() ? "" : "." + member->getName().str()) +
             memberPath(member->getBaseType(), offset - start, sizes);
  }
  return offsetText(static_cast<int64_t>(offset));
}

// Clang calls a type "struct.space::Name.2", and an unnamed one "struct.anon".
StringRef sourceName(const StructType &record) {
  const StringRef name = record.getName().split('.').second.split('.').first;
  return name.contains("::") ? name.rsplit("::").second : name;
}

class FieldNamer {
public:
  explicit FieldNamer(Module &module) : layout(module.getDataLayout()), locals(localsOf(module)) {
    DebugInfoFinder finder;
    finder.processModule(module);
    for (const DIType *type : finder.types())
      if (const auto *record = dyn_cast_or_null<DICompositeType>(withoutAliases(type));
          record && (record == type || record->getName().empty()))
        records[type->getName().split('<').first].push_back(record);
  }

  // `size` is 0 if it is not known.
  std::string describe(Value *pointer, uint64_t size) const {
    APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    bool isIndexed = false;
    uint64_t unnamedSize = 0;
    while (auto *step = dyn_cast<GEPOperator>(pointer)) {
      auto *record = dyn_cast<StructType>(step->getSourceElementType());
      const bool selectsMember = record && record->hasName() && step->getNumIndices() > 1;
      if (APInt more(offset.getBitWidth(), 0); step->accumulateConstantOffset(layout, more))
        offset += more;
      else
        isIndexed = true;
      if (selectsMember && sourceName(*record) == "anon")
        unnamedSize = layout.getTypeAllocSize(record);
      else if (selectsMember)
        return describeMember(
            *record, offset.getZExtValue() % std::max<uint64_t>(layout.getTypeAllocSize(record), 1),
            {std::max<uint64_t>(size, 1), unnamedSize});
      pointer = step->getPointerOperand();
    }
    if (const DIVariable *variable = variableAt(pointer))
      return variable->getName().str() + memberPath(variable->getType(), offset.getZExtValue(),
                                                    {size ? size : UINT32_MAX, unnamedSize});
    auto *load = dyn_cast<LoadInst>(pointer);
    const std::string base =
        load ? describe(load->getPointerOperand(), layout.getPointerSize()) : "";
    if (base.empty())
      return StringRef(offsetText(offset.getSExtValue())).ltrim(", ").str();
    return (isIndexed ? base + "[]" : "*" + base) + offsetText(offset.getSExtValue());
  }

private:
  const DIVariable *variableAt(Value *address) const {
    const auto *global = dyn_cast<GlobalVariable>(address);
    if (!global)
      return locals.lookup(address);
    SmallVector<DIGlobalVariableExpression *, 1> sources;
    global->getDebugInfo(sources);
    return sources.empty() ? nullptr : sources.front()->getVariable();
  }

  // Several types of the source may fit the record's name, and if they disagree on the member, only
  // its offset is given.
  std::string describeMember(StructType &record, uint64_t offset, Sizes sizes) const {
    const StringRef name = sourceName(record);
    std::set<std::string> paths;
    if (const auto found = records.find(name); found != records.end())
      for (const DICompositeType *type : found->second)
        if (bytesIn(type) == layout.getTypeAllocSize(&record))
          paths.insert(memberPath(type, offset, sizes));
    return name.str() +
           (paths.size() == 1 ? *paths.begin() : offsetText(static_cast<int64_t>(offset)));
  }

  const DataLayout &layout;
  const DenseMap<Value *, const DIVariable *> locals;
  StringMap<SmallVector<const DICompositeType *, 1>> records;
};

struct FieldUse {
  Value *pointer;
  bool isWrite;
};

SmallVector<FieldUse, 2> fieldUsesOf(Instruction &instruction) {
  if (Value *pointer = getLoadStorePointerOperand(&instruction))
    return {{pointer, isa<StoreInst>(instruction)}};
  if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
    return {{copy->getRawSource(), false}, {copy->getRawDest(), true}};
  if (auto *fill = dyn_cast<MemSetInst>(&instruction))
    return {{fill->getRawDest(), true}};
  return {};
}

uint64_t fieldSizeOf(Instruction &instruction) {
  if (const auto *memory = dyn_cast<MemIntrinsic>(&instruction)) {
    const auto *length = dyn_cast<ConstantInt>(memory->getLength());
    return length ? length->getZExtValue() : 0;
  }
  return instruction.getDataLayout()
      .getTypeStoreSize(getLoadStoreType(&instruction))
      .getKnownMinValue();
}

} // namespace

void noteFields(Module &module, SourceNotes &notes) {
  const FieldNamer namer(module);
  for (Function &function : module) {
    std::map<SourceNotes::Position, unsigned> accessCounts;
    std::map<std::tuple<SourceNotes::Position, bool, std::string>, unsigned> occurrences;
    for (Instruction &instruction : instructions(function)) {
      const DILocation *location = instruction.getDebugLoc();
      const auto uses = fieldUsesOf(instruction);
      if (!location || uses.empty())
        continue;
      const SourceNotes::Position shared = SourceNotes::positionOf(*location);
      const auto own = location->cloneWithBaseDiscriminator(accessCounts[shared]++);
      if (!own)
        continue;
      instruction.setDebugLoc(*own);
      for (const auto &[pointer, isWrite] : uses) {
        const std::string field = namer.describe(pointer, fieldSizeOf(instruction));
        (isWrite ? notes.writes : notes.reads)[SourceNotes::positionOf(**own)] = {
            field, occurrences[{shared, isWrite, field}]++};
      }
    }
  }
}

} // namespace instr
