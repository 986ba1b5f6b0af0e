#include "host/io/tiff/handle.hpp"

#include <cstdio>

#include "host/core/refuse.hpp"

namespace tilecl::detail::tiff {
namespace {

FileCursor& cursor_in(thandle_t cursor) { return *static_cast<FileCursor*>(cursor); }

/// These parts of the library warn of a dated or unusual form, which they still decode in full.
bool warns_of_form(std::string_view part) {
  return part == "LZWPreDecode" || part == "JPEGPreDecode" || part.starts_with("OJPEG");
}

}  // namespace

// The letters ask for no first page, no mapping, the places of strips only as they are needed, and for one
// uncompressed strip to be cut into many.
Handle::Handle(const InputFile& input) : cursor_(input), name_(input.name()), writes_(false) {
  open("rhmOC");
}

Handle::Handle(const runtime::File& output, bool is_big)
    : cursor_(output), name_(output.name()), writes_(true) {
  open(is_big ? "w8" : "w");
}

void Handle::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&::TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  const auto on_error = [](TIFF* /*tiff*/, void* self, const char* /*part*/, const char* format,
                           va_list values) {
    static_cast<Handle*>(self)->note(format, values);
    return 1;
  };
  const auto on_warning = [](TIFF* /*tiff*/, void* self, const char* part, const char* format,
                             va_list values) {
    Handle& handle = *static_cast<Handle*>(self);
    if (handle.is_decoding_ && !warns_of_form(part != nullptr ? part : "")) handle.note(format, values);
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 2 * largest_band);
  tiff_.reset(TIFFClientOpenExt(
      name_.c_str(), mode, &cursor_,
      [](thandle_t cursor, void* bytes, tmsize_t count) { return cursor_in(cursor).read(bytes, count); },
      [](thandle_t cursor, void* bytes, tmsize_t count) { return cursor_in(cursor).write(bytes, count); },
      [](thandle_t cursor, toff_t offset, int whence) -> toff_t {
        return cursor_in(cursor).seek(static_cast<std::int64_t>(offset), whence);
      },
      [](thandle_t /*cursor*/) { return 0; },
      [](thandle_t cursor) -> toff_t { return cursor_in(cursor).size(); }, nullptr, nullptr, options.get()));
  check(tiff_ != nullptr);
}

void Handle::note(const char* format, va_list values) {
  if (cause_[0] == '\0') std::vsnprintf(cause_.data(), cause_.size(), format, values);
}

void Handle::check(bool has_succeeded) {
  cursor_.rethrow();
  if (has_succeeded) {
    cause_[0] = '\0';
    return;
  }
  if (writes_) refuse("cannot write {} as TIFF: {}", name_, cause_.data());
  refuse("{} is damaged, or no TIFF image: {}; copy or save it again", name_,
         cause_[0] != '\0' ? cause_.data() : "a page cannot be read");
}

}  // namespace tilecl::detail::tiff
