#include "send_window.hpp"

#include <algorithm>

namespace gateway {
namespace {

/// The content of a sample's user header and payload, taken as one.
class Content {
public:
    Content(const floe::UntypedSample& sample, const Scrubbers& scrubbers)
        : header_size_(sample.header_size()),
          size_(sample.size()),
          header_(scrubbed(scrubbers.header, sample.header(), header_size_, header_copy_)),
          payload_(scrubbed(scrubbers.payload, sample.data(), size_, payload_copy_)) {}

    /// Appends `count` of its bytes from `offset` on.
    void append_to(Load& load, std::size_t offset, std::size_t count) const {
        const std::size_t end = offset + count;
        if (offset < header_size_) {
            load.bytes.insert(load.bytes.end(), header_ + offset,
                              header_ + std::min(end, header_size_));
        }
        if (end > header_size_) {
            load.bytes.insert(load.bytes.end(),
                              payload_ + (std::max(offset, header_size_) - header_size_),
                              payload_ + (end - header_size_));
        }
        load.sizes.push_back(size_);
    }

private:
    static const std::byte* scrubbed(const Scrubber& scrubber, const std::byte* bytes,
                                     std::size_t size, std::vector<std::byte>& copy) {
        if (scrubber.is_all_content()) return bytes;
        copy.resize(size);
        scrubber.copy(bytes, copy.data(), size);
        return copy.data();
    }

    std::vector<std::byte> header_copy_;
    std::vector<std::byte> payload_copy_;
    std::size_t header_size_;
    std::size_t size_;
    const std::byte* header_;
    const std::byte* payload_;
};

}  // namespace

std::uint64_t SendWindow::samples() const {
    std::uint64_t count = 0;
    for (const auto& load : loads_) count += load->samples();
    return count;
}

std::deque<Load> SendWindow::unconfirmed() const {
    std::deque<Load> copies;
    for (const auto& load : loads_) copies.push_back(*load);
    return copies;
}

void SendWindow::add(Load load) {
    backlog_ += load.cost();
    loads_.push_back(std::make_shared<Load>(std::move(load)));
}

void SendWindow::pack(const floe::UntypedSample& sample, const Source& source,
                      const Scrubbers& scrubbers, bool lossless) {
    const Content content(sample, scrubbers);
    const std::size_t total = sample.header_size() + sample.size();
    if (base_ + loads_.size() > sealed_) {
        Load& last = *loads_.back();
        if (!last.roster && last.offset == 0 && last.sources[0].id == source.id &&
            last.first + last.sizes.size() == sample.sequence() &&
            last.cost() + total <= frame_bytes) {
            backlog_ -= last.cost();
            content.append_to(last, 0, total);
            backlog_ += last.cost();
            return;
        }
    }
    std::size_t offset = 0;
    do {
        Load load;
        load.lossless = lossless;
        load.header_size = sample.header_size();
        load.sources = {source};
        load.first = sample.sequence();
        load.offset = offset;
        content.append_to(load, offset, std::min(total - offset, frame_bytes));
        offset += load.bytes.size();
        add(std::move(load));
    } while (offset < total);
}

std::optional<Frame> SendWindow::next_frame() {
    if (next_ == base_ + loads_.size() || under_way_ >= window) return std::nullopt;
    Frame frame{0, 0, Kind::data, {}, 0, next_, base_, round_, loads_[next_ - base_]};
    under_way_ += frame.load->cost();
    sealed_ = std::max(sealed_, ++next_);
    return frame;
}

Frame SendWindow::probe() const {
    return {0, 0, Kind::probe, {}, 0, next_, base_, round_, nullptr};
}

std::uint64_t SendWindow::confirm(std::uint64_t number) {
    std::uint64_t confirmed = 0;
    for (; done_ < std::min(number, sealed_); ++done_) {
        const Load& load = *loads_[done_ - base_];
        backlog_ -= load.cost();
        if (done_ < next_) under_way_ -= load.cost();
        // The pieces of a sample are kept together, since a restarted receiver needs them all.
        if (load.continues()) continue;
        confirmed += load.samples();
        for (; base_ <= done_; ++base_) loads_.pop_front();
    }
    next_ = std::max(next_, done_);
    return confirmed;
}

bool SendWindow::go_back(std::uint64_t round) {
    if (round != round_) return false;
    ++round_;
    for (; done_ > base_; --done_) backlog_ += loads_[done_ - 1 - base_]->cost();
    next_ = base_;
    under_way_ = 0;
    return true;
}

}  // namespace gateway
