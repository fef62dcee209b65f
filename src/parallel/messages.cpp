#include "parallel/messages.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <list>
#include <memory>
#include <set>
#include <thread>

namespace pendula::parallel {
namespace {

using namespace std::chrono_literals;

/// How long a failed job waits for its ranks to leave in order, before it has them killed.
constexpr auto shutdown_timeout = 30s;

struct Outgoing {
  std::shared_ptr<const tasks::Payload> body;
  MPI_Request request = MPI_REQUEST_NULL;
};

struct Incoming {
  Message message;
  MPI_Request request = MPI_REQUEST_NULL;
};

struct Mailbox {
  bool open = false;
  int rank = 0;
  int ranks = 1;
  int shutdowns = 0;  ///< received so far
  std::list<Outgoing> outgoing;
  std::list<Incoming> incoming;
};

Mailbox mailbox;

void post(int to, Tag tag, std::shared_ptr<const tasks::Payload> body) {
  if (body->size() > INT_MAX) throw std::length_error("a stage's results are too large to send");
  Outgoing& message = mailbox.outgoing.emplace_back(Outgoing{std::move(body)});
  MPI_Isend(message.body->data(), static_cast<int>(message.body->size()), MPI_DOUBLE, to,
            static_cast<int>(tag), MPI_COMM_WORLD, &message.request);
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

/// A long message may arrive only as its sender, who mostly sleeps, looks for messages. So many are
/// received side by side.
void begin_receiving() {
  constexpr std::size_t most_at_once = 64;
  if (mailbox.incoming.size() >= most_at_once) return;
  int found = 0;
  MPI_Status status;
  // A probe that finds nothing is what makes Open MPI fetch new arrivals.
  for (int look = 0; look < 2 && found == 0; ++look) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
  }
  if (found == 0) return;
  int count = 0;
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  Incoming& incoming = mailbox.incoming.emplace_back(
      Incoming{{status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG), tasks::Payload(count)}});
  MPI_Irecv(incoming.message.body.data(), count, MPI_DOUBLE, status.MPI_SOURCE, status.MPI_TAG,
            MPI_COMM_WORLD, &incoming.request);
}

/// Each sender's messages keep their order.
std::optional<Message> next_message() {
  mailbox.outgoing.remove_if([](Outgoing& message) { return is_complete(message.request); });
  begin_receiving();
  std::set<int> delayed;
  for (auto each = mailbox.incoming.begin(); each != mailbox.incoming.end(); ++each) {
    if (delayed.contains(each->message.from) || !is_complete(each->request)) {
      delayed.insert(each->message.from);
      continue;
    }
    Message message = std::move(each->message);
    mailbox.incoming.erase(each);
    if (message.tag == Tag::shutdown) ++mailbox.shutdowns;
    return message;
  }
  return std::nullopt;
}

Exit read_shutdown(const Message& message) {
  const auto [status, text] = tasks::unpack<std::pair<int, std::string>>(message.body);
  if (is_root() && is_failure(status)) {
    return {status, fmt::format("rank {}: {}", message.from, text)};
  }
  return {status, text};
}

}  // namespace

int rank() { return mailbox.rank; }
int ranks() { return mailbox.ranks; }

void start_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &mailbox.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &mailbox.ranks);
  mailbox.open = true;
  if (provided < MPI_THREAD_SERIALIZED) {
    throw std::runtime_error("this MPI library lacks MPI_THREAD_SERIALIZED");
  }
}

Exit finish_mpi(const Exit& own, const std::function<void(const Exit&)>& tell) {
  Exit end = own;
  if (is_root()) tell(end);
  if (!mailbox.open) return end;
  send_to_peers(Tag::shutdown, tasks::pack(own.status, own.message));

  // Messages keep their order, so that none is under way once every shutdown has come.
  const int expected = is_root() ? ranks() - 1 : 1;
  const auto deadline = Clock::now() + shutdown_timeout;
  Backoff backoff;
  while (mailbox.shutdowns < expected || !mailbox.outgoing.empty()) {
    if (const auto message = next_message()) {
      if (message->tag != Tag::shutdown) continue;
      const Exit other = read_shutdown(*message);
      if (is_root() && (end.status != 0 || !is_failure(other.status))) continue;
      end = other;
      if (is_root()) tell(end);
    } else if (is_root() && end.status != 0 && Clock::now() > deadline) {
      MPI_Abort(MPI_COMM_WORLD, end.status);
    } else {
      std::this_thread::sleep_for(backoff.pause());
    }
  }
  // A launcher kills all ranks as soon as one has left with an error.
  std::fflush(nullptr);
  MPI_Finalize();
  mailbox.open = false;
  return end;
}

void send(int to, Tag tag, tasks::Payload body) {
  post(to, tag, std::make_shared<const tasks::Payload>(std::move(body)));
}

void send_to_peers(Tag tag, tasks::Payload body) {
  if (!is_root()) return send(0, tag, std::move(body));
  const auto shared = std::make_shared<const tasks::Payload>(std::move(body));
  for (int to = 1; to < ranks(); ++to) post(to, tag, shared);
}

std::optional<Message> receive() {
  std::optional<Message> message = next_message();
  if (!message || message->tag != Tag::shutdown) return message;
  const Exit exit = read_shutdown(*message);
  if (!is_root()) throw Exit{exit.status, ""};
  if (exit.status != 0) throw Exit(exit);
  throw Exit{status_failed, fmt::format("rank {} left before the work was done", message->from)};
}

Message await(Tag tag) {
  for (const Backoff backoff;;) {
    check_signals();
    std::optional<Message> message = receive();
    if (message && message->tag == tag) return std::move(*message);
    if (!message) std::this_thread::sleep_for(backoff.pause());
  }
}

Clock::duration Backoff::pause(bool patient) const {
  constexpr Clock::duration shortest = 50us;
  constexpr Clock::duration longest = 4ms;
  const Clock::duration silence = Clock::now() - since_;
  // A message under way needs both its ends awake.
  if (!mailbox.incoming.empty()) return std::clamp(silence / 16, shortest, longest / 4);
  if (!mailbox.outgoing.empty()) return std::clamp(silence, 4 * shortest, longest / 2);
  return patient ? longest : std::clamp(silence / 2, shortest, longest);
}

}  // namespace pendula::parallel
