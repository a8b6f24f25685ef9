#include "translate/Impersonation.h"

#include "basic/Identity.h"

using namespace clang;

namespace hpdlc {

namespace {

class Switch : public PPCallbacks {
public:
  explicit Switch(Preprocessor &preprocessor) : preprocessor_(preprocessor) {}

  void FileChanged(SourceLocation location, FileChangeReason /*reason*/, SrcMgr::CharacteristicKind kind,
                   FileID /*previous*/) override {
    if (real_ == !SrcMgr::isSystem(kind) || !preprocessor_.isMacroDefined(realPrefix)) return;
    real_ = !real_;
    for (const std::string_view name : identityMacros) {
      IdentifierInfo *macro = preprocessor_.getIdentifierInfo(name);
      if (real_) own_[macro] = preprocessor_.getMacroInfo(macro);
      MacroInfo *value = real_ ? preprocessor_.getMacroInfo(
                                     preprocessor_.getIdentifierInfo(std::string(realPrefix).append(name)))
                               : own_[macro];
      if (value)
        preprocessor_.appendDefMacroDirective(macro, value, location);
      else if (macro->hasMacroDefinition())
        preprocessor_.appendMacroDirective(macro, new (preprocessor_.getPreprocessorAllocator())
                                                      UndefMacroDirective(location));
    }
  }

private:
  Preprocessor &preprocessor_;
  llvm::DenseMap<const IdentifierInfo *, MacroInfo *> own_;
  bool real_ = false;
};

} // namespace

void impersonateRealCompiler(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Switch>(preprocessor));
}

} // namespace hpdlc
