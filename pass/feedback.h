// The feedback that `use=` names, and the look-up of a function in it.
#ifndef INSTR_PASS_FEEDBACK_H
#define INSTR_PASS_FEEDBACK_H

#include <instr/feedback.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace instr {

class Feedback {
public:
  static llvm::Expected<std::shared_ptr<Feedback>> open(llvm::ArrayRef<std::string> paths);

  // The trained function that best stands for `identity`, though it may have been edited since.
  // Null if there is none.
  llvm::Expected<const fb_function *> find(const fb_identity &identity) const;

  const fb_summary &summary() const { return *fb_profile_summary(profile.get()); }

  std::vector<std::string> warnings; // Of damaged files that were left out.

private:
  std::unique_ptr<fb_profile, void (*)(fb_profile *)> profile{nullptr, fb_profile_close};
};

inline llvm::ArrayRef<fb_record> recordsOf(const fb_table &table) {
  return {table.records, table.record_count};
}
inline llvm::ArrayRef<fb_record> recordsOf(const fb_function *function, fb_kind kind) {
  return recordsOf(*fb_function_find_table(function, kind));
}
inline llvm::ArrayRef<fb_entry> entriesOf(const fb_record &record) {
  return {record.entries, record.entry_count};
}

// How many of their last components two paths have in common.
unsigned sharedSuffix(llvm::StringRef a, llvm::StringRef b);

} // namespace instr
#endif
