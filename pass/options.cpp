#include "options.h"

#include "layout.h"

using namespace llvm;

namespace instr {
namespace {

Error refuse(StringRef argument, const Twine &reason) {
  return createStringError(inconvertibleErrorCode(),
                           "'-fplugin-arg-instr-" + argument + "': " + reason);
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
  } else {
    return refuse(argument, "unknown argument; expected create=, use= or probes=");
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
