#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/os/descriptor.hpp"
#include "protocol/messages.hpp"
#include "protocol/wire.hpp"

namespace tally::daemon {

/// Shares out the disk space for replies too large for memory.
class ReplySpace {
public:
    /// A nameless file, which gives its space back when it is destroyed.
    class File {
    public:
        File(ReplySpace& space, u32 user, const std::string& preferred_folder);
        ~File();

        /// Throws Error when the user's share, the total or the disk is used up.
        void append(std::string_view bytes);

        int descriptor() const { return file_.get(); }
        std::size_t size() const { return size_; }

    private:
        ReplySpace& space_;
        u32 user_;
        os::Descriptor file_;
        std::size_t size_ = 0;
    };

private:
    std::mutex mutex_;
    std::map<u32, std::size_t> bytes_by_user_;
    std::size_t bytes_ = 0;
};

/// One frame for a client: `head`, then the file if there is one.
struct Reply {
    std::string head;
    std::shared_ptr<ReplySpace::File> rest = nullptr;
    bool hang_up = false;
    void (*once_sent)() = nullptr;
};

/// The general reply to a request of type `request`.
Reply code_reply(protocol::MessageType request, protocol::Code code, Text comment = std::nullopt);

/// Builds a list reply of any size in bounded memory. The frame's length and count come first, so it cannot be sent
/// before it is complete.
class ListSpool {
public:
    ListSpool(protocol::Version version, ReplySpace& space, u32 user, std::string folder)
        : version_(version), space_(space), user_(user), folder_(std::move(folder)) {}

    template <class Record>
    void add(const Record& record) {
        protocol::Writer(buffer_, version_).write(record);
        ++count_;
        spill_if_large();
    }

    Reply finish(protocol::MessageType type);

private:
    void spill_if_large();

    protocol::Version version_;
    ReplySpace& space_;
    u32 user_;
    std::string folder_;
    std::string buffer_;
    u32 count_ = 0;
    std::shared_ptr<ReplySpace::File> file_;
};

}  // namespace tally::daemon
