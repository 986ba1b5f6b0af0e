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
#include "host/mpi/watch.hpp"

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

/// A failure of MPI itself ends all ranks, as nothing could tell them of it. No call blocks within MPI,
/// where a cut link would hold it for ever.
class MpiLink : public Link {
 public:
  explicit MpiLink(MPI_Comm given) {
    check_usable();
    MPI_Comm_dup(given, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    place_ = place_in(communicator_);
    watch_ = Watch::start(communicator_, place_);
  }
  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;
  ~MpiLink() override {
    if (getpid() == owner_ && watch_) watch_->end();
    if (getpid() != owner_ || lost_contact() != nullptr) {
      // A fork has no thread to join, and after a loss MPI may still use the buffers.
      new (std::nothrow) std::pair(std::move(watch_), std::move(buffers_));
    } else if (!has_mpi_ended()) {
      MPI_Comm_free(&communicator_);
    }
  }

  const std::shared_ptr<Watch>& watch() const { return watch_; }

  const Place& place() const override { return place_; }

  void send(int rank, int tag, Message message) override {
    check_usable();
    Sending& sending = buffers_->sendings.emplace_back(Sending{tag, std::move(message)});
    MPI_Issend(sending.message.data(), 1, ByteRun(sending.message.size()).type, rank, tag, communicator_,
               &sending.request);
  }

  bool is_sending(std::optional<int> tag) override {
    check_contact();
    buffers_->sendings.remove_if([](Sending& sending) { return is_done(sending.request); });
    for (const Sending& sending : buffers_->sendings) {
      if (sending.tag == tag.value_or(sending.tag)) return true;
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
    Message& message = buffers_->joined = Message(bytes);
    MPI_Request request{};
    MPI_Imrecv(message.data(), 1, ByteRun(bytes).type, &handle, &request);
    finish(request);
    return Arrival{status.MPI_SOURCE, std::move(message)};
  }

  void start_vote(const Ballot& ballot) override {
    check_usable();
    buffers_->ballot = ballot;
    MPI_Iallreduce(MPI_IN_PLACE, buffers_->ballot.data(), static_cast<int>(ballot.size()), MPI_UINT64_T,
                   MPI_BOR, communicator_, &voting_);
  }

  std::optional<Ballot> votes() override {
    check_contact();
    return is_done(voting_) ? std::optional(buffers_->ballot) : std::nullopt;
  }

  std::vector<Message> gather(Message message) override {
    std::vector<std::int64_t>& sizes = buffers_->sizes;
    sizes.assign(place_.size, std::ssize(message));
    MPI_Request request{};
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, sizes.data(), 1, MPI_INT64_T, communicator_, &request);
    finish(request);
    std::vector<Message>& messages = buffers_->incoming = {sizes.begin(), sizes.end()};
    messages[place_.rank] = std::move(message);
    if (std::reduce(sizes.begin(), sizes.end()) <= INT_MAX) {
      share_at_once(messages);
    } else {
      for (int rank = 0; rank < place_.size; ++rank) {
        MPI_Ibcast(messages[rank].data(), 1, ByteRun(sizes[rank]).type, rank, communicator_, &request);
        finish(request);
      }
    }
    return std::move(messages);
  }

  std::vector<Message> all_to_all(std::vector<Message> for_each_rank) override {
    // The messenger's tags are small, and every MPI has this one.
    constexpr int tag = 32767;
    std::vector<Message>& outgoing = buffers_->outgoing = std::move(for_each_rank);
    std::vector<std::int64_t>& sizes = buffers_->sizes = {};
    for (const Message& message : outgoing) sizes.push_back(std::ssize(message));
    MPI_Request of_sizes{};
    MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, sizes.data(), 1, MPI_INT64_T, communicator_, &of_sizes);
    finish(of_sizes);
    std::vector<Message>& incoming = buffers_->incoming = {sizes.begin(), sizes.end()};
    std::vector<MPI_Request> requests;
    for (int rank = 0; rank < place_.size; ++rank) {
      if (Message& message = incoming[rank]; !message.empty())
        MPI_Irecv(message.data(), 1, ByteRun(message.size()).type, rank, tag, communicator_,
                  &requests.emplace_back());
      if (const Message& message = outgoing[rank]; !message.empty())
        MPI_Isend(message.data(), 1, ByteRun(message.size()).type, rank, tag, communicator_,
                  &requests.emplace_back());
    }
    for (MPI_Request& request : requests) finish(request);
    outgoing.clear();
    return std::move(incoming);
  }

  const Error* lost_contact() const override { return watch_ ? watch_->loss() : nullptr; }

 private:
  struct Sending {
    int tag;
    Message message;
    MPI_Request request{};
  };

  /// What MPI reads or writes while a request is open.
  struct Buffers {
    std::list<Sending> sendings;
    Ballot ballot{};
    std::vector<std::int64_t> sizes;
    std::vector<int> counts;
    std::vector<int> starts;
    Message joined;
    std::vector<Message> incoming;
    std::vector<Message> outgoing;
  };

  void check_contact() const {
    if (const Error* loss = lost_contact()) throw Error(*loss);
  }

  void finish(MPI_Request& request) const {
    while (!is_done(request)) check_contact();
  }

  /// MPI would abort or hang.
  void check_usable() const {
    check_contact();
    if (getpid() != owner_) throw Error(ErrorKind::usage, "a forked process is no rank of the cluster");
    if (has_mpi_ended())
      throw Error(ErrorKind::usage,
                  "MPI has ended; use the cluster before MPI_Finalize, and before main returns");
  }

  void share_at_once(std::vector<Message>& messages) const {
    std::vector<int>& counts = buffers_->counts = {buffers_->sizes.begin(), buffers_->sizes.end()};
    std::vector<int>& starts = buffers_->starts = counts;
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    Message& all = buffers_->joined = Message(starts.back() + counts.back());
    MPI_Request request{};
    MPI_Iallgatherv(messages[place_.rank].data(), counts[place_.rank], MPI_BYTE, all.data(), counts.data(),
                    starts.data(), MPI_BYTE, communicator_, &request);
    finish(request);
    for (int rank = 0; rank < place_.size; ++rank)
      std::copy_n(all.begin() + starts[rank], counts[rank], messages[rank].begin());
    all = Message();
  }

  pid_t owner_ = getpid();
  MPI_Comm communicator_{};
  Place place_;
  std::shared_ptr<Watch> watch_;
  std::unique_ptr<Buffers> buffers_ = std::make_unique<Buffers>();
  MPI_Request voting_ = MPI_REQUEST_NULL;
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
  if (has_mpi_started()) return new MpiLink(MPI_COMM_WORLD);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  static const pid_t rank = getpid();
  // A forked child must not destroy it.
  static auto& watch = *new std::shared_ptr<Watch>();
  std::atexit([] {
    if (getpid() != rank) return;
    if (watch) watch->end();
    // MPI_Finalize would wait for the ranks that are lost.
    if (!watch || watch->loss() == nullptr) MPI_Finalize();
  });
  auto* link = new MpiLink(MPI_COMM_WORLD);
  watch = link->watch();
  return link;
}

}  // namespace tilecl::detail

tilecl::Cluster tilecl::cluster_of(MPI_Comm communicator) {
  return detail::Link::cluster_over(detail::link_to(communicator));
}
