#ifndef INSTR_SUPPORT_MATCHING_TABLES_H
#define INSTR_SUPPORT_MATCHING_TABLES_H

#include "abi/lean_abi.h"

#include <cstdint>

namespace instr {

// Kinds of table that hold no counts, only what later builds need to recognise a function after an
// edit. Readers keep and merge them like any kind that they do not know.
enum MatchingTable : uint8_t {
  // A record for each source site: its fingerprint and, as `size`, its nameless fingerprint.
  NamelessTable = INSTR_NAMELESS_TABLE,
  // A record for each NumberedKey, which is its fingerprint.
  NumberedKeysTable = INSTR_NUMBERED_KEYS_TABLE,
};

} // namespace instr
#endif
