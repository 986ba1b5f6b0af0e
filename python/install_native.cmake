# Puts the `built` program, library and modules into the package, and then writes its type stubs with the `interpreter`.
# A wheel holds no links, so each file gets the one name by which it is loaded.
set(native ${CMAKE_INSTALL_PREFIX}/tilecl/_native)
file(MAKE_DIRECTORY ${native})
file(GLOB modules RELATIVE ${built} ${built}/libtilecl-*.so.*.*.*)
file(READ_SYMLINK ${built}/libtilecl.so library)
foreach(name tilecl ${library} ${modules})
  file(REAL_PATH ${built}/${name} source)
  file(COPY_FILE ${source} ${native}/${name})
  # A build pads its search paths with empty entries, which would mean the working folder.
  set(folders "")
  file(READ_ELF ${source} RUNPATH folders)
  list(FILTER folders EXCLUDE REGEX "^$")
  if(folders)
    list(JOIN folders : search_path)
    file(RPATH_SET FILE ${native}/${name} NEW_RPATH ${search_path})
  endif()
endforeach()

execute_process(COMMAND ${interpreter} -B ${CMAKE_CURRENT_LIST_DIR}/write_stubs.py ${CMAKE_INSTALL_PREFIX}
  COMMAND_ERROR_IS_FATAL ANY)
