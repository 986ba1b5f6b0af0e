#pragma once

#include <tilecl/export.h>
#include <functional>
#include <memory>

namespace tilecl {
namespace detail {
class Link;
class Messenger;
struct Handles;
}  // namespace detail

/// The ranks of an MPI program. A context that is given them shares its work among them; see docs/cluster.md.
/// Every rank has to make the same calls with the same values, on one thread at a time.
class TILECL_API Cluster {
 public:
  /// All the ranks that mpirun has started. It loads libtilecl-mpi, and starts MPI unless the program has.
  static Cluster world();
  /// As cluster_of() in <tilecl/mpi.hpp>, for a communicator's Fortran handle, which needs no MPI to pass on.
  static Cluster from_fortran(int communicator);

  /// This process, from 0, and their count.
  int rank() const;
  int size() const;

  /// Runs `work`. If that throws on any rank, one Error is thrown on all of them.
  void together(const std::function<void()>& work) const;

 private:
  friend struct detail::Handles;
  friend class detail::Link;
  explicit Cluster(std::unique_ptr<detail::Link> link);

  std::shared_ptr<detail::Messenger> messenger_;
};

}  // namespace tilecl
