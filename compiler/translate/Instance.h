// Setting up a CompilerInstance, which differs between the versions of Clang.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clang {
class CompilerInstance;
}

namespace hpdlc {

/// The options as this version's functions take them.
#if LLVM_VERSION_MAJOR >= 22
inline clang::DiagnosticOptions &forClang(clang::DiagnosticOptions &options) { return options; }
#else
inline clang::DiagnosticOptions *forClang(clang::DiagnosticOptions &options) { return &options; }
#endif

/// Gives the instance the options of a command line of Clang's driver. Returns false after an error.
bool readOptions(clang::CompilerInstance &compiler, llvm::ArrayRef<const char *> arguments,
                 llvm::raw_ostream &messages);

/// Says where the instance reports, and where it reads.
void connect(clang::CompilerInstance &compiler, clang::DiagnosticConsumer &printer,
             llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

} // namespace hpdlc
