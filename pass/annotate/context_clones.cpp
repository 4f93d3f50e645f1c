// Context-sensitive counts. The training build inlines as a plain build does, and counts each
// inlined copy separately. Counts are attached before inlining, so a call can get its own only by
// calling a clone of the callee. The clone has a single caller, so the inliner then inlines it.
#include "annotate/context_clones.h"

#include "abi/lean_abi.h"
#include "support/remark.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

using namespace llvm;

namespace instr {
namespace {

double surprise(ArrayRef<uint64_t> part, ArrayRef<uint64_t> whole) {
  return part.size() == whole.size() ? instr_surprise(part.data(), whole.data(), part.size()) : 0;
}

// The same for an indirect call or a value site, comparing the copy's top entry with all the rest.
double surprise(const fb_record *part, const fb_record *whole) {
  if (!part || !whole || part->entry_count == 0)
    return 0;
  const fb_entry &top = part->entries[0];
  const auto *same = find_if(entriesOf(*whole), [&](const fb_entry &entry) {
    return entry.value == top.value && StringRef(entry.name) == top.name;
  });
  const uint64_t overall = same == entriesOf(*whole).end() ? 0 : same->count;
  return surprise({top.count, part->counts[0] - std::min(top.count, part->counts[0])},
                  {overall, whole->counts[0] - std::min(overall, whole->counts[0])});
}

double surprise(const Match &part, const Match &whole) {
  double sum = 0;
  for (const auto &[mine, all] : zip(part.edges, whole.edges))
    sum += surprise(mine, all);
  for (const auto &[mine, all] : zip(part.icalls, whole.icalls))
    sum += surprise(mine, all);
  for (const auto &[mine, all] : zip(part.values, whole.values))
    sum += surprise(mine, all);
  return sum;
}

// A copy that shared a value table with other copies has no entries, so it takes the function's.
void fillIn(RecordList &part, const RecordList &whole) {
  for (const auto &[mine, all] : zip(part, whole))
    if (mine && mine->entry_count == 0)
      mine = all;
}

class Splitter {
public:
  Splitter(MatchedFunctions &subjects, uint64_t hotCount) : subjects(subjects), hotCount(hotCount) {
    for (MatchedFunction &subject : subjects)
      if (!subject.match.edited)
        roots[fb_function_identity(subject.trained)->name].original = &subject;
  }

  void run() {
    const size_t originals = subjects.size();
    for (size_t i = 0; i < originals; i++)
      addCopies(subjects[i]);
    for (size_t i = 0; i < originals; i++)
      if (Context *root = rootOf(fb_function_identity(subjects[i].trained)->name);
          root && root->original == &subjects[i] && choose(*root))
        cloneChildren(*root, subjects[i]);

    // Calls are redirected last, so that every clone is made from an unchanged function.
    for (const Clone &clone : clones) {
      clone.call->setCalledFunction(&clone.subject->function());
      clone.original->match.subtract(clone.subject->match);
    }
  }

private:
  struct Context {
    MatchedFunction *original = nullptr;
    SmallVector<const fb_function *, 1> copies; // One from each trained function that has it.
    std::map<uint32_t, Context> children;       // By call site.
    std::optional<Match> match;                 // Set if it is to be cloned.
    double gain = 0;
  };

  struct Clone {
    CallBase *call;
    MatchedFunction *subject;
    MatchedFunction *original;
  };

  Context *rootOf(StringRef name) {
    const auto found = roots.find(name);
    return found == roots.end() ? nullptr : &found->second;
  }

  MatchedFunction *callerOf(const fb_frame &frame) {
    const Context *root = rootOf(frame.caller);
    return root && isSameHash(root->original->trained, root->original->sites->identity.checksum,
                              frame.caller_checksum)
               ? root->original
               : nullptr;
  }

  // The context for an inline stack, innermost call first. It is null unless every call is direct
  // and the innermost one calls `callee`.
  Context *find(ArrayRef<fb_frame> stack, MatchedFunction &callee) {
    if (stack.empty())
      return rootOf(fb_function_identity(callee.trained)->name);
    MatchedFunction *caller = callerOf(stack[0]);
    if (!caller || stack[0].call >= caller->sites->calls.size() ||
        caller->sites->calls[stack[0].call].call->getCalledFunction() != &callee.function())
      return nullptr;
    Context *parent = find(stack.drop_front(), *caller);
    if (!parent)
      return nullptr;
    Context &context = parent->children[stack[0].call];
    context.original = &callee;
    return &context;
  }

  void addCopies(MatchedFunction &subject) {
    Function &function = subject.function();
    if (none_of(subject.match.parts, fb_function_copy_count) || subject.match.edited ||
        function.isInterposable() || function.hasFnAttribute(Attribute::NoInline) ||
        !canClone(function))
      return;
    for (const fb_function *part : subject.match.parts)
      for (size_t i = 0; i < fb_function_copy_count(part); i++) {
        const fb_function *copy = fb_function_copy(part, i);
        size_t depth = 0;
        const fb_frame *stack = fb_function_stack(copy, &depth);
        if (Context *context = depth <= MaxDepth ? find({stack, depth}, subject) : nullptr)
          context->copies.push_back(copy);
      }
  }

  // Returns whether any child of `parent` is to be cloned.
  bool choose(Context &parent) {
    bool any = false;
    for (auto &[call, context] : parent.children) {
      if (context.copies.empty())
        continue;
      std::optional<Match> match = matchSites(*context.original->sites, context.copies);
      if (!match)
        continue;
      fillIn(match->icalls, context.original->match.icalls);
      fillIn(match->values, context.original->match.values);
      context.gain = surprise(*match, context.original->match);
      if (choose(context) || context.gain >= static_cast<double>(hotCount)) {
        context.match = std::move(match);
        any = true;
      }
    }
    return any;
  }

  void cloneChildren(const Context &parent, const MatchedFunction &caller) {
    for (const auto &[site, context] : parent.children) {
      if (!context.match)
        continue;
      const FunctionSites &original = *context.original->sites;
      ValueToValueMapTy map;
      Function *function = cloneLocally(original.function, map, ".context");
      MatchedFunction &clone = subjects.emplace_back(
          MatchedFunction{std::make_unique<FunctionSites>(original, *function, map),
                          context.copies[0], *context.match});
      CallBase *call = caller.sites->calls[site].call;
      clones.push_back({call, &clone, context.original});
      if (context.gain > 0)
        remark(*call, "contexts", "this call of {0} has counts of its own: {1:F0} decisions differ",
               original.function.getName(), context.gain);
      cloneChildren(context, clone);
    }
  }

  static constexpr size_t MaxDepth = 32;

  MatchedFunctions &subjects;
  const uint64_t hotCount;
  StringMap<Context> roots; // By trained name.
  std::vector<Clone> clones;
};

} // namespace

bool canDuplicate(Function &function) {
  const auto hooksEntry = [](const Attribute &attribute) {
    const StringRef name = attribute.isStringAttribute() ? attribute.getKindAsString() : "";
    return name.starts_with("instrument-function-") || name.starts_with("patchable-function") ||
           is_contained({"fentry-call", "function-instrument", "xray-instruction-threshold"}, name);
  };
  const auto mustStaySingle = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->cannotDuplicate();
  };
  return !function.isPresplitCoroutine() && !function.hasFnAttribute(Attribute::Naked) &&
         none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); }) &&
         none_of(function.getAttributes().getFnAttrs(), hooksEntry) &&
         none_of(instructions(function), mustStaySingle);
}

bool canClone(Function &function) {
  return canDuplicate(function) && isInlineViable(function).isSuccess();
}

Function *cloneLocally(Function &function, ValueToValueMapTy &clones, StringRef suffix) {
  Function *clone = CloneFunction(&function, clones);
  clone->setName(function.getName() + suffix);
  clone->setLinkage(GlobalValue::InternalLinkage);
  clone->setComdat(nullptr);
  return clone;
}

void splitContexts(MatchedFunctions &subjects, uint64_t hotCount) {
  Splitter(subjects, hotCount).run();
}

} // namespace instr
