#pragma once

#include <floe/fields.hpp>

/// A plain struct is a payload. There is no schema file and no generated code.
struct Greeting {
    int number;
    char text[60];
};
FLOE_FIELDS(Greeting, number, text);

inline constexpr int greeting_count = 3;
