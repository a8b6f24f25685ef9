# Everything that includes Clang's AST headers. They dominate the build time, so they are precompiled, and
# this code is little optimised: a translation spends its time inside Clang.
file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp directives/*.cpp analysis/*.cpp rewrite/*.cpp)
add_library(hpdl_translator STATIC ${sources})
target_include_directories(hpdl_translator PUBLIC .)
target_include_directories(hpdl_translator SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_options(hpdl_translator PRIVATE -O1 -Wno-missing-field-initializers $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# GCC sees a null pointer in the inline code by which Clang lists base classes.
target_compile_options(hpdl_translator PRIVATE -Wno-nonnull)
target_precompile_headers(hpdl_translator PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
  <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/RecordLayout.h> <clang/Basic/SourceManager.h>)

# Clang is linked statically: loading its shared library takes as long as compiling a small file. Its archives are
# named as files, in the order of their dependencies, because Debian's targets would bring in the shared LLVM.
foreach(part Frontend Driver Parse Serialization Sema APINotes Edit Analysis Rewrite ASTMatchers AST Lex Basic Support)
  target_link_libraries(hpdl_translator PUBLIC $<TARGET_FILE:clang${part}>)
endforeach()
target_link_libraries(hpdl_translator PUBLIC LLVMFrontendDriver LLVMFrontendHLSL LLVMFrontendOpenMP LLVMOption
  LLVMWindowsDriver)

add_subdirectory(driver)
