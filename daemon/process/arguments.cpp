#include "daemon/process/arguments.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <array>
#include <stdexcept>

#include "base/log.hpp"
#include "base/text.hpp"

namespace tally::daemon {
namespace {

int parse_nice(std::string_view text) {
    const auto value = parse_integer<int>(text);
    if (!value || *value < -20 || *value > 19) {
        throw std::invalid_argument(fmt::format("-n takes a number from -20 to 19, not '{}'", text));
    }
    return *value;
}

}  // namespace

const char* const usage_text = R"(Usage: tallydbd [OPTIONS]
Slurm's accounting daemon. It reads slurmdbd.conf, in the folder of $SLURM_CONF or in /etc/slurm.

  -D            Stay in the foreground.
  -n VALUE      Run at this nice value.
  -o KEY=VALUE  Override a setting. May be repeated.
  -s            Change to the folder of LogFile, or else to /var/tmp.
  -u            Print the database's schema version, and exit with 1 if it needs converting.
  -v            Log more. May be repeated.
  -V            Print the version.
  -h            Print this help.
  --read-only   Serve queries beside the running daemon, in the foreground, on the port after DbdPort or the one
                that -o DbdPort names. It writes nothing, and refuses controllers and changes.
)";

Arguments parse_arguments(int count, char** words) {
    using Action = Arguments::Action;
    constexpr int read_only_flag = 256;
    constexpr std::array long_forms{option{"read-only", no_argument, nullptr, read_only_flag},
                                    option{"help", no_argument, nullptr, 'h'},
                                    option{"version", no_argument, nullptr, 'V'}, option{}};
    Arguments parsed;
    optind = 0;
    for (int flag = 0; (flag = ::getopt_long(count, words, ":Dhn:o:R::suvV", long_forms.data(), nullptr)) != -1;) {
        switch (flag) {
            case 'D': parsed.foreground = true; break;
            case 'h': parsed.action = Action::help; break;
            case 'n': parsed.nice = parse_nice(optarg); break;
            case 'o': parsed.overrides.emplace_back(optarg); break;
            case 'R': log::warning("-R does nothing, as in slurmdbd"); break;
            case 's': parsed.enter_log_folder = true; break;
            case 'u': parsed.action = Action::schema_version; break;
            case 'v': ++parsed.verbosity; break;
            case 'V': parsed.action = Action::version; break;
            case read_only_flag: parsed.read_only = parsed.foreground = true; break;
            case ':': throw std::invalid_argument(fmt::format("-{:c} needs a value", optopt));
            default:
                throw std::invalid_argument(optopt ? fmt::format("unknown option -{:c}", optopt)
                                                   : fmt::format("unknown option {}", words[optind - 1]));
        }
    }
    if (optind < count) throw std::invalid_argument(fmt::format("unexpected argument '{}'", words[optind]));
    return parsed;
}

}  // namespace tally::daemon
