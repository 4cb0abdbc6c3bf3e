#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "common/config/config.hpp"

namespace tally::common::config {

/// slurmdbd exits on a key that it does not know, so our own keys are in a second file.
enum class File { slurmdbd, tallydbd };

struct Key {
    std::string_view name;
    /// Stores a value, or throws BadValue. May add to `Config::notices`.
    std::function<void(std::string_view value)> set;
    File file = File::slurmdbd;
};

/// Every key, bound to the members of `config`. Where two spellings set one thing, the later in the list wins.
std::vector<Key> keys(Config& config);

}  // namespace tally::common::config
