// Adds up the records that several tables have for one site. The reader keeps tables apart if their
// shapes differ, as they can between -O levels, releases of Clang and releases of instr.
#ifndef INSTR_MATCH_RECORD_SUMS_H
#define INSTR_MATCH_RECORD_SUMS_H

#include <instr/feedback.h>
#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <vector>

namespace instr {

// It is parallel to a list of sites, and holds null for a site that has no feedback.
using RecordList = std::vector<const fb_record *>;

// Owns the records that it makes. Copies share them.
class RecordSums {
public:
  // Adds each record of `more` to the one for the same site in `sums`.
  void add(RecordList &sums, const RecordList &more);

  // Keeps the records of `other` alive as well.
  void adopt(const RecordSums &other) { owned.append(other.owned); }

private:
  struct Sum;
  const fb_record *add(const fb_record &left, const fb_record &right);

  llvm::SmallVector<std::shared_ptr<Sum>, 0> owned;
};

} // namespace instr
#endif
