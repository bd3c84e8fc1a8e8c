#pragma once

// Names and text for generated C and C++. What goes in may come from any process.

#include <set>
#include <string>
#include <string_view>

namespace tools {

/// Hands out identifiers that differ from each other, and from the words of both languages.
class Identifiers {
public:
    /// `wanted`, which is an identifier, with as few underscores after it as will do.
    std::string take(std::string wanted);

private:
    std::set<std::string> taken_;
};

/// "Scan" for "car::Scan<float,4>". If nothing is left of it, `otherwise`.
std::string unqualified(std::string_view type_name, const char* otherwise);

/// A string literal of exactly these bytes, which is safe in a comment too.
std::string c_literal(std::string_view text);

}  // namespace tools
