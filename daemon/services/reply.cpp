#include "daemon/services/reply.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <system_error>

#include "daemon/limits.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;

/// Slurm's clients take just under 4 GiB.
constexpr std::size_t list_bytes_max = 0xfff0'0000;

[[noreturn]] void refuse_as_too_large(std::string_view why) {
    throw Error(Code::result_too_large, fmt::format("{}: {}", describe(Code::result_too_large), why));
}

}  // namespace

ReplySpace::File::File(ReplySpace& space, u32 user, const std::string& preferred_folder) : space_(space), user_(user) {
    for (const char* folder : {preferred_folder.c_str(), "/var/tmp", "/tmp"}) {
        file_ = os::Descriptor(::open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
        if (file_) return;
    }
    refuse_as_too_large("none of StateDir, /var/tmp and /tmp takes a temporary file");
}

ReplySpace::File::~File() {
    const std::scoped_lock lock(space_.mutex_);
    space_.bytes_ -= size_;
    if ((space_.bytes_by_user_[user_] -= size_) == 0) space_.bytes_by_user_.erase(user_);
}

void ReplySpace::File::append(std::string_view bytes) {
    {
        const std::scoped_lock lock(space_.mutex_);
        std::size_t& of_user = space_.bytes_by_user_[user_];
        if (size_ + bytes.size() > list_bytes_max || of_user + bytes.size() > limits::reply_bytes_on_disk_per_user ||
            space_.bytes_ + bytes.size() > limits::reply_bytes_on_disk) {
            refuse_as_too_large("the limit on space for replies is reached");
        }
        of_user += bytes.size();
        space_.bytes_ += bytes.size();
        size_ += bytes.size();
    }
    try {
        file_.write_all(bytes, "cannot write a temporary file");
    } catch (const std::system_error& error) {
        refuse_as_too_large(error.what());
    }
}

Reply code_reply(MessageType request, Code code, Text comment) {
    const ReturnCode body{.comment = std::move(comment), .code = code, .info = static_cast<u16>(request)};
    return {frame(MessageType::rc, newest_version, body)};
}

void ListSpool::spill_if_large() {
    if (buffer_.size() < limits::reply_bytes_in_memory) return;
    if (!file_) file_ = std::make_shared<ReplySpace::File>(space_, user_, folder_);
    file_->append(buffer_);
    buffer_.clear();
}

Reply ListSpool::finish(MessageType type) {
    Writer(buffer_, version_).write(Code::success);
    if (file_) file_->append(std::exchange(buffer_, {}));

    Reply reply{.rest = file_};
    Writer head(reply.head, version_);
    head.write(static_cast<u32>(sizeof(type) + sizeof(count_) + (file_ ? file_->size() : buffer_.size())));
    head.write(type);
    head.write(count_);
    reply.head += buffer_;
    return reply;
}

}  // namespace tally::daemon
