#include "ast/region_hash.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtObjC.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MD5.h>

using namespace clang;

namespace instr {
namespace {

// Clang promises never to change these codes, nor those in the table below.
enum : uint8_t { LastCountedCode = 16, EndCode = 17, ThenCode = 18, ElseCode = 19 };
constexpr unsigned CodeBits = 6;
constexpr size_t CodesPerWord = 10;

constexpr auto StatementCodes = [] {
  std::array<uint8_t, Stmt::lastStmtConstant + 1> codes{};
  uint8_t next = 1;
  for (const auto kind :
       {Stmt::LabelStmtClass, Stmt::WhileStmtClass, Stmt::DoStmtClass, Stmt::ForStmtClass,
        Stmt::CXXForRangeStmtClass, Stmt::ObjCForCollectionStmtClass, Stmt::SwitchStmtClass,
        Stmt::CaseStmtClass, Stmt::DefaultStmtClass, Stmt::IfStmtClass, Stmt::CXXTryStmtClass,
        Stmt::CXXCatchStmtClass, Stmt::ConditionalOperatorClass})
    codes[kind] = next++;
  codes[Stmt::BinaryConditionalOperatorClass] = LastCountedCode;
  next = ElseCode + 1;
  for (const auto kind : {Stmt::GotoStmtClass, Stmt::IndirectGotoStmtClass, Stmt::BreakStmtClass,
                          Stmt::ContinueStmtClass, Stmt::ReturnStmtClass, Stmt::CXXThrowExprClass})
    codes[kind] = next++;
  return codes;
}();

constexpr uint8_t NotCode = 26;
constexpr std::pair<BinaryOperatorKind, uint8_t> OperatorCodes[] = {
    {BO_LAnd, 14}, {BO_LOr, 15}, {BO_LT, 27}, {BO_GT, 28},
    {BO_LE, 29},   {BO_GE, 30},  {BO_EQ, 31}, {BO_NE, 32}};

// Returns 0 for a node that is not hashed.
uint8_t codeOf(const Stmt *node) {
  if (const auto *unary = dyn_cast<UnaryOperator>(node))
    return unary->getOpcode() == UO_LNot ? NotCode : 0;
  if (const auto *binary = dyn_cast<BinaryOperator>(node))
    for (const auto &[opcode, code] : OperatorCodes)
      if (binary->getOpcode() == opcode)
        return code;
  return StatementCodes[node->getStmtClass()];
}

uint64_t packCodes(ArrayRef<uint8_t> codes) {
  uint64_t word = 0;
  for (const uint8_t code : codes)
    word = word << CodeBits | code;
  return word;
}

} // namespace

bool RegionHash::hasCounter(const Stmt *node) {
  const uint8_t code = codeOf(node);
  return code && code <= LastCountedCode;
}

void RegionHash::enter(const Stmt *node, const Stmt *parent) {
  if (const auto *branch = dyn_cast_or_null<IfStmt>(parent))
    if (node == branch->getThen() || node == branch->getElse())
      codes.push_back(node == branch->getThen() ? ThenCode : ElseCode);
  if (const uint8_t code = codeOf(node))
    codes.push_back(code);
}

void RegionHash::leave(const Stmt *node) {
  if (isa<IfStmt, WhileStmt, DoStmt, ForStmt, CXXForRangeStmt, ObjCForCollectionStmt, CXXTryStmt,
          CXXCatchStmt>(node))
    codes.push_back(EndCode);
}

uint64_t RegionHash::value() const {
  if (codes.size() <= CodesPerWord)
    return packCodes(codes);
  llvm::MD5 digest;
  for (size_t first = 0; first < codes.size(); first += CodesPerWord) {
    uint8_t bytes[sizeof(uint64_t)];
    llvm::support::endian::write64le(
        bytes, packCodes(ArrayRef(codes).drop_front(first).take_front(CodesPerWord)));
    digest.update(bytes);
  }
  return digest.final().low();
}

} // namespace instr
