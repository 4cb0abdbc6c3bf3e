#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

/// What archiving asks of the operating system. Failures throw protocol::Error.
namespace tally::rollup {

/// Returns the path once the whole file is on disk, with mode 600. If `name` is taken, it adds `.2`, `.3` and so on.
std::string write_new_file(const std::filesystem::path& folder, const std::string& name, std::string_view bytes);

/// Runs a program with exactly this environment, and calls `wait` until it ends. If that throws, it is killed.
void run_script(const std::string& path, std::vector<std::string> environment, const std::function<void()>& wait);

}  // namespace tally::rollup
