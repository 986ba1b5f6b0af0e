#include <tilecl/cluster.hpp>

#include "host/cluster/messenger.hpp"
#include "host/core/modules.hpp"

namespace tilecl {
namespace {

template <class... Arguments>
std::unique_ptr<detail::Link> link_from(const char* entry, Arguments... arguments) {
  // Open MPI's plugins need its symbols to be global.
  void* address = detail::module_symbol("mpi", entry, "MPI", true);
  return std::unique_ptr<detail::Link>(
      reinterpret_cast<detail::Link* (*)(Arguments...)>(address)(arguments...));
}

}  // namespace

Cluster Cluster::world() {
  static const Cluster all(link_from("tilecl_link_to_world"));
  return all;
}

Cluster Cluster::from_fortran(int communicator) {
  return Cluster(link_from("tilecl_link_to_fortran_communicator", communicator));
}

Cluster::Cluster(std::unique_ptr<detail::Link> link)
    : messenger_(std::make_shared<detail::Messenger>(std::move(link))) {}

int Cluster::rank() const { return messenger_->place().rank; }
int Cluster::size() const { return messenger_->place().size; }

void Cluster::together(const std::function<void()>& work) const { messenger_->together(work); }

}  // namespace tilecl
