#include "plugin/ir_input.h"

#include "plugin/pipeline.h"
#include "support/warning.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace instr {
namespace {

bool loadedByClang = false;
bool hasSourceInput = false;
ArrayRef<char *> processArguments;

// glibc passes the program's arguments to every constructor.
__attribute__((constructor)) void keepProcessArguments(int count, char **words) {
  processArguments = ArrayRef(words, count);
}

// The command line is that of `clang -cc1`, or the driver's if it compiles in its own process.
// -Xclang is dropped, so that the options behind it look the same in both.
std::vector<std::string> commandLine() {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char *> words(processArguments.drop_front());
  cl::ExpandResponseFiles(saver, cl::TokenizeGNUCommandLine, words);
  std::vector<std::string> result(words.begin(), words.end());
  erase(result, "-Xclang");
  return result;
}

Expected<Pipeline> pipelineFromCommandLine() {
  std::vector<std::string> arguments;
  bool optimising = false;
  StringRef previous;
  const std::vector<std::string> words = commandLine();
  for (const StringRef word : words) {
    if (StringRef rest = word;
        rest.consume_front("-fplugin-arg-instr-") || previous == "-plugin-arg-instr")
      arguments.emplace_back(rest);
    else if (word.starts_with("-O"))
      optimising = word != "-O0";
    previous = word;
  }
  return Pipeline::forIr(arguments, optimising);
}

// Clang's own steps under -save-temps and -fembed-bitcode pass on IR that instr has already seen.
bool isUnprocessedIr(StringRef path) {
  LLVMContext context;
  SMDiagnostic error;
  const std::unique_ptr<Module> module = getLazyIRFileModule(path, error, context);
  return module && !wasInstrumented(*module) && !wasOptimised(*module);
}

void warnOfSkippedInputs() {
  const std::vector<std::string> words = commandLine();
  if (any_of(words, [](StringRef word) {
        return word == "-w" || word == "-Wno-backend-plugin" || word == "-E" ||
               (word.starts_with("-fpass-plugin=") && word.ends_with("instr.so"));
      }))
    return;
  StringRef previous;
  for (const StringRef word : words) {
    const bool isValue = previous == "-o" || previous == "-main-file-name" ||
                         previous.starts_with("-mlink-") ||
                         is_contained({"-MF", "-MQ", "-MT"}, previous);
    if (!isValue && (word.ends_with(".ll") || word.ends_with(".bc") || previous == "ir") &&
        isUnprocessedIr(word))
      WithColor::warning(errs(), "instr")
          << word << " is LLVM IR, which -fplugin does not reach; also name instr.so with "
          << "-fpass-plugin, or compile with 'instr cc'\n";
    previous = word;
  }
}

} // namespace

void noteLoadedByClang() {
  if (!std::exchange(loadedByClang, true))
    warnOfSkippedInputs();
}

bool isLoadedByClang() {
  return loadedByClang;
}

void noteSourceInput() {
  hasSourceInput = true;
}

void addPassesForIrInput(PassBuilder &builder) {
  if (hasSourceInput)
    return;
  Expected<Pipeline> pipeline = pipelineFromCommandLine();
  if (pipeline)
    return pipeline->addTo(builder);
  const RunOncePass refuse(
      [message = toString(pipeline.takeError())](Module &module, ModuleAnalysisManager &) {
        reportError(module, createStringError(inconvertibleErrorCode(), message));
      });
  builder.registerPipelineStartEPCallback(
      [refuse](ModulePassManager &passes, auto...) { passes.addPass(RunOncePass(refuse)); });
}

} // namespace instr
