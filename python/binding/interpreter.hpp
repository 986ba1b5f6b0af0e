#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>

#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

// How tilecl's work and the interpreter take turns. The holder of a context's lock may ask for the GIL, so
// nothing that can wait for that lock runs with the GIL held: no call, and no destructor of a handle.
namespace tilecl::python {

namespace nb = nanobind;

/// What the package gives this module once it is imported.
struct Package {
  nb::handle array_type;
  nb::handle sparse_type;
  nb::handle current_context;  ///< () -> Context
  nb::handle adapt;            ///< (object, context, keeps_type) -> something that to_value() knows
  nb::handle named_tuple;      ///< (names, items) -> tuple
  nb::handle warn;             ///< (text) -> None
  nb::handle axis_error;
  nb::handle matrix_error;
  nb::handle scalar_type;  ///< The base of NumPy's scalars.
};
extern Package package;

/// Registers `connect`, which fills `package`, and turns tilecl's errors into Python's.
void bind_interpreter(nb::module_& module);

[[noreturn]] void sleep_for_ever();

/// Around whatever may wait for the GIL, as all Python code may. During its exit, Python ends a daemon thread
/// there by unwinding it, which tilecl's frames would not survive. The thread sleeps instead.
template <class Work>
decltype(auto) in_python(Work&& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    sleep_for_ever();
  }
}

template <class Function, class... Arguments>
nb::object call_python(const Function& function, const Arguments&... arguments) {
  return in_python([&] { return function(arguments...); });
}

/// Whether the interpreter is being taken apart, or is gone.
inline bool is_exiting() { return Py_IsInitialized() == 0; }

/// Releases the GIL while it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// Holds the GIL for Python code that tilecl calls in the middle of its work, on any thread.
class Callback {
 public:
  Callback();
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback();

  static bool is_running();
  /// Refuses a call into tilecl from such code, which would wait for itself.
  static void refuse_within();

 private:
  PyGILState_STATE state_{};
};

/// Destroys the object at the start of the next call. It is for what a callback drops.
void destroy_later(std::shared_ptr<void> object);
/// Lets the objects go that tilecl has dropped meanwhile.
void release_dropped();
/// A reference that any thread may drop, without the GIL.
std::shared_ptr<PyObject> shared_reference(nb::object object);

/// An optional of tilecl's handles, for use with the GIL held.
template <class T>
class Owned {
 public:
  Owned() = default;
  explicit Owned(T item) : item_(std::move(item)) {}
  Owned(Owned&& other) noexcept : item_(std::exchange(other.item_, std::nullopt)) {}
  Owned& operator=(Owned other) noexcept {
    item_.swap(other.item_);
    return *this;
  }
  ~Owned() {
    if (!item_) return;
    // During the exit, a thread that sleeps may hold the context's lock.
    if (Callback::is_running() || is_exiting()) {
      destroy_later(std::make_shared<T>(take()));
      return;
    }
    {
      const WithoutGil released;
      item_.reset();
    }
    release_dropped();
  }

  explicit operator bool() const { return item_.has_value(); }
  T& operator*() { return *item_; }
  const T& operator*() const { return *item_; }
  T* operator->() { return &*item_; }
  const T* operator->() const { return &*item_; }
  /// Leaves it empty. Use the result without the GIL, or put it into another.
  T take() { return *std::exchange(item_, std::nullopt); }

 private:
  std::optional<T> item_;
};

// For a context's options.
/// Keeps a notice until the call in hand returns, and then makes it a warning.
void keep_notice(std::string_view text);
/// Whether Ctrl-C has been pressed during the call in hand, or Python has ended.
bool is_interrupted();

void begin_call();
/// Raises the call's warnings, then KeyboardInterrupt if it was interrupted, and else its failure if it has
/// one.
void end_call(const std::exception_ptr& failure);

/// Runs `work` without the GIL, and then `conclude` with it, before any Python code.
template <class Work, class Conclude>
void perform(Work&& work, Conclude&& conclude) {
  begin_call();
  std::exception_ptr failure;
  {
    const WithoutGil released;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  conclude();
  end_call(failure);
}

template <class Work>
void perform(Work&& work) {
  perform(work, [] {});
}

/// The same for work with a result, which comes as an Owned.
template <class Work>
auto run(Work&& work) {
  Owned<decltype(work())> result;
  perform([&] { result = decltype(result)(work()); });
  return result;
}

}  // namespace tilecl::python
