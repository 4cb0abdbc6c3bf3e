#include "cli/commands/doctor/checkup.hpp"

#include <algorithm>

namespace tally::cli {

bool Checkup::run(std::string check, std::string cluster, const std::string& cure, const std::function<void()>& work) {
    const bool skipped = std::ranges::count(skipped_, check) > 0;
    const bool others_need_it = check == "configuration" || check == "login" || check == "schema";
    const std::size_t earlier = results_.size();
    check_ = std::move(check);
    cluster_ = std::move(cluster);
    worst_ = Verdict::ok;
    try {
        if (!skipped || others_need_it) work();
    } catch (const std::runtime_error& error) {
        fail(error.what(), cure);
    }
    if (skipped && worst_ != Verdict::error) {
        results_.resize(earlier);
        skip(check_, cluster_, "left out by --skip");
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
