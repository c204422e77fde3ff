#include "driver/common/setup.h"

#include "driver/common/errors.h"
#include "driver/common/nest_steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace vplan {
namespace {

Pipeline Enabled(Pipeline pipeline, const Options& options) {
  if (options.allow_store_races) pipeline = WithStoreRaces(std::move(pipeline));
  llvm::erase_if(pipeline,
                 [&](const Pass& pass) { return llvm::is_contained(options.disable, pass.name); });
  return pipeline;
}

}  // namespace

absl::Status Validate(const Setup& setup) {
  const Options& options = setup.options;
  Pipeline known = AllPasses(setup);
  known.push_back({.name = kReshapeNests});
  for (const std::string& name :
       llvm::concat<const std::string>(options.print_before, options.print_after)) {
    if (absl::StatusOr<size_t> index = FindPass(known, name); !index.ok()) return index.status();
  }
  known.push_back({.name = kSplitRanges});
  for (const std::string& name : options.disable) {
    if (absl::StatusOr<size_t> index = FindPass(known, name); !index.ok()) return index.status();
    if (llvm::StringRef(name).contains('#')) {
      return BadInput("'disable' skips every run of a pass, so it takes no '#': '" + name + "'");
    }
    if (llvm::any_of(setup.pipeline,
                     [&](const Pass& pass) { return pass.required && pass.name == name; })) {
      return BadInput("pass '" + name + "' cannot be disabled: later passes rely on it");
    }
  }
  return absl::OkStatus();
}

Pipeline EnabledPasses(const Setup& setup) { return Enabled(setup.pipeline, setup.options); }

Pipeline EnabledBlockPasses(const Setup& setup) {
  return Enabled(setup.block_pipeline, setup.options);
}

// `store-unchanged` needs the addresses in their final form, and must precede the guards.
Pipeline WithStoreRaces(Pipeline pipeline) {
  for (const char* before : {"find-counters", "unmask-block-loads"}) {
    if (InsertPassAfter(pipeline, before, StoreUnchangedPass()).ok()) break;
  }
  return pipeline;
}

Pipeline AllPasses(const Setup& setup) {
  Pipeline all = setup.pipeline;
  llvm::append_range(all, setup.block_pipeline);
  all.push_back(StoreUnchangedPass());
  return all;
}

absl::StatusOr<size_t> FindPass(const Pipeline& pipeline, llvm::StringRef name) {
  const auto [stem, number] = name.split('#');
  unsigned wanted = 1;
  if (name.contains('#') && number.getAsInteger(10, wanted)) wanted = 0;
  unsigned seen = 0;
  llvm::SetVector<llvm::StringRef> names;
  for (const auto [index, pass] : llvm::enumerate(pipeline)) {
    if (pass.name == stem && ++seen == wanted) return index;
    names.insert(pass.name);
  }
  if (seen > 0) {
    return BadInput("there is no '" + name + "': the last is '" + stem + "#" + llvm::Twine(seen) +
                    "'");
  }
  return BadInput("unknown pass '" + name + "'; the passes are " + llvm::join(names, ", "));
}

absl::Status InsertPassAfter(Pipeline& pipeline, llvm::StringRef name, Pass pass) {
  if (!pass.run) return BadInput("pass '" + pass.name + "' has no function to run");
  const absl::StatusOr<size_t> index = FindPass(pipeline, name);
  if (!index.ok()) return index.status();
  pass.stage = pipeline[*index].stage;
  pipeline.insert(pipeline.begin() + *index + 1, std::move(pass));
  return absl::OkStatus();
}

}  // namespace vplan
