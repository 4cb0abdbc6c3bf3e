#include "common/auth/munge.hpp"

#include <fmt/core.h>
#include <munge.h>

#include <cstdlib>
#include <memory>
#include <thread>

#include "protocol/error.hpp"

namespace tally::common::munge {
namespace {

using Context = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;
using Allocated = std::unique_ptr<void, decltype(&std::free)>;

constexpr int socket_attempts = 20;
constexpr std::chrono::milliseconds socket_pause{100};

/// Runs a call, again while munged cannot be reached: it may be restarting, or its queue may be full.
void call_munged(const std::string& socket, auto call) {
    const Context context(munge_ctx_create(), munge_ctx_destroy);
    if (!context) throw std::bad_alloc();
    if (!socket.empty()) munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket.c_str());
    munge_err_t status = call(context.get());
    for (int attempt = 1; status == EMUNGE_SOCKET && attempt < socket_attempts; ++attempt) {
        std::this_thread::sleep_for(socket_pause);
        status = call(context.get());
    }
    if (status == EMUNGE_SUCCESS) return;
    const char* detail = munge_ctx_strerror(context.get());
    const bool skewed = status == EMUNGE_CRED_EXPIRED || status == EMUNGE_CRED_REWOUND;
    throw protocol::Error(protocol::Code::authentication,
                          fmt::format("MUNGE: {}{}", detail ? detail : munge_strerror(status),
                                      skewed ? "; check that the clocks agree" : ""));
}

}  // namespace

Contents decode(const std::string& socket, const std::string& credential) {
    Contents contents;
    call_munged(socket, [&](munge_ctx_t context) {
        void* payload = nullptr;
        int size = 0;
        const munge_err_t status =
            munge_decode(credential.c_str(), context, &payload, &size, &contents.uid, &contents.gid);
        const Allocated owned(payload, std::free);
        if (payload) contents.payload.assign(static_cast<const char*>(payload), static_cast<std::size_t>(size));
        return status;
    });
    return contents;
}

std::string encode(const std::string& socket, const std::string& payload) {
    std::string credential;
    call_munged(socket, [&](munge_ctx_t context) {
        char* text = nullptr;
        const munge_err_t status = munge_encode(&text, context, payload.data(), static_cast<int>(payload.size()));
        const Allocated owned(text, std::free);
        if (text) credential = text;
        return status;
    });
    return credential;
}

}  // namespace tally::common::munge
