/*
 * watz.h for C++17: each handle is an object that frees itself. watz.h documents the calls.
 *
 *     auto model = watz::Secret::fetch("model");
 *     if (!model)
 *         return report(model.error().message());
 *     load(model->data(), model->size());
 *
 * A board has no exceptions, so failures are values. An error compares with a watz_code, such as
 * WATZ_SECRET_NOT_GRANTED; that of a socket or stream is an errno.
 */
#ifndef WATZ_HPP
#define WATZ_HPP

#include <array>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <unistd.h>

#include "watz.h"

template <> struct std::is_error_code_enum<watz_code> : std::true_type {
};

inline std::error_code make_error_code(watz_code code)
{
    static const struct : std::error_category {
        const char *name() const noexcept override
        {
            return "watz";
        }
        std::string message(int value) const override
        {
            return std::string(watz_code_slug(value)) + ": " + watz_code_meaning(value);
        }
    } category{};

    return {code, category};
}

namespace watz
{

/* A value, or why there is none. Using a value that is not there traps. */
template <typename T> class [[nodiscard]] Result
{
  public:
    Result(T value) : value_(std::move(value))
    {
    }
    Result(std::error_code error) : error_(error)
    {
    }

    explicit operator bool() const
    {
        return value_.has_value();
    }
    std::error_code error() const
    {
        return error_;
    }

    T *operator->()
    {
        if (!value_)
            std::abort();
        return &*value_;
    }
    const T *operator->() const
    {
        return const_cast<Result &>(*this).operator->();
    }
    T &operator*() &
    {
        return *operator->();
    }
    const T &operator*() const &
    {
        return *operator->();
    }
    T operator*() &&
    {
        return std::move(*operator->());
    }

  private:
    std::optional<T> value_;
    std::error_code error_;
};

namespace detail
{

/* The one owner of a C value, which `release` frees. */
template <typename T, auto release> class Owned
{
  public:
    explicit Owned(T value) : value(value)
    {
    }
    Owned(Owned &&other) noexcept : value(other.value), owns_(std::exchange(other.owns_, false))
    {
    }
    Owned &operator=(Owned &&other) noexcept
    {
        std::swap(value, other.value);
        std::swap(owns_, other.owns_);
        return *this;
    }
    ~Owned()
    {
        if (owns_)
            release(value);
    }

    T value;

  private:
    bool owns_ = true;
};

inline std::error_code error_of(int32_t code)
{
    return static_cast<watz_code>(code);
}

template <typename T> Result<T> result(int32_t code, T value)
{
    if (code != WATZ_OK)
        return error_of(code);
    return value;
}

inline void free_secret(watz_secret_data data)
{
    watz_secret_free(&data);
}

} // namespace detail

/* A whole secret. It is wiped when it is destroyed. */
class Secret
{
  public:
    static Result<Secret> fetch(const std::string &name)
    {
        watz_secret_data data;
        const watz_code code = watz_secret_fetch(name.c_str(), &data);

        return detail::result(code, Secret(data));
    }

    const uint8_t *data() const
    {
        return data_.value.bytes;
    }
    size_t size() const
    {
        return data_.value.size;
    }
    const uint8_t *begin() const
    {
        return data();
    }
    const uint8_t *end() const
    {
        return data() + size();
    }
    std::string_view text() const
    {
        return {reinterpret_cast<const char *>(data()), size()};
    }
    /* 0 for a secret from a Channel, which is not told. */
    uint32_t version() const
    {
        return data_.value.version;
    }

  private:
    friend class Channel;
    explicit Secret(watz_secret_data data) : data_(data)
    {
    }
    detail::Owned<watz_secret_data, detail::free_secret> data_;
};

/* A secret that is read piece by piece. Do not act on it before its end. */
class SecretReader
{
  public:
    static Result<SecretReader> open(const std::string &name)
    {
        watz_secret secret;

        if (const std::error_code error = watz_secret_open(name.c_str(), &secret))
            return error;
        return SecretReader(secret);
    }

    uint64_t size() const
    {
        return size_;
    }
    uint32_t version() const
    {
        return version_;
    }

    /* Gives the number of bytes read, which is 0 once the whole secret has come. */
    Result<uint32_t> read(void *buffer, uint32_t capacity)
    {
        uint32_t size = 0;
        const int32_t code = watz_abi_secret_read(handle_.value, buffer, capacity, &size);

        return detail::result(code, size);
    }

  private:
    explicit SecretReader(watz_secret secret)
        : handle_(secret.handle), version_(secret.version), size_(secret.size)
    {
    }
    detail::Owned<uint32_t, watz_abi_secret_close> handle_;
    uint32_t version_;
    uint64_t size_;
};

/* Signed evidence of this app on this board. */
class Quote
{
  public:
    static Result<Quote> collect(const void *anchor, uint32_t size)
    {
        wasi_ra_quote quote;

        if (const auto code =
                wasi_ra_collect_quote(static_cast<const uint8_t *>(anchor), size, &quote))
            return detail::error_of(code);
        return Quote(quote);
    }

    Result<std::vector<uint8_t>> bytes() const
    {
        std::vector<uint8_t> evidence(WATZ_QUOTE_MAX);
        uint32_t size = 0;
        const int32_t code =
            watz_abi_quote_read(handle_.value, evidence.data(), WATZ_QUOTE_MAX, &size);

        evidence.resize(size);
        return detail::result(code, std::move(evidence));
    }

  private:
    friend class Channel;
    explicit Quote(wasi_ra_quote quote) : handle_(quote)
    {
    }
    detail::Owned<wasi_ra_quote, wasi_ra_dispose_quote> handle_;
};

struct VerifierKey {
    std::array<uint8_t, WASI_RA_KEY_COORDINATE_SIZE> x, y;
};

/* The steps of wasi_ra.h, for a verifier other than the fleet's. Secret::fetch() is simpler. */
class Channel
{
  public:
    using Anchor = std::array<uint8_t, WASI_RA_ANCHOR_SIZE>;

    static Result<Channel> open(const std::string &host = "", const VerifierKey *key = nullptr)
    {
        const uint32_t size = key ? WASI_RA_KEY_COORDINATE_SIZE : 0;
        wasi_ra_context context;
        Anchor anchor;

        if (const auto code = wasi_ra_net_handshake(host.c_str(), key ? key->x.data() : nullptr,
                                                    size, key ? key->y.data() : nullptr, size,
                                                    anchor.data(), anchor.size(), &context))
            return detail::error_of(code);
        return Channel(context, anchor);
    }

    const Anchor &anchor() const
    {
        return anchor_;
    }

    /* Sends the quote, once, and receives the secret named `default`, or the refusal. */
    Result<Secret> exchange(const Quote &quote)
    {
        uint32_t size = 0;
        int32_t code = wasi_ra_net_send_quote(context_.value, quote.handle_.value);

        if (code == WATZ_OK)
            code = wasi_ra_net_receive_data(context_.value, nullptr, &size);
        if (code != WATZ_OK && code != WATZ_SHORT_BUFFER)
            return detail::error_of(code);

        auto *bytes = static_cast<uint8_t *>(std::calloc(size + 1, 1));
        if (!bytes)
            return detail::error_of(WATZ_OUT_OF_MEMORY);
        Secret secret({bytes, size, 0});
        if (code == WATZ_SHORT_BUFFER)
            code = wasi_ra_net_receive_data(context_.value, bytes, &size);
        return detail::result(code, std::move(secret));
    }

  private:
    Channel(wasi_ra_context context, const Anchor &anchor) : context_(context), anchor_(anchor)
    {
    }
    detail::Owned<wasi_ra_context, wasi_ra_net_dispose> context_;
    Anchor anchor_;
};

/* A socket or a stream. `flags` is 0 or O_NONBLOCK. */
class Descriptor
{
  public:
    static Result<Descriptor> connect(const std::string &address, int flags = 0)
    {
        return own(watz_connect(address.c_str(), flags));
    }
    /* While it is open, a second call would give the same descriptor a second owner. */
    static Result<Descriptor> listen(const std::string &address)
    {
        return own(watz_listen(address.c_str()));
    }
    static Result<Descriptor> open_stream(const std::string &name, int flags = 0)
    {
        return own(watz_stream_open(name.c_str(), flags));
    }
    /* Takes the result of a call such as accept(): a descriptor, or -1 with `errno`. */
    static Result<Descriptor> own(int fd)
    {
        if (fd < 0)
            return std::error_code(errno, std::generic_category());
        return Descriptor(fd);
    }

    int fd() const
    {
        return fd_.value;
    }

  private:
    explicit Descriptor(int fd) : fd_(fd)
    {
    }
    detail::Owned<int, ::close> fd_;
};

inline Result<uint32_t> secret_version(const std::string &name)
{
    uint32_t version = 0;
    const watz_code code = watz_secret_version(name.c_str(), &version);

    return detail::result(code, version);
}

[[nodiscard]] inline std::error_code publish(std::string_view message)
{
    return watz_publish(message.data(), message.size());
}

inline std::error_code health(bool healthy)
{
    return watz_health(healthy);
}

using Time = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

inline Result<Time> verified_time()
{
    uint64_t nanoseconds = 0;
    const watz_code code = watz_verified_time(&nanoseconds);

    return detail::result(code, Time(std::chrono::nanoseconds(nanoseconds)));
}

} // namespace watz

#endif
