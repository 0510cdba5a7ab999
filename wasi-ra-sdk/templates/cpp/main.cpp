#include <cstdio>
#include <watz.hpp>

int main()
{
    const auto secret = watz::Secret::fetch("default");

    if (!secret) {
        std::fprintf(stderr, "No secret. %s\n", secret.error().message().c_str());
        return 1;
    }
    // Root on the board can read this output, so never print secret->text().
    std::printf("Received a secret of %zu bytes.\n", secret->size());
}
