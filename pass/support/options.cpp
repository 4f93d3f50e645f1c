#include "support/options.h"

#include "abi/counters_abi.h"
#include "abi/transform_names.h"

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
                       .Case("predictions", &options.predictions)
                       .Case("trips", &options.trips)
                       .Case("values", &options.values)
                       .Case("memory-trace", &options.memoryTrace)
                       .Case("call-trace", &options.callTrace)
                       .Case("dead-writes", &options.deadWrites)
                       .Case("silent-stores", &options.silentStores)
                       .Case("redundant-loads", &options.redundantLoads)
                       .Default(nullptr);
    if (!wanted)
      return refuse(argument, "cannot collect '" + item +
                                  "'; expected strides, predictions, trips, values, memory-trace, "
                                  "call-trace, dead-writes, silent-stores or redundant-loads");
    *wanted = true;
  }
  return Error::success();
}

constexpr StringLiteral TransformNames[]{INSTR_TRANSFORM_NAMES};

// An unknown name is only a warning, as it is for Clang's -W options, so that one set of flags can
// serve several releases.
void parseSwitches(StringRef argument, StringRef list, bool on, Options &options) {
  for (const StringRef item : split(list, ',')) {
    uint32_t bits = 0;
    for (const auto &[index, name] : enumerate(TransformNames))
      if (item.trim() == name || item.trim() == "all")
        bits |= 1U << index;
    if (!bits)
      options.warnings.push_back(
          toString(refuse(argument, "no transformation is called '" + item + "'; expected all, " +
                                        join(ArrayRef(TransformNames), ", "))));
    options.transforms = on ? options.transforms | bits : options.transforms & ~bits;
  }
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
  } else if (name == "emit") {
    // Only `instr cc` passes this, since only its link step can use the IR.
    if (value != "code+ir" && value != "ir")
      return refuse(argument, "expected emit=code+ir or emit=ir");
    options.emitsCode = value != "ir";
    options.emitsIr = true;
  } else if (name == "remarks") {
    // Only `instr pgo` passes this. Clang's own flags would leave files all over the project.
    options.remarkFolder = value;
  } else if (name == "collect") {
    return parseCollect(argument, value, options);
  } else if (name == "enable" || name == "disable") {
    parseSwitches(argument, value, name == "enable", options);
  } else {
    return refuse(
        argument,
        "unknown argument; expected create=, use=, probes=, collect=, enable= or disable=");
  }
  return Error::success();
}

} // namespace

StringRef nameOf(Transform transform) {
  return TransformNames[static_cast<size_t>(transform)];
}

Expected<Options> Options::parse(ArrayRef<std::string> arguments) {
  Options options;
  for (const std::string &argument : arguments)
    if (Error error = parseOne(argument, options))
      return error;
  if (!options.usePaths.empty() && options.probesAsCalls)
    return refuse("probes=calls", "cannot be combined with use=");
  if (options.usePaths.empty() && options.createFolder.empty())
    options.createFolder = INSTR_DEFAULT_FOLDER;
  return options;
}

} // namespace instr
