// Makes every call of the library. test_libraries.py expects the same output in each language.
#include <cstdio>
#include <sys/socket.h>
#include <watz.hpp>

namespace
{

void must(std::error_code error)
{
    if (error) {
        std::printf("failed: %s\n", error.message().c_str());
        std::exit(1);
    }
}

void print_refusal(std::error_code error)
{
    const std::string message = error.message();

    std::printf("refused %s\n", message.substr(0, message.find(':')).c_str());
}

uint32_t checksum(uint32_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

void secrets()
{
    auto whole = *watz::Secret::fetch("empty");
    auto reader = *watz::SecretReader::open("empty");
    std::array<uint8_t, 1000> piece;
    uint32_t sum = 0;

    // More than can be open at once, so each assignment must close one.
    for (int i = 0; i < 5; i++)
        reader = *watz::SecretReader::open("model");
    whole = *watz::Secret::fetch("model");
    std::printf("whole %zu %u %u\n", whole.size(), whole.version(),
                checksum(0, whole.data(), whole.size()));
    while (const uint32_t size = *reader.read(piece.data(), piece.size()))
        sum = checksum(sum, piece.data(), size);
    std::printf("pieces %llu %u %u\n", reader.size(), reader.version(), sum);
    std::printf("version %u\n", *watz::secret_version("model"));
    if (const auto error = watz::Secret::fetch("withheld").error();
        error == WATZ_SECRET_NOT_GRANTED)
        print_refusal(error);
    print_refusal(watz::Secret::fetch("unlisted").error());
}

void attestation()
{
    const watz::VerifierKey key = {{1}, {1}};
    std::vector<uint8_t> bytes;
    std::string text;

    print_refusal(watz::Channel::open("", &key).error());
    for (int i = 0; i < 5; i++) {
        auto channel = *watz::Channel::open();
        const auto quote = *watz::Quote::collect(channel.anchor().data(), channel.anchor().size());

        text = channel.exchange(quote)->text();
        bytes = *watz::Quote::collect("a peer's nonce", 14)->bytes();
    }
    std::printf("channel %s\nquote ", text.c_str());
    for (const uint8_t byte : bytes)
        std::printf("%02x", byte);
    std::printf("\n");
    print_refusal(watz::Quote::collect("short", 5).error());
}

void print_from(const char *label, const watz::Descriptor &source)
{
    char text[64] = "";

    if (read(source.fd(), text, sizeof(text) - 1) > 0)
        std::printf("%s %s\n", label, text);
}

void descriptors(const std::string &address)
{
    const auto listener = *watz::Descriptor::listen(address);
    const auto client = *watz::Descriptor::connect(address);

    if (write(client.fd(), "ping", 4) == 4)
        print_from("socket", *watz::Descriptor::own(accept(listener.fd(), nullptr, nullptr)));
    print_from("stream", *watz::Descriptor::open_stream("sensor"));
    std::printf("errno %d\n", watz::Descriptor::open_stream("unlisted").error().value());
}

} // namespace

int main(int argc, char **argv)
{
    secrets();
    attestation();
    descriptors(argv[argc - 1]);
    must(watz::health(true));
    must(watz::publish(std::string(16384, 'x')));
    print_refusal(watz::publish(std::string(16385, 'x')));

    const auto now = std::chrono::floor<std::chrono::seconds>(*watz::verified_time());
    std::printf("time %lld\n", now.time_since_epoch().count());
}
