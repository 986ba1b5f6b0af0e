// Exits and forks while it holds tilecl's handles. Its argument names the scene; the tests have what
// each has to print.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>
#include <tilecl/tilecl.hpp>

namespace {

using namespace tilecl;

/// Prints the work's result, or its error.
void report(const char* label, const std::function<Value()>& work) {
  try {
    std::printf("%s: %s\n", label, to_json(work()).c_str());
  } catch (const Error& error) {
    std::printf("%s: status %d, %s\n", label, static_cast<int>(error.kind()), error.what());
  }
  std::fflush(stdout);
}

/// One handle of each kind, with work that nobody has waited for.
struct Handles {
  explicit Handles(const ContextOptions& options = {}) : context(options) {
    running.push(x);
    twice({.global = {doubled.size()}}, doubled);
  }

  Context context;
  Array x = arange(context, 100, DType::int32).eval();
  Array doubled = x;
  Kernel twice = Program::from_text(context, "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
                     .kernel("twice");
  RunningStatistics running{context, DType::int32};
  Array total = sum(x);
};

// These are made before main, and so destroyed after all that tilecl and the drivers have made.
std::optional<Array> pending;
std::optional<Handles> handles;
struct LastWords {
  ~LastWords() {
    if (work) work();
  }
  std::function<void()> work;
} last_words;

void leave_work_pending() {
  handles.emplace(ContextOptions{.on_progress = [](const Progress&) {}});
  // A launch that is this short is not timed, and so not waited for.
  pending = sum(sin(arange(handles->context, 1000, DType::float32)));
}

void exit_on_another_thread() {
  std::thread([] {
    leave_work_pending();
    std::exit(0);
  }).join();
}

void exit_with_plans() {
  const Context context({.tuning = "clfft_first=1"});
  const Array x = ones(context, {8, 8}, DType::float32);
  pending = fft(matmul(x, x));
}

Value first_sum() { return evaluate(Context(), "sum(arange(10))"); }

void call_from_a_destructor() {
  handles.emplace();
  save(handles->x, "x.h5");
  pending = load(handles->context, "x.h5");
  last_words.work = [] {
    report("plain", [] { return evaluate(handles->context, "hypot(3, 4)"); });
    report("pending", [] { return handles->total; });
    report("known kernel", [] { return sum(handles->x); });
    report("own kernel", [] {
      handles->twice({.global = {handles->doubled.size()}}, handles->doubled);
      return handles->doubled.to_vector<int>().back();
    });
    report("new context", first_sum);
    report("new kernel", [] { return max(handles->x ^ 5); });
    report("saved", [] {
      save(handles->x, "late.npy");
      return load(handles->context, "late.npy").to_vector<int>().back();
    });
    report("open file", [] { return pending->to_vector<int>().back(); });
  };
}

void start_from_a_destructor() {
  last_words.work = [] { report("first use", first_sum); };
}

void call_after_mpi() {
  pending = arange(Context({.cluster = Cluster::world()}), 100).eval();
  last_words.work = [] { report("sum", [] { return sum(*pending); }); };
}

void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    work();
    std::exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  report("child's status", [&] { return status; });
}

void fork_with_handles() {
  // Most of `spilled` lies in the spill file, which the child shares.
  handles.emplace(
      ContextOptions{.limits = "memory=64KiB,host_memory=0", .on_progress = [](const Progress&) {}});
  std::optional<Array> spilled = arange(handles->context, 100000, DType::int32).eval();
  in_child([&] {
    report("compute", [] { return sum(handles->x); });
    report("read", [] { return handles->total; });
    report("finish", [] { return handles->context.finish(), 0; });
    report("statistics", [] { return handles->running.mean(); });
    report("new context", first_sum);
    report("devices", [] { return devices().size(); });
    spilled.reset();
    handles.reset();
  });
  report("parent", [&] { return sum(*spilled); });
}

void fork_beside_a_busy_thread() {
  handles.emplace();
  const std::jthread busy([] {
    try {
      sum(sin(arange(handles->context, std::int64_t{1} << 50, DType::float32)));
    } catch (const Error&) {
      // It ends by being cancelled.
    }
  });
  // The thread holds the context's lock for as long as it runs.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  in_child([] {
    report("compute", [] { return sum(handles->x); });
    handles.reset();
  });
  handles->context.cancel();
}

void fork_before_any_context() {
  in_child([] { report("child", first_sum); });
  report("parent", first_sum);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  try {
    const std::map<std::string, void (*)()> scenes{{"pending", leave_work_pending},
                                                   {"thread", exit_on_another_thread},
                                                   {"plans", exit_with_plans},
                                                   {"destructor", call_from_a_destructor},
                                                   {"late-start", start_from_a_destructor},
                                                   {"after-mpi", call_after_mpi},
                                                   {"fork", fork_with_handles},
                                                   {"busy-fork", fork_beside_a_busy_thread},
                                                   {"early-fork", fork_before_any_context}};
    scenes.at(arguments[1])();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
