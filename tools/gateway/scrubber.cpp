#include "scrubber.hpp"

#include <algorithm>
#include <cstring>

namespace gateway {
namespace {

floe::Description description_of(const floe::TypeInfo& type) {
    const std::uint64_t size = std::max<std::uint64_t>(type.size, 1);
    if (type.description.empty()) return {{{floe::Kind::opaque, size}}};
    auto decoded = floe::Description::decode(type.description);
    if (decoded && decoded->root().size == size) return std::move(*decoded);
    return {{{floe::Kind::structure, size}}};
}

}  // namespace

Scrubber::Scrubber(const floe::TypeInfo& type, bool is_slice)
    : description_(description_of(type)), is_slice_(is_slice) {
    for (const floe::Shape& shape : description_.shapes) plans_.push_back(plan_for(shape));
}

Scrubber::Plan Scrubber::plan_for(const floe::Shape& shape) const {
    if (shape.is_sequence())
        return {shape.kind == floe::Kind::array && plans_[shape.element].is_all_content, {}};
    if (shape.kind != floe::Kind::structure) return {};
    if (shape.name.rfind("std::optional<", 0) == 0 && shape.fields.size() == 2 &&
        description_.shapes[shape.fields[1].shape].kind == floe::Kind::boolean) {
        return {false, {}, true};
    }
    std::vector<Step> steps;
    for (const floe::Field& field : shape.fields) {
        const Step step{field.offset, description_.shapes[field.shape].size, field.shape,
                        plans_[field.shape].is_all_content};
        if (step.is_all_content && !steps.empty() && steps.back().is_all_content &&
            steps.back().offset + steps.back().size == step.offset) {
            steps.back().size += step.size;
        } else {
            steps.push_back(step);
        }
    }
    return {steps.size() == 1 && steps[0].is_all_content && steps[0].size == shape.size, steps};
}

void Scrubber::Job::copy(std::uint64_t offset, std::uint64_t bytes) const {
    std::memcpy(to + offset, from + offset, static_cast<std::size_t>(bytes));
}

void Scrubber::copy(const std::byte* from, std::byte* to, std::size_t size) const {
    Job job{from, to, size, size};
    if (size == 0) return;
    if (is_all_content()) return job.copy(0, size);
    const std::uint64_t count = size / description_.root().size;
    copy_elements(job, static_cast<std::uint32_t>(plans_.size() - 1), 0,
                  is_slice_ ? count : std::min<std::uint64_t>(count, 1));
}

void Scrubber::copy_elements(Job& job, std::uint32_t index, std::uint64_t offset,
                             std::uint64_t count) const {
    const std::uint64_t size = description_.shapes[index].size;
    if (plans_[index].is_all_content) return job.copy(offset, count * size);
    for (; count != 0; --count, offset += size) copy_value(job, index, offset);
}

void Scrubber::copy_value(Job& job, std::uint32_t index, std::uint64_t offset) const {
    const floe::Shape& shape = description_.shapes[index];
    if (plans_[index].is_optional) {
        const std::uint64_t flag = offset + shape.fields[1].offset;
        job.copy(flag, 1);
        if (job.to[flag] == std::byte{0}) return;
        copy_elements(job, shape.fields[0].shape, offset + shape.fields[0].offset, 1);
    } else if (shape.kind == floe::Kind::structure) {
        for (const Step& step : plans_[index].steps) {
            if (step.is_all_content) {
                job.copy(offset + step.offset, step.size);
            } else {
                copy_value(job, step.shape, offset + step.offset);
            }
        }
    } else if (shape.kind == floe::Kind::array) {
        copy_elements(job, shape.element, offset, shape.length);
    } else if (!shape.is_part()) {
        std::uint32_t count = 0;
        std::memcpy(&count, job.from + offset, sizeof count);
        count = static_cast<std::uint32_t>(std::min<std::uint64_t>(count, shape.length));
        std::memcpy(job.to + offset, &count, sizeof count);
        copy_elements(job, shape.element, offset + description_.elements_offset(shape), count);
    } else {
        floe::Part part;
        std::memcpy(&part, job.from + offset, sizeof part);
        const floe::Shape& element = description_.shapes[shape.element];
        if (!part.lies_within(description_.root().size, job.size, element.size,
                              element.alignment) ||
            part.size * element.size > job.unvisited) {
            return;
        }
        job.unvisited -= part.size * element.size;
        part.capacity = part.size;
        std::memcpy(job.to + offset, &part, sizeof part);
        copy_elements(job, shape.element, part.offset, part.size);
    }
}

}  // namespace gateway
