#include "trace/sites.h"

#include "trace/builder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {

SiteTable::SiteTable(Module &module, Compilation &compilation, const SourceNotes *notes)
    : module(module), compilation(compilation), notes(notes) {
  Type *fields = ArrayType::get(PointerType::getUnqual(module.getContext()),
                                sizeof(instr_site_module) / sizeof(void *));
  self = defineData(module, Constant::getNullValue(fields), false);
  frames.push_back({textOf(""), textOf(""), 0, 0}); // Describes the compilation.
}

uint32_t SiteTable::textOf(StringRef string) {
  const auto [entry, isNew] = textOffsets.try_emplace(string, text.size());
  if (isNew)
    text += string.str() + '\0';
  return entry->second;
}

uint32_t SiteTable::frameOf(StringRef name, StringRef file, uint32_t line, uint32_t caller) {
  const instr_site_frame frame{textOf(name), textOf(file), line, caller};
  const auto [entry, isNew] =
      frameNumbers.try_emplace({frame.name, frame.file, line, caller}, frames.size());
  if (isNew)
    frames.push_back(frame);
  return entry->second;
}

// Code that the optimiser merged from several lines has line 0, so it gets its scope's first line.
uint32_t SiteTable::frameOf(const DILocation &location) {
  const DILocation *inlinedAt = location.getInlinedAt();
  const DISubprogram *function = location.getScope()->getSubprogram();
  uint32_t line = location.getLine();
  if (const auto *block = dyn_cast<DILexicalBlock>(location.getScope()); block && !line)
    line = block->getLine();
  if (notes && notes->wrappedCalls.count(SourceNotes::positionOf(location)))
    line |= INSTR_WRAPPED_CALL;
  return frameOf(linkageNameOf(*function), compilation.pathOf(location.getFile()),
                 line ? line : function->getLine(), inlinedAt ? frameOf(*inlinedAt) + 1 : 0);
}

uint32_t SiteTable::startFunction(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  if (source)
    frames.front().file = textOf(compilation.pathOf(source->getUnit()->getFile()));
  headFrame = source ? frameOf(linkageNameOf(*source), compilation.pathOf(source->getFile()),
                               source->getLine(), 0)
                     : frameOf(function.getName(), "", 0, 0);
  return functionCount++;
}

// An access that was moved out of a loop has lost its position, but its neighbours have theirs.
static const DILocation *locationNear(const Instruction *position) {
  constexpr unsigned Reach = 8;
  if (!position || position->getDebugLoc())
    return position ? position->getDebugLoc().get() : nullptr;
  if (position->getParent()->isEntryBlock())
    return nullptr;
  for (unsigned i = 0; position && i < Reach; i++, position = position->getNextNode())
    if (position->getDebugLoc())
      return position->getDebugLoc();
  return nullptr;
}

uint32_t SiteTable::add(instr_site_kind kind, const Instruction *position, uint32_t size) {
  const DILocation *location = locationNear(position);
  sites.push_back({kind, size, location ? frameOf(*location) : headFrame, functionCount - 1, 0, 0});
  return sites.size() - 1;
}

uint32_t SiteTable::addDescribed(instr_site_kind kind, const Instruction *position, uint32_t size) {
  const uint32_t site = add(kind, position, size);
  if (const DILocation *location = position->getDebugLoc()) {
    const auto &targets = kind == INSTR_SITE_WRITE ? notes->writes : notes->reads;
    const auto found = targets.find(SourceNotes::positionOf(*location));
    const SourceNotes::Target target =
        found == targets.end() ? SourceNotes::Target() : found->second;
    sites[site].offset = static_cast<int32_t>(frameOf(
        target.field, "", location->getColumn() | target.occurrence << INSTR_COLUMN_BITS, 0));
  }
  return site;
}

uint32_t SiteTable::addVariable(instr_site_kind kind, StringRef name) {
  sites.push_back({kind, 0, frameOf(name, "", 0, 0), 0, 0, 0});
  return sites.size() - 1;
}

Function *SiteTable::defineHook(const Twine &callee) {
  Function *hook = createSanitizerCtor(module, (callee + "_module").str());
  hook->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  OwnBuilder builder(hook->getEntryBlock().getTerminator());
  builder.callRuntime(callee.str(), builder.getVoidTy(), self);
  return hook;
}

template <class T> static StringRef bytesOf(ArrayRef<T> items) {
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T)};
}

// An edit can leave every site where it was, so the reader needs this to tell two builds apart.
static std::string hashOfCode(const Module &module) {
  SmallVector<char, 0> bitcode;
  BitcodeWriter writer(bitcode);
  writer.writeModule(module);
  writer.writeStrtab();
  return utohexstr(xxh3_64bits(StringRef(bitcode.data(), bitcode.size())));
}

void SiteTable::finish(StringRef prefix, Constant *switches, Constant *globals) {
  frames.front().name = textOf(hashOfCode(module));
  LLVMContext &context = module.getContext();
  const auto constant = [&](StringRef bytes) -> Constant * {
    return defineData(module, ConstantDataArray::getString(context, bytes), true);
  };
  const instr_site_table head{count(), static_cast<uint32_t>(frames.size()),
                              static_cast<uint32_t>(text.size()), functionCount};
  const std::string table = (bytesOf<instr_site_table>(head) + bytesOf<instr_site>(sites) +
                             bytesOf<instr_site_frame>(frames) + text)
                                .str();
  Constant *null = ConstantPointerNull::get(PointerType::getUnqual(context));
  self->setInitializer(
      ConstantArray::get(cast<ArrayType>(self->getValueType()),
                         {null, constant(table), constant(compilation.options().createFolder),
                          switches ? switches : null, globals ? globals : null, null}));
  appendToGlobalCtors(module, defineHook(prefix + "_register"), 0);
  if (switches)
    appendToGlobalDtors(module, defineHook(prefix + "_unregister"), 0);
}

} // namespace instr
