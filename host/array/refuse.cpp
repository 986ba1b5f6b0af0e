#include "host/array/refuse.hpp"

#include <new>

#include "runtime/error.hpp"

namespace tilecl::detail {

void rethrow_public() {
  try {
    runtime::rethrow_named();
  } catch (const runtime::Error& error) {
    throw Error(error.blame() == runtime::Blame::request ? ErrorKind::usage : ErrorKind::machine,
                error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::machine, "the host is out of memory; close other programs or use smaller arrays");
  }
}

}  // namespace tilecl::detail
