#include "translate/Instance.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#else
#include <clang/Frontend/Utils.h>
#endif

namespace hpdlc {

bool readOptions(clang::CompilerInstance &compiler, llvm::ArrayRef<const char *> arguments,
                 llvm::raw_ostream &messages) {
  // The defaults, until the instance has the real ones.
  clang::CompilerInvocation defaults;
  clang::TextDiagnosticPrinter printer(messages, forClang(defaults.getDiagnosticOpts()));
  printer.setPrefix("hpdlc");
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(
#if LLVM_VERSION_MAJOR >= 22
      *llvm::vfs::getRealFileSystem(),
#endif
      forClang(defaults.getDiagnosticOpts()), &printer, false);
  // They are about options that the real compiler may well like, such as -Ofast.
  options.Diags->setIgnoreAllWarnings(true);
  options.RecoverOnError = true;
  const std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments, options);
  if (!invocation || printer.getNumErrors() > 0) return false;
  compiler.getInvocation() = *invocation;
  return true;
}

void connect(clang::CompilerInstance &compiler, clang::DiagnosticConsumer &printer,
             llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files) {
#if LLVM_VERSION_MAJOR >= 22
  compiler.setVirtualFileSystem(std::move(files));
  compiler.createDiagnostics(&printer, false);
  compiler.createFileManager();
#else
  compiler.createDiagnostics(&printer, false);
  compiler.createFileManager(std::move(files));
#endif
}

} // namespace hpdlc
