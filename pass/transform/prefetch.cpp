#include "transform/prefetch.h"

#include "match/profile_lookup.h"
#include "support/remark.h"
#include "support/target_features.h"

using namespace llvm;

namespace instr {
namespace {

constexpr double MinCloseShare = 0.6;
constexpr int64_t BytesAhead = 3072;

// The hardware prefetcher follows shorter strides, in bytes, by itself.
constexpr uint64_t MinStride = 256;
constexpr double MinStrideShare = 0.7;
constexpr int64_t StridesAhead = 8;

// Prefetches what lies `distance` bytes from the address of a load or store. Returns false, and
// does nothing, if the processor has no prefetch instruction or the memory may be a device's.
bool prefetchBeside(Instruction &access, int64_t distance) {
  if (access.isVolatile() || isX86Without(*access.getFunction(), "sse"))
    return false;
  IRBuilder<> builder(&access);
  emitPrefetch(builder, builder.CreatePtrAdd(getLoadStorePointerOperand(&access),
                                             builder.getInt64(distance)));
  return true;
}

} // namespace

void emitPrefetch(IRBuilder<> &builder, Value *address) {
  builder.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                          {address, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
}

void prefetchStride(const AccessSite &site, const fb_record &strides) {
  const fb_entry &top = strides.entries[0];
  const double part = share(top.count, strides.counts[0]);
  if (part < MinStrideShare || static_cast<uint64_t>(top.value) + MinStride - 1 < 2 * MinStride - 1)
    return;
  if (prefetchBeside(*site.access,
                     static_cast<int64_t>(static_cast<uint64_t>(top.value) * StridesAhead)))
    remark(*site.access, "prefetch", "the address moved by {0} bytes in {1:P0} of {2} accesses",
           top.value, part, strides.counts[0]);
}

void prefetchNodes(LoadInst &link, const fb_record &directions) {
  const fb_entry &top = directions.entries[0];
  const double part = share(top.count, directions.counts[0]);
  if ((top.value != 1 && top.value != -1) || part < MinCloseShare ||
      !prefetchBeside(link, top.value * BytesAhead))
    return;
  remark(link, "prefetch", "the next node lay close {0} this one in {1:P0} of about {2} steps",
         top.value > 0 ? "after" : "before", part, directions.counts[0]);
}

} // namespace instr
