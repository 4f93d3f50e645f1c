// Describes the sites of traces and of dead writes to the runtime.
#ifndef INSTR_TRACE_SITES_H
#define INSTR_TRACE_SITES_H

#include "abi/trace_abi.h"
#include "support/compilation.h"
#include "trace/source_notes.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace instr {

class SiteTable {
public:
  SiteTable(llvm::Module &module, Compilation &compilation, const SourceNotes *notes = nullptr);

  llvm::GlobalVariable *descriptor() const { return self; }
  uint32_t count() const { return sites.size(); }
  instr_site &operator[](uint32_t site) { return sites[site]; }

  // The sites that are added from now on belong to `function`. Returns the function's number.
  uint32_t startFunction(const llvm::Function &function);
  // Returns the new site's number. Without a position, the site is on the function's first line.
  uint32_t add(instr_site_kind kind, const llvm::Instruction *position = nullptr,
               uint32_t size = 0);
  // Adds an access along with its column and field. The table must have notes.
  uint32_t addDescribed(instr_site_kind kind, const llvm::Instruction *position, uint32_t size);
  uint32_t addVariable(instr_site_kind kind, llvm::StringRef name);

  // Emits the table, and a constructor that passes it to `<prefix>_register`. If there are
  // `switches`, it also emits a destructor that calls `<prefix>_unregister`.
  void finish(llvm::StringRef prefix, llvm::Constant *switches, llvm::Constant *globals);

private:
  uint32_t textOf(llvm::StringRef string);
  uint32_t frameOf(llvm::StringRef name, llvm::StringRef file, uint32_t line, uint32_t caller);
  uint32_t frameOf(const llvm::DILocation &location);
  llvm::Function *defineHook(const llvm::Twine &callee);

  llvm::Module &module;
  Compilation &compilation;
  const SourceNotes *notes;
  llvm::GlobalVariable *self;
  std::vector<instr_site> sites;
  std::vector<instr_site_frame> frames;
  std::string text;
  llvm::StringMap<uint32_t> textOffsets;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> frameNumbers;
  uint32_t functionCount = 0;
  uint32_t headFrame = 0;
};

} // namespace instr
#endif
