#include "types/naming.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace floe::detail {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) >= 0x80;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

/// Keeps a space only between two words, and drops the suffix of a number such as Clang's 3UL.
std::string squeeze(std::string_view text) {
    std::string name;
    while (!text.empty()) {
        const auto word = std::find_if_not(text.begin(), text.end(), is_word) - text.begin();
        std::string_view token = text.substr(0, std::max<std::size_t>(std::size_t(word), 1));
        text.remove_prefix(token.size());
        if (is_digit(token[0])) token = token.substr(0, token.find_last_not_of("UL") + 1);
        if (!name.empty() && is_word(name.back()) && word != 0) name += ' ';
        if (token != " ") name += token;
    }
    return name;
}

/// What one compiler or standard library writes, and what floe writes for it. The order matters.
constexpr std::pair<const char*, const char*> respellings[] = {
    {"(anonymous namespace)", "{anonymous}"},
    {"std::__cxx11::", "std::"},
    {"std::__1::", "std::"},
    {"floe::detail::Constant<", "Constant<"},
    {"std::chrono::_V2::", "std::chrono::"},
    {"long long unsigned int", "unsigned long long"},
    {"long unsigned int", "unsigned long"},
    {"short unsigned int", "unsigned short"},
    {"__int128 unsigned", "unsigned __int128"},
    {"long int", "long"},
    {"short int", "short"},
    {")const::", ")::"},
};

/// GCC writes a type declared in a function as "f(int)::Local", and Clang as "Local".
void drop_function_scope(std::string& name) {
    // GCC 8 also lists a function template's arguments: "f(T)[with T=int]::Local".
    for (auto with = name.find(")[with "); with != std::string::npos; with = name.find(")[with ")) {
        name.erase(with + 1, std::min(name.find("]::", with), name.size()) - with);
    }
    for (auto close = name.find(")::"); close != std::string::npos; close = name.find(")::")) {
        std::size_t start = close + 1;
        for (int depth = 0; start > 0; --start) {
            const char c = name[start - 1];
            if (c == ')' || c == '>') ++depth;
            if ((c == '(' || c == '<' || c == ',') && depth == 0) break;
            if (c == '(' || c == '<') --depth;
        }
        name.erase(start, close + 3 - start);
    }
}

/// Clang writes "(unnamed union at FILE:LINE:COLUMN)", and GCC "<unnamed union>".
void drop_source_places(std::string& name) {
    for (auto open = name.find("(unnamed "); open != std::string::npos;
         open = name.find("(unnamed ")) {
        const std::size_t at = std::min(name.find(" at", open), name.size());
        name.replace(at, std::min(name.find(')', at), name.size()) - at + 1, ">");
        name[open] = '<';
    }
}

/// The identifier that `text` ends in, or nothing.
std::string_view last_word(std::string_view text) {
    const auto length = std::find_if_not(text.rbegin(), text.rend(), is_word) - text.rbegin();
    text.remove_prefix(text.size() - static_cast<std::size_t>(length));
    return is_identifier(text) ? text : "";
}

/// How a character changes the depth of brackets.
int nesting(char c) {
    if (c == '(' || c == '<' || c == '{') return 1;
    return c == ')' || c == '>' || c == '}' ? -1 : 0;
}

std::string spell_name(const RawName& raw) {
    switch (raw.form) {
        case RawName::Form::text: return raw.text;
        case RawName::Form::signed_number: return concat(static_cast<long long>(raw.number));
        case RawName::Form::unsigned_number: return concat(raw.number);
        case RawName::Form::signature: break;
    }
    std::string name = canonical_name(raw.text);
    if (raw.arguments == nullptr) return name;
    // The compiler's own arguments start at the bracket that pairs with the last.
    for (int depth = 0; !name.empty();) {
        const char last = name.back();
        name.pop_back();
        if (last == '\'') name.erase(std::min(name.rfind('\''), name.size()));
        depth += nesting(last);
        if (depth == 0) break;
    }
    name += '<';
    for (const RawName* const* argument = raw.arguments; *argument != nullptr; ++argument) {
        name += concat(argument == raw.arguments ? "" : ",", spell_name(**argument));
    }
    return name + '>';
}

}  // namespace

bool is_identifier(std::string_view name) {
    const auto is_allowed = [](char c) { return is_word(c) || c == '$'; };
    return !name.empty() && name.size() <= Description::max_identifier_length &&
           !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_allowed) &&
           printable(name) == name;
}

std::string field_in_signature(std::string_view signature) {
    // GCC ends it with "::speed))}]", and Clang with ".speed}]" or ".wheels[0]}]".
    signature = signature.substr(0, signature.find_last_not_of(")}]") + 1);
    if (signature.size() >= 2 && signature.substr(signature.size() - 2) == "[0") {
        signature.remove_suffix(2);
    }
    const std::string_view name = last_word(signature);
    return std::string(name != "nullptr" ? name : "");
}

std::vector<Enumerator> enumerators_in_signature(std::string_view signature) {
    // Both give the values in brackets: "Values = {Gear::park, (Gear)1}". Clang may write just "1".
    constexpr std::string_view start = "Values = ";
    std::vector<Enumerator> found;
    std::size_t value = 0;
    int depth = 0;
    for (std::size_t at = signature.find(start) + start.size(); at < signature.size(); ++at) {
        depth += nesting(signature[at]);
        if (depth > 1 || (depth == 1 && signature[at] != ',')) continue;
        const std::string_view name = last_word(signature.substr(0, at));
        if (!name.empty() && name != "true" && name != "false") {
            found.push_back({std::string(name), static_cast<std::int64_t>(value)});
        }
        ++value;
        if (depth <= 0) break;
    }
    // Any other count means that a bracket or comma stood in a character literal.
    if (value != 2 && value != named_values) found.clear();
    return found;
}

bool lacks_only_namespaces(std::string_view shorter, std::string_view longer) {
    // Skipping whichever "word::" does not agree finds the way if there is one.
    while (!longer.empty()) {
        auto length = static_cast<std::size_t>(
            std::find_if_not(longer.begin(), longer.end(), is_word) - longer.begin());
        const bool is_scope = length != 0 && longer.substr(length, 2) == "::";
        length = is_scope ? length + 2 : std::max<std::size_t>(length, 1);
        if (shorter.substr(0, length) == longer.substr(0, length)) {
            shorter.remove_prefix(length);
        } else if (!is_scope) {
            return false;
        }
        longer.remove_prefix(length);
    }
    return shorter.empty();
}

std::string canonical_name(std::string_view signature) {
    // Both compilers end the signature with "T = name]".
    const std::size_t start = signature.find("T = ") + 4;
    std::string name = squeeze(signature.substr(start, signature.rfind(']') - start));
    for (const auto& [from, to] : respellings) replace_all(name, from, to);
    drop_source_places(name);
    drop_function_scope(name);
    return name;
}

std::string name_in(const Reflection& type) {
    return type.name != nullptr ? spell_name(*type.name) : std::string(type.given_name);
}

}  // namespace floe::detail
