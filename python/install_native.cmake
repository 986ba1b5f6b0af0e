# Puts the `built` program, library and modules into the package, and then writes its type stubs with `python`.
# A wheel holds no links, so each file gets the one name by which it is loaded.
set(native ${CMAKE_INSTALL_PREFIX}/tilecl/_native)
file(MAKE_DIRECTORY ${native})
file(GLOB modules RELATIVE ${built} ${built}/libtilecl-*.so.*.*.*)
file(READ_SYMLINK ${built}/libtilecl.so library)
foreach(name tilecl ${library} ${modules})
  file(REAL_PATH ${built}/${name} source)
  file(COPY_FILE ${source} ${native}/${name})
endforeach()

execute_process(COMMAND ${python} -B ${CMAKE_CURRENT_LIST_DIR}/write_stubs.py ${CMAKE_INSTALL_PREFIX}
  COMMAND_ERROR_IS_FATAL ANY)
