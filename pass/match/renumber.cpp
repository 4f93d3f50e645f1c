// Functions of one file whose names differ only in the compiler's numbers are called siblings here.
// While every sibling has the keys that training stored under its name, nothing more is read.
// Otherwise present and trained siblings are paired by their keys, from the strictest to the
// loosest. Where that leaves a doubt, a function gets no feedback rather than a sibling's.
#include "match/renumber.h"

#include "sites/numbered.h"
#include "sites/sites.h"
#include "support/matching_tables.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include <climits>
#include <map>

using namespace llvm;

namespace instr {
namespace {

struct Sibling {
  StringRef name;
  uint32_t line = 0;
  // A function from a header may have had other keys in each translation unit.
  SmallVector<NumberedKeys, 1> keys;
  bool paired = false;

  bool has(NumberedKey kind, uint64_t key) const {
    return any_of(keys, [&](const NumberedKeys &some) { return some[kind] == key; });
  }
};

Sibling trainedSibling(const fb_function *trained) {
  const fb_identity &identity = *fb_function_identity(trained);
  Sibling sibling{identity.name, identity.position.line, {}};
  for (const fb_table *table : tablesOfKind(trained, NumberedKeysTable))
    if (table->record_count == NumberedKeyCount)
      transform(recordsOf(*table), sibling.keys.emplace_back().begin(),
                [](const fb_record &record) { return record.fingerprint; });
  return sibling;
}

class Siblings {
public:
  std::vector<Sibling> present;
  bool areLocal = false;

  // `candidates` have the right stem, and are from any file.
  void setTrained(ArrayRef<const fb_function *> candidates, StringRef file) {
    const auto rank = [&](const fb_function *candidate) {
      const StringRef path = fb_function_identity(candidate)->position.file;
      return std::pair(sharedSuffix(path, file), -pathDepth(path));
    };
    std::pair best(1U, INT_MIN);
    for (const fb_function *candidate : candidates)
      best = std::max(best, rank(candidate));
    for (const fb_function *candidate : candidates) {
      if (rank(candidate) != best)
        continue;
      // Functions come in order of name, and a file that was compiled twice repeats its names.
      const Sibling sibling = trainedSibling(candidate);
      if (!trained.empty() && trained.back().name == sibling.name)
        trained.back().keys.append(sibling.keys);
      else
        trained.push_back(sibling);
    }
  }

  void pairUp(StringMap<const char *> &trainedNames, const StringSet<> &namesWithKeys) {
    // Without trained siblings, the usual look-up decides. But a name that LLVM made unique may
    // have belonged to another kind of function in training.
    if (trained.empty()) {
      for (const Sibling &sibling : present)
        if (namesWithKeys.contains(sibling.name) && sibling.name.contains('.'))
          trainedNames[sibling.name] = Compilation::NewFunction;
      return;
    }
    for (std::vector<Sibling> *side : {&present, &trained})
      sort(*side, [](const Sibling &a, const Sibling &b) {
        return a.line != b.line ? a.line < b.line : a.name.compare_numeric(b.name) < 0;
      });
    for (const NumberedKey kind : {ExactKey, CodeKey, VariableKey})
      for (const Sibling &sibling : present)
        if (const uint64_t key = sibling.keys[0][kind]; key && !sibling.paired)
          pairInOrder(kind, key, trainedNames);
    if (!restKeptTheirNumbers())
      for (const Sibling &sibling : present)
        if (!sibling.paired)
          trainedNames[sibling.name] = Compilation::NewFunction;
  }

private:
  // Siblings with equal keys are told apart by their order, but only if none has come or gone.
  void pairInOrder(NumberedKey kind, uint64_t key, StringMap<const char *> &trainedNames) {
    const auto select = [&](std::vector<Sibling> &side) {
      SmallVector<Sibling *> selected;
      for (Sibling &sibling : side)
        if (!sibling.paired && sibling.has(kind, key))
          selected.push_back(&sibling);
      return selected;
    };
    const SmallVector<Sibling *> now = select(present);
    const SmallVector<Sibling *> then = select(trained);
    if (now.size() != then.size())
      return;
    for (const auto &[mine, theirs] : zip(now, then)) {
      mine->paired = theirs->paired = true;
      if (mine->name != theirs->name)
        trainedNames[mine->name] = theirs->name.data();
    }
  }

  // Whether the siblings that no key paired were merely edited in place. A translation unit may use
  // only some of the siblings in a header, so there training may have had more.
  bool restKeptTheirNumbers() const {
    const auto isLeft = [](const Sibling &sibling) { return !sibling.paired; };
    if (areLocal && count_if(present, isLeft) != count_if(trained, isLeft))
      return false;
    return all_of(make_filter_range(present, isLeft), [&](const Sibling &mine) {
      return any_of(trained, [&](const Sibling &theirs) {
        return !theirs.paired && theirs.name == mine.name;
      });
    });
  }

  std::vector<Sibling> trained;
};

// Whether training had these keys under this name. Feedback without keys goes by names alone.
Expected<bool> isUnchanged(const Sibling &sibling, StringRef file, const ProfileLookup &feedback) {
  Expected<ArrayRef<const fb_function *>> candidates = feedback.named(sibling.name);
  if (!candidates)
    return candidates.takeError();
  unsigned nearest = 1;
  for (const fb_function *candidate : *candidates)
    nearest = std::max(nearest, sharedSuffix(fb_function_identity(candidate)->position.file, file));
  return any_of(*candidates, [&](const fb_function *candidate) {
    const fb_identity &identity = *fb_function_identity(candidate);
    const Sibling trained = trainedSibling(candidate);
    return sharedSuffix(identity.position.file, file) == nearest &&
           !(identity.flags & FB_FUNCTION_LATE) &&
           (trained.keys.empty() || trained.has(ExactKey, sibling.keys[0][ExactKey]));
  });
}

} // namespace

Error findTrainedNames(const Module &module, Compilation &compilation,
                       const ProfileLookup &feedback) {
  std::map<std::pair<uint64_t, StringRef>, Siblings> groups; // By stem and file.
  bool anyKnown = feedback.hasSourceLike(mainSourceOf(module, compilation));
  bool anyChanged = false;
  for (const auto &[function, keys] : findNumberedFunctions(module, compilation.source())) {
    const fb_position position = definitionOf(*function, compilation);
    const Sibling sibling{linkageNameOf(*function, compilation), position.line, {keys}};
    Expected<bool> unchanged = isUnchanged(sibling, position.file, feedback);
    if (!unchanged)
      return unchanged.takeError();
    anyChanged |= !*unchanged;
    // The look-up has just succeeded once, so it cannot fail.
    anyKnown |= !function->hasLocalLinkage() && !cantFail(feedback.named(sibling.name)).empty();
    Siblings &group = groups[{keys[StemKey], position.file}];
    group.present.push_back(sibling);
    group.areLocal = function->hasLocalLinkage();
  }
  // A file that has nothing to do with training is not worth reading all the feedback for.
  if (!anyChanged || !anyKnown)
    return Error::success();

  Expected<ArrayRef<const fb_function *>> all = feedback.functions();
  if (!all)
    return all.takeError();
  std::map<uint64_t, SmallVector<const fb_function *, 2>> byStem;
  StringSet<> namesWithKeys;
  for (const fb_function *trained : *all)
    if (const Sibling sibling = trainedSibling(trained); !sibling.keys.empty()) {
      byStem[sibling.keys[0][StemKey]].push_back(trained);
      namesWithKeys.insert(sibling.name);
    }
  for (auto &[key, group] : groups) {
    group.setTrained(byStem[key.first], key.second);
    group.pairUp(compilation.trainedNames, namesWithKeys);
  }
  return Error::success();
}

} // namespace instr
