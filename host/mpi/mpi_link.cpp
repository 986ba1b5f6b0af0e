#include <unistd.h>

#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <numeric>
#include <tilecl/error.hpp>
#include <tilecl/mpi.hpp>

#include "host/cluster/link.hpp"

namespace tilecl::detail {
namespace {

/// Any number of bytes as one item, since MPI's counts are int.
class ByteRun {
 public:
  explicit ByteRun(std::size_t bytes) {
    constexpr int block_bytes = 1 << 30;
    MPI_Datatype block{};
    MPI_Type_contiguous(block_bytes, MPI_BYTE, &block);
    const int rest = static_cast<int>(bytes % block_bytes);
    const std::array counts{static_cast<int>(bytes / block_bytes), rest};
    const std::array<MPI_Aint, 2> starts{0, static_cast<MPI_Aint>(bytes - rest)};
    const std::array types{block, MPI_BYTE};
    MPI_Type_create_struct(2, counts.data(), starts.data(), types.data(), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&block);
  }
  ByteRun(const ByteRun&) = delete;
  ByteRun& operator=(const ByteRun&) = delete;
  ~ByteRun() { MPI_Type_free(&type); }

  MPI_Datatype type{};
};

bool is_done(MPI_Request& request) {
  int flag = 0;
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  return flag != 0;
}

bool has_mpi_ended() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

Place place_in(MPI_Comm communicator) {
  Place place;
  MPI_Comm_rank(communicator, &place.rank);
  MPI_Comm_size(communicator, &place.size);
  MPI_Comm host{};
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, place.rank, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &place.rank_on_host);
  MPI_Comm_size(host, &place.ranks_on_host);
  MPI_Comm_free(&host);
  return place;
}

/// A failure of MPI itself ends all ranks, as nothing could tell them of it.
class MpiLink : public Link {
 public:
  explicit MpiLink(MPI_Comm given) {
    check_usable();
    MPI_Comm_dup(given, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    place_ = place_in(communicator_);
  }
  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;
  ~MpiLink() override {
    if (getpid() == owner_ && !has_mpi_ended()) MPI_Comm_free(&communicator_);
  }

  const Place& place() const override { return place_; }

  void send(int rank, int tag, Message message) override {
    check_usable();
    Download& download = downloads_.emplace_back(Download{tag, std::move(message)});
    MPI_Issend(download.message.data(), 1, ByteRun(download.message.size()).type, rank, tag, communicator_,
               &download.request);
  }

  bool is_sending(std::optional<int> tag) override {
    downloads_.remove_if([](Download& download) { return is_done(download.request); });
    for (const Download& download : downloads_) {
      if (download.tag == tag.value_or(download.tag)) return true;
    }
    return false;
  }

  std::optional<Arrival> receive(std::optional<int> rank, std::optional<int> tag) override {
    check_usable();
    int is_there = 0;
    MPI_Message handle{};
    MPI_Status status{};
    MPI_Improbe(rank.value_or(MPI_ANY_SOURCE), tag.value_or(MPI_ANY_TAG), communicator_, &is_there, &handle,
                &status);
    if (is_there == 0) return std::nullopt;
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    Arrival arrival{status.MPI_SOURCE, Message(bytes)};
    MPI_Mrecv(arrival.message.data(), 1, ByteRun(bytes).type, &handle, MPI_STATUS_IGNORE);
    return arrival;
  }

  void start_gather(Message message) override {
    check_usable();
    own_ = std::move(message);
    own_size_ = std::ssize(own_);
    sizes_.resize(place_.size);
    MPI_Iallgather(&own_size_, 1, MPI_INT64_T, sizes_.data(), 1, MPI_INT64_T, communicator_, &gathering_);
  }

  std::optional<std::vector<Message>> gathered() override {
    if (!is_done(gathering_)) return std::nullopt;
    // Every rank has come this far, so what follows cannot wait for long.
    std::vector<Message> messages(sizes_.begin(), sizes_.end());
    messages[place_.rank] = std::move(own_);
    if (std::reduce(sizes_.begin(), sizes_.end()) <= INT_MAX) {
      share_at_once(messages);
    } else {
      for (int rank = 0; rank < place_.size; ++rank)
        MPI_Bcast(messages[rank].data(), 1, ByteRun(sizes_[rank]).type, rank, communicator_);
    }
    return messages;
  }

 private:
  struct Download {
    int tag;
    Message message;
    MPI_Request request{};
  };

  /// MPI would abort or hang.
  void check_usable() const {
    if (getpid() != owner_) throw Error(ErrorKind::usage, "a forked process is no rank of the cluster");
    if (has_mpi_ended())
      throw Error(ErrorKind::usage,
                  "MPI has ended; use the cluster before MPI_Finalize, and before main returns");
  }

  void share_at_once(std::vector<Message>& messages) const {
    const std::vector<int> counts(sizes_.begin(), sizes_.end());
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    Message all(starts.back() + counts.back());
    MPI_Allgatherv(messages[place_.rank].data(), counts[place_.rank], MPI_BYTE, all.data(), counts.data(),
                   starts.data(), MPI_BYTE, communicator_);
    for (int rank = 0; rank < place_.size; ++rank)
      std::copy_n(all.begin() + starts[rank], counts[rank], messages[rank].begin());
  }

  pid_t owner_ = getpid();
  MPI_Comm communicator_{};
  Place place_;
  std::list<Download> downloads_;
  Message own_;
  std::int64_t own_size_ = 0;
  std::vector<std::int64_t> sizes_;
  MPI_Request gathering_ = MPI_REQUEST_NULL;
};

bool has_mpi_started() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

[[noreturn]] void refuse_communicator() {
  throw Error(ErrorKind::usage,
              "cluster_of: call MPI_Init first, and give an intracommunicator of this rank");
}

bool is_mpi_running() { return has_mpi_started() && !has_mpi_ended(); }

std::unique_ptr<Link> link_to(MPI_Comm communicator) {
  if (!is_mpi_running() || communicator == MPI_COMM_NULL) refuse_communicator();
  int is_inter = 0;
  MPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) refuse_communicator();
  return std::make_unique<MpiLink>(communicator);
}

}  // namespace

// libtilecl looks these two up by their names.
extern "C" TILECL_API Link* tilecl_link_to_fortran_communicator(int handle) {
  if (!is_mpi_running()) refuse_communicator();
  MPI_Comm communicator = MPI_Comm_f2c(handle);
  // Open MPI gives this for a handle that it does not know.
  if (communicator == MPI_Comm{}) refuse_communicator();
  return link_to(communicator).release();
}

extern "C" TILECL_API Link* tilecl_link_to_world() {
  if (!has_mpi_started()) {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    static const pid_t rank = getpid();
    std::atexit([] {
      if (getpid() == rank) MPI_Finalize();
    });
  }
  return new MpiLink(MPI_COMM_WORLD);
}

}  // namespace tilecl::detail

tilecl::Cluster tilecl::cluster_of(MPI_Comm communicator) {
  return detail::Link::cluster_over(detail::link_to(communicator));
}
