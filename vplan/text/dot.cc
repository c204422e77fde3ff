#include "vplan/text/dot.h"

#include "vplan/text/printer.h"
#include "vplan/text/spellings.h"

namespace vplan {
namespace {

// The inside of a quoted label. Graphviz reads entities even there.
std::string Escape(llvm::StringRef text) {
  std::string out;
  for (char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
    if (c == '&') out += "amp;";
  }
  return out;
}

class DotPrinter {
 public:
  explicit DotPrinter(const VPlan& plan) : plan_(plan), printer_(plan) {
    for (const VPBlock* block : BlocksIn(plan.root())) numbers_.try_emplace(block, numbers_.size());
  }

  std::string Print() {
    out_ = "digraph VPlan {\n  label=\"" + Escape(text::SpellName(plan_.info().function)) + "\";\n";
    out_ += "  graph [labelloc=t, labeljust=l, fontname=monospace];\n";
    out_ += "  node [shape=box, fontname=monospace];\n";
    out_ += "  edge [fontname=monospace];\n";
    AppendRegion(plan_.root(), "  ");
    for (const VPBlock* block : BlocksIn(plan_.root())) AppendEdges(*block);
    return out_ + "}\n";
  }

 private:
  std::string Id(const VPBlock* block) const {
    return "b" + std::to_string(numbers_.lookup(block));
  }

  // The node at which edges enter or leave `block`.
  std::string End(const VPBlock* block, bool leaving) const {
    const auto* region = dyn_cast<VPRegionBlock>(block);
    if (!region || region->num_blocks() == 0) return Id(block);
    const auto blocks = llvm::to_vector(region->blocks());
    return End(leaving ? blocks.back() : blocks.front(), leaving);
  }

  void AppendRegion(const VPRegionBlock& region, const std::string& indent) {
    for (const VPBlock* block : region.blocks()) {
      const std::string heading = Escape(printer_.Heading(*block));
      if (const auto* inner = dyn_cast<VPRegionBlock>(block)) {
        out_ += indent + "subgraph cluster_" + Id(block) + " {\n" + indent + "  label=\"" +
                heading + "\"; style=" + (inner->IsLoop() ? "rounded" : "dashed") + ";\n";
        AppendRegion(*inner, indent + "  ");
        out_ += indent + "}\n";
        continue;
      }
      out_ += indent + Id(block) + " [label=\"" + heading + "\\l\"";
      for (const VPRecipe& recipe : *cast<VPBasicBlock>(block)) {
        out_ += " +\n" + indent + "  \"  " + Escape(printer_.Recipe(recipe)) + "\\l\"";
      }
      out_ += "];\n";
    }
  }

  void AppendEdges(const VPBlock& block) {
    const auto* basic = dyn_cast<VPBasicBlock>(&block);
    const VPRecipe* terminator = basic ? basic->terminator() : nullptr;
    for (auto [index, successor] : llvm::enumerate(block.successors())) {
      out_ += "  " + End(&block, true) + " -> " + End(successor, false);
      if (terminator) out_ += " [label=\"" + Escape(printer_.EdgeLabel(*terminator, index)) + "\"]";
      out_ += ";\n";
    }
    if (block.kind() == VPBlock::Kind::kLoop) {
      out_ += "  " + End(&block, true) + " -> " + End(&block, false) +
              " [style=dotted, constraint=false];\n";
    }
  }

  const VPlan& plan_;
  PlanPrinter printer_;
  llvm::DenseMap<const VPBlock*, unsigned> numbers_;
  std::string out_;
};

}  // namespace

std::string PrintDot(const VPlan& plan) { return DotPrinter(plan).Print(); }

}  // namespace vplan
