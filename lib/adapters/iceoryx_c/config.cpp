// The limits: the domain's where floe has tables of its own, else iceoryx's.

#include "api.hpp"
#include "runtime.hpp"

using namespace floe::iox;

uint32_t iox_cfg_max_publishers() {
    return domain_limits().publishers;
}

uint32_t iox_cfg_max_subscribers() {
    return domain_limits().subscribers;
}

uint32_t iox_cfg_max_subscribers_per_publisher() {
    return domain_limits().subscribers_per_topic;
}

uint32_t iox_cfg_max_process_number() {
    return domain_limits().participants;
}

uint32_t iox_cfg_max_number_of_condition_variables() {
    return domain_limits().subscribers;
}

uint32_t iox_cfg_service_registry_capacity() {
    return domain_limits().publishers;
}

uint32_t iox_cfg_max_findservice_result_size() {
    return domain_limits().publishers;
}

uint32_t iox_cfg_max_number_of_mempools() {
    return floe::SegmentConfig::max_pools;
}

uint32_t iox_cfg_max_shm_segments() {
    return floe::Config::max_segments;
}

uint32_t iox_cfg_max_chunks_allocated_per_publisher_simultaneously() {
    return most_loans;
}

uint64_t iox_cfg_max_publisher_history() {
    return most_history;
}

uint32_t iox_cfg_max_chunks_held_per_subscriber_simultaneously() {
    return most_held;
}

uint32_t iox_cfg_max_subscriber_queue_capacity() {
    return most_queued;
}

uint32_t iox_cfg_max_number_of_notifiers_per_condition_variable() {
    return most_attachments;
}

uint32_t iox_cfg_max_number_of_attachments_per_waitset() {
    return most_attachments;
}

uint32_t iox_cfg_max_number_of_events_per_listener() {
    return most_attachments;
}

uint32_t iox_cfg_max_runtime_name_length() {
    return longest_name;
}

uint32_t iox_cfg_chunk_default_user_payload_alignment() {
    return IOX_C_CHUNK_DEFAULT_USER_PAYLOAD_ALIGNMENT;
}

uint32_t iox_cfg_no_user_header_size() {
    return IOX_C_CHUNK_NO_USER_HEADER_SIZE;
}

uint32_t iox_cfg_no_user_header_alignment() {
    return IOX_C_CHUNK_NO_USER_HEADER_ALIGNMENT;
}

// Memory providers are parts of the daemon, so there are none.

uint32_t iox_cfg_max_number_of_memory_provider() {
    return 0;
}

uint32_t iox_cfg_max_number_of_memory_blocks_per_memory_provider() {
    return 0;
}
