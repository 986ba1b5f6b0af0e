#include "host/io/formats.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "host/array/refuse.hpp"
#include "host/io/npy.hpp"

namespace tilecl {
namespace detail {
namespace {

bool is_npy(const std::filesystem::path& path) {
  return boost::iequals(path.extension().string(), ".npy", std::locale::classic());
}

}  // namespace

void check_output_format(const std::filesystem::path& path) {
  if (!is_npy(path)) refuse("cannot write {}: an output's name has to end in .npy", path.string());
}

void write_draft(const Array& x, const runtime::DraftFile& draft) { write_npy(x, draft.file()); }

}  // namespace detail

Array load(const Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  return detail::guarded([&] {
    runtime::File file = runtime::File::open(path);
    if (!detail::is_npy(path))
      detail::refuse("cannot read {}: an input's name has to end in .npy", path.string());
    return detail::read_npy(context, std::move(file), options);
  });
}

void save(const Array& x, const std::filesystem::path& path) {
  detail::check_output_format(path);
  detail::guarded([&] {
    runtime::DraftFile draft(path);
    detail::write_draft(x, draft);
    draft.publish();
  });
}

}  // namespace tilecl
