#include "floe/error.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/common_errors.hpp"
#include "base/guarded.hpp"
#include "base/text.hpp"
#include "floe/log.hpp"

namespace floe {

const char* to_string(Errc code) noexcept {
    switch (code) {
        case Errc::empty: return "empty";
        case Errc::timed_out: return "timed_out";
        case Errc::pool_exhausted: return "pool_exhausted";
        case Errc::out_of_memory: return "out_of_memory";
        case Errc::too_large: return "too_large";
        case Errc::limit_reached: return "limit_reached";
        case Errc::type_mismatch: return "type_mismatch";
        case Errc::permission_denied: return "permission_denied";
        case Errc::bad_config: return "bad_config";
        case Errc::config_mismatch: return "config_mismatch";
        case Errc::version_mismatch: return "version_mismatch";
        case Errc::corrupted: return "corrupted";
        case Errc::peer_gone: return "peer_gone";
        case Errc::bad_name: return "bad_name";
        case Errc::invalid_argument: return "invalid_argument";
        case Errc::no_such_domain: return "no_such_domain";
        case Errc::domain_deleted: return "domain_deleted";
        case Errc::forked: return "forked";
        case Errc::name_taken: return "name_taken";
        case Errc::delivery_mismatch: return "delivery_mismatch";
        case Errc::deadline_missed: return "deadline_missed";
        case Errc::not_offered: return "not_offered";
        case Errc::finished: return "finished";
        case Errc::system_error: return "system_error";
        case Errc::shut_down: return "shut_down";
    }
    return "unknown";
}

Error::Error(Errc code, std::string message) noexcept : code_(code), pattern_("{s}") {
    try {
        subject_ = std::make_shared<const std::string>(std::move(message));
    } catch (const std::bad_alloc&) {
        pattern_ = to_string(code);
    }
}

Error::Error(Errc code, const char* pattern, Subject subject, Figures figures,
             std::string_view peer) noexcept
    : code_(code), pattern_(pattern), subject_(std::move(subject)), figures_(figures) {
    if (!peer.empty()) peer.copy(peer_.data(), peer_.size());
}

std::string Error::message() const noexcept try {
    std::string text;
    for (std::string_view rest = pattern_; !rest.empty();) {
        const char key = rest.size() >= 3 && rest[0] == '{' && rest[2] == '}' ? rest[1] : '\0';
        if (key == 's' && subject_) {
            text += *subject_;
        } else if (key == 'p') {
            text.append(peer_.data(), strnlen(peer_.data(), peer_.size()));
        } else if (key >= '0' && key <= '3') {
            text += std::to_string(figures_[static_cast<std::size_t>(key - '0')]);
        } else {
            text += rest[0];
            rest.remove_prefix(1);
            continue;
        }
        rest.remove_prefix(3);
    }
    return printable(text);
} catch (const std::bad_alloc&) {
    return {};
}

namespace {

Error threw(const std::string& what) {
    return {Errc::system_error,
            detail::concat("a callback or a library threw ", what, "; catch it in the callback")};
}

}  // namespace

Error detail::caught() noexcept {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        return heap_exhausted();
    } catch (const std::exception& thrown) {
        return guarded([&] { return Result<void>(threw("the exception " + quote(thrown.what()))); })
            .error();
    } catch (...) {
        return guarded([] { return Result<void>(threw("an exception")); }).error();
    }
}

const Error& detail::inherited_handle() noexcept {
    alignas(Error) static std::byte storage[sizeof(Error)];
    static const Error* const error = ::new (storage) Error(
        Errc::forked,
        "this handle was inherited through fork and still belongs to the parent; join again in "
        "the child",
        nullptr);
    return *error;
}

const Error& detail::shut_down_error() noexcept {
    alignas(Error) static std::byte storage[sizeof(Error)];
    static const Error* const error = ::new (storage)
        Error(Errc::shut_down,
              "the participant has been shut down, so nothing waits any more; end the loop, and "
              "destroy its handles",
              nullptr);
    return *error;
}

void detail::abort_on(const Error& error) noexcept {
    std::fprintf(stderr, "floe: %s: %s\n", to_string(error.code()), error.message().c_str());
    std::abort();
}

void detail::abort_on(const char* precondition) noexcept {
    std::fprintf(stderr, "floe: %s\n", precondition);
    std::abort();
}

}  // namespace floe
