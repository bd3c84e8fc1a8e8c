#include "evidence.hpp"

#include <algorithm>

#include <floe/sample.hpp>

#include "lookup.hpp"
#include "names.hpp"
#include "processes.hpp"
#include "text.hpp"

namespace tools::shm_inspect {
namespace {

using Verdict = Witness::Verdict;

const Mapping* find_mapping(const Process& process, const FileId& file,
                            const floe::SamplePlace& place) {
    for (const Mapping& one : process.mappings) {
        const bool covers =
            one.offset <= place.offset && place.offset + place.size <= one.offset + one.length;
        if (one.file == file && one.shared && covers) return &one;
    }
    return nullptr;
}

class Verifier {
public:
    explicit Verifier(const floe::Snapshot& snapshot)
        : snapshot_(snapshot), processes_(floe_processes()) {}

    Evidence gather(const floe::TopicInfo& topic, const floe::PublisherInfo& publisher) const {
        Evidence evidence{publisher.id, publisher.newest.value(), {}, {}};
        const auto file = file_id(evidence.place.object);
        if (file) evidence.inode = file->inode;
        evidence.witnesses.push_back(
            hear("publisher", publisher.participant, file, evidence.place));
        for (const auto& subscriber : topic.subscribers) {
            Witness witness = hear("subscriber", subscriber.participant, file, evidence.place);
            for (const auto& refusal : subscriber.refusals) {
                if (refusal.publisher != publisher.id) continue;
                witness.verdict = Verdict::refused;
                witness.address.reset();
                witness.reason =
                    concat("it is refused (", name_of(refusal.reason), "); see shm-inspect doctor");
            }
            evidence.witnesses.push_back(std::move(witness));
        }
        return evidence;
    }

private:
    /// The processes of all participants that have this pid, each in its own PID namespace. Empty
    /// unless every one is in sight, since a namesake must not testify for another.
    std::vector<const Process*> processes_with(std::int64_t own_pid) const {
        std::vector<const Process*> found;
        std::size_t seen = 0;
        for (const Process& process : processes_) {
            const std::size_t memberships = process.memberships(snapshot_.domain);
            if (process.own_pid != own_pid || memberships == 0) continue;
            found.push_back(&process);
            seen += memberships;
        }
        const auto listed_with_it = std::count_if(
            snapshot_.participants.begin(), snapshot_.participants.end(), [&](const auto& one) {
                return one.pid == own_pid && one.state != floe::Liveness::dead;
            });
        if (seen < static_cast<std::size_t>(listed_with_it)) found.clear();
        return found;
    }

    Witness hear(const char* role, floe::Id id, const std::optional<FileId>& file,
                 const floe::SamplePlace& place) const {
        Witness witness;
        witness.role = role;
        const auto* participant = find_participant(snapshot_, id);
        if (participant != nullptr) witness.participant = *participant;
        if (participant == nullptr || participant->state == floe::Liveness::dead) {
            witness.reason = "its process is gone";
        } else if (!file) {
            witness.reason = "the pool's file was deleted; see shm-inspect doctor";
        } else {
            read_mappings(witness, *file, place);
        }
        return witness;
    }

    void read_mappings(Witness& witness, const FileId& file, const floe::SamplePlace& place) const {
        const auto candidates = processes_with(witness.participant.pid);
        std::vector<const Mapping*> found;
        for (const Process* process : candidates) {
            if (const Mapping* one = find_mapping(*process, file, place)) found.push_back(one);
        }
        if (candidates.empty()) {
            witness.reason = is_closed_to_us(witness.participant.pid)
                                 ? "this user may not read its mappings; run verify as root"
                                 : "/proc does not show its process; if that is in another PID "
                                   "namespace, run verify as root on the host";
        } else if (found.empty()) {
            witness.verdict = Verdict::not_mapped;
            witness.reason =
                "it has not mapped that chunk, which it does when it first takes one near it";
        } else if (found.size() != candidates.size()) {
            witness.reason =
                "participants in several PID namespaces have its pid, and only some map it";
        } else {
            witness.verdict = Verdict::maps;
            if (found.size() != 1) return;
            witness.address = found[0]->address + (place.offset - found[0]->offset);
            witness.writable = found[0]->writable;
        }
    }

    const floe::Snapshot& snapshot_;
    std::vector<Process> processes_;
};

std::string find_doubt(const floe::TopicInfo& topic, const std::vector<Evidence>& samples) {
    if (topic.publishers.empty()) return "the topic has no publisher";
    if (samples.empty()) return "nothing has been published yet";
    if (topic.subscribers.empty()) return "the topic has no subscriber";
    for (const Evidence& evidence : samples) {
        if (evidence.place.copied) {
            return concat("floe copies a sample of up to ", floe::max_copied_size,
                          " bytes, which is quicker than sharing it");
        }
        for (const Witness& witness : evidence.witnesses) {
            if (witness.verdict != Verdict::maps) {
                return "not every side is known to map the sample";
            }
        }
    }
    return {};
}

}  // namespace

Verification verify_topic(const floe::Snapshot& snapshot, const floe::TopicInfo& topic) {
    const Verifier verifier(snapshot);
    Verification result{topic.name, {}, {}};
    for (const auto& publisher : topic.publishers) {
        if (publisher.newest) result.samples.push_back(verifier.gather(topic, publisher));
    }
    result.doubt = find_doubt(topic, result.samples);
    return result;
}

}  // namespace tools::shm_inspect
