// The feedback that `use=` names, and the look-up of a function in it.
#ifndef INSTR_MATCH_PROFILE_LOOKUP_H
#define INSTR_MATCH_PROFILE_LOOKUP_H

#include "abi/lean_abi.h"
#include "support/options.h"

#include <instr/feedback.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

class ProfileLookup {
public:
  // Returns null if the options name no feedback.
  static llvm::Expected<std::shared_ptr<ProfileLookup>> open(const Options &wanted);

  // The trained function that best matches `identity`, which may have been edited since training.
  // Null if there is none.
  llvm::Expected<const fb_function *> find(const fb_identity &identity) const;

  // Returns `best`, which find() gave, and then the trained functions that are the same one under
  // another path. That path leads to the same file, or is just as like that of `identity`.
  llvm::SmallVector<const fb_function *, 1> withTwins(const fb_function *best,
                                                      const fb_identity &identity) const;

  // The one trained function that has the sites of `identity` under another name or in another
  // file, unless `module` still has it under the old one. Null if there is not exactly one.
  llvm::Expected<const fb_function *> findRenamed(const fb_identity &identity,
                                                  const llvm::Module &module) const;

  // The trained functions with this linkage name, those of the second round included.
  llvm::Expected<llvm::ArrayRef<const fb_function *>> named(llvm::StringRef name) const;

  // Every function of the first round, in order of name. This reads the whole of the feedback.
  llvm::Expected<llvm::ArrayRef<const fb_function *>> functions() const;

  // The main source file of each translation unit that was trained.
  llvm::ArrayRef<const char *> sources() const;

  // Whether one of those has the same name as `path`, in whatever folder.
  bool hasSourceLike(llvm::StringRef path) const;

  const fb_summary &summary() const { return *fb_profile_summary(profile.get()); }

  bool hasLatePhase() const { return fb_profile_phases(profile.get()) >> FB_PHASE_LATE & 1; }
  llvm::ArrayRef<const char *> files() const;

  std::vector<std::string> warnings; // One for each damaged file that was left out.

private:
  std::unique_ptr<fb_profile, void (*)(fb_profile *)> profile{nullptr, fb_profile_close};
};

inline llvm::ArrayRef<fb_record> recordsOf(const fb_table &table) {
  return {table.records, table.record_count};
}
inline llvm::ArrayRef<fb_record> recordsOf(const fb_function *function, fb_kind kind) {
  return recordsOf(*fb_function_find_table(function, kind));
}
inline llvm::SmallVector<const fb_table *, 2> tablesOfKind(const fb_function *function,
                                                           uint32_t kind) {
  llvm::SmallVector<const fb_table *, 2> tables;
  for (size_t i = 0; i < fb_function_table_count(function); i++)
    if (const fb_table *table = fb_function_table(function, i); table->kind == kind)
      tables.push_back(table);
  return tables;
}
inline llvm::ArrayRef<fb_entry> entriesOf(const fb_record &record) {
  return {record.entries, record.entry_count};
}

inline bool isLean(const fb_function *function) {
  return fb_function_identity(function)->flags & FB_FUNCTION_LEAN;
}

// Compares a hash with one that `trained` holds. A lean function keeps only their lowest bits.
inline bool isSameHash(const fb_function *trained, uint64_t left, uint64_t right) {
  return ((left ^ right) & (isLean(trained) ? uint64_t{INSTR_LEAN_HASH_MASK} : UINT64_MAX)) == 0;
}

inline bool hasChecksum(const fb_function *trained, uint64_t checksum) {
  return isSameHash(trained, fb_function_identity(trained)->checksum, checksum);
}

inline bool isForeign(const fb_function *function) {
  return fb_function_identity(function)->flags & FB_FUNCTION_FOREIGN;
}

} // namespace instr
#endif
