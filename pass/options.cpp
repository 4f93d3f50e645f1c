#include "options.h"

#include "layout.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace instr {
namespace {

Error refuse(StringRef argument, const Twine &reason) {
  return createStringError(inconvertibleErrorCode(),
                           "'-fplugin-arg-instr-" + argument + "': " + reason);
}

Error parseCollect(StringRef argument, StringRef list, Options &options) {
  for (const StringRef item : split(list, ',')) {
    bool *wanted = StringSwitch<bool *>(item.trim())
                       .Case("strides", &options.strides)
                       .Case("memory-trace", &options.memoryTrace)
                       .Case("call-trace", &options.callTrace)
                       .Case("dead-writes", &options.deadWrites)
                       .Default(nullptr);
    if (!wanted)
      return refuse(argument, "cannot collect '" + item +
                                  "'; expected strides, memory-trace, call-trace or dead-writes");
    *wanted = true;
  }
  return Error::success();
}

Error parseOne(StringRef argument, Options &options) {
  const auto [name, value] = argument.split('=');
  if (name == "create" || name == "use") {
    if (value.empty())
      return refuse(argument, "a path must follow, as in " + name + "=fb/");
    if (name == "create")
      options.createFolder = value;
    else
      options.usePaths.emplace_back(value);
  } else if (name == "probes") {
    if (value != "calls" && value != "counters")
      return refuse(argument, "expected probes=calls or probes=counters");
    options.probesAsCalls = value == "calls";
  } else if (name == "collect") {
    return parseCollect(argument, value, options);
  } else {
    return refuse(argument, "unknown argument; expected create=, use=, probes= or collect=");
  }
  return Error::success();
}

} // namespace

Expected<Options> Options::parse(ArrayRef<std::string> arguments) {
  Options options;
  for (const std::string &argument : arguments)
    if (Error error = parseOne(argument, options))
      return error;
  if (!options.usePaths.empty() && !options.createFolder.empty())
    return refuse("create=" + options.createFolder, "cannot be combined with use=");
  if (options.usePaths.empty() && options.createFolder.empty())
    options.createFolder = INSTR_DEFAULT_FOLDER;
  return options;
}

} // namespace instr
