// Most fields simply have an address. For a bit-field or a packed one the compiler gives a copy
// instead. Those are found by setting the object's bytes in turn, and watching which copy changes.

#include "types/locating.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "platform/zero_pages.hpp"

namespace floe::detail {

class Observer {
public:
    Observer(const Reflection& type, std::vector<FieldPlace>& places)
        : type_(type), places_(places), object_(type.size), sights_(places.size()) {}

    void locate() {
        look();
        for (std::size_t field = 0; field < places_.size(); ++field) {
            Sight& sight = sights_[field];
            sight.at_rest = sight.value;
            if (!sight.is_copy && places_[field].size != 0) place(field, sight.offset);
        }
        // A copy's last byte is known only once the next has been tried in vain.
        bool was_hit = false;
        for (std::size_t at = 0; at < type_.size && (was_hit || has_unplaced());) {
            const auto covers = [at](const FieldPlace& one) {
                return one.bits == 0 && one.start <= at && at < one.end;
            };
            const auto known = std::find_if(places_.begin(), places_.end(), covers);
            was_hit = known == places_.end() && try_byte(at);
            at = known != places_.end() ? known->end : at + 1;
        }
        for (FieldPlace& one : places_) {
            if (one.bits == 8 * one.size && one.end - one.start == one.size) one.bits = 0;
        }
    }

    void see(const volatile void* const* addresses) noexcept {
        for (std::size_t field = 0; field < places_.size(); ++field) {
            Sight& sight = sights_[field];
            const void* address = const_cast<const void*>(addresses[field]);
            sight.offset = reinterpret_cast<std::uintptr_t>(address) -
                           reinterpret_cast<std::uintptr_t>(object_.data());
            sight.is_copy = places_[field].size != 0 && sight.offset >= type_.size;
            if (!sight.is_copy) continue;
            // The first byte of anything else will do, and its padding could hold anything.
            std::memcpy(&sight.value, address, places_[field].is_integer ? places_[field].size : 1);
        }
    }

private:
    /// What the last look showed of a field.
    struct Sight {
        std::size_t offset = 0;
        bool is_copy = false;
        std::uint64_t value = 0;
        std::uint64_t at_rest = 0;  ///< Its value while the object held only zeros.

        bool has_changed() const { return is_copy && value != at_rest; }
    };

    void look() { type_.look(object_.data(), *this); }

    void look_with(std::size_t at, unsigned byte) {
        object_.data()[at] = static_cast<unsigned char>(byte);
        look();
        object_.data()[at] = 0;
    }

    void place(std::size_t field, std::size_t start) {
        places_[field].start = start;
        places_[field].end = start + places_[field].size;
    }

    bool has_unplaced() const {
        return std::any_of(places_.begin(), places_.end(),
                           [](const FieldPlace& one) { return one.size != 0 && one.end == 0; });
    }

    /// False if the byte is part of no copy.
    bool try_byte(std::size_t at) {
        look_with(at, 0xff);
        bool is_hit = false;
        for (std::size_t field = 0; field < places_.size(); ++field) {
            if (!sights_[field].has_changed()) continue;
            is_hit = true;
            if (!places_[field].is_integer) place(field, at);
        }
        for (unsigned bit = 0; is_hit && bit < 8; ++bit) {
            look_with(at, 1U << bit);
            for (std::size_t field = 0; field < places_.size(); ++field) {
                FieldPlace& one = places_[field];
                if (!one.is_integer || !sights_[field].has_changed()) continue;
                if (one.bits++ == 0) {
                    one.start = at;
                    one.first_bit = bit;
                }
                one.end = at + 1;
            }
        }
        return is_hit;
    }

    const Reflection& type_;
    std::vector<FieldPlace>& places_;
    ZeroPages object_;
    std::vector<Sight> sights_;
};

void observe(Observer& observer, const volatile void* const* addresses) noexcept {
    observer.see(addresses);
}

void locate_fields(const Reflection& type, std::vector<FieldPlace>& places) {
    Observer(type, places).locate();
}

}  // namespace floe::detail
