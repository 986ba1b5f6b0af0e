# Writes OUTPUT, the definition of embedded_sources(), from the kernels under FOLDER.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.cl ${FOLDER}/*.h)
set(entries "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "      {\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/program/sources.hpp\"

const std::map<std::string_view, std::string_view>& tilecl::runtime::embedded_sources() {
  static const std::map<std::string_view, std::string_view> sources{
${entries}  };
  return sources;
}
")
