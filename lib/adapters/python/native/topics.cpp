#include "outlet.hpp"
#include "sample.hpp"

namespace floe::python {
namespace {

struct TopicWriter {
    auto borrower() {
        return [this](std::size_t size) {
            return handle.use([&](UntypedPublisher& out) { return out.loan(size); });
        };
    }

    void publish(py::handle message, py::handle header) {
        static_cast<void>(outlet.send(message, header, borrower(), [this](UntypedLoan& loan) {
            return handle.use_slowly(
                [&](UntypedPublisher& out) { return out.publish(std::move(loan)); });
        }));
    }

    Guarded<UntypedPublisher> handle;
    Outlet outlet;
};

class TopicReader : public SourceOf<UntypedSubscriber> {
public:
    using SourceOf::SourceOf;

    py::object take(py::handle timeout) { return next(Patience::parse(timeout, "timeout")).sample; }

    /// For a `newest_subscriber`. While one thread waits, another may get the first value.
    py::object newest(py::handle timeout) {
        Patience patience(Patience::parse(timeout, "timeout"));
        do {
            const Timeout step = patience.step();
            Taken taken = next(newest_.number == 0 ? step : Timeout(Timeout::zero()));
            if (taken.number > newest_.number) std::swap(newest_, taken);
        } while (newest_.number == 0 && patience.has_more());
        return newest_.sample;
    }

    /// As in C++, a publisher that is refused is reported only in place of the timeout.
    bool wait_for_publishers(py::handle timeout, py::handle wanted) {
        const std::uint32_t count = to_uint32(wanted, "count");
        std::optional<Error> refusal;
        const bool has_them =
            wait_until(handle, timeout, [&](UntypedSubscriber& in, Timeout step) -> Result<void> {
                auto met = in.wait_for_publishers(step, count);
                if (met || is_error(met, Errc::timed_out) || is_error(met, Errc::shut_down))
                    return met;
                refusal = met.error();
                return Error(Errc::timed_out, "", nullptr);
            });
        if (!has_them && refusal) throw Error(*refusal);
        return has_them;
    }

    void close() override {
        handle.close();
        newest_ = {};
    }

    /// The type that the subscriber was given, if any.
    std::shared_ptr<Layout> expected;

private:
    struct Taken {
        py::object sample = py::none();
        std::uint64_t number = 0;  ///< Counts from 1, in the order of the turns.
    };

    Taken next(Timeout timeout) {
        // Copied during the turn, since the type is valid only until the next call.
        std::shared_ptr<const SampleType> type;
        std::uint64_t number = 0;
        auto sample =
            take_from(handle, timeout, [&](UntypedSubscriber& in, const UntypedSample& taken) {
                if (taken.publisher() != last_publisher_ &&
                    (!last_type_ || !is_same(*last_type_, in.last_type())))
                    last_type_ = std::make_shared<SampleType>(in.last_type());
                last_publisher_ = taken.publisher();
                type = last_type_;
                number = ++count_;
            });
        if (!sample) return {};
        std::shared_ptr<Layout> layout =
            type == laid_out_ ? layout_ : std::make_shared<Layout>(named(*type));
        laid_out_ = std::move(type);
        layout_ = layout;
        return {py::cast(Received(std::move(*sample), std::move(layout))), number};
    }

    static bool is_same(const SampleType& a, const SampleType& b) {
        const auto of = [](const TypeInfo& one) {
            return std::tie(one.name, one.size, one.alignment, one.version, one.description);
        };
        const auto rest = [](const SampleType& one) {
            const Encoding& encoding = one.encoding;
            return std::tie(one.slice, one.variable, encoding.name, encoding.schema_name,
                            encoding.schema_encoding, encoding.schema);
        };
        return of(a.payload) == of(b.payload) && of(a.header) == of(b.header) && rest(a) == rest(b);
    }

    /// The fields go by the names that the subscriber has given, if it has.
    SampleType named(const SampleType& published) const {
        if (!expected) return published;
        SampleType type = expected->type;
        type.encoding = published.encoding;
        return type;
    }

    // The turn guards these three,
    std::uint64_t count_ = 0;
    Id last_publisher_ = 0;
    std::shared_ptr<const SampleType> last_type_;
    // and the GIL these.
    std::shared_ptr<const SampleType> laid_out_;
    std::shared_ptr<Layout> layout_;
    Taken newest_;
};

TopicWriter open_publisher(const Node& node, py::handle topic,
                           const std::shared_ptr<Layout>& layout, const py::dict& given) {
    const Options options(given);
    PublisherOptions chosen;
    chosen.history = options.count("history");
    chosen.max_loans = options.count("max_loans");
    chosen.max_block = Outlet::capped(options.seconds("max_block"));
    chosen.segment = options.text("segment");
    chosen.allow_lossless_readers = options.flag("allow_lossless_readers");
    chosen.never_block = options.flag("never_block");
    chosen.exclusive = options.flag("exclusive");
    chosen.timestamps = options.flag("timestamps");
    chosen.offered = options.flag("offered");
    chosen.attributes = options.bytes("attributes");
    const Topic name = from_text(topic, "the topic");
    auto opened = make_on(node, [&](const Participant& self) {
        return self.untyped_publisher(name, layout->type, chosen);
    });
    return {Guarded(std::move(opened)),
            Outlet(layout, options.seconds("max_block"), Errc::timed_out)};
}

std::unique_ptr<TopicReader> open_subscriber(const Node& node, py::handle topic,
                                             std::shared_ptr<Layout> layout,
                                             const py::dict& given) {
    const Options options(given);
    const Topic name = from_text(topic, "the topic");
    const SampleType* type = layout ? &layout->type : nullptr;
    SubscriberOptions chosen;
    chosen.max_held = options.count("max_held");
    std::optional<Delivery> delivery;  // None for the newest value.
    if (given.contains("depth")) {
        delivery = {options.flag("lossless"), options.count("depth")};
        chosen.history = options.count("history");
        chosen.deadline = options.seconds("deadline");
        chosen.ignore_own = options.flag("ignore_own");
        chosen.timestamps = options.flag("timestamps");
        chosen.attributes = options.bytes("attributes");
    }
    auto reader = std::make_unique<TopicReader>(make_on(node, [&](const Participant& self) {
        if (!delivery) return self.newest_subscriber(name, type, chosen.max_held);
        return type != nullptr ? self.untyped_subscriber(name, *type, *delivery, chosen)
                               : self.untyped_subscriber(name, *delivery, chosen);
    }));
    reader->expected = std::move(layout);
    return reader;
}

}  // namespace

void bind_topics(py::module_& module) {
    py::class_<TopicWriter>(module, "Publisher")
        .def(py::init(&open_publisher))
        .def("publish", &TopicWriter::publish)
        .def("loan", [](TopicWriter& self,
                        py::handle amount) { return self.outlet.loan(amount, self.borrower()); })
        .def("copied_loans", [](const TopicWriter& self) { return self.outlet.copied_loans; })
        .def("subscriber_count",
             [](TopicWriter& self) {
                 return self.handle.use(std::mem_fn(&UntypedPublisher::subscriber_count));
             })
        .def("id",
             [](TopicWriter& self) { return self.handle.use(std::mem_fn(&UntypedPublisher::id)); })
        .def("set_offered",
             [](TopicWriter& self, bool offered) {
                 self.handle.use(
                     [&](UntypedPublisher& out) { offered ? out.offer() : out.withdraw(); });
             })
        .def("wait_for_subscribers",
             [](TopicWriter& self, py::handle timeout, py::handle wanted) {
                 return wait_until(
                     self.handle, timeout,
                     [count = to_uint32(wanted, "count")](UntypedPublisher& out, Timeout step) {
                         return out.wait_for_subscribers(step, count);
                     });
             })
        .def("close", [](TopicWriter& self) { self.handle.close(); });

    py::class_<TopicReader, Source>(module, "Subscriber")
        .def(py::init(&open_subscriber))
        .def("take", &TopicReader::take)
        .def("unread",
             [](TopicReader& self) {
                 return self.handle.use(std::mem_fn(&UntypedSubscriber::unread));
             })
        .def("lost",
             [](TopicReader& self) {
                 return self.handle.use(std::mem_fn(&UntypedSubscriber::lost));
             })
        .def("publisher_count",
             [](TopicReader& self) {
                 return self.handle.use(std::mem_fn(&UntypedSubscriber::publisher_count));
             })
        .def("newest", &TopicReader::newest)
        .def("wait_for_publishers", &TopicReader::wait_for_publishers);
}

}  // namespace floe::python
