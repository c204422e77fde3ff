#include "driver/measure/loop_edits.h"

#include <set>

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace vplan {
namespace {

using llvm::StringRef;

// A node of clang's syntax tree. What it lacks reads as empty.
class Node {
 public:
  explicit Node(const llvm::json::Object* object = nullptr) : object_(object) {}

  explicit operator bool() const { return object_; }
  Node Part(StringRef key) const { return Node(object_ ? object_->getObject(key) : nullptr); }
  StringRef Text(StringRef key) const {
    return object_ ? object_->getString(key).value_or("") : "";
  }
  bool Flag(StringRef key) const { return object_ && object_->getBoolean(key) == true; }
  StringRef kind() const { return Text("kind"); }
  StringRef type() const { return Part("type").Text("qualType"); }
  StringRef plain_type() const {
    const StringRef plain = Part("type").Text("desugaredQualType");
    return plain.empty() ? type() : plain;
  }

  // None in a macro.
  std::optional<size_t> Offset() const {
    return object_ ? object_->getInteger("offset") : std::nullopt;
  }
  std::optional<size_t> begin() const { return Part("range").Part("begin").Offset(); }
  std::optional<size_t> end() const {
    const Node last = Part("range").Part("end");
    if (!last.Offset()) return std::nullopt;
    return *last.Offset() + last.object_->getInteger("tokLen").value_or(0);
  }

  std::vector<Node> children() const {
    std::vector<Node> children;
    if (const llvm::json::Array* inner = object_ ? object_->getArray("inner") : nullptr) {
      for (const llvm::json::Value& child : *inner) children.emplace_back(child.getAsObject());
    }
    return children;
  }
  Node first() const { return children().empty() ? Node() : children().front(); }
  Node WithoutCasts() const {
    return kind() == "ImplicitCastExpr" || kind() == "ParenExpr" ? first().WithoutCasts() : *this;
  }

  // Visits it and, where `visit` returns true, what it holds.
  void Walk(llvm::function_ref<bool(Node)> visit) const {
    if (!visit(*this)) return;
    for (const Node child : children()) child.Walk(visit);
  }

 private:
  const llvm::json::Object* object_;
};

// The nodes from `node` down to the loop at `offset`, the loop first. A template's instances, which
// know their types, come after it.
bool FindLoop(Node node, size_t offset, std::vector<Node>& path) {
  const std::vector<Node> children = node.children();
  const bool found =
      (node.begin() == offset &&
       llvm::is_contained({"ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt"}, node.kind())) ||
      llvm::any_of(llvm::reverse(children),
                   [&](Node child) { return FindLoop(child, offset, path); });
  if (found) path.push_back(node);
  return found;
}

bool IsRecord(StringRef type) {
  return !type.contains('*') && (type.starts_with("struct ") || type.starts_with("union "));
}

// "'a', 'b' and 'c'".
std::string List(llvm::ArrayRef<std::string> names) {
  const std::string last = "'" + names.back() + "'";
  return names.size() == 1 ? last : "'" + llvm::join(names.drop_back(), "', '") + "' and " + last;
}

class Proposer {
 public:
  Proposer(const SourceFile& file, std::vector<Node> path, bool is_cxx)
      : file_(file), loop_(path.front()), statement_(path.front()), is_cxx_(is_cxx) {
    for (size_t i = 1; i < path.size() && path[i].kind() != "CompoundStmt"; ++i)
      statement_ = path[i];
    function_ = *llvm::find_if(path, [](Node node) { return node.kind().ends_with("Decl"); });
    statement_.Walk([&](Node node) {
      const StringRef operation = node.Text("opcode");
      if (node.kind() == "VarDecl") inner_variables_.insert(node.Text("id"));
      if (node.kind() == "CompoundAssignOperator" ||
          llvm::is_contained({"=", "++", "--"}, operation) ||
          (operation == "&" && node.kind() == "UnaryOperator")) {
        changed_.insert(TextOf(node.first().WithoutCasts()));
      }
      return true;
    });
    function_.Walk([&](Node node) {
      if (node.kind() == "VarDecl" || node.kind() == "ParmVarDecl")
        variables_[node.Text("id")] = node;
      return true;
    });
  }

  LoopEdits Run() const {
    bool has_floats = false;
    loop_.Walk([&](Node node) {
      return !(has_floats |= node.plain_type() == "float" || node.plain_type() == "double");
    });
    const std::string rounding =
        "floating-point sums may be added up in another order, which changes their rounding";
    return {WiderIndex(), LocalCopies(), RestrictPointers(),
            has_floats ? Pragma("enable", "Let the loop reorder its arithmetic", rounding) : Edit(),
            Pragma("assume_safety", "Declare the iterations independent",
                   "no iteration touches memory that another one writes" +
                       (has_floats ? ", and that " + rounding : ""))};
  }

 private:
  StringRef TextOf(Node node) const {
    const StringRef text =
        node.begin() && node.end() ? file_.text().slice(*node.begin(), *node.end()) : "";
    return text.contains('\n') ? "" : text;
  }

  Node VariableOf(Node use) const {
    return variables_.lookup(use.Part("referencedDecl").Text("id"));
  }

  Edit Pragma(StringRef mode, std::string title, std::string promise) const {
    const std::string words = ("clang loop vectorize(" + mode + ")").str();
    const size_t offset = *loop_.begin();
    return {std::move(title),
            std::move(promise),
            {file_.Precede(offset, "#pragma " + words)
                 .value_or(Replacement{offset, 0, "_Pragma(\"" + words + "\") "})}};
  }

  // An index that may wrap around has no constant stride.
  Edit WiderIndex() const {
    const std::vector<Node> parts = loop_.children();
    if (loop_.kind() != "ForStmt" || parts.size() < 4) return {};
    const Node index = VariableOf(parts[3].first().WithoutCasts());
    const bool is_narrow = llvm::is_contained(
        {"unsigned int", "unsigned short", "unsigned char", "short", "int"}, index.plain_type());
    const std::optional<size_t> name = index.Part("loc").Offset();
    if (index.kind() != "VarDecl" || !is_narrow || !index.begin() || !name) return {};
    // The type may be that of other variables too.
    const StringRef type = file_.text().slice(*index.begin(), *name).rtrim();
    if (type.find_first_of(",\n") != StringRef::npos ||
        !file_.text().substr(index.end().value_or(0)).ltrim().starts_with(";"))
      return {};
    const std::string wide = !index.plain_type().starts_with("unsigned") ? "long"
                             : file_.text().contains(" size_t")          ? "size_t"
                                                                         : "unsigned long";
    const std::string quoted = List(index.Text("name").str());
    return {"Make " + quoted + (wide.starts_with("u") ? " an " : " a ") + wide,
            "nothing relies on " + quoted + ", or on a sum with it, to wrap around",
            {{*index.begin(), type.size(), wide}}};
  }

  // Whether the loop's text leaves `node` as it is. `in_memory` tells if a store might not.
  bool IsSteady(Node node, bool& in_memory) const {
    node = node.WithoutCasts();
    if (node.kind() == "CXXThisExpr") return true;
    if (TextOf(node).empty() || changed_.contains(TextOf(node)) ||
        node.plain_type().contains("volatile"))
      return false;
    if (node.kind() == "DeclRefExpr") {
      const Node declaration = node.Part("referencedDecl");
      in_memory |= declaration.type().ends_with("&") ||
                   (!VariableOf(node) && !node.type().starts_with("const "));
      return declaration.kind().ends_with("VarDecl") &&
             !inner_variables_.contains(declaration.Text("id"));
    }
    const bool dereferences = node.kind() == "UnaryOperator" && node.Text("opcode") == "*";
    in_memory |= dereferences || node.Flag("isArrow");
    return (dereferences || node.kind() == "MemberExpr") && IsSteady(node.first(), in_memory);
  }

  Edit LocalCopies() const {
    llvm::MapVector<StringRef, std::string> names;
    std::vector<std::string> declarations;
    Edit edit;
    loop_.Walk([&](Node node) {
      const Node source = node.first().WithoutCasts();
      const bool is_size = node.kind() == "CXXMemberCallExpr" && source.Text("name") == "size";
      const StringRef text = TextOf(is_size ? node : source);
      bool in_memory = false;
      if ((!is_size && node.Text("castKind") != "LValueToRValue") || text.empty() ||
          node.type().find_first_of("([") != StringRef::npos || IsRecord(node.plain_type()) ||
          !IsSteady(source, in_memory) || !in_memory) {
        return true;
      }
      std::string& name = names[text];
      if (name.empty()) {
        const StringRef stem = text.rtrim("()");
        name = "local_" + stem.substr(stem.find_last_of(">.*:( ") + 1).trim('_').str();
        while (file_.text().contains(name) || llvm::count(llvm::make_second_range(names), name) > 1)
          name += "2";
        declarations.push_back((is_cxx_
                                    ? "const auto "
                                    : node.type().str() + (node.type().ends_with("*") ? "" : " ")) +
                               name + " = " + text.str() + ";");
      }
      edit.replacements.push_back(
          {static_cast<size_t>(text.data() - file_.text().data()), text.size(), name});
      return false;
    });
    if (names.empty() || !statement_.begin() || statement_.kind() == "AttributedStmt") return {};
    const size_t start = *statement_.begin();
    edit.replacements.push_back(
        file_.Precede(start, declarations)
            .value_or(Replacement{start, 0, llvm::join(declarations, " ") + " "}));
    const std::string list =
        List(llvm::map_to_vector(names, [](const auto& entry) { return entry.first.str(); }));
    edit.title = "Read " + list + " once, before the loop";
    edit.promise =
        "the loop does not change " + list + ", which can be read even where it does not run";
    return edit;
  }

  // The parameters that the loop uses, or from which the pointers that it uses may come.
  Edit RestrictPointers() const {
    std::set<StringRef> used;
    bool uses_others = false;
    loop_.Walk([&](Node node) {
      const Node variable = VariableOf(node);
      used.insert(variable.Text("id"));
      uses_others |= variable.kind() == "VarDecl" && variable.plain_type().contains('*');
      return true;
    });
    Edit edit;
    std::vector<std::string> names;
    for (const Node parameter : function_.children()) {
      const std::optional<size_t> name = parameter.Part("loc").Offset();
      const StringRef word = parameter.Text("name");
      const StringRef type = parameter.plain_type();
      if (parameter.kind() != "ParmVarDecl" || !name || word.empty() ||
          !(type.ends_with("*") || type.ends_with("*const")) ||
          !(uses_others || used.contains(parameter.Text("id"))) ||
          file_.text().substr(*name + word.size()).ltrim().starts_with("[")) {
        continue;
      }
      names.push_back(word.str());
      edit.replacements.push_back({*name, 0, "__restrict "});
    }
    if (names.empty()) return {};
    edit.title = "Declare " + List(names) + " restrict";
    edit.promise = "in every call, memory that is written, and is reached through " +
                   (names.size() == 1 ? List(names) : "one of " + List(names)) +
                   ", is reached in no other way";
    return edit;
  }

  const SourceFile& file_;
  Node loop_;
  Node statement_;  // The loop, or else what holds it without braces.
  Node function_;
  bool is_cxx_;
  llvm::StringMap<Node> variables_;  // The function's, by id.
  std::set<StringRef> inner_variables_;
  std::set<StringRef> changed_;  // The text of each thing that the statement assigns to.
};

}  // namespace

LoopEdits ProposeEdits(const SourceFile& file, size_t offset, StringRef syntax, bool is_cxx) {
  // It is one tree for each function of that name.
  for (const StringRef part : llvm::split(syntax, "\n}\n")) {
    const std::optional<llvm::json::Value> tree =
        llvm::expectedToOptional(llvm::json::parse((part + "}").str()));
    std::vector<Node> path;
    if (tree && FindLoop(Node(tree->getAsObject()), offset, path))
      return Proposer(file, std::move(path), is_cxx).Run();
  }
  return {};
}

}  // namespace vplan
