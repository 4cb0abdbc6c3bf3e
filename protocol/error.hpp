#pragma once

#include <stdexcept>
#include <string>

#include "protocol/codes.hpp"

namespace tally::protocol {

/// A refusal or fault that a client is told about. `what()` becomes the reply's comment, so it holds no secret.
class Error : public std::runtime_error {
public:
    Error(Code code, const std::string& comment) : std::runtime_error(comment), code_(code) {}
    explicit Error(Code code) : Error(code, describe(code)) {}

    Code code() const { return code_; }

private:
    Code code_;
};

}  // namespace tally::protocol
