#include "remarks/reader.h"

#include <llvm-c/Remarks.h>
#include <stdlib.h>
#include <string.h>

static remark_text text_of(LLVMRemarkStringRef string) {
  int size = (int)LLVMRemarkStringGetLen(string);
  return (remark_text){size ? LLVMRemarkStringGetData(string) : "", size};
}

static remark_place place_of(LLVMRemarkDebugLocRef place) {
  if (!place)
    return (remark_place){.file.bytes = ""};
  return (remark_place){text_of(LLVMRemarkDebugLocGetSourceFilePath(place)),
                        LLVMRemarkDebugLocGetSourceLine(place),
                        LLVMRemarkDebugLocGetSourceColumn(place)};
}

static remark remark_of(LLVMRemarkEntryRef entry) {
  enum LLVMRemarkType type = LLVMRemarkEntryGetType(entry);
  remark item = {.kind = type == LLVMRemarkTypePassed   ? REMARK_PASSED
                         : type == LLVMRemarkTypeMissed ? REMARK_MISSED
                                                        : REMARK_ANALYSIS,
                 .pass = text_of(LLVMRemarkEntryGetPassName(entry)),
                 .name = text_of(LLVMRemarkEntryGetRemarkName(entry)),
                 .function = text_of(LLVMRemarkEntryGetFunctionName(entry)),
                 .place = place_of(LLVMRemarkEntryGetDebugLoc(entry)),
                 .hotness = LLVMRemarkEntryGetHotness(entry)};
  for (LLVMRemarkArgRef argument = LLVMRemarkEntryGetFirstArg(entry);
       argument && item.argument_count < MOST_REMARK_ARGUMENTS;
       argument = LLVMRemarkEntryGetNextArg(argument, entry))
    item.arguments[item.argument_count++] = (remark_argument){
        text_of(LLVMRemarkArgGetKey(argument)), text_of(LLVMRemarkArgGetValue(argument)),
        place_of(LLVMRemarkArgGetDebugLoc(argument))};
  return item;
}

/* LLVM writes a hotness with 64 bits, but its reader refuses the file if one needs more than 32. */
static void saturate_hotness(char *yaml) {
  static const char key[] = "\nHotness:";
  static const char most[] = {'4', '2', '9', '4', '9', '6', '7', '2', '9', '5'};
  for (char *at = yaml; (at = strstr(at, key));) {
    char *start = at + strlen(key);
    if (strtoull(start, &at, 10) > UINT32_MAX && at - start > (ptrdiff_t)sizeof most) {
      memset(start, ' ', (size_t)(at - start));
      memcpy(at - sizeof most, most, sizeof most);
    }
  }
}

void instr_parse_remarks(char *yaml, size_t size, const remark_visitor *visitor) {
  saturate_hotness(yaml);
  LLVMRemarkParserRef parser = LLVMRemarkParserCreateYAML(yaml, size);
  for (LLVMRemarkEntryRef entry; (entry = LLVMRemarkParserGetNext(parser));) {
    remark item = remark_of(entry);
    visitor->take(visitor->context, &item);
    LLVMRemarkEntryDispose(entry);
  }
  if (LLVMRemarkParserHasError(parser))
    visitor->fail(visitor->context, LLVMRemarkParserGetErrorMessage(parser));
  LLVMRemarkParserDispose(parser);
}
