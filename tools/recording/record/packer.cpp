#include "record/packer.hpp"

#include "cdr/encoder.hpp"

namespace tools::recording {
namespace {

std::string_view as_text(const std::byte* bytes, std::size_t size) {
    return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

Packer::Packer(const RecordOptions& options, Budget& budget,
               std::function<void(SharedBatch)> deliver)
    : budget_(budget),
      deliver_(std::move(deliver)),
      largest_batch_(static_cast<std::size_t>(std::min<std::uint64_t>(
          {1 << 20, options.buffer / 16, options.split_size.value_or(options.buffer) / 8}))),
      // Well within the second that a killed recorder may lose.
      longest_batch_(std::min<Clock::duration>(
          {std::chrono::milliseconds(250), options.split_time.value_or(std::chrono::hours(1)) / 8,
           options.ring.value_or(std::chrono::hours(1)) / 8})) {}

Packer::Stream Packer::open_stream(const floe::Match& match, floe::Id publisher,
                                   const Origin& origin) {
    const auto storage = std::make_shared<const Storage>(origin.type, match.is_event);
    if (next_id_ + 2 > mcap::channel_ids) {
        seal(last_time_);
        next_id_ = 1;
        ++era_;
    }
    const auto open = [&](bool for_headers) {
        auto channel = std::make_shared<const mcap::Channel>(
            storage->channel(static_cast<std::uint16_t>(next_id_++), match.topic, publisher,
                             origin.sender, for_headers));
        definitions_size_ += channel->size() + (channel->schema ? channel->schema->size() : 0);
        return channel;
    };
    Stream stream{storage, open(false), nullptr, era_};
    if (storage->header()) stream.headers = open(true);
    return stream;
}

void Packer::start_clock() {
    if (due_ == Clock::time_point::max()) due_ = Clock::now() + longest_batch_;
}

void Packer::add(const Stream& stream, const floe::UntypedSample& sample, std::uint64_t log_time,
                 std::uint64_t publish_time) {
    start_clock();
    const auto sequence = static_cast<std::uint32_t>(sample.sequence());
    if (stream.headers) {
        builder_.add(stream.headers, sequence, log_time, publish_time, [&](Buffer& out) {
            cdr::encode(*stream.storage->header(), as_text(sample.header(), sample.header_size()),
                        out);
        });
    }
    builder_.add(stream.payloads, sequence, log_time, publish_time, [&](Buffer& out) {
        const std::string_view bytes = as_text(sample.data(), sample.size());
        const auto& layout = stream.storage->payload();
        layout ? cdr::encode(*layout, bytes, out) : out.append(bytes);
    });
    last_time_ = log_time;
    if (builder_.size() + definitions_size_ >= largest_batch_) seal(log_time);
}

void Packer::count_missed(const Name& name, std::uint64_t count) {
    start_clock();
    missed_[name] += count;
}

void Packer::count_missed_publishers(std::uint64_t count) {
    start_clock();
    missed_publishers_ += count;
}

void Packer::seal(std::uint64_t now) {
    due_ = Clock::time_point::max();
    if (builder_.empty() && missed_.empty() && missed_publishers_ == 0) return;
    Batch batch{builder_.seal([this] { return budget_.spare(); }), std::exchange(missed_, {}),
                std::exchange(missed_publishers_, 0), now};
    batch.memory =
        sizeof batch + batch.chunk.records.capacity() + std::exchange(definitions_size_, 0);
    for (const mcap::Chunk::Index& index : batch.chunk.indexes)
        batch.memory += sizeof index + index.entries.capacity() * sizeof(mcap::Chunk::Index::Entry);
    deliver_(budget_.admit(std::move(batch)));
}

}  // namespace tools::recording
