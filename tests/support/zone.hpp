#pragma once

#include <cstdlib>
#include <ctime>

namespace tally::test {

/// The process's time zone, until this object ends. Then it is UTC.
struct Zone {
    explicit Zone(const char* name = "UTC") { set(name); }
    ~Zone() { set("UTC"); }

    static void set(const char* name) {
        ::setenv("TZ", name, 1);
        ::tzset();
    }
};

}  // namespace tally::test
