#include "endpoints.hpp"

#include "inputs.hpp"
#include "text.hpp"

namespace floe::python {

std::uint32_t to_uint32(py::handle given, const char* name) {
    return static_cast<std::uint32_t>(to_count(given, name, UINT32_MAX));
}

std::uint32_t Options::count(const char* name) const {
    return to_uint32(given_[name], name);
}

std::string Options::bytes(const char* name) const {
    const py::object given = given_[name];
    const Buffer buffer(given);
    if (!buffer)
        throw Error(Errc::invalid_argument,
                    tools::concat(name, " is ", brief(given), "; give bytes"));
    return std::string(buffer.bytes());
}

void raise_with_views_in_mind(const Error& error) {
    if (error.code() != Errc::limit_reached) throw Error(error);
    throw Error(error.code(),
                error.message() +
                    ". Each numpy view holds its sample or loan: keep a copy() of it instead");
}

}  // namespace floe::python
