#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tilecl::runtime {

/// A user's program, with its defines and includes written into it. Drivers disagree about quoting in -I and
/// -D, and a cache has to see what was included. Messages still name the user's own files and lines.
struct UserSource {
  std::string text;
  std::string options;
  bool is_complete = true;  ///< False if macros compute an include, which only the compiler can then find.
};

struct SourceFile {
  std::filesystem::path path;  ///< For messages, and for includes that lie beside it.
  std::string text;
};

/// Joins the files in order. Folders given by -I in `options` are searched after `folders`.
UserSource assemble_source(const std::vector<SourceFile>& files, std::map<std::string, std::string> defines,
                           std::vector<std::filesystem::path> folders, const std::string& options);

/// For a variant of a source, whose warnings have been shown or are not the user's.
UserSource without_warnings(UserSource source);
/// Whether its language lets the last groups of a range be smaller.
bool allows_uneven_groups(const UserSource& source);

/// The folders that -I names.
std::vector<std::filesystem::path> include_folders(const std::string& options);

}  // namespace tilecl::runtime
