#include "driver/cc_remarks.h"

#include "abi/remarks.h"
#include "support/text.h"

#include <string.h>
#include <unistd.h>

char *link_remark_file(const compiler_arguments *line) {
  const char *output = line->output ? line->output : "a.out";
  bool saves_record = false;
  for (char **word = line->words + 1; *word; word++) {
    if (is_among(*word, "-fplugin-arg-instr-remarks=*"))
      return formatted("%s/%.200s-%ld" INSTR_LINK_REMARKS, strchr(*word, '=') + 1, basename(output),
                       (long)getpid());
    if (is_among(*word, "-fsave-optimization-record* -fno-save-optimization-record"))
      saves_record = is_among(*word, "-fsave-optimization-record -fsave-optimization-record=yaml");
  }
  return saves_record ? formatted("%s" INSTR_LINK_REMARKS, output) : NULL;
}
