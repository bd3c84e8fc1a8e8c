#include "reports.hpp"

namespace tools::shm_inspect {

const char* name_of(Cleaning::Action action) {
    switch (action) {
        case Cleaning::Action::removed: return "removed";
        case Cleaning::Action::would_remove: return "would_remove";
        case Cleaning::Action::kept: return "kept";
        case Cleaning::Action::failed: break;
    }
    return "failed";
}

const char* name_of(Finding::Severity severity) {
    return severity == Finding::Severity::problem ? "problem" : "note";
}

const char* name_of(Witness::Verdict verdict) {
    switch (verdict) {
        case Witness::Verdict::maps: return "maps";
        case Witness::Verdict::not_mapped: return "not_mapped";
        case Witness::Verdict::refused: return "refused";
        case Witness::Verdict::unknown: break;
    }
    return "unknown";
}

const char* name_of(Graph::Kind kind) {
    switch (kind) {
        case Graph::Kind::participant: return "participant";
        case Graph::Kind::topic: return "topic";
        case Graph::Kind::service: return "service";
        case Graph::Kind::event: break;
    }
    return "event";
}

}  // namespace tools::shm_inspect
