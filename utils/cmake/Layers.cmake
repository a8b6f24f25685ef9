# hpdl_add_layer(NAME folder [USES layer...] [LINKS library...] [PRECOMPILE header...])
#
# Makes an object library of the .cpp files in one folder of the current directory. For runtime/comm the target
# is hpdl-runtime-comm. A layer in USES is a folder of the same directory, or a path such as runtime/ir.
#
# A file includes "folder/Header.h", and finds it only if the folder is its own layer or one below it. No include
# path leads to the parent of the folders: each layer exports a generated directory that holds one link, to itself.
# A layer must be declared before it is used, so there can be no cycle.
#
# The headers in PRECOMPILE serve the later layers of the same directory too.
#
# LINKS are outside libraries, which the layers above see too. Object libraries do not pass on their objects, so
# a program or library links every layer that it needs. HPDL_LAYERS lists those of the current directory.
include_guard()

function(hpdl_layer_target layer result)
  if(NOT layer MATCHES "/")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME parent)
    set(layer ${parent}/${layer})
  endif()
  string(REPLACE "/" "-" layer ${layer})
  set(${result} hpdl-${layer} PARENT_SCOPE)
endfunction()

function(hpdl_add_layer)
  cmake_parse_arguments(PARSE_ARGV 0 layer "" "NAME" "USES;LINKS;PRECOMPILE")
  hpdl_layer_target(${layer_NAME} target)
  set(exported "${CMAKE_CURRENT_BINARY_DIR}/layers/${layer_NAME}")
  file(MAKE_DIRECTORY "${exported}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${layer_NAME}" "${exported}/${layer_NAME}" SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${layer_NAME}/*.cpp)
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC "${exported}")
  target_link_libraries(${target} PUBLIC ${layer_LINKS})
  foreach(lower IN LISTS layer_USES)
    hpdl_layer_target(${lower} used)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "The layer ${layer_NAME} uses ${lower}, which is not below it")
    endif()
    target_link_libraries(${target} PUBLIC ${used})
  endforeach()
  if(layer_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${layer_PRECOMPILE})
    set_property(DIRECTORY PROPERTY HPDL_PRECOMPILING_LAYER ${target})
  else()
    get_property(owner DIRECTORY PROPERTY HPDL_PRECOMPILING_LAYER)
    if(owner)
      target_precompile_headers(${target} REUSE_FROM ${owner})
    endif()
  endif()
  set(HPDL_LAYERS ${HPDL_LAYERS} ${target} PARENT_SCOPE)
endfunction()
