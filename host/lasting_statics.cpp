// A program may call tilecl from a global's destructor, which runs after those of any static object that
// tilecl has made since. So libtilecl destroys none: the linker sends their registrations here. GCC has no
// option for this, as Clang has in -fno-c++-static-destructors.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}
