#include "cli/commands/doctor/checkup.hpp"

#include <algorithm>

namespace tally::cli {

bool Checkup::run(std::string check, std::string cluster, const std::string& cure, const std::function<void()>& work) {
    if (std::ranges::count(skipped_, check) > 0) {
        skip(std::move(check), std::move(cluster), "left out by --skip");
        return true;
    }
    check_ = std::move(check);
    cluster_ = std::move(cluster);
    worst_ = Verdict::ok;
    try {
        work();
    } catch (const std::runtime_error& error) {
        fail(error.what(), cure);
    }
    return worst_ != Verdict::error;
}

void Checkup::skip(std::string check, std::string cluster, std::string why) {
    results_.push_back({std::move(check), std::move(cluster), Verdict::skipped, std::move(why), ""});
}

void Checkup::all_well(std::string text) {
    if (worst_ == Verdict::ok) say(Verdict::ok, std::move(text), "");
}

void Checkup::say(Verdict verdict, std::string text, std::string cure) {
    worst_ = std::max(worst_, verdict);
    results_.push_back({check_, cluster_, verdict, std::move(text), std::move(cure)});
}

}  // namespace tally::cli
