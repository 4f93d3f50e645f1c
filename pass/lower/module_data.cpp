#include "lower/module_data.h"

#include "abi/lean_abi.h"
#include "lower/fed_slots.h"
#include "lower/runtime_interface.h"
#include "support/globals.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint32_t CacheLine = 64;
constexpr uint32_t MaxOwnTables = 16;

Constant *offsetOf(Constant *base, uint64_t bytes) {
  IRBuilder<> folder(base->getContext());
  return cast<Constant>(folder.CreateConstGEP1_64(folder.getInt8Ty(), base, bytes));
}

GlobalVariable *standIn(Module &module) {
  return new GlobalVariable(module, Type::getInt8Ty(module.getContext()), false,
                            GlobalValue::ExternalLinkage, nullptr);
}

bool usesAny(const fb_record &record, const BitVector &terms) {
  return any_of(ArrayRef(record.counts, record.count_count),
                [&](uint64_t term) { return terms[term]; }) ||
         any_of(ArrayRef(record.entries, record.entry_count),
                [&](const fb_entry &entry) { return terms[entry.count]; });
}

// A condition that only feeds a select has slots of its own, which no edge uses.
void flagSelects(ArrayRef<fb_table> tables, uint32_t slotCount) {
  BitVector isUnused(slotCount + 1, true);
  for (const fb_table &table : tables)
    for (uint32_t i = 0; table.kind == FB_BLOCK && i < table.record_count; i++)
      for (const fb_entry &edge : ArrayRef(table.records[i].entries, table.records[i].entry_count))
        if (edge.count <= slotCount)
          isUnused.reset(edge.count);
  const auto isUnusedSlot = [&](uint64_t term) { return term <= slotCount && isUnused[term]; };
  for (const fb_table &table : tables)
    for (uint32_t i = 0; table.kind == FB_BRANCH && i < table.record_count; i++)
      if (all_of(ArrayRef(table.records[i].counts, FB_BRANCH_COUNTS), isUnusedSlot))
        const_cast<fb_record &>(table.records[i]).flags |= INSTR_RECORD_SELECT;
}

} // namespace

Body::Body(const InstrumentationState &training, uint32_t firstFree, std::optional<uint32_t> owner)
    : hasStamp(owner.has_value()), firstCounter(firstFree + hasStamp), training(training) {
  if (owner)
    copyOf(*owner, nullptr);
}

// When a function without debug locations is inlined, its probes get the call's location. That
// location's inlining stack is not theirs, so it is ignored.
Body::Copy &Body::copyOf(uint32_t function, const DILocation *inlinedAt) {
  return copies[{function, training.functions[function].hasLocations ? inlinedAt : nullptr}];
}

void Body::feedSlot(uint32_t function, const DILocation *inlinedAt, uint32_t slot, Term count) {
  if (slot != NoSlot && count != 0)
    copyOf(function, inlinedAt).slots.push_back({slot, static_cast<uint32_t>(count)});
}

void Body::feedTable(uint32_t function, const DILocation *inlinedAt, fb_kind kind, uint32_t site,
                     uint32_t table) {
  copyOf(function, inlinedAt)
      .records.push_back({training.functions[function].records.tableIndex(kind),
                          site,
                          kind == FB_ICALL ? FB_FEED_TARGET_TABLE : FB_FEED_VALUE_TABLE,
                          table,
                          {0, "", "", 0}});
}

void Body::feedConstant(uint32_t function, const DILocation *inlinedAt, fb_kind kind, uint32_t site,
                        fb_entry constant, Term count) {
  copyOf(function, inlinedAt)
      .records.push_back({training.functions[function].records.tableIndex(kind), site,
                          FB_FEED_CONSTANT, static_cast<uint32_t>(count), constant});
}

void Body::feedEstimate(uint32_t function, ArrayRef<uint32_t> slots, Term count) {
  const SourceFunction &source = training.functions[function];
  const BitVector estimated = source.sums.dependentsOf(slots);
  for (const auto &[index, table] :
       enumerate(source.records.finish(source.sums, *training.compilation)))
    for (uint32_t id = 0; id < table.record_count; id++)
      if (usesAny(table.records[id], estimated))
        copyOf(function, nullptr)
            .records.push_back({static_cast<uint32_t>(index),
                                id,
                                FB_FEED_ESTIMATE,
                                static_cast<uint32_t>(count),
                                {0, "", "", 0}});
}

fb_body Body::finish() const {
  Compilation &compilation = *training.compilation;
  std::vector<fb_body_copy> result;
  for (auto [key, copy] : copies) {
    for (fb_slot_feed &feed : copy.slots)
      feed.term = sums.numberOf(static_cast<Term>(feed.term));
    for (fb_record_feed &feed : copy.records)
      if (feed.kind >= FB_FEED_CONSTANT)
        feed.source = sums.numberOf(static_cast<Term>(feed.source));
    const SmallVector<fb_module_frame> stack = training.stackOf(key.second);
    result.push_back(
        {key.first, static_cast<uint32_t>(stack.size()), static_cast<uint32_t>(copy.slots.size()),
         static_cast<uint32_t>(copy.records.size()), compilation.keep<fb_module_frame>(stack),
         compilation.keep<fb_slot_feed>(copy.slots),
         compilation.keep<fb_record_feed>(copy.records)});
  }
  return {firstCounter, static_cast<uint32_t>(result.size()), sums.finish(compilation),
          compilation.keep<fb_body_copy>(result)};
}

ModuleData::ModuleData(Module &module, const InstrumentationState &training)
    : module(module), training(training), counterPart(standIn(module)), hintPart(standIn(module)),
      valuePart(standIn(module)), targetPart(standIn(module)) {}

void ModuleData::add(const Body &body) {
  bodies.push_back(body.finish());
  counterCount = body.firstCounter + body.sums.inputCount();
}

// Tables take up most of a shard, and a small function may be inlined a thousand times. So only a
// site's first copies get their own tables. The rest share one, which has no calling context.
uint32_t ModuleData::tableForCopy(Body &body, const Probe &probe, const DILocation *inlinedAt) {
  SiteTables &tables = siteTables[{probe.function, probe.slot}];
  if (tables.count <= MaxOwnTables) {
    const bool isTarget = probe.kind == Probe::Icall;
    tables.last = isTarget ? newTargetTables(1) : newValueTables(1);
    body.feedTable(probe.function, tables.count++ < MaxOwnTables ? inlinedAt : nullptr,
                   isTarget ? FB_ICALL : FB_VALUE, probe.site, tables.last);
  }
  return tables.last;
}

Constant *ModuleData::counter(uint32_t index) const {
  return offsetOf(counterPart, index * sizeof(uint64_t));
}

Constant *ModuleData::valueTable(uint32_t index) const {
  return offsetOf(valuePart, index * sizeof(instr_value_table));
}

Constant *ModuleData::targetTable(uint32_t index) const {
  return offsetOf(targetPart, index * sizeof(instr_target_table));
}

Constant *ModuleData::hintsFor(Constant *table) {
  const uint64_t number = hintNumbers.try_emplace(table, hintNumbers.size()).first->second;
  return offsetOf(hintPart, number * INSTR_HINTS);
}

Constant *ModuleData::defineWords() {
  counterCount = alignTo(std::max(counterCount, 1U), CacheLine / sizeof(uint64_t));
  const uint64_t hints = counterCount * sizeof(uint64_t);
  counterCount += hintNumbers.size() * (INSTR_HINTS / sizeof(uint64_t));
  const uint64_t values = counterCount * sizeof(uint64_t);
  const uint64_t targets = values + valueTables * sizeof(instr_value_table);
  const uint64_t size = targets + targetTables * sizeof(instr_target_table);
  GlobalVariable *words = definePrivate(
      module, Constant::getNullValue(ArrayType::get(Type::getInt8Ty(module.getContext()), size)),
      false, "__instr_words");
  words->setAlignment(Align(CacheLine));
  // Unlike setSection, this attribute makes a section that takes no room in the object file.
  words->addAttribute("bss-section", INSTR_WORDS_SECTION);

  for (const auto &[part, offset] :
       {std::pair(counterPart, uint64_t{0}), std::pair(hintPart, hints),
        std::pair(valuePart, values), std::pair(targetPart, targets)}) {
    part->replaceAllUsesWith(offsetOf(words, offset));
    part->eraseFromParent();
  }
  return words;
}

fb_source_function ModuleData::describe(const SourceFunction &function) const {
  Compilation &compilation = *training.compilation;
  const ArrayRef<fb_table> tables = function.records.finish(function.sums, compilation);
  flagSelects(tables, function.sums.inputCount());
  return {function.identity,
          labelFile(function.identity.flags & FB_FUNCTION_LOCAL, module, compilation),
          function.layout.first[INSTR_PROBE_INVOKE] + 1,
          static_cast<uint32_t>(tables.size()),
          tables.data(),
          function.sums.finish(compilation)};
}

// The runtime records a large value only if some module has told it that the value is a constant.
void ModuleData::announceConstants() const {
  const ArrayRef<uint64_t> values = training.constants.values();
  if (values.empty())
    return;
  IRBuilder<> builder(module.getContext());
  Constant *list = definePrivate(module, ConstantDataArray::get(module.getContext(), values), true,
                                 "__instr_constants");
  Function *constructor =
      createSanitizerCtorAndInitFunctions(module, "__instr_announce", "__instr_add_constants",
                                          {builder.getPtrTy(), builder.getInt32Ty()},
                                          {list, builder.getInt32(values.size())})
          .first;
  constructor->addFnAttr(Attribute::NoProfile);
  constructor->addFnAttr(Attribute::NoSanitizeCoverage);
  appendToGlobalCtors(module, constructor, /*Priority=*/0);
}

void ModuleData::finish() {
  announceConstants();
  Constant *words = defineWords();
  std::vector<fb_source_function> functions;
  functions.reserve(training.functions.size());
  for (const SourceFunction &function : training.functions)
    functions.push_back(describe(function));
  keepFedSlots(functions, bodies, *training.compilation);
  const fb_module table{mainSourceOf(module, *training.compilation),
                        static_cast<uint32_t>(functions.size()),
                        static_cast<uint32_t>(bodies.size()), functions.data(), bodies.data()};

  Constant *fields =
      describeModule(module, training, table, words, {counterCount, valueTables, targetTables});
  if (!fields)
    return;
  GlobalVariable *descriptor = definePrivate(module, fields, false, "__instr_module");
  descriptor->setSection(INSTR_MODULES_SECTION);
  descriptor->setAlignment(module.getDataLayout().getABITypeAlign(descriptor->getValueType()));
  appendToUsed(module, descriptor);
}

Constant *describeModule(Module &module, const InstrumentationState &training,
                         const fb_module &table, Constant *words, WordCounts counts) {
  LLVMContext &context = module.getContext();
  uint8_t *bytes = nullptr;
  size_t size = 0;
  uint64_t hash = 0;
  if (fb_module_encode(&table, &bytes, &size, &hash) != FB_OK) {
    context.emitError("instr: " + module.getSourceFileName() + " is too large to describe");
    return nullptr;
  }
  Constant *encoded = ConstantDataArray::get(context, ArrayRef<uint8_t>(bytes, size));
  free(bytes);

  IRBuilder<> builder(context);
  Constant *folder =
      ConstantDataArray::getString(context, training.compilation->options().createFolder);
  return ConstantStruct::getAnon(
      {builder.getInt64(hash), definePrivate(module, encoded, true, "__instr_table"), words,
       definePrivate(module, folder, true, "__instr_folder"), builder.getInt32(size),
       builder.getInt32(counts.counters), builder.getInt32(counts.valueTables),
       builder.getInt32(counts.targetTables)});
}

} // namespace instr
