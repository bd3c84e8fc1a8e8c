#pragma once

#if __cplusplus < 201703L
#error "floe needs C++17 or later: compile with -std=c++17, or set cpp_std in a Meson project"
#endif

/// Marks what the shared library exports. Everything else in it is hidden.
#define FLOE_API __attribute__((visibility("default")))
