#include "match/profile_lookup.h"

#include "support/source_paths.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {
namespace {

Error errorOf(const fb_error &error) {
  return createStringError(inconvertibleErrorCode(), Twine(error.message));
}

} // namespace

Expected<std::shared_ptr<ProfileLookup>> ProfileLookup::open(const Options &wanted) {
  if (wanted.usePaths.empty())
    return nullptr;
  auto feedback = std::make_shared<ProfileLookup>();
  SmallVector<const char *> names;
  for (const std::string &path : wanted.usePaths)
    names.push_back(path.c_str());
  fb_options options{};
  options.size = sizeof options;
  options.copies = wanted.wants(Transform::Contexts);
  options.context = feedback.get();
  options.warn = [](void *self, const char *message) {
    static_cast<ProfileLookup *>(self)->warnings.emplace_back(message);
  };
  fb_profile *profile = nullptr;
  fb_error error;
  if (fb_profile_open(names.data(), names.size(), &options, &profile, &error) != FB_OK)
    return errorOf(error);
  feedback->profile.reset(profile);
  return feedback;
}

Expected<ArrayRef<const fb_function *>> ProfileLookup::named(StringRef name) const {
  const fb_function *const *functions = nullptr;
  size_t count = 0;
  fb_error error;
  if (fb_profile_find(profile.get(), name.str().c_str(), &functions, &count, &error) != FB_OK)
    return errorOf(error);
  return ArrayRef(functions, count);
}

// Paths are compared from the end, so that a source tree may move. A function from a file of
// another name is accepted only if it has external linkage and the same sites.
Expected<const fb_function *> ProfileLookup::find(const fb_identity &identity) const {
  auto candidates = named(identity.name);
  if (!candidates)
    return candidates.takeError();

  const fb_function *best = nullptr;
  std::tuple<bool, bool, unsigned, bool, int, uint64_t> bestRank;
  for (const fb_function *candidate : *candidates) {
    const fb_identity &trained = *fb_function_identity(candidate);
    const unsigned nearness = sharedSuffix(trained.position.file, identity.position.file);
    const bool sameSites = hasChecksum(candidate, identity.checksum);
    if ((trained.flags ^ identity.flags) & FB_FUNCTION_LATE ||
        trained.flags & FB_FUNCTION_UNCOUNTED)
      continue;
    if (nearness == 0 && (!sameSites || (identity.flags & FB_FUNCTION_LOCAL)))
      continue;
    const std::tuple rank(!isForeign(candidate), sameSites, nearness,
                          isSameHash(candidate, trained.unit, identity.unit),
                          -pathDepth(trained.position.file), fb_function_invocations(candidate));
    if (!best || rank > bestRank) {
      best = candidate;
      bestRank = rank;
    }
  }
  return best;
}

SmallVector<const fb_function *, 1> ProfileLookup::withTwins(const fb_function *best,
                                                             const fb_identity &identity) const {
  const fb_identity &first = *fb_function_identity(best);
  const auto likeness = [&](StringRef path) {
    return std::pair(sharedSuffix(path, identity.position.file), pathDepth(path));
  };
  SmallVector<const fb_function *, 1> twins{best};
  // These have been read already, since `best` is among them.
  const auto namesakes = expectedToOptional(named(first.name));
  for (const fb_function *candidate : namesakes.value_or(ArrayRef<const fb_function *>())) {
    const fb_identity &other = *fb_function_identity(candidate);
    if (candidate != best && other.checksum == first.checksum && other.unit == first.unit &&
        other.flags == first.flags &&
        (likeness(other.position.file) == likeness(first.position.file) ||
         canonicalPath(other.position.file, {}) == canonicalPath(first.position.file, {})))
      twins.push_back(candidate);
  }
  return twins;
}

Expected<const fb_function *> ProfileLookup::findRenamed(const fb_identity &identity,
                                                         const Module &module) const {
  const fb_function *const *functions = nullptr;
  size_t count = 0;
  fb_error error;
  if (fb_profile_find_checksum(profile.get(), identity.checksum, &functions, &count, &error) !=
      FB_OK)
    return errorOf(error);
  if (count != 1 || isForeign(functions[0]))
    return nullptr;
  const char *oldName = fb_function_identity(functions[0])->name;
  const Function *old = module.getFunction(oldName);
  return old && StringRef(oldName) != identity.name ? nullptr : functions[0];
}

Expected<ArrayRef<const fb_function *>> ProfileLookup::functions() const {
  const fb_function *const *functions = nullptr;
  size_t count = 0;
  fb_error error;
  if (fb_profile_functions(profile.get(), &functions, &count, &error) != FB_OK)
    return errorOf(error);
  return ArrayRef(functions, count);
}

ArrayRef<const char *> ProfileLookup::sources() const {
  size_t count = 0;
  const char *const *paths = fb_profile_sources(profile.get(), &count);
  return {paths, count};
}

bool ProfileLookup::hasSourceLike(StringRef path) const {
  return fb_profile_has_source(profile.get(), sys::path::filename(path).str().c_str());
}

ArrayRef<const char *> ProfileLookup::files() const {
  size_t count = 0;
  const char *const *paths = fb_profile_inputs(profile.get(), &count);
  return {paths, count};
}

} // namespace instr
