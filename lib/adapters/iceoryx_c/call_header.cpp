// The headers of requests and responses. Both are a `CallHeader`.

#include "api.hpp"
#include "call.hpp"

using namespace floe::iox;

namespace {

CallHeader& fields_of(const void* header) noexcept {
    if (header == nullptr) die("a request or response header is NULL; get it from a payload");
    return *static_cast<CallHeader*>(const_cast<void*>(header));
}

void* payload_after(const void* header) noexcept {
    if (header == nullptr) return nullptr;
    return reinterpret_cast<std::byte*>(&fields_of(header)) + fields_of(header).payload_offset;
}

}  // namespace

void iox_request_header_set_sequence_id(iox_request_header_t self, int64_t id) {
    fields_of(self).sequence = id;
}

void iox_response_header_set_server_error(iox_response_header_t self) {
    fields_of(self).server_error = 1;
}

bool iox_response_header_has_server_error(iox_response_header_t self) {
    return fields_of(self).server_error != 0;
}

bool iox_response_header_has_server_error_const(iox_const_response_header_t self) {
    return fields_of(self).server_error != 0;
}

iox_request_header_t iox_request_header_from_payload(void* payload) {
    return reinterpret_cast<iox_request_header_t>(call_header_of(payload));
}

uint8_t iox_request_header_get_rpc_header_version(iox_request_header_t self) {
    return fields_of(self).version;
}

int64_t iox_request_header_get_sequence_id(iox_request_header_t self) {
    return fields_of(self).sequence;
}

void* iox_request_header_get_user_payload(iox_request_header_t self) {
    return payload_after(self);
}

iox_chunk_header_t* iox_request_header_get_chunk_header(iox_request_header_t self) {
    return iox_chunk_header_from_user_payload(payload_after(self));
}

iox_const_request_header_t iox_request_header_from_payload_const(const void* payload) {
    return reinterpret_cast<iox_const_request_header_t>(call_header_of(payload));
}

uint8_t iox_request_header_get_rpc_header_version_const(iox_const_request_header_t self) {
    return fields_of(self).version;
}

int64_t iox_request_header_get_sequence_id_const(iox_const_request_header_t self) {
    return fields_of(self).sequence;
}

const void* iox_request_header_get_user_payload_const(iox_const_request_header_t self) {
    return payload_after(self);
}

const iox_chunk_header_t* iox_request_header_get_chunk_header_const(
    iox_const_request_header_t self) {
    return iox_chunk_header_from_user_payload(payload_after(self));
}

iox_response_header_t iox_response_header_from_payload(void* payload) {
    return reinterpret_cast<iox_response_header_t>(call_header_of(payload));
}

uint8_t iox_response_header_get_rpc_header_version(iox_response_header_t self) {
    return fields_of(self).version;
}

int64_t iox_response_header_get_sequence_id(iox_response_header_t self) {
    return fields_of(self).sequence;
}

void* iox_response_header_get_user_payload(iox_response_header_t self) {
    return payload_after(self);
}

iox_chunk_header_t* iox_response_header_get_chunk_header(iox_response_header_t self) {
    return iox_chunk_header_from_user_payload(payload_after(self));
}

iox_const_response_header_t iox_response_header_from_payload_const(const void* payload) {
    return reinterpret_cast<iox_const_response_header_t>(call_header_of(payload));
}

uint8_t iox_response_header_get_rpc_header_version_const(iox_const_response_header_t self) {
    return fields_of(self).version;
}

int64_t iox_response_header_get_sequence_id_const(iox_const_response_header_t self) {
    return fields_of(self).sequence;
}

const void* iox_response_header_get_user_payload_const(iox_const_response_header_t self) {
    return payload_after(self);
}

const iox_chunk_header_t* iox_response_header_get_chunk_header_const(
    iox_const_response_header_t self) {
    return iox_chunk_header_from_user_payload(payload_after(self));
}
