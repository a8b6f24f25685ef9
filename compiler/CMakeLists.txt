# Everything that includes Clang's AST headers. They dominate the build time, so they are precompiled, and
# this code is little optimised: a translation spends its time inside Clang.
file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp directives/*.cpp analysis/*.cpp rewrite/*.cpp)
add_library(hpdl_translator STATIC frontend/Translate.h ${sources})
set_target_properties(hpdl_translator PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(hpdl_translator PUBLIC .)
target_include_directories(hpdl_translator SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_options(hpdl_translator PRIVATE -O1 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# GCC sees a null pointer in the inline code by which Clang lists base classes.
target_compile_options(hpdl_translator PRIVATE -Wno-nonnull)
target_precompile_headers(hpdl_translator PRIVATE <clang/AST/ASTContext.h> <clang/AST/DeclTemplate.h>
  <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/RecordLayout.h> <clang/Basic/SourceManager.h>)
target_link_libraries(hpdl_translator PUBLIC clang-cpp LLVM)

add_subdirectory(driver)
