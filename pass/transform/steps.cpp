// In `p += length[*p]`, each trip waits for two loads of the trip before. Behind a branch on
// whether the step is 1, the processor goes on at once, and checks its guess later.
#include "transform/steps.h"

#include "sites/cursor_steps.h"
#include "support/remark.h"
#include "transform/shortcut.h"

using namespace llvm;

namespace instr {

// A wrong guess costs as much as several right ones save.
constexpr double MinUnitShare = 0.95;

void guessStep(Instruction &addition, const fb_record &record) {
  fb_entry unit{};
  unit.value = 1;
  unit.count = timesTrue(record);
  if (share(unit.count, record.counts[0]) < MinUnitShare)
    return;
  remark(addition, "steps", "the cursor moved by 1 in {0:P0} of about {1} steps",
         share(unit.count, record.counts[0]), record.counts[0]);
  addConstantShortcut(stepOf(addition), unit, record.counts[0]);
}

} // namespace instr
