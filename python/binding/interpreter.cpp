#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <string>
#include <tilecl/error.hpp>
#include <vector>

namespace tilecl::python {

Package package;

namespace {

using Clock = std::chrono::steady_clock;

/// It has no destructor, since tilecl may still use it while its thread exits.
struct CallInHand {
  bool is_running = false;
  bool is_interrupted = false;
  int callbacks = 0;
  std::optional<Clock::time_point> last_poll{};
  std::vector<std::string>* notices = nullptr;
};
thread_local CallInHand in_hand;

struct Dropped {
  std::vector<std::shared_ptr<void>> handles;  ///< The GIL guards these.
  std::mutex mutex;
  std::vector<PyObject*> objects;
  std::atomic<bool> has_objects = false;
};
Dropped& dropped = *new Dropped;

std::atomic<bool> has_python_ended = false;
pthread_t main_thread{};
nb::handle get_signal_handler;
nb::handle default_signal_handler;

/// Another handler could call tilecl, so it has to wait until the call returns.
bool takes_keyboard_interrupt() {
  const Callback callback;
  return get_signal_handler(SIGINT).is(default_signal_handler) && PyOS_InterruptOccurred() != 0;
}

/// A message may quote bytes of a file.
nb::object decoded(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

PyObject* type_of(const Error& error) {
  if (error.kind() == ErrorKind::assertion) return PyExc_AssertionError;
  if (error.kind() != ErrorKind::usage) return PyExc_RuntimeError;
  switch (error.cause()) {
    case ErrorCause::type:
      return PyExc_TypeError;
    case ErrorCause::index:
      return PyExc_IndexError;
    case ErrorCause::axis:
      return package.axis_error.ptr();
    case ErrorCause::overflow:
      return PyExc_OverflowError;
    case ErrorCause::matrix:
      return package.matrix_error.ptr();
    case ErrorCause::unsupported:
      return PyExc_NotImplementedError;
    case ErrorCause::process:
      return PyExc_RuntimeError;
    default:
      return PyExc_ValueError;
  }
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    PyErr_SetObject(type_of(error), decoded(error.what()).ptr());
  }
}

}  // namespace

void bind_interpreter(nb::module_& module) {
  // The module `signal` wraps these in Python code, during which handlers would run.
  const nb::module_ signals = nb::module_::import_("_signal");
  get_signal_handler = nb::object(signals.attr("getsignal")).release();
  default_signal_handler = nb::object(signals.attr("default_int_handler")).release();
  main_thread = nb::cast<pthread_t>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  Py_AtExit([] { has_python_ended = true; });
  pthread_atfork(nullptr, nullptr, [] { main_thread = pthread_self(); });

  nb::register_exception_translator(translate);
  module.def("connect", [](const nb::kwargs& given) {
    const auto lasting = [&](const char* name) { return nb::object(given[name]).release(); };
    package = {lasting("array_type"), lasting("sparse_type"),  lasting("current_context"),
               lasting("adapt"),      lasting("named_tuple"),  lasting("warn"),
               lasting("axis_error"), lasting("matrix_error"), lasting("scalar_type")};
  });
}

void sleep_for_ever() {
  for (;;) pause();
}

WithoutGil::~WithoutGil() {
  in_python([&] { PyEval_RestoreThread(state_); });
}

Callback::Callback() {
  if (is_exiting()) throw Error(ErrorKind::cancelled, "Python has ended");
  in_python([&] { state_ = PyGILState_Ensure(); });
  ++in_hand.callbacks;
}

Callback::~Callback() {
  // Releasing the thread's state may still drop arrays.
  in_python([&] { PyGILState_Release(state_); });
  --in_hand.callbacks;
}

bool Callback::is_running() { return in_hand.callbacks > 0; }

void Callback::refuse_within() {
  if (is_running())
    throw Error(
        ErrorKind::machine,
        "tilecl was called while it was reading an array on demand; the source has to give NumPy's arrays");
}

void destroy_later(std::shared_ptr<void> object) { dropped.handles.push_back(std::move(object)); }

void release_dropped() {
  if (!dropped.has_objects.load(std::memory_order_relaxed)) return;
  std::vector<PyObject*> objects;
  {
    const std::scoped_lock lock(dropped.mutex);
    objects.swap(dropped.objects);
    dropped.has_objects = false;
  }
  for (PyObject* object : objects) in_python([&] { Py_DecRef(object); });
}

std::shared_ptr<PyObject> shared_reference(nb::object object) {
  return {object.release().ptr(), [](PyObject* last) {
            const std::scoped_lock lock(dropped.mutex);
            dropped.objects.push_back(last);
            dropped.has_objects = true;
          }};
}

void keep_notice(std::string_view text) {
  if (in_hand.notices == nullptr) in_hand.notices = new std::vector<std::string>;
  in_hand.notices->emplace_back(text);
}

bool is_interrupted() {
  constexpr std::chrono::milliseconds between_polls(50);
  // Nobody can read what the process would still compute after Python's end.
  if (in_hand.is_interrupted || has_python_ended) return true;
  if (!in_hand.is_running || is_exiting() || pthread_equal(pthread_self(), main_thread) == 0) return false;
  const Clock::time_point now = Clock::now();
  if (!in_hand.last_poll) in_hand.last_poll = now;
  if (now - *in_hand.last_poll < between_polls) return false;
  in_hand.last_poll = now;
  return in_hand.is_interrupted = takes_keyboard_interrupt();
}

void begin_call() {
  Callback::refuse_within();
  if (!dropped.handles.empty() && !is_exiting()) const Owned handles(std::exchange(dropped.handles, {}));
  in_hand.is_running = true;
  in_hand.last_poll.reset();
}

void end_call(const std::exception_ptr& failure) {
  in_hand.is_running = false;
  const bool was_interrupted = std::exchange(in_hand.is_interrupted, false);
  release_dropped();
  if (const std::unique_ptr<std::vector<std::string>> notices{std::exchange(in_hand.notices, nullptr)}) {
    for (const std::string& notice : *notices) call_python(package.warn, decoded(notice));
  }
  if (was_interrupted) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    nb::raise_python_error();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tilecl::python
