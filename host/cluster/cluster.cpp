#include <dlfcn.h>

#include <filesystem>
#include <tilecl/cluster.hpp>

#include "host/cluster/messenger.hpp"
#include "host/core/refuse.hpp"

namespace tilecl {
namespace {

/// libtilecl-mpi lies beside libtilecl.
std::unique_ptr<detail::Link> link_to_world() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&link_to_world), &own);
  const auto path = std::filesystem::path(own.dli_fname).replace_filename("libtilecl-mpi.so." TILECL_VERSION);
  // Open MPI's plugins need its symbols to be global.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library != nullptr ? dlsym(library, "tilecl_link_to_world") : nullptr;
  if (entry == nullptr) {
    throw Error(
        ErrorKind::machine,
        fmt::format("cannot load MPI: {}; install libopenmpi-dev, and build tilecl again", dlerror()));
  }
  return std::unique_ptr<detail::Link>(reinterpret_cast<detail::Link* (*)()>(entry)());
}

}  // namespace

Cluster Cluster::world() {
  static const Cluster all(link_to_world());
  return all;
}

Cluster::Cluster(std::unique_ptr<detail::Link> link)
    : messenger_(std::make_shared<detail::Messenger>(std::move(link))) {}

int Cluster::rank() const { return messenger_->place().rank; }
int Cluster::size() const { return messenger_->place().size; }

void Cluster::together(const std::function<void()>& work) const { messenger_->together(work); }

}  // namespace tilecl
