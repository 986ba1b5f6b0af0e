// Takes the place of the formats whose libraries this build lacks.
#include "host/core/refuse.hpp"
#include "host/io/loading.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

[[noreturn, maybe_unused]] void fail_without(std::string_view library, const std::string& file) {
  throw Error(ErrorKind::machine,
              fmt::format("{0} needs {1}, and this tilecl was built without it; install {1} and build tilecl "
                          "again, or use another format",
                          file, library));
}

}  // namespace

#ifdef TILECL_WITHOUT_TIFF
std::vector<Items> read_tiff(const SharedFile& file, const Loading& /*loading*/) {
  fail_without("libtiff", file->name());
}
void check_tiff(const Saved& /*saved*/) { fail_without("libtiff", "a .tif"); }
void write_tiff(const Saved& /*saved*/, const runtime::File& file) { fail_without("libtiff", file.name()); }
#endif

#ifdef TILECL_WITHOUT_JPEG
std::vector<Items> read_jpeg(const SharedFile& file, const Loading& /*loading*/) {
  fail_without("libjpeg-turbo", file->name());
}
#endif

#ifdef TILECL_WITHOUT_SNDFILE
std::vector<Items> read_recording(const SharedFile& file, const Loading& /*loading*/) {
  fail_without("libsndfile", file->name());
}
void check_wav(const Saved& /*saved*/) { fail_without("libsndfile", "a .wav"); }
void write_wav(const Saved& /*saved*/, const runtime::File& file) { fail_without("libsndfile", file.name()); }
#endif

}  // namespace tilecl::detail
