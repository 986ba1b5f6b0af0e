// Uses tilecl as a C++ library.
#include <iostream>
#include <tilecl/tilecl.hpp>
#include <vector>

int main() {
  try {
    const tilecl::Context context;
    const std::vector<float> values{1, 2, 3, 4, 5, 6};
    const tilecl::Array x = tilecl::array(context, values);

    const auto energy = sum(x * x + 1).item<double>();
    const tilecl::Array rows = mean(reshape(x, {-1, 3}), {.axis = 1});
    const tilecl::Value spread = tilecl::evaluate(context, "max(r) - min(r)", {{"r", rows}});
    std::cout << "energy " << energy << ", spread " << to_text(spread) << '\n';
  } catch (const tilecl::Error& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.kind());
  }
}
