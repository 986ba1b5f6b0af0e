#include "host/core/refuse.hpp"

#include <array>
#include <new>

#include "runtime/base/error.hpp"

namespace tilecl::detail {

void rethrow_public() {
  try {
    runtime::rethrow_named();
  } catch (const runtime::Error& error) {
    constexpr std::array kinds{ErrorKind::usage, ErrorKind::machine, ErrorKind::cancelled, ErrorKind::usage};
    throw Error(kinds.at(static_cast<std::size_t>(error.blame())), error.what(),
                error.blame() == runtime::Blame::process ? ErrorCause::process : ErrorCause::none);
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::machine, "the host is out of memory; close other programs or use smaller arrays");
  }
}

}  // namespace tilecl::detail
