// Stray writes to a running domain. Calls may fail, but none may crash or hang.

#include <sys/wait.h>

#include <cstring>
#include <random>

#include "support/insides.hpp"

namespace floe::test {
namespace {

using detail::u64;

/// The words of the registry and of the chunk headers, but for those that belong to libc.
class Targets {
public:
    explicit Targets(const TestDomain& domain) : insides_(domain) {
        const detail::SharedObject& registry = insides_->object();
        add(registry.data(), insides_.tables().heap.start + insides_->heap_bytes());
        for (detail::u32 index = 0; index < insides_->domain_config().grants.size(); ++index) {
            detail::Segment& segment = insides_.segment(index);
            for (detail::u32 number = 0; number < segment.pool_count(); ++number) {
                const detail::Pool& pool = *segment.pool(number).value();
                add(&pool.header(0), pool.geometry().header(pool.issued()));
            }
        }
    }

    /// Most of a registry is blank, so half of all hits are at or near a word that is in use.
    void scribble(std::mt19937_64& random) {
        u64* word = random() % 2 == 0
                        ? all_[random() % all_.size()]
                        : all_[(used_[random() % used_.size()] + random() % 3) % all_.size()];
        const u64 old = __atomic_load_n(word, __ATOMIC_RELAXED);
        const u64 values[] = {random(),
                              0,
                              ~u64{0},
                              old ^ u64{1} << random() % 64,
                              old + 1,
                              old - 1,
                              old ^ (random() & 0xffffffff),
                              *all_[used_[random() % used_.size()]]};
        __atomic_store_n(word, values[random() % std::size(values)], __ATOMIC_RELAXED);
    }

private:
    void add(void* start, u64 bytes) {
        std::vector<std::pair<const void*, const void*>> spared;
        const auto spare = [&](const auto& part) { spared.emplace_back(&part, &part + 1); };
        spare(insides_->header().mutex);
        if (!linux_backend()) {  // There a doorbell holds a semaphore, and these say which do.
            spare(insides_->header().subscriptions_used);
            spare(insides_->header().channels_used);
            insides_.tables().channels.for_each([&](const auto& one) { spare(one->room); });
            insides_.tables().subscriptions.for_each([&](const auto& one) { spare(one->bell); });
        }
        for (u64* word = static_cast<u64*>(start); bytes >= sizeof *word;
             bytes -= sizeof *word, ++word) {
            const auto holds = [&](const auto& part) {
                return word + 1 > part.first && word < part.second;
            };
            if (std::any_of(spared.begin(), spared.end(), holds)) continue;
            if (*word != 0) used_.push_back(all_.size());
            all_.push_back(word);
        }
    }

    Insides insides_;
    std::vector<u64*> all_;
    std::vector<std::size_t> used_;
};

/// Uses every part of the API, touches every byte that it is given, and counts what is refused.
class Workload {
public:
    explicit Workload(const TestDomain& domain)
        : domain_(domain),
          self_(domain.join()),
          out_(self_.publisher<char[], int>("t", options()).value()),
          strict_(self_.subscriber<char[], int>("t", lossless(4)).value()),
          any_(domain.join().untyped_subscriber("t", keep_latest(3)).value()) {
        set_.attach(strict_).value();
        set_.attach(events_, 0, Report::on_arrival).value();
        set_.attach(server_).value();
        set_.attach(discovery_, 0, Report::on_arrival).value();
        set_.attach(trigger_).value();
        listener_
            .attach(
                latest_in_, [this] { sink_ += latest_in_.get().has_value(); }, Report::on_arrival)
            .value();
        note(numbers_in_.descriptor());
    }

    void exchange(std::size_t samples) {
        for (std::size_t size = 0; size < samples; ++size) {
            note(out_.publish_with(size * 37 % 250,
                                   [](auto& loan) { std::memset(loan.data(), 1, loan.size()); }));
            notifier_.notify(1);
            trigger_.fire();
            call(size);
            if (size % 2 == 0) read(strict_);
            read(strict_);
            if (size % 3 == 0) read(any_);
            note(events_.take(1us));
        }
        note(numbers_out_.publish_batch(3, [](std::size_t, int& number) { number = 1; }));
        note(numbers_in_.take_batch(
            4, [this](int number) { sink_ += static_cast<std::size_t>(number); }));
        note(any_.drain([this](const UntypedSample& sample) { sink_ += sample.size(); }));
        sink_ += out_.subscriber_count() + strict_.lost() + any_.unread() + any_.publisher_count();
    }

    void come_and_go() {
        self_.housekeep();
        note(self_.snapshot());
        note(self_.find());
        const auto newcomer = Participant::join("newcomer", domain_.options);
        const Participant& maker = note(newcomer) ? *newcomer : self_;
        if (auto in = maker.untyped_subscriber("t", lossless(2), {2, 8}); note(in)) {
            note(in->wait_for_publishers(1us));
            read(*in);
        }
        if (auto out = maker.publisher<char[], int>("t", options()); note(out)) {
            note(out->wait_for_subscribers(1us));
            note(out->publish("abc", 3));
            out->withdraw();
            out->offer();
        }
        if (auto notifier = maker.notifier("e"); note(notifier)) notifier->notify();
        if (auto client = maker.client<int, char[]>("s", impatient()); note(client)) {
            note(client->wait_for_server(1us));
            note(client->call(1, 1us));
            serve();
        }
        if (auto set = maker.wait_set(); note(set)) note(set->wait(1us));
        note(maker.discovery());
        for (int left = 20; left != 0 && note(discovery_.take(1us));) --left;
    }

    void shut_down() {
        self_.shutdown();
        verify(set_.run().has_value());
    }

    template <class T>
    bool note(const Result<T>& result) {
        if (!result && result.error().code() == Errc::corrupted) ++corruptions;
        if (!result) verify(!result.error().message().empty());
        return result.has_value();
    }

    int corruptions = 0;

private:
    static PublisherOptions options() {
        PublisherOptions options = with_history(2);
        options.max_block = 0ms;
        return options;
    }

    static ClientOptions impatient() {
        ClientOptions options;
        options.max_block = 0ms;
        return options;
    }

    /// Every third request is dropped before its response.
    void call(std::size_t turn) {
        auto pending = client_.send(1);
        if (note(pending))
            note(
                set_.attach(*pending, 0, turn % 2 == 0 ? Report::on_arrival : Report::while_ready));
        note(set_.wait(1us));
        serve();
        note(set_.wait(1us));
        if (pending && turn % 3 != 0) read(*pending);
    }

    void serve() {
        const auto request = server_.take(1us);
        if (!note(request)) return;
        sink_ += server_.is_abandoned(*request) ? 1 : static_cast<std::size_t>(**request);
        note(server_.loan(*request, 100));
        note(server_.respond(*request, "abc", 3, Then::more));
        note(server_.respond(*request, "abc", 3));
    }

    template <class Reader>
    void read(Reader& in) {
        const auto sample = in.take(1us);
        if (!note(sample)) return;
        for (const auto byte : *sample) sink_ += static_cast<std::size_t>(byte);
    }

    const TestDomain& domain_;
    Participant self_;
    Publisher<char[], int> out_;
    Subscriber<char[], int> strict_;
    UntypedSubscriber any_;
    std::atomic<std::size_t> sink_{0};
    Publisher<int> numbers_out_ = self_.publisher<int>("n", options()).value();
    Subscriber<int> numbers_in_ = self_.subscriber<int>("n", lossless(4)).value();
    Notifier notifier_ = self_.notifier("e").value();
    EventSubscriber events_ = self_.event_subscriber("e").value();
    Server<int, char[]> server_ = self_.server<int, char[]>("s", {2, 2, 2, ""}).value();
    Client<int, char[]> client_ = self_.client<int, char[]>("s", impatient()).value();
    Discovery discovery_ = self_.discovery().value();
    Trigger trigger_ = Trigger::create().value();
    WaitSet set_ = self_.wait_set().value();
    Latest<int> latest_in_ = self_.latest<int>("n").value();
    Listener listener_ = self_.listener().value();
};

/// It may find a problem, which is status 1.
void run_shm_inspect(const TestDomain& domain) {
    const char* program = std::getenv("TEST_SHM_INSPECT");
    if (program == nullptr) return;
    for (const char* command : {"pools", "doctor", "--json"}) {
        Child inspector([&] {
            verify(std::freopen("/dev/null", "w", stdout) != nullptr && dup2(1, 2) == 2);
            execl(program, program, command, "--domain", domain.name().c_str(), nullptr);
            std::abort();
        });
        const int status = inspector.wait();
        verify(WIFEXITED(status) && WEXITSTATUS(status) <= 1);
    }
}

}  // namespace

TEST_CASE("scribbles over the registry, rings and chunk headers crash and hang nobody") {
    const char* wanted = std::getenv("FLOE_SCRIBBLE_SEEDS");
    const u64 seeds = wanted != nullptr ? std::stoul(wanted) : slow ? 100 : 300;
    const Shared<std::atomic<int>> noticed;
    for (u64 seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        Config config = pools({{64, 32}, {256, 16}});
        config.heartbeat = 1ms;
        if (seed % 3 == 0) config.segments[0].commit = Commit::lazy;
        config.limits = {4, 10, 16, 3, 4, 1};
        QuietDomain domain(config);
        domain.options.registry_timeout = 1ms;
        Child member([&] {
            alarm(static_cast<unsigned>(patience.count()));
            std::mt19937_64 random(seed);
            Workload workload(domain);
            workload.exchange(10);
            workload.come_and_go();
            Targets targets(domain);
            for (int round = 0; round < 4; ++round) {
                for (u64 hits = 1 + random() % (seed % 8 == 0 ? 200 : 8); hits != 0; --hits) {
                    targets.scribble(random);
                }
                workload.exchange(8);
                workload.come_and_go();
            }
            workload.shut_down();
            workload.note(inspect(domain.name()));
            if (seed % 8 < 2) run_shm_inspect(domain);
            if (workload.corruptions != 0) ++*noticed;
        });
        REQUIRE(member.wait() == 0);
        domain.tidy();
    }
    CHECK(*noticed > 0);
    record_note(std::to_string(seeds) + " seeds, " + std::to_string(*noticed) + " gave corrupted");
}

}  // namespace floe::test
