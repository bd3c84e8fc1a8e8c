// A node is a pair of names. floe has nothing to group endpoints by within a participant.

#include "names.hpp"
#include "runtime.hpp"

namespace floe::iox {
namespace {

struct Node final : Handle {
    explicit Node(const char* given) : name(given != nullptr ? given : "") {
        if (name.size() > longest_name) name.resize(longest_name);
    }

    std::string name;
    std::string runtime_name = participant()->name();
};

}  // namespace
}  // namespace floe::iox

using namespace floe::iox;

iox_node_t iox_node_create(const char* name) {
    return static_cast<iox_node_t>(enrol(std::make_unique<Node>(name)));
}

void iox_node_destroy(iox_node_t self) {
    destroy(self);
}

uint64_t iox_node_get_name(iox_node_t self, char* name, uint64_t capacity) {
    return name != nullptr ? copy_name(object<Node>(self).name, name, capacity) : 0;
}

uint64_t iox_node_get_runtime_name(iox_node_t self, char* name, uint64_t capacity) {
    return name != nullptr ? copy_name(object<Node>(self).runtime_name, name, capacity) : 0;
}
