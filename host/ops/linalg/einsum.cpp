#include <algorithm>
#include <map>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/linalg/subscripts.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// An array with a label for each axis.
struct Term {
  Array items;
  std::string labels;
};

bool has_label(std::string_view labels, char label) { return labels.find(label) != std::string_view::npos; }

/// Those of the labels that are among the others, or that are not, each once.
std::string labels_among(std::string_view labels, std::string_view others, bool are_among = true) {
  std::string chosen;
  for (const char label : labels) {
    if (has_label(others, label) == are_among && !has_label(chosen, label)) chosen += label;
  }
  return chosen;
}

class Contraction {
 public:
  Contraction(const Subscripts& subscripts, const std::vector<Array>& operands, DType dtype)
      : result_(subscripts.result) {
    for (std::size_t at = 0; at < operands.size(); ++at) {
      terms_.push_back({cast(operands[at], dtype), subscripts.operands[at]});
      note_extents(terms_.back());
    }
    // A repeated label takes a diagonal, and one that is broadcast is left out.
    for (Term& term : terms_) {
      std::string labels = labels_among(term.labels, term.labels);
      std::erase_if(
          labels, [&](char label) { return term.items.shape()[term.labels.find(label)] != extents_[label]; });
      term = {arranged(term, labels), labels};
    }
  }

  Array result() {
    for (std::size_t at = 0; at < terms_.size(); ++at) terms_[at] = summed(terms_[at], needed_beside(at, at));
    while (terms_.size() > 1) {
      const auto [first, second] = best_pair();
      terms_[first] = product(terms_[first], terms_[second], needed_beside(first, second));
      terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
    }
    return arranged(terms_[0], result_);
  }

 private:
  void note_extents(const Term& term) {
    for (std::size_t axis = 0; axis < term.labels.size(); ++axis) {
      const char label = term.labels[axis];
      const std::int64_t extent = term.items.shape()[axis];
      std::int64_t& known = extents_.try_emplace(label, 1).first->second;
      if ((extent != 1 && known != 1 && extent != known) ||
          extent != term.items.shape()[term.labels.find(label)])
        refuse("einsum: '{}' stands for axes of {} and of {} items",
               label > ' ' ? std::string(1, label) : "...", known, extent);
      if (extent != 1) known = extent;
    }
  }

  Shape shape_of(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(extents_.at(label));
    return shape;
  }

  double size_of(std::string_view labels) const {
    double size = 1;
    for (const std::int64_t extent : shape_of(labels)) size *= static_cast<double>(extent);
    return size;
  }

  /// The view with an axis for each of those labels. It is broadcast along those that the term lacks.
  Array arranged(const Term& term, const std::string& labels) const {
    check_shape("einsum", shape_of(labels));
    return view(term.items, shape_of(labels), [&](const Layout& from) {
      Layout layout{from.offset, Shape(labels.size()), from.taps};
      for (std::size_t axis = 0; axis < term.labels.size(); ++axis) {
        if (has_label(labels, term.labels[axis]))
          layout.strides[labels.find(term.labels[axis])] += from.strides[axis];
      }
      return layout;
    });
  }

  /// The labels of the result, and of all terms but those two.
  std::string needed_beside(std::size_t first, std::size_t second) const {
    std::string labels = result_;
    for (std::size_t at = 0; at < terms_.size(); ++at)
      labels += at != first && at != second ? terms_[at].labels : "";
    return labels;
  }

  /// The pair whose product shrinks the most, and among equals takes the least work.
  std::pair<std::size_t, std::size_t> best_pair() const {
    std::map<std::pair<double, double>, std::pair<std::size_t, std::size_t>> by_cost;
    for (std::size_t second = 1; second < terms_.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const std::string both = terms_[first].labels + terms_[second].labels;
        const double growth = size_of(labels_among(both, needed_beside(first, second))) -
                              size_of(terms_[first].labels) - size_of(terms_[second].labels);
        by_cost.try_emplace({growth, size_of(labels_among(both, both))}, first, second);
      }
    }
    return by_cost.begin()->second;
  }

  static Term summed(const Term& term, std::string_view needed) {
    std::vector<int> axes;
    for (const char label : labels_among(term.labels, needed, false))
      axes.push_back(static_cast<int>(term.labels.find(label)));
    return axes.empty()
               ? term
               : Term{cast(sum(term.items, {axes}), term.items.dtype()), labels_among(term.labels, needed)};
  }

  Term product(const Term& a, const Term& b, std::string_view needed) const {
    const std::string shared = labels_among(a.labels, b.labels);
    const std::string stack = labels_among(shared, needed);
    const std::string depth = labels_among(shared, needed, false);
    const std::string rows = labels_among(a.labels, shared, false);
    const std::string columns = labels_among(b.labels, shared, false);
    // Without two sides and a sum between them, a fused reduction is as fast, and copies nothing.
    if (rows.empty() || columns.empty() || depth.empty()) {
      const std::string all = a.labels + columns;
      const Term sums = summed({widened_halves(arranged(a, all)) * arranged(b, all), all}, needed);
      return {rounded_to_half(sums.items, a.items.dtype()), sums.labels};
    }
    const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
      return reshape(
          arranged(term, stack + down + across),
          {count_items(shape_of(stack)), count_items(shape_of(down)), count_items(shape_of(across))});
    };
    const std::string labels = stack + rows + columns;
    return {reshape(matmul(matrices(a, rows, depth), matrices(b, depth, columns)), shape_of(labels)), labels};
  }

  std::string result_;
  std::vector<Term> terms_;
  std::map<char, std::int64_t> extents_;
};

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  constexpr std::size_t most_terms = 64;
  if (operands.empty() || operands.size() > most_terms)
    refuse("einsum takes from 1 to {} operands, not {}", most_terms, operands.size());
  std::vector<std::size_t> ndims;
  DType dtype = DType::boolean;
  for (const Array& x : operands) {
    check_engine("einsum", x, engine_of(operands[0]));
    ndims.push_back(x.shape().size());
    dtype = promote(dtype, x.dtype());
  }
  return Contraction(parse_subscripts(subscripts, ndims), operands,
                     engine_of(operands[0])->precision().by_default(dtype))
      .result();
}

}  // namespace tilecl
