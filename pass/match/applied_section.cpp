#include "match/applied_section.h"

#include "abi/counters_abi.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {

void AppliedSection::add(const fb_function *trained, const Match *match) {
  if (fb_function_invocations(trained) == 0 && (!match || match->hottestBlock() == 0))
    return;
  const fb_identity &identity = *fb_function_identity(trained);
  const std::string label = std::string(identity.name) + '\0' + identity.position.file + '\0';
  const char *state = "L";
  if (match)
    state = match->edited || match->renamed ? "M" : "E";
  directives += formatv(".ascii \"{0} {1:x-16} {2:x-16} {3:x-16} {4}\\n\"\n", state,
                        instr_name_id(label.data(), label.size()), identity.checksum, identity.unit,
                        match ? static_cast<unsigned>(match->kept * 1000) : 0);
}

// The section must not be loaded at run time, and only assembly can ask for that. `instr applied`
// reads ELF alone, and the directives are ELF's. PTX has no sections, though its triple says ELF.
void AppliedSection::write(Module &module) const {
  if (const Triple target(module.getTargetTriple()); !target.isOSBinFormatELF() || target.isNVPTX())
    return;
  module.appendModuleInlineAsm(".pushsection .instr.applied,\"\",%progbits\n" + directives +
                               ".popsection\n");
}

} // namespace instr
