#include "host/graph/agenda.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "host/driver/affinity.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {

struct Agendas {
  std::map<std::thread::id, Agenda> of_threads;
};

namespace {

/// Keeps the list short by forgetting the dead, and then the oldest that is not pending.
void append(std::vector<std::weak_ptr<Node>>& list, const std::shared_ptr<Node>& node) {
  constexpr std::size_t longest = 64;
  std::erase_if(list, std::mem_fn(&std::weak_ptr<Node>::expired));
  if (list.size() >= longest) {
    const auto oldest = std::ranges::find_if(list, [](const std::weak_ptr<Node>& known) {
      const std::shared_ptr<Node> alive = known.lock();
      return !alive || !alive->is_pending();
    });
    if (oldest != list.end()) list.erase(oldest);
  }
  list.emplace_back(node);
}

template <class Test>
std::vector<NodeRef> those_alive(const std::vector<std::weak_ptr<Node>>& list, Test test) {
  std::vector<NodeRef> nodes;
  for (const std::weak_ptr<Node>& known : list) {
    if (std::shared_ptr<Node> node = known.lock(); node && test(*node)) nodes.emplace_back(std::move(node));
  }
  return nodes;
}

}  // namespace

std::array<Agenda::List Agenda::*, 4> Agenda::lists() {
  return {&Agenda::lazy_, &Agenda::returned_, &Agenda::pending_, &Agenda::views_};
}

Agenda& Agenda::of(Engine& engine) {
  constexpr std::size_t many_threads = 256;
  std::shared_ptr<Agendas>& agendas = engine.agendas();
  if (!agendas) agendas = std::make_shared<Agendas>();
  auto& all = agendas->of_threads;
  // Nothing tells of a thread's end, so agendas without a living node are dropped now and then.
  if (all.size() >= many_threads && !all.contains(std::this_thread::get_id())) {
    std::erase_if(all, [](const auto& entry) {
      return std::ranges::all_of(lists(), [&](const auto list) {
        return std::ranges::all_of(entry.second.*list, &std::weak_ptr<Node>::expired);
      });
    });
  }
  return all[std::this_thread::get_id()];
}

std::vector<NodeRef> Agenda::all_pending(Engine& engine) {
  std::vector<NodeRef> nodes;
  if (!engine.agendas()) return nodes;
  for (const auto& [thread, agenda] : engine.agendas()->of_threads)
    std::ranges::move(agenda.pending(), std::back_inserter(nodes));
  return nodes;
}

void Agenda::add_lazy(const std::shared_ptr<Node>& node) {
  for (const NodeRef& operand : node->operands) {
    const auto is_operand = [&, own = operand->weak_from_this()](const std::weak_ptr<Node>& known) {
      return !known.owner_before(own) && !own.owner_before(known);
    };
    if (!operand->is_simple()) std::erase_if(lazy_, is_operand);
  }
  append(lazy_, node);
}

void Agenda::add_returned(const std::shared_ptr<Node>& node) { append(returned_, node); }

void Agenda::add_pending(const std::shared_ptr<Node>& node) { append(pending_, node); }

void Agenda::add_view(const std::shared_ptr<Node>& node) { append(views_, node); }

void Agenda::forget(const Node& node) {
  std::erase_if(pending_, [&](const std::weak_ptr<Node>& known) { return known.lock().get() == &node; });
}

std::vector<NodeRef> Agenda::pending() const {
  return those_alive(pending_, [](const Node& node) {
    const auto* reduction = node.as<Reduction>();
    if (reduction == nullptr || !reduction->is_serial) return node.is_pending();
    return node.is_held() && node.fits(node.engine->plan());
  });
}

std::vector<NodeRef> Agenda::results() const {
  std::vector<NodeRef> nodes = those_alive(returned_, [](const Node& node) { return !node.is_simple(); });
  std::erase_if(nodes, [](const NodeRef& node) { return !node->is_held(); });
  std::ranges::move(those_alive(lazy_, [](const Node& node) { return node.refs == 0 && !node.is_simple(); }),
                    std::back_inserter(nodes));
  return nodes;
}

std::vector<NodeRef> Agenda::views_of(const Storage& storage) const {
  return those_alive(views_, [&](const Node& node) {
    const Input* view = node.as_written ? node.as_written->as_view() : node.as_view();
    return view != nullptr && view->storage.get() == &storage;
  });
}

std::shared_ptr<Node> Agenda::find(const Fingerprint& fingerprint) const {
  for (const std::weak_ptr<Node>& known : pending_) {
    if (std::shared_ptr<Node> node = known.lock(); node && node->fingerprint == fingerprint) return node;
  }
  return nullptr;
}

Agenda::Scope::Scope(Engine& engine, Explanation* explanation) : engine_(engine) {
  engine.locked([&] {
    outer_ = std::exchange(of(engine), {});
    of(engine).is_of_job_ = true;
    of(engine).explanation_ = explanation;
  });
}

Agenda::Scope::~Scope() {
  if (runtime::is_forked()) return;
  engine_.locked([&] {
    Agenda& agenda = of(engine_);
    const Agenda inner = std::exchange(agenda, std::move(outer_));
    for (const auto list : lists()) {
      for (const std::weak_ptr<Node>& known : inner.*list) {
        if (const std::shared_ptr<Node> node = known.lock()) append(agenda.*list, node);
      }
    }
  });
}

bool may_plan_ahead(const Engine& engine) {
  return !engine.is_nested() && engine.ranks() == nullptr && !Affinity::current(engine) && engine.fuses();
}

}  // namespace tilecl::detail
