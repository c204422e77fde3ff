# find_package(VPlan) defines:
#   VPlan::VPlan  the library, with LLVM: <vplan/vplan.h> and <vplan/vplan_c.h>
#   VPlan_PLUGIN  the path to give to clang's -fpass-plugin

# Through any link, such as /lib to /usr/lib.
get_filename_component(_vplan_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_vplan_prefix "${_vplan_prefix}/../../.." ABSOLUTE)
set(VPlan_PLUGIN "${_vplan_prefix}/lib/libvplan_plugin.so")

if(NOT EXISTS "@LLVM_PREFIX@/include/llvm/IR/Module.h")
  set(VPlan_FOUND FALSE)
  set(VPlan_NOT_FOUND_MESSAGE "VPlan needs LLVM's headers in @LLVM_PREFIX@. Install llvm-22-dev.")
elseif(NOT TARGET VPlan::VPlan)
  separate_arguments(_vplan_libraries UNIX_COMMAND "@LINK_FLAGS@ -lstdc++ -lm")
  add_library(VPlan::VPlan STATIC IMPORTED)
  set_target_properties(VPlan::VPlan PROPERTIES
    IMPORTED_LOCATION "${_vplan_prefix}/lib/libvplan.a"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:@CXX_FLAGS@>"
    INTERFACE_INCLUDE_DIRECTORIES "${_vplan_prefix}/include;@LLVM_PREFIX@/include"
    INTERFACE_LINK_LIBRARIES "${_vplan_libraries}")
  unset(_vplan_libraries)
endif()
unset(_vplan_prefix)
