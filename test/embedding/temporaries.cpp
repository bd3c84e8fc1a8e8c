// Each STATEMENT that the test defines reaches into a temporary sample or response.

#include <floe/floe.hpp>

struct Small {
    int id;
};

struct Frame {
    int id;
    char pixels[6 << 20];
};

void use(floe::Subscriber<Small, int>& small, floe::Subscriber<Frame>& frames,
         floe::Subscriber<int[]>& slices, floe::UntypedSubscriber& any,
         floe::Client<int, Frame>& client) {
    STATEMENT;
}
