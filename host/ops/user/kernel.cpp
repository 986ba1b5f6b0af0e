#include "host/ops/user/kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/write.hpp"
#include "host/ops/user/block_check.hpp"
#include "host/ops/user/kernel_images.hpp"
#include "host/ops/user/kernel_parts.hpp"
#include "host/passes/stray_writes.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/text.hpp"
#include "runtime/program/program_variables.hpp"

namespace tilecl {
namespace detail {
namespace {

runtime::Range range_of(const Launch& launch) {
  const std::size_t axes = launch.global.size();
  if (axes < 1 || axes > 3) refuse("'global' needs one to three sizes, not {}", axes);
  const auto fill = [&](runtime::Triple& sizes, std::string_view name, const Shape& given,
                        std::int64_t least) {
    if (given.empty()) return;
    if (given.size() != axes || std::ranges::min(given) < least)
      refuse("'{}' needs {} of at least {}, not [{}]", name,
             axes == 1 ? "one number" : fmt::format("{} numbers", axes), least, fmt::join(given, ", "));
    check_shape(name, given);
    sizes.fill(name == "offset" ? 0 : 1);
    std::ranges::copy(given, sizes.begin());
  };
  runtime::Range range{.axes = axes, .may_split = launch.split};
  fill(range.global, "global", launch.global, 0);
  fill(range.local, "local", launch.local, 1);
  fill(range.offset, "offset", launch.offset, 0);
  return range;
}

Array* place_of(const Argument& argument) {
  const auto* place = std::get_if<Array*>(&detail::Handles::held(argument));
  return place != nullptr ? *place : nullptr;
}

template <class Work>
void naming_kernel(const std::string& name, Work work) {
  at_place([&] { return "kernel " + name; }, work);
}

/// Adds the work's time on the device to `seconds`, unless that is null.
template <class Work>
void timed(runtime::Device& device, double* seconds, Work work) {
  if (seconds == nullptr) return work();
  device.finish();
  const auto start = std::chrono::steady_clock::now();
  work();
  device.finish();
  *seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

/// One launch's arguments, checked, and then brought to a device.
class KernelState::Call {
 public:
  Call(KernelState& kernel, const std::vector<Argument>& arguments, const LaunchNotes& notes)
      : parameters_(kernel.parameters_), values_(kernel.values_), slots_(arguments.size()) {
    if (arguments.size() != parameters_.size()) {
      std::vector<std::string> declarations(parameters_.size());
      std::ranges::transform(parameters_, declarations.begin(), &TypedParameter::declaration);
      refuse(ErrorCause::type, "it takes {} argument{} ({}), not {}", parameters_.size(),
             parameters_.size() == 1 ? "" : "s", fmt::join(declarations, ", "), arguments.size());
    }

    for (std::size_t at = 0; at < arguments.size(); ++at) {
      as_argument(at, [&] { take(kernel.program_->engine, at, arguments[at]); });
      const Array* x = array_of_argument(arguments[at]);
      std::string mismatch;
      if (slots_[at].image) {
        mismatch = image_mismatch(kernel.image_functions_, *slots_[at].image, x->dtype());
      } else if (x != nullptr) {
        mismatch = kernel.members_[at].mismatch(*kernel.program_, parameters_[at], *x);
      } else if (at < notes.marks.size() && !notes.marks[at].empty()) {
        mismatch = kernel.members_[at].mismatch(*kernel.program_, parameters_[at], notes.marks[at]);
      }
      if (!mismatch.empty())
        kernel.engine().notice(fmt::format("kernel {}: {}: {}", kernel.name_, label(at), mismatch));
    }
  }

  /// Makes each array fill a storage, and a written one its own.
  void store() {
    for (Slot& slot : slots_) {
      if (slot.array != nullptr && !slot.is_written) slot.storage = whole_storage(*slot.array).get();
    }
    for (Slot& slot : slots_) {
      if (slot.is_written) slot.storage = own_storage(*slot.array).get();
    }
  }

  /// Returns the arrays' bytes.
  std::uint64_t check_room(runtime::Device& device) const {
    const runtime::Description& description = device.description();
    std::uint64_t total = 0;
    std::uint64_t of_images = 0;
    for (std::size_t at = 0; at < slots_.size(); ++at) {
      if (slots_[at].array == nullptr) continue;
      const std::uint64_t bytes = slots_[at].array->size() * size_of(slots_[at].array->dtype());
      if (first_with(slots_[at].array) == at) total += bytes;
      if (slots_[at].image) of_images += bytes;
      as_argument(at, [&] {
        if (slots_[at].image) device.image_use(*slots_[at].image);
        if (parameters_[at].space == TypedParameter::Space::constant && bytes > description.constant_bytes) {
          refuse("its {} pass the limit of {} for constant memory on {}; declare it global const",
                 runtime::size_text(bytes), runtime::size_text(description.constant_bytes), description.name);
        }
        if (bytes > description.limits.alloc)
          refuse_size("its", bytes, "alloc", description.limits.alloc, device);
      });
    }
    if (total + of_images > description.limits.memory)
      refuse_size(of_images > 0 ? "the arrays' and their images'" : "the arrays'", total + of_images,
                  "memory", description.limits.memory, device);
    return total;
  }

  runtime::Arguments lease(runtime::Device& device, bool is_tight) const {
    // Gathering and copying take room of their own, which is gone once all are leased.
    for (std::size_t at = 0; is_tight && at < slots_.size(); ++at) buffer(at, device);
    runtime::Arguments arguments;
    for (std::size_t at = 0; at < slots_.size(); ++at) {
      if (slots_[at].image) {
        arguments.add({buffer(at, device), device.image_use(*slots_[at].image)});
      } else if (slots_[at].sampler) {
        arguments.add(device.sampler(*slots_[at].sampler));
      } else if (parameters_[at].is_buffer()) {
        arguments.add(buffer(at, device));
      } else if (slots_[at].local_bytes > 0) {
        arguments.add(runtime::Local{static_cast<std::size_t>(slots_[at].local_bytes)});
      } else {
        arguments.add(std::span<const std::byte>(values_[at]));
      }
    }
    return arguments;
  }

  std::vector<runtime::GuardedArray> guarded_arrays(const runtime::Arguments& arguments,
                                                    const LaunchNotes& notes) const {
    const std::string launch =
        notes.repeat > 0 ? fmt::format("launch {} of {}: ", notes.repeat + 1, notes.step) : "";
    std::vector<runtime::GuardedArray> arrays;
    // Of two parameters with one array, the one that is not const is the likelier culprit, so it comes first.
    for (const bool is_written : {true, false}) {
      for (std::size_t at = 0; at < slots_.size(); ++at) {
        const Array* x = slots_[at].array;
        const runtime::Buffer& buffer = arguments.items()[at].buffer;
        if (!buffer || slots_[at].image || parameters_[at].is_written() != is_written) continue;
        const bool has_name = at < notes.names.size() && !notes.names[at].empty();
        const std::int64_t item = x != nullptr ? item_bytes(x->dtype()) : 1;
        arrays.push_back({buffer,
                          {launch + label(at), has_name ? notes.names[at] : "the array",
                           x != nullptr ? x->size() * item : 0, item}});
      }
    }
    return arrays;
  }

  void invalidate() {
    for (const Slot& slot : slots_) {
      if (slot.is_written) slot.storage->invalidate();
    }
  }

  void finish(BlockCheck* blocks) {
    for (const Slot& slot : slots_) {
      if (!slot.is_written || slot.held) continue;
      // A kernel may leave any byte in an array of bool.
      if (slot.array->dtype() == DType::boolean) *slot.array = *slot.array | false;
      if (blocks != nullptr) blocks->note_write(*slot.array);
    }
  }

 private:
  struct Slot {
    Array* array = nullptr;  ///< The caller's own, or `held`.
    std::optional<Array> held;
    Storage* storage = nullptr;
    bool is_written = false;  ///< Through this parameter, or another that has the same array.
    std::int64_t local_bytes = 0;
    bool is_empty = false;
    std::optional<runtime::ImageUse> image;
    std::optional<runtime::SamplerForm> sampler;
  };

  [[noreturn]] static void refuse_size(std::string_view whose, std::uint64_t bytes, std::string_view name,
                                       std::uint64_t limit, const runtime::Device& device) {
    refuse("{} {} pass the limit {}={} of {}; let \"blocks\" cut the large arrays", whose,
           runtime::size_text(bytes), name, runtime::size_text(limit), device.description().name);
  }

  std::string label(std::size_t at) const {
    return fmt::format("argument {} ({})", at + 1, parameters_[at].declaration());
  }

  template <class Work>
  void as_argument(std::size_t at, Work work) const {
    at_place([&] { return label(at); }, work);
  }

  std::size_t first_with(const Array* x) const {
    return std::ranges::find(slots_, x, &Slot::array) - slots_.begin();
  }

  void take(const std::shared_ptr<Engine>& engine, std::size_t at, const Argument& argument) {
    const TypedParameter& parameter = parameters_[at];
    Slot& slot = slots_[at];
    if (parameter.is_image()) return take_image(engine, at, argument);
    if (ImageOption::normalized(argument))
      refuse(ErrorCause::type, "it is no image; pass the array as it is");
    if (parameter.is_sampler()) {
      slot.sampler = sampler_form(argument);
    } else if (parameter.space == TypedParameter::Space::local) {
      slot.local_bytes = local_bytes(argument);
    } else if (!parameter.is_buffer()) {
      encode_value(parameter, argument, values_[at]);
    } else if (std::optional<Array> x = pointed_array(engine, parameter, argument)) {
      slot.is_empty = x->size() == 0;
      if (!slot.is_empty) take_array(engine, at, place_of(argument), std::move(*x));
    }
  }

  void take_image(const std::shared_ptr<Engine>& engine, std::size_t at, const Argument& argument) {
    const TypedParameter& parameter = parameters_[at];
    Array x = *pointed_array(engine, parameter, argument);
    slots_[at].image = image_use(parameter, x, ImageOption::normalized(argument).value_or(false));
    // An image that is read keeps the old items, even if another argument writes them.
    take_array(engine, at, parameter.is_written() ? place_of(argument) : nullptr, std::move(x));
  }

  void take_array(const std::shared_ptr<Engine>& engine, std::size_t at, Array* place, Array x) {
    const TypedParameter& parameter = parameters_[at];
    Slot& slot = slots_[at];
    slot.array = place != nullptr ? place : &slot.held.emplace(std::move(x));
    // Its writes are dropped, and so are no side effect.
    if (slot.held && parameter.is_written()) slot.held = make_array(engine, expression_of(*slot.held));
    if (const std::size_t first = first_with(slot.array); first != at && (slot.image || slots_[first].image))
      refuse(
          "its array is also argument {}, and one of the two is a written image; pass the other as {{\"in\": "
          "...}}",
          first + 1);
    const bool is_written = parameter.is_written() || slots_[first_with(slot.array)].is_written;
    for (Slot& other : slots_) {
      if (other.array == slot.array) other.is_written = is_written;
    }
  }

  runtime::Buffer buffer(std::size_t at, runtime::Device& device) const {
    const Slot& slot = slots_[at];
    if (slot.array == nullptr)
      return slot.is_empty && device.description().is_guarded ? device.allocate(1) : nullptr;
    return slot.is_written ? slot.storage->write_whole(device) : slot.storage->read_whole(device);
  }

  const std::vector<TypedParameter>& parameters_;
  std::vector<std::vector<std::byte>>& values_;
  std::vector<Slot> slots_;
};

KernelState::KernelState(std::shared_ptr<ProgramState> program, std::string name)
    : program_(std::move(program)),
      name_(std::move(name)),
      allows_uneven_groups_(runtime::allows_uneven_groups(program_->source)) {
  const auto signature = program_->signatures.find(name_);
  if (signature == program_->signatures.end()) {
    std::vector<std::string> names;
    for (const auto& entry : program_->signatures) names.push_back(entry.first);
    refuse("{} has no kernel '{}' (it has {}){}", program_->label, name_,
           names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")),
           runtime::suggestion(name_, names));
  }
  naming_kernel(name_, [&] {
    parameters_ = typed_parameters(*program_, signature->second);
    for (const TypedParameter& parameter : parameters_) {
      if (parameter.is_image()) image_kind(parameter);
    }
  });
  if (std::ranges::any_of(parameters_, &TypedParameter::is_image))
    image_functions_ = image_functions(program_->source);
  values_.resize(parameters_.size());
  members_.resize(parameters_.size());
}

bool KernelState::has_variables() {
  const auto compile = [&](const runtime::UserSource& probe) {
    return engine().compiler().signatures(runtime::without_warnings(probe));
  };
  if (!has_variables_)
    has_variables_ = !runtime::ProgramVariables(program_->source, compile).used_by(name_).empty();
  return *has_variables_;
}

std::optional<std::int64_t> KernelState::most_extent(std::size_t parameter, std::size_t axis) const {
  if (parameter >= parameters_.size() || !parameters_[parameter].is_image()) return std::nullopt;
  return most_image_extent(parameters_[parameter], axis, engine().compiler().description());
}

void KernelState::run(const Launch& launch, const std::vector<Argument>& given, const LaunchNotes& notes) {
  engine().locked([&] {
    naming_kernel(name_, [&] {
      if (!KernelParts::are_among(given)) return run_on_arrays(launch, given, notes);
      KernelParts parts(parameters_, given);
      run_on_arrays(launch, parts.arguments(), notes);
      parts.store();
    });
  });
}

void KernelState::run_on_arrays(const Launch& launch, const std::vector<Argument>& given,
                                const LaunchNotes& notes) {
  runtime::Range range = range_of(launch);
  range.may_be_uneven = allows_uneven_groups_;
  if (!launch.local.empty()) runtime::check_divides(range, engine().compiler().description());
  BlockCheck* blocks = BlockCheck::current(engine());
  if (blocks != nullptr) blocks->check_sizes(launch, given, program_->defines);
  Call call(*this, given, notes);

  range.shares_variables = blocks != nullptr && has_variables();
  if (range.shares_variables) {
    engine().before_side_effect();
    blocks->check_same_source(program_->label + '\n' + name_, program_->source.text);
  }
  // Each device has its own copy of the variables, so all blocks have to use the same.
  const UncutPass pass(engine(), range.shares_variables ? UncutPass::Place::fixed : UncutPass::Place::nearby);
  runtime::UserKernel* kernel = nullptr;
  std::uint64_t bytes = 0;
  pass.prepare([&](runtime::Device& device) {
    std::shared_ptr<runtime::UserKernel>& built = on_devices_[&device];
    if (!built) built = device.user_kernel(program_->source, name_);
    kernel = built.get();
    bytes = call.check_room(device);
  });
  call.store();
  pass.run([&](runtime::Device& device) {
    const runtime::Arguments arguments = call.lease(device, bytes > device.limits().memory / 4);
    const std::uint64_t launches = device.counters().launches;
    const auto start = [&] {
      engine().monitor().launches.add(notes.step.empty() ? name_ : notes.step);
      timed(device, notes.seconds, [&] { device.launch(*kernel, range, arguments, bytes); });
    };
    try {
      if (!device.description().is_guarded) return start();
      device.watch(call.guarded_arrays(arguments, notes), start);
    } catch (...) {
      if (device.counters().launches != launches) call.invalidate();
      throw;
    }
    if (notes.repeat == 0) refuse_stray_writes(engine());
  });
  call.finish(blocks);
}

}  // namespace detail

Kernel Program::kernel(const std::string& name) const {
  return Kernel(state_->engine->locked([&] { return std::make_shared<detail::KernelState>(state_, name); }));
}

bool Kernel::writes(std::size_t parameter) const { return state_->writes(parameter); }

void Kernel::run(const Launch& launch, const std::vector<Argument>& arguments) const {
  state_->run(launch, arguments);
}

}  // namespace tilecl
