# docs/internals/architecture.md says what each layer is for.
include(../utils/cmake/Layers.cmake)

# Clang's AST headers dominate the build time, so they are precompiled, and this code is little optimised: a
# translation spends its time inside Clang. GCC sees a null pointer in the code by which Clang lists base classes.
add_library(hpdl-clang-headers INTERFACE)
target_include_directories(hpdl-clang-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_options(hpdl-clang-headers INTERFACE -O1 -Wno-missing-field-initializers -Wno-nonnull
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

hpdl_add_layer(NAME basic USES runtime/ir LINKS hpdl-clang-headers
  PRECOMPILE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h>
    <clang/AST/StmtCXX.h> <clang/AST/RecordLayout.h> <clang/Basic/SourceManager.h>)
hpdl_add_layer(NAME directives USES basic)
hpdl_add_layer(NAME symbolic USES basic)
hpdl_add_layer(NAME program USES directives)
hpdl_add_layer(NAME effects USES program symbolic)
hpdl_add_layer(NAME models USES effects)
hpdl_add_layer(NAME dependence USES effects)
hpdl_add_layer(NAME sites USES dependence models)
hpdl_add_layer(NAME rewrite USES sites)
hpdl_add_layer(NAME translate USES rewrite)

# A program that uses it also links the objects of runtime/ir.
add_library(hpdl_translator STATIC)
target_link_libraries(hpdl_translator PUBLIC ${HPDL_LAYERS})

# Clang is linked statically: loading its shared library takes as long as compiling a small file. Its archives are
# named as files, in the order of their dependencies, because Debian's targets would bring in the shared LLVM.
if(LLVM_VERSION_MAJOR LESS 22)
  set(parts Frontend Driver Parse Serialization Sema APINotes Edit Analysis)
else()
  set(parts Driver Frontend Options Parse Serialization Sema APINotes Edit AnalysisLifetimeSafety Analysis Format
    ToolingInclusions ToolingCore)
endif()
foreach(part IN LISTS parts ITEMS Rewrite ASTMatchers AST Lex Basic Support)
  target_link_libraries(hpdl_translator PUBLIC $<TARGET_FILE:clang${part}>)
endforeach()
target_link_libraries(hpdl_translator PUBLIC LLVMFrontendDriver LLVMFrontendHLSL LLVMFrontendOpenMP LLVMOption
  LLVMWindowsDriver $<TARGET_NAME_IF_EXISTS:LLVMPlugins>)

add_subdirectory(driver)
