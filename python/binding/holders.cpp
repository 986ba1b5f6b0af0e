#include "holders.hpp"

#include <vector>

namespace tilecl::python {
namespace {

template <class Holder>
Holder* holder_in(nb::handle object, nb::handle type) {
  const bool is_one = PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
  return is_one && nb::inst_ready(object) ? nb::inst_ptr<Holder>(object) : nullptr;
}

}  // namespace

ArrayHolder::~ArrayHolder() {
  if (base_.is_valid()) nb::inst_ptr<ArrayHolder>(base_)->views_.erase(this);
}

ArrayHolder* ArrayHolder::of(nb::handle object) { return holder_in<ArrayHolder>(object, package.array_type); }

nb::object ArrayHolder::make(Array value, nb::handle context) {
  Owned<Array> owned(std::move(value));
  nb::object object = nb::inst_alloc(package.array_type);
  new (nb::inst_ptr<ArrayHolder>(object)) ArrayHolder(owned.take(), nb::borrow(context));
  nb::inst_mark_ready(object);
  return object;
}

const Array& ArrayHolder::value() {
  while (!value_) {
    Callback::refuse_within();
    // It waits for a write on another thread, and gives a view its part of the new items.
    call_python(nb::find(this).attr("_refresh"));
  }
  return *value_;
}

void ArrayHolder::view(nb::handle source) {
  const nb::object& further = nb::cast<ArrayHolder&>(source).base_;
  base_ = further.is_valid() ? further : nb::borrow(source);
  nb::inst_ptr<ArrayHolder>(base_)->views_.insert(this);
}

void ArrayHolder::renew(Array value) {
  nb::inst_ptr<ArrayHolder>(base_)->views_.insert(this);
  value_ = Owned(std::move(value));
}

ArrayHolder::Loan::Loan(ArrayHolder& holder) : holder_(holder) {
  holder.value();
  value_ = std::move(holder.value_);
  if (holder.views_.empty()) return;
  Owned stale{std::vector<Array>()};
  for (ArrayHolder* view : std::exchange(holder.views_, {})) stale->push_back(view->value_.take());
}

SparseHolder* SparseHolder::of(nb::handle object) {
  return holder_in<SparseHolder>(object, package.sparse_type);
}

nb::object SparseHolder::make(Sparse matrix, nb::handle context) {
  Owned<Sparse> owned(std::move(matrix));
  nb::object object = nb::inst_alloc(package.sparse_type);
  new (nb::inst_ptr<SparseHolder>(object)) SparseHolder{std::move(owned), nb::borrow(context)};
  nb::inst_mark_ready(object);
  return object;
}

}  // namespace tilecl::python
