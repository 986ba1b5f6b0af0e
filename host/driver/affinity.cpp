#include "host/driver/affinity.hpp"

namespace tilecl::detail {
namespace {

thread_local const Affinity* innermost_affinity = nullptr;

}  // namespace

Affinity::Affinity(const Engine& engine, std::size_t device)
    : engine_(engine), device_(device), outer_(std::exchange(innermost_affinity, this)) {}

Affinity::~Affinity() { innermost_affinity = outer_; }

std::optional<std::size_t> Affinity::current(const Engine& engine) {
  for (const Affinity* scope = innermost_affinity; scope != nullptr; scope = scope->outer_) {
    if (&scope->engine_ == &engine) return scope->device_;
  }
  return std::nullopt;
}

}  // namespace tilecl::detail
