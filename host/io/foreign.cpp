#include "host/io/foreign.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <vector>

namespace tilecl::detail {
namespace {

struct KnownFormat {
  std::string_view title;
  std::string_view remedy;
  std::vector<std::string_view> endings;
  std::vector<std::string_view> signatures{};  ///< With none, any content fits.
  std::size_t signature_at = 0;
};

constexpr std::string_view call_it_h5 = "rename it, or link to it, so that its name ends in .h5";

/// Of those that fit equally well, the first counts.
const std::vector<KnownFormat>& known_formats() {
  using namespace std::string_view_literals;
  constexpr auto convert = "convert it to .npy or .h5";
  constexpr auto convert_image = "convert it to .png, .tif or .npy";
  constexpr auto convert_table = "save it as .csv";
  constexpr auto convert_sound = "convert it to .wav or .flac";
  constexpr auto hdf5 = "\x89HDF\r\n\x1A\n";
  constexpr auto zip = "PK\3\4";
  static const std::vector<KnownFormat> formats{
      {"a NumPy array", "rename it to end in .npy", {}, {"\x93NUMPY"}},
      {"a PNG image", "rename it to end in .png", {}, {"\x89PNG"}},
      {"a Matrix Market file", "rename it to end in .mtx", {}, {"%%MatrixMarket"}},
      {"an HDF5 file", call_it_h5, {}, {hdf5}},
      {"an HDF4 file", "convert it to .h5 with h4toh5", {".hdf", ".h4"}, {"\x0E\3\x13\1"}},
      {"a classic NetCDF file",
       "convert it with nccopy -k nc4 old.nc new.nc",
       {".nc", ".cdf"},
       {"CDF\1", "CDF\2", "CDF\5"}},
      {"a NetCDF-4 file, and so HDF5", call_it_h5, {".nc4"}, {hdf5}},
      {"a MATLAB file from before version 7.3",
       "save it again with -v7.3, or convert it with scipy.io.loadmat and numpy.savez",
       {".mat"},
       {"MATLAB 5.0"}},
      {"a MATLAB 7.3 file, and so HDF5", call_it_h5, {}, {"MATLAB 7.3"}},
      {"an HDF5 file", call_it_h5, {}, {hdf5}, 512},
      {"a WAV recording", "rename it to end in .wav", {}, {"WAVE"}, 8},
      {"an AIFF recording", convert_sound, {".aif", ".aiff"}, {"AIFF", "AIFC"}, 8},
      {"a FLAC recording", "rename it to end in .flac", {}, {"fLaC"}},
      {"a compressed recording or video",
       "convert it to .wav, .flac or .tif",
       {".mp3", ".ogg", ".m4a", ".mp4", ".mov", ".avi", ".mkv"}},
      {"a TIFF image", "rename it to end in .tif", {}, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}},
      {"a JPEG image", "rename it to end in .jpg", {".jpe", ".jfif"}, {"\xFF\xD8\xFF"}},
      {"a GIF image", convert_image, {".gif"}, {"GIF8"}},
      {"a BMP image", convert_image, {".bmp"}, {"BM"}},
      {"a WebP image", convert_image, {".webp"}, {"WEBP"}, 8},
      {"a Netpbm image", convert_image, {".pgm", ".ppm"}, {"P2", "P3", "P5", "P6"}},
      {"a FITS file", convert, {".fits", ".fit"}, {"SIMPLE  ="}},
      {"a DICOM image", convert, {".dcm"}, {"DICM"}, 128},
      {"a NIfTI image", convert, {".nii"}, {"n+1\0"sv}, 344},
      {"a Parquet table", convert_table, {".parquet"}, {"PAR1"}},
      {"an Arrow table", convert_table, {".arrow", ".feather"}, {"ARROW1"}},
      {"JSON text", "convert it to .csv or .npy", {".json"}},
      {"a zip archive",
       "unpack it; or rename it to end in .npz if numpy.savez wrote it, or save it as .csv if it is a "
       "spreadsheet",
       {".zip"},
       {zip}},
      {"a spreadsheet", convert_table, {".xlsx", ".xls", ".ods"}, {zip, "\xD0\xCF\x11\xE0"}},
      {"compressed",
       "unpack it with gunzip or, if it is a table, rename it to end in .csv.gz",
       {".gz"},
       {"\x1F\x8B", "\x1F\x8B\x08\x08"}},
      {"compressed", "unpack it with bunzip2", {".bz2"}, {"BZh"}},
      {"compressed", "unpack it with unxz", {".xz"}, {"\3757zXZ"}},
      {"compressed", "unpack it with unzstd", {".zst"}, {"\x28\xB5\x2F\xFD"}},
  };
  return formats;
}

}  // namespace

std::optional<Foreign> foreign_format(const InputFile& file) {
  constexpr std::uint64_t head_bytes = 1024;
  // Raw values would too often start with a shorter signature by chance.
  constexpr std::size_t telling_bytes = 4;
  std::string head(std::min(file.size(), head_bytes), '\0');
  file.read(0, std::as_writable_bytes(std::span(head)));
  const std::string ending = boost::to_lower_copy(file.path().extension().string(), std::locale::classic());

  std::optional<Foreign> best;
  const auto weight = [](const Foreign& found) { return std::pair(found.fits_content, found.fits_ending); };
  for (const KnownFormat& format : known_formats()) {
    Foreign found{format.title, format.remedy, std::ranges::count(format.endings, ending) > 0};
    const std::string_view start = std::string_view(head).substr(std::min(format.signature_at, head.size()));
    found.fits_content = found.fits_ending && format.signatures.empty();
    for (const std::string_view signature : format.signatures)
      found.fits_content |=
          start.starts_with(signature) && (found.fits_ending || signature.size() >= telling_bytes);
    found.is_hdf5 = format.remedy == call_it_h5;
    if (weight(found) > weight(best.value_or(Foreign{}))) best = found;
  }
  return best;
}

}  // namespace tilecl::detail
