#pragma once

#include <filesystem>

#include "cli/commands/rehearse/questions.hpp"

namespace tally::cli {

/// What one of Slurm's commands printed.
struct Answer {
    int status = 0;
    Lines lines;
    double seconds = 0;
};

/// Runs a command with that slurm.conf, as that user or else as ourselves. Throws if it cannot, or takes over 2
/// minutes.
Answer ask(const std::string& command, const std::filesystem::path& slurm_conf, const Text& user = std::nullopt);

struct Comparison {
    enum class Verdict { same, declared, different, not_tried };

    Verdict verdict = Verdict::same;
    std::string reason;
    Lines only_live, only_trial;
};

/// `live` is the answer of the daemon that serves the site, and `trial` that of tallydbd.
Comparison compare(const Question& question, const Answer& live, const Answer& trial);

}  // namespace tally::cli
