#pragma once

#include <string>

#include <floe/floe.hpp>

namespace specimens {

/// A shape on one line, with each struct's fields as "name@offset:type".
inline std::string outline(const floe::Description& description, const floe::Shape& shape) {
    std::string text;
    for (std::size_t index = 0; index < shape.fields.size(); ++index) {
        const floe::Field& field = shape.fields[index];
        text += (index == 0 ? "" : " ") + field.name + '@' + std::to_string(field.offset) + ':' +
                outline(description, description.shapes[field.shape]);
    }
    if (shape.kind == floe::Kind::structure) return '{' + text + '}';
    text = shape.kind == floe::Kind::opaque ? "opaque<" + std::to_string(shape.size) + '>'
                                            : description.spell(shape);
    for (const floe::Enumerator& one : shape.enumerators)
        text += ' ' + one.name + '=' + std::to_string(one.value);
    return shape.unit.empty() ? text : text + '(' + shape.unit + ')';
}

template <class T>
std::string outline() {
    const auto description =
        floe::Description::decode(floe::sample_type<T>().payload.description).value();
    return outline(description, description.root());
}

}  // namespace specimens
