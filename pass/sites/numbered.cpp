#include "sites/numbered.h"

#include "sites/name_stem.h"
#include "sites/sites.h"
#include "support/hash.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include <map>

using namespace llvm;

namespace instr {
namespace {

// The numbered functions and variables of a module, with an edge for each reference among them.
// Variables are included because a class reaches its virtual functions through its vtable.
class NumberedGraph {
public:
  NumberedGraph(const Module &module, const SourceSites &source) : source(source) {
    for (const GlobalObject &object : module.global_objects())
      if (!object.hasPrivateLinkage() || isa<Function>(object))
        if (const std::optional<uint64_t> stem = stemOf(object))
          nodes[&object].stem = *stem;
    for (auto &[object, node] : nodes)
      describe(*object, node);
    for (auto &[object, node] : nodes)
      for (Node *used : node.uses)
        used->users.insert(&node);
  }

  NumberedFunctions keys() const {
    DenseMap<const Node *, NumberedKeys> partial;
    for (const auto &[object, node] : nodes)
      partial[&node] = keysOfCode(node);

    NumberedFunctions result;
    std::map<uint64_t, uint64_t> twins;
    for (const auto &[object, node] : nodes) {
      const auto *function = dyn_cast<Function>(object);
      if (!function || !isProfiled(*function))
        continue;
      uint64_t users = 0;
      for (const Node *user : reachable(node, &Node::users))
        users += partial.at(user)[ExactKey];
      NumberedKeys &keys = result[function] = partial.at(&node);
      keys[ExactKey] = Hash().add(keys[ExactKey]).add(users).value();
      twins[keys[ExactKey]]++;
    }
    for (auto &[function, keys] : result)
      keys[ExactKey] += twins[keys[ExactKey]];
    return result;
  }

private:
  struct Node;
  using NodeSet = SmallSetVector<Node *, 4>;
  struct Node {
    uint64_t stem = 0;
    Hash code;
    uint64_t variable = 0;
    NodeSet uses;
    NodeSet users;
  };

  // `start` and the nodes nearest to it. The limit keeps the cost linear in generated code.
  static SmallSetVector<const Node *, 16> reachable(const Node &start, NodeSet Node::*edges) {
    constexpr size_t MaxNodes = 256;
    SmallSetVector<const Node *, 16> found;
    found.insert(&start);
    for (size_t i = 0; i < found.size() && found.size() < MaxNodes; i++)
      found.insert((found[i]->*edges).begin(), (found[i]->*edges).end());
    return found;
  }

  // Here the exact key does not yet cover users and twins.
  static NumberedKeys keysOfCode(const Node &node) {
    Hash code;
    uint64_t variables = 0;
    for (const Node *used : reachable(node, &Node::uses)) {
      code.add(used->stem).add(used->code.value());
      variables += used->variable;
    }
    // A lambda keeps its own name's key when lambdas are added inside it.
    return {node.stem, Hash(code).add(variables).value(), code.value(),
            node.variable ? node.variable : variables};
  }

  void describe(const GlobalObject &object, Node &node) {
    if (const auto *variable = dyn_cast<GlobalVariable>(&object);
        variable && variable->hasInitializer())
      addConstant(*variable->getInitializer(), node);
    const auto *function = dyn_cast<Function>(&object);
    if (!function)
      return;
    if (const DISubprogram *program = function->getSubprogram())
      node.variable =
          source.lambdaVariableAt(sys::path::filename(program->getFilename()), program->getLine());
    if (function->isDeclaration())
      return;
    // Exception handling is left out. Clang omits it around callees that it has already found not
    // to throw, so it depends on the order of the functions in the file.
    SmallSetVector<const BasicBlock *, 16> blocks;
    blocks.insert(&function->getEntryBlock());
    for (size_t i = 0; i < blocks.size(); i++)
      for (const BasicBlock *next : successors(blocks[i]))
        if (!next->isEHPad())
          blocks.insert(next);
    for (const BasicBlock &block : *function)
      if (blocks.contains(&block))
        for (const Instruction &instruction : block)
          if (isSameAtEveryLevel(instruction))
            addInstruction(instruction, node);
  }

  // Leaves out what Clang emits only when optimising, such as lifetime markers and the branches and
  // stores that run their cleanups, and failed assertions, whose arguments are line numbers.
  static bool isSameAtEveryLevel(const Instruction &instruction) {
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      return !call->doesNotReturn() && !isa<IntrinsicInst>(call);
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      return !isa<AllocaInst>(store->getPointerOperand()) ||
             isa<GlobalValue, ConstantFP>(store->getValueOperand());
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      return isa<Constant>(load->getPointerOperand());
    return isa<BinaryOperator, UnaryOperator, CmpInst, GetElementPtrInst, SelectInst, ReturnInst>(
        instruction);
  }

  void addInstruction(const Instruction &instruction, Node &node) {
    node.code.add(isa<CallBase>(instruction) ? "call" : instruction.getOpcodeName());
    if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
      node.code.add(CmpInst::getPredicateName(comparison->getPredicate()));
    for (const Value *operand : instruction.operand_values())
      if (const auto *constant = dyn_cast<Constant>(operand))
        addConstant(*constant, node);
  }

  void addConstant(const Constant &constant, Node &node) {
    if (const auto *integer = dyn_cast<ConstantInt>(&constant)) {
      if (!source.isMarker(integer->getLimitedValue()))
        node.code.add(integer->getLimitedValue());
    } else if (const auto *real = dyn_cast<ConstantFP>(&constant)) {
      node.code.add(real->getValueAPF().bitcastToAPInt().getLimitedValue());
    } else if (const auto *symbol = dyn_cast<GlobalValue>(&constant)) {
      addSymbol(*symbol, node);
    } else if (isa<ConstantExpr, ConstantAggregate>(constant)) {
      for (const Value *part : constant.operand_values())
        addConstant(*cast<Constant>(part), node);
    }
  }

  void addSymbol(const GlobalValue &symbol, Node &node) {
    const auto *variable = dyn_cast<GlobalVariable>(&symbol);
    if (auto *found = nodes.find(symbol.getAliaseeObject()); found != nodes.end()) {
      node.code.add(found->second.stem);
      node.uses.insert(&found->second);
    } else if (!symbol.hasPrivateLinkage()) {
      node.code.add(symbol.getName());
    } else if (variable && variable->hasInitializer()) {
      if (const auto *text = dyn_cast<ConstantDataSequential>(variable->getInitializer()))
        node.code.add(text->getRawDataValues());
    }
  }

  const SourceSites &source;
  MapVector<const GlobalObject *, Node> nodes; // Complete before any pointer into it is taken.
};

} // namespace

NumberedFunctions findNumberedFunctions(const Module &module, const SourceSites &source) {
  return NumberedGraph(module, source).keys();
}

} // namespace instr
