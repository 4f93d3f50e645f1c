#include "feedback.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace instr {
namespace {

Error errorOf(const fb_error &error) {
  return createStringError(inconvertibleErrorCode(), Twine(error.message));
}

} // namespace

unsigned sharedSuffix(StringRef a, StringRef b) {
  unsigned count = 0;
  for (auto i = sys::path::rbegin(a), j = sys::path::rbegin(b);
       i != sys::path::rend(a) && j != sys::path::rend(b) && *i == *j; ++i, ++j)
    count++;
  return count;
}

Expected<std::shared_ptr<Feedback>> Feedback::open(ArrayRef<std::string> paths) {
  auto feedback = std::make_shared<Feedback>();
  SmallVector<const char *> names;
  for (const std::string &path : paths)
    names.push_back(path.c_str());
  fb_options options{};
  options.size = sizeof options;
  options.context = feedback.get();
  options.warn = [](void *self, const char *message) {
    static_cast<Feedback *>(self)->warnings.emplace_back(message);
  };
  fb_profile *profile = nullptr;
  fb_error error;
  if (fb_profile_open(names.data(), names.size(), &options, &profile, &error) != FB_OK)
    return errorOf(error);
  feedback->profile.reset(profile);
  return feedback;
}

// Paths are compared from the end, so a source tree may move. Another file's function of the same
// name counts only if it has the same sites, and only a global one even then.
Expected<const fb_function *> Feedback::find(const fb_identity &identity) const {
  const fb_function *const *candidates = nullptr;
  size_t count = 0;
  fb_error error;
  if (fb_profile_find(profile.get(), identity.name, &candidates, &count, &error) != FB_OK)
    return errorOf(error);

  const fb_function *best = nullptr;
  std::tuple<bool, unsigned, bool, uint64_t> bestRank;
  for (const fb_function *candidate : ArrayRef(candidates, count)) {
    const fb_identity &trained = *fb_function_identity(candidate);
    const unsigned nearness = sharedSuffix(trained.position.file, identity.position.file);
    const bool sameSites = trained.checksum == identity.checksum;
    if (nearness == 0 && (!sameSites || (identity.flags & FB_FUNCTION_LOCAL)))
      continue;
    const std::tuple rank(sameSites, nearness, trained.unit == identity.unit,
                          fb_function_invocations(candidate));
    if (!best || rank > bestRank) {
      best = candidate;
      bestRank = rank;
    }
  }
  return best;
}

} // namespace instr
