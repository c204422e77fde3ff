# find_package(VPlan) defines:
#   vplan_vectorize()  which compiles a target with VPlan
#   VPlan_PLUGIN       the path to give to clang's -fpass-plugin
#   VPlan::VPlan       the library, with LLVM: <vplan/vplan.h> and <vplan/vplan_c.h>
#
# Only the library needs LLVM's headers. `COMPONENTS library` makes it an error if they are missing.
# VPlan_LLVM_CONFIG is the llvm-config that names them.

# Through any link, such as /lib to /usr/lib.
get_filename_component(_vplan_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_vplan_prefix "${_vplan_prefix}/../../.." ABSOLUTE)
set(VPlan_PLUGIN "${_vplan_prefix}/lib/libvplan_plugin.so")
set_property(GLOBAL PROPERTY VPlan_PLUGIN "${VPlan_PLUGIN}")
include("${CMAKE_CURRENT_LIST_DIR}/VPlanVectorize.cmake")

# Sets VPlan_library_FOUND, and else VPlan_NOT_FOUND_MESSAGE.
function(_vplan_add_library prefix)
  # An LLVM that the project has chosen comes first: a process can hold only one.
  set(hints ${LLVM_TOOLS_BINARY_DIR})
  foreach(root IN ITEMS "${LLVM_ROOT}" "$ENV{VPLAN_LLVM_DIR}")
    if(root)
      list(APPEND hints "${root}/bin")
    endif()
  endforeach()
  find_program(VPlan_LLVM_CONFIG NAMES llvm-config-22 llvm-config PATHS ${hints} NO_DEFAULT_PATH)
  find_program(VPlan_LLVM_CONFIG NAMES llvm-config-22 llvm-config DOC "The llvm-config of LLVM 22")
  execute_process(COMMAND "${VPlan_LLVM_CONFIG}" --version --includedir --libdir
    OUTPUT_VARIABLE answer ERROR_QUIET)
  if(answer MATCHES "^22\\.[^\n]*\n([^\n]*)\n([^\n]*)")
    set(headers "${CMAKE_MATCH_1}")
    set(llvm "${CMAKE_MATCH_2}/libLLVM-22.so")
  endif()
  if(NOT EXISTS "${headers}/llvm/IR/Module.h" OR NOT EXISTS "${llvm}")
    set(VPlan_library_FOUND FALSE PARENT_SCOPE)
    string(CONCAT problem "VPlan::VPlan needs the headers and the shared library of LLVM 22, which "
      "'${VPlan_LLVM_CONFIG}' does not offer. Install llvm-22-dev, or set VPlan_LLVM_CONFIG.")
    set(VPlan_NOT_FOUND_MESSAGE "${problem}" PARENT_SCOPE)
    return()
  endif()

  set(VPlan_library_FOUND TRUE PARENT_SCOPE)
  if(TARGET VPlan::VPlan)
    return()
  endif()
  separate_arguments(libraries UNIX_COMMAND "@LINK_FLAGS@ -lstdc++ -lm")
  add_library(VPlan::VPlan STATIC IMPORTED)
  set_target_properties(VPlan::VPlan PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/libvplan.a"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:@CXX_FLAGS@>"
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include;${headers}"
    INTERFACE_LINK_LIBRARIES "${llvm};${libraries}")
endfunction()

_vplan_add_library("${_vplan_prefix}")
unset(_vplan_prefix)
if(NOT VPlan_library_FOUND)
  if(VPlan_FIND_REQUIRED_library)
    set(VPlan_FOUND FALSE)
  elseif(NOT VPlan_FIND_QUIETLY)
    message(STATUS "${VPlan_NOT_FOUND_MESSAGE}")
  endif()
endif()
