# Compiles a target's sources folder by folder, which reads the standard library's headers once for each and so builds
# several times as fast. Names that are private to a file therefore have to be unique in its folder.
# The sources after the target need flags, macros or using-directives of their own, and stay apart.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder OUTPUT_VARIABLE group)
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILECL_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
