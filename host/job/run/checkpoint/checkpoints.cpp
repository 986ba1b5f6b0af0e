#include "host/job/run/checkpoint/checkpoints.hpp"

#include "host/driver/communicator.hpp"
#include "host/graph/execute.hpp"
#include "host/job/run/checkpoint/graph_reader.hpp"
#include "host/job/run/checkpoint/value_records.hpp"

namespace tilecl::detail {
namespace {

/// What else decides a run's bits, as far as people would recognise it.
Json machine_record(const Engine& engine) {
  const auto device_record = [](const auto& device) {
    return Json::array(
        {text_record(device->description().name), device->limits().group, device->limits().local});
  };
  return {{"devices", list_record(engine.devices(), device_record)},
          {"chunk_bytes", engine.plan().chunk_bytes()},
          {"ranks", Communicator(engine.ranks()).size()}};
}

Json progression_record(const Progression& level, ValueWriter& values) {
  return {{"step", level.step},
          {"is_entered", level.is_entered},
          {"is_in_else", level.is_in_else},
          {"is_repeating", level.is_repeating},
          {"passes", level.passes},
          {"over", values.add(level.over)}};
}

Progression progression_from(const Json& record, const std::vector<Value>& values) {
  return {record.at("step"),         record.at("is_entered"), record.at("is_in_else"),
          record.at("is_repeating"), record.at("passes"),     values.at(record.at("over"))};
}

void sync_with_folders(const Checkpoints::Files& files) {
  Checkpoints::Files folders;
  for (const std::filesystem::path& file : files) {
    runtime::sync_path(file);
    // A step may have made any of them.
    for (auto folder = file.parent_path(); folders.insert(folder).second;) folder = folder.parent_path();
  }
  std::ranges::for_each(folders, runtime::sync_path);
}

/// On a cluster nothing waits, but the checkpoint may come from one process.
void run_what_waits(const std::vector<Array>& arrays) {
  for (const Array& x : arrays) {
    Node& node = *Handles::node(x);
    const auto* postponed = node.as<Postponed>();
    if (node.is_pending())
      postponed != nullptr && postponed->epilogue ? run_epilogue(node) : execute(node, Goal::view);
  }
}

}  // namespace

template <class Work>
decltype(auto) Checkpoints::naming_folder(Work work) const {
  return at_place([&] { return "the checkpoint in " + options_.checkpoint.string(); },
                  [&] {
                    try {
                      return work();
                    } catch (const Json::exception& error) {
                      refuse("its manifest is not as tilecl writes them: {}", error.what());
                    }
                  });
}

Checkpoints::Checkpoints(const JobPlan& plan, const Context& context, const Values& given,
                         const RunOptions& options)
    : plan_(plan),
      engine_(engine_of(context)),
      given_(given),
      options_(options),
      storages_(engine_, options.checkpoint) {
  if (!(options.checkpoint_every >= 0))
    refuse("the seconds between checkpoints have to be 0 or more, not {}", options.checkpoint_every);
  naming_folder([&] { on_one_rank(*engine_, [&] { folder_.emplace(options.checkpoint); }); });
  identity_.emplace(plan, given, *engine_);
  naming_folder([&] { open(); });
}

void Checkpoints::open() {
  on_one_rank(*engine_, [&] {
    earlier_ = folder_->read().value_or(Json());
    if (!earlier_.is_null()) identity_->check(earlier_.at("job"), earlier_.at("release") == version());
    if (!earlier_.is_null()) files_to_keep_ = KeptStorages::files_in(earlier_.at("storages"));
    folder_->remove_all_but(files_to_keep_);
  });
  if (!engine_->is_shared()) return;
  const Message text =
      engine_->locked([&] { return from_all_ranks(*engine_, message_of(earlier_.dump()))[0]; });
  earlier_ = Json::parse(std::string_view(reinterpret_cast<const char*>(text.data()), text.size()));
}

Position Checkpoints::resume(Interpreter& interpreter, TunedSteps::Sets& sets) {
  engine_->locked([&] {
    for (const auto& [name, value] : given_) storages_.add_input(name, value);
    for (const JobPlan::Input& input : plan_.inputs) {
      if (input.path && !given_.contains(input.name))
        storages_.add_input(input.name, *interpreter.variables().at(input.name));
    }
  });
  if (earlier_.is_null()) return {};
  const Json state = std::exchange(earlier_, {});
  Position position =
      naming_folder([&] { return engine_->locked([&] { return restore(state, interpreter, sets); }); });
  const bool is_same = state.at("machine") == machine_record(*engine_) && state.at("release") == version();
  engine_->warn(fmt::format("the job goes on from the checkpoint in {}{}", options_.checkpoint.string(),
                            is_same ? ""
                                    : ", which is from other devices, limits, ranks or another release; "
                                      "floats then agree to rounding"));
  last_written_ = Clock::now();
  return position;
}

Position Checkpoints::restore(const Json& state, Interpreter& interpreter, TunedSteps::Sets& sets) {
  const std::vector<Array> arrays =
      read_graph(engine_, state.at("graph"), storages_.read(state.at("storages")));
  if (engine_->ranks() != nullptr) {
    files_in_use_ = KeptStorages::files_in(state["storages"]);
    run_what_waits(arrays);
  }
  const std::vector<Value> values = read_values(state.at("values"), arrays);
  interpreter.variables().clear();
  for (const Json& entry : state.at("names")) interpreter.define(entry.at(0), values.at(entry.at(1)));
  interpreter.rewind_streams(state.at("streams").get<std::uint64_t>());
  // A set that has won on one device may not run at all on another.
  if (least_of_ranks(*engine_, state.at("machine") == machine_record(*engine_) ? 1 : 0) == 1) {
    for (const Json& entry : state.at("tuned")) {
      TuneSpace::Defines& defines = sets[text_from(entry.at(0))];
      for (const Json& define : entry.at(1)) defines[define.at(0)] = text_from(define.at(1));
    }
  }
  Position position;
  for (const Json& level : state.at("position")) position.push_back(progression_from(level, values));
  return position;
}

bool Checkpoints::is_due() {
  is_suspending_ = is_suspending_ || (options_.should_suspend && options_.should_suspend());
  const bool is_late =
      std::chrono::duration<double>(Clock::now() - last_written_).count() >= options_.checkpoint_every;
  if (!engine_->is_shared()) return is_suspending_ || is_late;
  // The rank with the most pressing reason decides for all.
  const std::int64_t reason = -engine_->locked([&] {
    return least_of_ranks(*engine_, is_suspending_ ? -2 : is_late ? -1 : 0);
  });
  is_suspending_ = reason == 2;
  return reason > 0;
}

void Checkpoints::write(const Position& position, Interpreter& interpreter, const TunedSteps::Sets& sets,
                        const Files& saved) {
  naming_folder([&] {
    Json state;
    try {
      state = engine_->locked([&] { return state_record(position, interpreter, sets); });
    } catch (const Error&) {
      // They may be what fills the disk.
      if (folder_) folder_->remove_all_but(files_to_keep_);
      throw;
    }
    on_one_rank(*engine_, [&] {
      sync_with_folders(saved);
      folder_->commit(state);
      files_to_keep_ = KeptStorages::files_in(state["storages"]);
      files_to_keep_.insert(files_in_use_.begin(), files_in_use_.end());
      folder_->remove_all_but(files_to_keep_);
    });
  });
  last_written_ = Clock::now();
  if (is_suspending_)
    throw Error(ErrorKind::cancelled, fmt::format("suspended; the next run goes on from the checkpoint in {}",
                                                  options_.checkpoint.string()));
}

Json Checkpoints::state_record(const Position& position, Interpreter& interpreter,
                               const TunedSteps::Sets& sets) {
  std::vector<Array> arrays;
  const auto add_arrays = [&](const Value& value) {
    std::ranges::move(all_arrays_in(value), std::back_inserter(arrays));
  };
  for (const auto& variable : interpreter.variables()) add_arrays(*variable.second);
  for (const Progression& level : position) add_arrays(level.over);
  GraphWriter graph(*engine_, arrays);
  ValueWriter values([&](const Array& x) { return graph.number_of(x); });

  const auto name_record = [&](const auto& variable) {
    return Json::array({variable.first, values.add(*variable.second)});
  };
  const auto define_record = [](const auto& define) {
    return Json::array({define.first, text_record(define.second)});
  };
  const auto set_record = [&](const auto& set) {
    return Json::array({text_record(set.first), list_record(set.second, define_record)});
  };
  return {
      {"release", version()},
      {"machine", machine_record(*engine_)},
      {"job", identity_->record()},
      {"position",
       list_record(position, [&](const Progression& level) { return progression_record(level, values); })},
      {"streams", *interpreter.streams()},
      {"tuned", list_record(sets, set_record)},
      {"names", list_record(interpreter.variables(), name_record)},
      {"values", values.record()},
      {"graph", graph.record()},
      {"storages", storages_.write(graph.storages())}};
}

void Checkpoints::remove(const Files& saved) {
  naming_folder([&] {
    on_one_rank(*engine_, [&] {
      sync_with_folders(saved);
      folder_->clear();
    });
  });
}

}  // namespace tilecl::detail
