// Computes 2x + 1, as bare.cpp does.
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  const tilecl::Context context;
  return (2 * array(context, std::vector<float>(1000, 3)) + 1).to_vector<float>().back() == 7 ? 0 : 1;
}
